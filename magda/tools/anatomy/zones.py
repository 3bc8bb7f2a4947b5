"""The sides and zones of one patient's lungs."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from magda.imaging.radiograph import Region
from magda.tools.anatomy.outline import Outline, Points, box_around

Side = Literal["left", "right"]
Third = Literal["upper", "middle", "lower"]
Zone = Third | Literal["perihilar", "peripheral"]

THIRDS: tuple[Third, ...] = ("upper", "middle", "lower")
# These are shares of the width or the height of the box around both lungs.
MARGIN = 0.15  # Fluid and free air lie just outside the lungs, and still have a side.
MIDLINE_WIDTH = 0.12
HILUM_ACROSS, HILUM_DOWN = 0.14, 0.47  # from the midline, and from the top
PERIHILAR_WIDTH, PERIHILAR_HEIGHT = 0.2, 0.25  # the radii of an oval around each hilum
FEWEST_SAMPLES = 192  # along each side of a grid


@dataclass(frozen=True)
class Place:
    side: Side | Literal["midline"] | None  # None on a mirrored film
    zone: Third


class Zones:
    def __init__(self, right: Outline, left: Outline) -> None:
        self._lungs: dict[Side, Outline] = {"right": right, "left": left}
        self._chest = box_around(right, left)

    def place_of(self, x: float, y: float) -> Place | None:
        chest = self._chest
        across = (x - chest.left) / (chest.right - chest.left)
        down = (y - chest.top) / (chest.bottom - chest.top)
        if not (-MARGIN <= across <= 1 + MARGIN and -MARGIN <= down <= 1 + MARGIN):
            return None
        leftwards = self._leftwards(x, y)
        side: Side = "left" if leftwards > 0 else "right"
        third = THIRDS[int(_third(self._lungs[side], y))]
        is_central = abs(leftwards) < MIDLINE_WIDTH / 2
        return Place("midline" if is_central else side, third)

    def weights(
        self, region: Region, shape: tuple[int, int], zone: Zone | None, side: Side | None
    ) -> NDArray[np.float32]:
        rows, columns = shape
        samples_down = ceil(FEWEST_SAMPLES / rows)
        samples_across = ceil(FEWEST_SAMPLES / columns)
        y = _centres(region.top, region.bottom, rows * samples_down)[:, None]
        x = _centres(region.left, region.right, columns * samples_across)
        inside = np.zeros((len(y), len(x)), bool)
        for lung in [self._lungs[side]] if side else self._lungs.values():
            part = lung.filled(region, (len(y), len(x)))
            if zone:
                part = part & self._in_zone(zone, lung, x, y)
            inside |= part
        by_cell = inside.reshape(rows, samples_down, columns, samples_across)
        return np.asarray(by_cell.mean(1, np.float32).mean(2))

    def _in_zone(self, zone: Zone, lung: Outline, x: Points, y: Points) -> NDArray[np.bool_]:
        if zone not in ("perihilar", "peripheral"):
            return np.asarray(_third(lung, y) == THIRDS.index(zone))
        outwards = np.abs(self._leftwards(x, y))
        down = (y - self._chest.top) / (self._chest.bottom - self._chest.top)
        from_hilum_across = (outwards - HILUM_ACROSS) / PERIHILAR_WIDTH
        from_hilum_down = (down - HILUM_DOWN) / PERIHILAR_HEIGHT
        is_perihilar = from_hilum_across**2 + from_hilum_down**2 < 1
        return np.asarray(is_perihilar if zone == "perihilar" else ~is_perihilar)

    def _leftwards(self, x: Points | float, y: Points | float) -> Points:
        """How far towards the patient's left of the midline, as a share of the chest's width.

        The midline runs from between the apices to the middle of the chest's base, so it leans as the patient does.
        """
        chest = self._chest
        right_apex = _apex(self._lungs["right"])
        left_apex = _apex(self._lungs["left"])
        ends = [(right_apex + left_apex) / 2, (chest.left + chest.right) / 2]
        midline = np.interp(y, [chest.top, chest.bottom], ends)
        direction = np.sign(left_apex - right_apex)
        return np.asarray(direction * (x - midline) / (chest.right - chest.left))


def _third(lung: Outline, y: Points | float) -> NDArray[np.intp]:
    """Of this lung's own height, so that the base of a small lung is still its lower zone."""
    box = box_around(lung)
    down = (y - box.top) / (box.bottom - box.top)
    return np.digitize(down, [1 / 3, 2 / 3])


def _apex(lung: Outline) -> float:
    """The x of the middle of the lung's top tenth."""
    x, y = lung.points.T
    return float(x[y <= y.min() + 0.1 * np.ptp(y)].mean())


def _centres(start: float, end: float, count: int) -> Points:
    return start + (np.arange(count) + 0.5) / count * (end - start)
