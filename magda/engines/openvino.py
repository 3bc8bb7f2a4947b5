"""The CPU engine. Once built it is read from the cache, with no need for torch."""

import json
import logging
import platform
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import openvino
from filelock import FileLock

from magda import __version__
from magda.engines.blueprint import ERROR_BOUND, Array, Blueprint, Reference
from magda.storage import Store, digest, write_atomically

logger = logging.getLogger(__name__)

# OpenVINO's name for what the processor can do, and for that precision; fastest first.
LOW_PRECISIONS = {"BF16": "bf16", "FP16": "f16"}


class OpenVinoEngine:
    def __init__(self, model: Path | openvino.Model, precision: str) -> None:
        options = {"INFERENCE_PRECISION_HINT": precision, "PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        self._request = _core().compile_model(model, "CPU", options).create_infer_request()
        self._turn = threading.Lock()  # One image at a time already fills every core.
        self.description = f"OpenVINO {precision}"

    def run(self, pixels: Array) -> Sequence[Array]:
        with self._turn:
            return [output[0] for output in self._request.infer([pixels[None]], share_inputs=False).values()]


def open_openvino_engine(blueprint: Blueprint, precision: str, store: Store) -> OpenVinoEngine:
    abilities = _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    candidates = [low for ability, low in LOW_PRECISIONS.items() if ability in abilities and precision == "auto"]
    key = digest(
        [blueprint.digest, __version__, openvino.__version__, platform.machine(), abilities, candidates, ERROR_BOUND]
    )
    folder = store.folder / "engines" / f"{blueprint.name}-{key[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "checked.json").exists():
            _build(blueprint, candidates, folder)
    return OpenVinoEngine(folder / "model.xml", json.loads((folder / "checked.json").read_text())["precision"])


def _build(blueprint: Blueprint, candidates: list[str], folder: Path) -> None:
    import torch

    logger.info("Building the %s engine for this machine. This happens once.", blueprint.name)
    network = blueprint.network()
    example = torch.tensor(blueprint.sample(0)[None]).float()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():  # Tracing warns about the shapes that it fixes.
        model = openvino.convert_model(network, example_input=example, input=[tuple(example.shape)])
    openvino.save_model(model, folder / "model.xml", compress_to_fp16=False)
    errors: dict[str, float] = {}
    chosen = "f32"
    reference = Reference(blueprint, network)
    for precision in candidates:
        errors[precision] = reference.error_of(OpenVinoEngine(model, precision))
        if errors[precision] <= ERROR_BOUND:
            chosen = precision
            break
    write_atomically(folder / "checked.json", json.dumps({"precision": chosen, "errors": errors}))


@cache
def _core() -> openvino.Core:
    return openvino.Core()
