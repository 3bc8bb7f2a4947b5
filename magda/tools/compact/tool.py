"""`compact` as a tool: a classifier that says how much a film resembles those with each of its labels."""

import math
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
from magda.imaging.radiograph import Radiograph, Region
from magda.tools.compact.concepts import ALL_OUTPUTS, CONCEPTS, OUTSIDE_THE_LUNGS
from magda.tools.compact.pointing import reliable_concepts
from magda.tools.compact.view import fitted_view
from magda.tools.protocol import Concept, Measurement, Query, ToolContext, ToolInfo, Vectors
from magda.tools.smoothing import blurred

if TYPE_CHECKING:
    from torch import nn

SHIPPED = Path(__file__).parent
WEIGHTS, CALIBRATION = "compact.npz", "calibration.json"
EARLIER_WEIGHTS = "CHANGELOG.md says how to get the `compact` of an earlier release as a folder."
FORMAT_1_SIDE = 336
MAP_BLUR = 0.6
BACKBONE_FILE = "model.safetensors"
OUTPUTS = {concept: index for index, concept in enumerate(ALL_OUTPUTS)}


class Compact:
    def __init__(self, folder: Path, model: str, context: ToolContext) -> None:
        if not (folder / WEIGHTS).is_file():
            raise SetupError(f"{folder} lacks {WEIGHTS}. Give the folder that `magda train compact` wrote.")

        def network() -> nn.Module:
            from magda.tools.compact.weights import load_tuned

            return load_tuned(fetch_backbone(context.hub), folder / WEIGHTS)

        self._format, self._side = _format_and_side(folder / WEIGHTS)
        weights = context.disk_cache.file_digest(folder / WEIGHTS)
        self.network_spec = NetworkSpec("compact", weights, network, lambda seed: self.pixels(phantom(seed)))
        self._engine = open_engine(self.network_spec, context.hardware, context.disk_cache)
        self.info = ToolInfo(
            name="compact",
            model=model,
            digest=weights,
            supervised=True,
            engine=self._engine.description,
            max_history_shift=0.5,
            calibration=folder / CALIBRATION if (folder / CALIBRATION).exists() else None,
            tells_side=reliable_concepts(weights, "side"),
            tells_zone=reliable_concepts(weights, "zone"),
        )

    def can_answer(self, query: Query) -> bool:
        return isinstance(query, Concept) and query.name in (CONCEPTS if self._format == 1 else OUTPUTS)

    def pixels(self, film: Radiograph) -> NDArray[np.uint8]:
        return preprocess(film, film.exposed, self._side)

    def measure(self, film: Radiograph) -> Measurement:
        return self.measure_lungs(film, None)

    def measure_lungs(self, film: Radiograph, lungs: Region | None) -> Measurement:
        # Weights of format 1 were trained and calibrated on whole films.
        region = film.exposed if self._format == 1 else fitted_view(film.exposed, lungs)
        log_odds, maps = self._engine.run(preprocess(film, region, self._side))
        cells = math.isqrt(len(maps))
        return Measurement(log_odds, maps.reshape(cells, cells, -1), region)

    def answer(self, measurement: Measurement, queries: Sequence[Query]) -> list[float]:
        return [float(measurement.vector[OUTPUTS[query.key]]) for query in queries]

    def heat_map(self, measurement: Measurement, query: Query) -> Vectors | None:
        if measurement.grid is None or not (isinstance(query, Concept) and query.name in CONCEPTS):
            return None
        return blurred(self.patch_log_odds(measurement, query), MAP_BLUR)

    def can_place(self, concept: Concept) -> bool:
        return concept.name in CONCEPTS and concept.name not in OUTSIDE_THE_LUNGS

    def patch_log_odds(self, measurement: Measurement, concept: Concept) -> Vectors:
        assert measurement.grid is not None
        return measurement.grid[..., OUTPUTS[concept.name]]


def preprocess(film: Radiograph, region: Region, side: int) -> NDArray[np.uint8]:
    """Squared, as NIH's images are."""
    box = region.in_pixels(film.picture.size)
    return np.asarray(film.picture.resize((side, side), Image.Resampling.BILINEAR, box))[None]


def _format_and_side(weights: Path) -> tuple[int, int]:
    with np.load(weights) as arrays:
        if "format" not in arrays:
            return 1, FORMAT_1_SIDE
        if arrays["format"] != 2:
            raise SetupError(f"{weights} is of format {arrays['format']}, which needs a later magda.")
        return 2, int(arrays["side"])


def fetch_backbone(hub: Hub, name: str = DINOV2) -> Path:
    return hub.fetch(name, [BACKBONE_FILE]) / BACKBONE_FILE


def load(_kind: str, source: str, context: ToolContext) -> Compact:
    """A source is the folder that `magda train compact` wrote."""
    if source:
        return Compact(Path(source).expanduser(), model_name(source), context)
    return Compact(SHIPPED, "DINOv2-small tuned on NIH ChestX-ray14", context)
