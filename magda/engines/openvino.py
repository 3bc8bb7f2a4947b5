"""The CPU engine. Once built it is read from the cache, with no need for torch."""

import json
import logging
import platform
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import openvino

from magda import __version__
from magda.cache.folders import ensure_built
from magda.engines.spec import CALIBRATION_SEEDS, ERROR_BOUND, Array, Float32Outputs, NetworkSpec
from magda.storage import DiskCache, digest, write_atomically

logger = logging.getLogger(__name__)

# OpenVINO's name for what the processor can do, and for that precision; fastest first.
LOW_PRECISIONS = {"BF16": "bf16", "FP16": "f16"}


class Precisions(NamedTuple):
    floats: str
    eight_bit: str = ""  # the pattern of the convolutions in 8 bits

    def __str__(self) -> str:
        return "int8 and " * bool(self.eight_bit) + self.floats


class OpenVinoEngine:
    def __init__(self, model: Path | openvino.Model, recipe: Precisions) -> None:
        options = {
            "INFERENCE_PRECISION_HINT": recipe.floats,
            "PERFORMANCE_HINT": "LATENCY",
            "ENABLE_CPU_PINNING": False,
        }
        self._request = _core().compile_model(model, "CPU", options).create_infer_request()
        self._lock = threading.Lock()  # One image at a time already fills every core.
        self.description = f"OpenVINO {recipe}"

    def run(self, pixels: Array) -> Sequence[Array]:
        with self._lock:
            return [output[0] for output in self._request.infer([pixels[None]], share_inputs=False).values()]


def open_openvino_engine(network_spec: NetworkSpec, precision: str, disk_cache: DiskCache) -> OpenVinoEngine:
    abilities = _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    floats = [low for ability, low in LOW_PRECISIONS.items() if ability in abilities and precision == "auto"]
    candidates = [Precisions(each) for each in floats]
    if "INT8" in abilities and precision == "auto":
        candidates[:0] = [Precisions([*floats, "f32"][0], pattern) for pattern in network_spec.eight_bit]
    machine = openvino.__version__, platform.machine(), abilities
    key = digest([network_spec.digest, __version__, machine, candidates])
    folder = disk_cache.folder / "engines" / f"{network_spec.name}-{key[:16]}"
    ensure_built(folder, lambda: _build(network_spec, candidates, folder))
    checked = json.loads((folder / "checked.json").read_text())
    return OpenVinoEngine(folder / "model.xml", Precisions(*checked["recipe"]))


def _build(network_spec: NetworkSpec, candidates: list[Precisions], folder: Path) -> None:
    """Keep the first candidate that agrees with float32."""
    import torch

    from magda.engines.quantising import quantised

    logger.info("Building the %s engine for this machine. This happens once.", network_spec.name)
    network = network_spec.network()
    reference, errors = Float32Outputs(network_spec, network), []
    samples = [torch.tensor(network_spec.sample(seed)[None]).float() for seed in CALIBRATION_SEEDS]

    @cache
    def converted(eight_bit: str) -> openvino.Model:
        source = quantised(network, eight_bit, samples) if eight_bit else network
        with torch.no_grad():
            return openvino.convert_model(torch.export.export(source, (samples[0],)), input=[tuple(samples[0].shape)])

    for recipe in [*candidates, Precisions("f32")]:
        errors.append((recipe, error := reference.error_of(OpenVinoEngine(converted(recipe.eight_bit), recipe))))
        if error <= ERROR_BOUND:
            break
    model = converted(recipe.eight_bit)
    try:
        openvino.save_model(model, folder / "model.xml", compress_to_fp16=False)
    except RuntimeError as error:  # That is all that OpenVINO says of a full disk.
        raise OSError("the engine could not be written") from error
    write_atomically(folder / "checked.json", json.dumps({"recipe": recipe, "errors": errors}))


@cache
def _core() -> openvino.Core:
    return openvino.Core()
