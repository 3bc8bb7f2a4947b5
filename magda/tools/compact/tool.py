"""`compact` as a tool: a classifier that says how much a film resembles those with each of its labels."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from magda.engines import NetworkSpec, open_engine
from magda.errors import SetupError
from magda.hub import DINOV2, Hub, model_name
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph
from magda.tools.compact.concepts import CONCEPTS
from magda.tools.compact.pointing import reliable_concepts
from magda.tools.protocol import Concept, Measurement, Query, ToolContext, ToolInfo, Vectors
from magda.tools.smoothing import blurred

if TYPE_CHECKING:
    from torch import nn

SHIPPED = Path(__file__).parent
WEIGHTS, CALIBRATION, REFERENCE = "compact.npz", "calibration.json", "reference.npz"
SIDE, GRID = 336, 24
MAP_BLUR = 0.6
BACKBONE_FILE = "model.safetensors"
OUTSIDE_THE_LUNGS = {"cardiomegaly", "diaphragmatic-hernia"}
OUTPUTS = {concept: index for index, concept in enumerate(CONCEPTS)}


class Compact:
    def __init__(self, folder: Path, model: str, context: ToolContext) -> None:
        if not (folder / WEIGHTS).is_file():
            raise SetupError(f"{folder} lacks {WEIGHTS}. Give the folder that `magda train compact` wrote.")

        def network() -> nn.Module:
            from magda.tools.compact.network import load_tuned

            return load_tuned(fetch_backbone(context.hub), folder / WEIGHTS)

        weights = context.disk_cache.file_digest(folder / WEIGHTS)
        self.network_spec = NetworkSpec("compact", weights, network, lambda seed: preprocess(phantom(seed)))
        self._engine = open_engine(self.network_spec, context.hardware, context.disk_cache)
        self.info = ToolInfo(
            name="compact",
            model=model,
            digest=weights,
            supervised=True,
            engine=self._engine.description,
            max_history_shift=0.5,
            calibration=folder / CALIBRATION if (folder / CALIBRATION).exists() else None,
            reference=folder / REFERENCE if (folder / REFERENCE).exists() else None,
            tells_side=reliable_concepts(weights, "side"),
            tells_zone=reliable_concepts(weights, "zone"),
        )

    def can_answer(self, query: Query) -> bool:
        return isinstance(query, Concept) and query.name in OUTPUTS

    def pixels(self, film: Radiograph) -> NDArray[np.uint8]:
        return preprocess(film)

    def measure(self, film: Radiograph) -> Measurement:
        log_odds, maps = self._engine.run(preprocess(film))
        return Measurement(log_odds, maps.reshape(GRID, GRID, -1), film.exposed)

    def answer(self, measurement: Measurement, queries: Sequence[Query]) -> list[float]:
        return [float(measurement.vector[OUTPUTS[query.key]]) for query in queries]

    def heat_map(self, measurement: Measurement, query: Query) -> Vectors | None:
        if measurement.grid is None or not isinstance(query, Concept):
            return None
        return blurred(self.patch_log_odds(measurement, query), MAP_BLUR)

    def can_place(self, concept: Concept) -> bool:
        return concept.name not in OUTSIDE_THE_LUNGS

    def patch_log_odds(self, measurement: Measurement, concept: Concept) -> Vectors:
        assert measurement.grid is not None
        return measurement.grid[..., OUTPUTS[concept.name]]


def preprocess(film: Radiograph) -> NDArray[np.uint8]:
    """The whole exposed film, squared as NIH's images are."""
    box = film.exposed.in_pixels(film.picture.size)
    return np.asarray(film.picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))[None]


def fetch_backbone(hub: Hub) -> Path:
    return hub.fetch(DINOV2, [BACKBONE_FILE]) / BACKBONE_FILE


def load(_kind: str, source: str, context: ToolContext) -> Compact:
    """A source is the folder that `magda train compact` wrote."""
    if source:
        return Compact(Path(source).expanduser(), model_name(source), context)
    return Compact(SHIPPED, "DINOv2-small tuned on NIH ChestX-ray14", context)
