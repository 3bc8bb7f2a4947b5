"""For tests that build many services, and are not about how the models load."""

from functools import cache

import pytest

from magda.imaging.gate import Gate
from magda.imaging.phantom import phantom
from magda.tools.anatomy import AnatomyTool


@pytest.fixture(scope="session")
def loaded_models(context):
    return Gate(context.disk_cache), AnatomyTool(context), cache(phantom)


@pytest.fixture(autouse=True)
def shared_models(loaded_models, monkeypatch):
    """Opening the gate and the anatomy takes longer than most tests do."""
    gate, anatomy, drawn_once = loaded_models
    monkeypatch.setattr("magda.service.Gate", lambda _: gate)
    monkeypatch.setattr("magda.service.AnatomyTool", lambda _: anatomy)
    monkeypatch.setattr("magda.service.phantom", drawn_once)
