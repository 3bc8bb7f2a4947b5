"""Find the lungs and the heart on a film."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from magda.engines import Hardware, NetworkSpec, open_engine
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph
from magda.storage import DiskCache
from magda.tools.anatomy import checks, measures
from magda.tools.anatomy.anatomy import Anatomy
from magda.tools.anatomy.outline import Outline, trace

if TYPE_CHECKING:
    from torch import nn

WEIGHTS = Path(__file__).with_name("anatomy.safetensors")
SIDE = 160
GRID = SIDE // 2
MIRRORED_LOG_ODDS = 0.0


class AnatomyTool:
    def __init__(self, disk_cache: DiskCache, weights: Path = WEIGHTS) -> None:
        self.digest = disk_cache.file_digest(weights)
        network_spec = NetworkSpec(
            "anatomy", self.digest, lambda: _network(weights), lambda seed: anatomy_input(phantom(seed))
        )
        self._engine = open_engine(network_spec, Hardware("cpu"), disk_cache)

    def measure(self, film: Radiograph) -> Anatomy:
        maps, mirrored = self._engine.run(anatomy_input(film))
        return anatomy_from_maps(maps, bool(mirrored[0] > MIRRORED_LOG_ODDS), film)


def anatomy_input(film: Radiograph) -> NDArray[np.uint8]:
    box = film.exposed.in_pixels(film.thumbnail.size)
    return np.asarray(film.thumbnail.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))[None]


def anatomy_from_maps(maps: checks.Map, heart_on_pictures_left: bool, film: Radiograph) -> Anatomy:
    """`maps` are log-odds over the exposed film: the lung on the picture's left, the other lung, and the heart."""
    exposed = film.exposed
    exposed_area = (exposed.right - exposed.left) * (exposed.bottom - exposed.top)
    on_left, on_right, heart = (_believed(log_odds, film, exposed_area) for log_odds in maps)
    # Tags that declare a mirror image explain the heart's side, and then the patient's sides are known.
    mirrored = heart_on_pictures_left != film.mirrored
    if not (on_left and on_right and checks.are_lungs(on_left, on_right)):
        return Anatomy(mirrored=mirrored)
    if heart and not checks.is_heart(heart, on_left, on_right):
        heart = None
    right, left = (on_right, on_left) if heart_on_pictures_left else (on_left, on_right)
    contacts = checks.edge_contacts(maps[:2].max(0))
    cut_off = tuple(edge for edge, contact in contacts.items() if contact > checks.CUT_OFF_CONTACT)

    found: dict[str, float] = {}
    if max(contacts["left"], contacts["right"]) < checks.WALL_LOST_CONTACT:
        found |= measures.widths(right, left, heart if checks.width_doubt(maps[2]) < checks.WIDTH_DOUBT else None)
    if not cut_off and max(map(checks.doubt, maps[:2])) < checks.DOUBT_TO_MEASURE:
        found |= measures.sizes(right, left, heart, film.size[0] / film.size[1], exposed_area)
    return Anatomy(right, left, heart, mirrored, cut_off, {name: round(value, 4) for name, value in found.items()})


def _believed(log_odds: checks.Map, film: Radiograph, exposed_area: float) -> Outline | None:
    outline = trace(log_odds, film.exposed)
    if outline is None or checks.doubt(log_odds) > checks.DOUBT_TO_SHOW:
        return None
    return outline if checks.is_one_piece(outline, log_odds, exposed_area) else None


def _network(weights: Path) -> nn.Module:
    from magda.tools.anatomy.network import load_network

    return load_network(weights)
