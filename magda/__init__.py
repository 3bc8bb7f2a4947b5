"""magda reads a chest X-ray against written guidelines.

import magda
report = magda.Magda().diagnose("chest.dcm", guidelines="nih")
print(report.impression, report["Pneumothorax"].reasoning)
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from magda.errors import MagdaError
    from magda.reporting.report import Report
    from magda.service import Magda

__version__ = "0.3.0"
__all__ = ["Magda", "MagdaError", "Report"]

# Each of these libraries would report its use to its makers, and reads its switch when it is imported.
os.environ.update(
    OPENVINO_TELEMETRY_OPTOUT="1", HF_HUB_DISABLE_TELEMETRY="1", RAY_USAGE_STATS_ENABLED="0", VLLM_NO_USAGE_STATS="1"
)


def __getattr__(name: str) -> object:
    """Import on first use, so that `magda --help` answers at once."""
    homes = {"Magda": "service", "MagdaError": "errors", "Report": "reporting.report"}
    if name not in homes:
        raise AttributeError(f"module 'magda' has no attribute {name!r}")
    return getattr(import_module(f"magda.{homes[name]}"), name)
