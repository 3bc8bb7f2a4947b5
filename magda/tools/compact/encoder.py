"""`compact` as an encoder: its vector is the log-odds of each concept, so a probe only picks one of them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from magda import hub
from magda.engines import Hardware, NetworkSpec, open_engine
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph
from magda.storage import DiskCache
from magda.tools.compact.concepts import CONCEPTS
from magda.tools.encoder import Axis, Embedding, EncoderFacts, Probe

if TYPE_CHECKING:
    from torch import nn

WEIGHTS, CALIBRATION = "compact.npz", "calibration.json"
SIDE, GRID = 336, 24
BACKBONE_FILE = "model.safetensors"


class Compact:
    def __init__(self, folder: Path, hardware: Hardware, disk_cache: DiskCache) -> None:
        def network() -> nn.Module:
            from magda.tools.compact.network import load_tuned

            return load_tuned(fetch_backbone(disk_cache), folder / WEIGHTS)

        weights = disk_cache.file_digest(folder / WEIGHTS)
        self.network_spec = NetworkSpec("compact", weights, network, lambda seed: preprocess(phantom(seed)))
        self._engine = open_engine(self.network_spec, hardware, disk_cache)
        calibration = folder / CALIBRATION if (folder / CALIBRATION).exists() else None
        self.facts = EncoderFacts(
            "compact",
            weights,
            self._engine.description,
            0.5,
            map_blur=0.6,
            max_history_shift=0.5,
            supervised=True,
            calibration=calibration,
        )

    def pixels(self, film: Radiograph) -> NDArray[np.uint8]:
        return preprocess(film)

    def embed(self, film: Radiograph) -> Embedding:
        log_odds, maps = self._engine.run(preprocess(film))
        return Embedding(log_odds, maps.reshape(GRID, GRID, -1), film.exposed)

    def key(self, probe: Probe) -> str | None:
        return probe.concept if probe.concept in CONCEPTS else None

    def axes(self, probes: Sequence[Probe]) -> list[Axis]:
        rows = dict(zip(CONCEPTS, np.eye(len(CONCEPTS), dtype=np.float32), strict=True))
        return [Axis(rows[str(probe.concept)], rows[str(probe.concept)]) for probe in probes]


def preprocess(film: Radiograph) -> NDArray[np.uint8]:
    """The whole exposed film, squared as NIH's images are."""
    box = film.exposed.in_pixels(film.picture.size)
    return np.asarray(film.picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))[None]


def fetch_backbone(disk_cache: DiskCache) -> Path:
    return hub.fetch(hub.DINOV2, [BACKBONE_FILE], disk_cache) / BACKBONE_FILE


def load(_kind: str, source: str, hardware: Hardware, disk_cache: DiskCache) -> Compact:
    """A source is the folder that `magda train compact` wrote."""
    return Compact(Path(__file__).parent if source == hub.DINOV2 else Path(source).expanduser(), hardware, disk_cache)
