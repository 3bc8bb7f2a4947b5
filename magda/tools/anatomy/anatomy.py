"""What the anatomy tool found on one film, and the zones that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from magda.imaging.radiograph import Region
from magda.tools.anatomy.outline import Outline, Points, box_around

Edge = Literal["top", "bottom", "left", "right"]
Side = Literal["left", "right"]
Third = Literal["upper", "middle", "lower"]
Zone = Third | Literal["perihilar", "peripheral"]

THIRDS: tuple[Third, ...] = ("upper", "middle", "lower")
# These are shares of the width or the height of the box around both lungs.
MARGIN = 0.15  # Fluid and free air lie just outside the lungs, and still have a side.
MIDLINE_WIDTH = 0.12
HILUM_ACROSS, HILUM_DOWN = 0.14, 0.47  # from the midline, and from the top
PERIHILAR_WIDTH, PERIHILAR_HEIGHT = 0.2, 0.25  # the radii of an oval around each hilum
SAMPLES = 6  # along each side of a cell


@dataclass(frozen=True)
class Anatomy:
    """Coordinates are fractions of the whole film. An outline that is implausible is None.

    The left lung is the one on the heart's side, wherever that is in the picture.
    """

    right_lung: Outline | None = None
    left_lung: Outline | None = None
    heart: Outline | None = None
    mirrored: bool = False  # or the heart lies on the patient's right: the film cannot tell which
    cut_off: tuple[Edge, ...] = ()  # the picture's edges at which lung leaves the film
    measures: Mapping[str, float] = field(default_factory=dict)  # those of MEASURES that could be taken

    @property
    def plausible(self) -> bool:
        """Whether both lungs were found. If not, there is no box, place, weight or measure."""
        return bool(self._lungs())

    def lung_box(self) -> Region | None:
        return box_around(*self._lungs().values()) if self.plausible else None

    def outlines(self) -> dict[str, list[list[float]]]:
        """Polygons of [x, y], for those organs that were found."""
        organs = {"right_lung": self.right_lung, "left_lung": self.left_lung, "heart": self.heart}
        return {name: outline.points[:-1:2].round(4).tolist() for name, outline in organs.items() if outline}

    def place_of(self, x: float, y: float) -> tuple[Side | Literal["midline"] | None, Third] | None:
        """The patient's side, unless the film is mirrored, and the third. None for a point far from the lungs."""
        if (box := self.lung_box()) is None:
            return None
        across = (x - box.left) / (box.right - box.left)
        down = (y - box.top) / (box.bottom - box.top)
        if min(across, down) < -MARGIN or max(across, down) > 1 + MARGIN:
            return None
        third = THIRDS[int(_third(down))]
        if self.mirrored:
            return None, third
        leftwards = self._leftwards(box, np.asarray(x), np.asarray(y))
        if abs(leftwards) < MIDLINE_WIDTH / 2:
            return "midline", third
        return ("left" if leftwards > 0 else "right"), third

    def weights(
        self, region: Region, shape: tuple[int, int], zone: Zone | None = None, side: Side | None = None
    ) -> NDArray[np.float32]:
        """How much of each cell of a grid of (rows, columns) over `region` lies in that part of the lungs.

        All are zero where the lungs were not found, which means "not assessed".
        """
        if (box := self.lung_box()) is None:
            return np.zeros(shape, np.float32)
        rows, columns = shape[0] * SAMPLES, shape[1] * SAMPLES
        inside = np.zeros((rows, columns), bool)
        for name, lung in self._lungs().items():
            if side in (None, name):
                inside |= lung.filled(region, (rows, columns))
        if zone:
            x = region.left + (np.arange(columns) + 0.5) / columns * (region.right - region.left)
            y = region.top + (np.arange(rows) + 0.5) / rows * (region.bottom - region.top)
            inside &= self._in_zone(zone, box, x[None], y[:, None])
        counts = inside.reshape(shape[0], SAMPLES, columns).sum(1).reshape(*shape, SAMPLES).sum(2)
        return np.asarray(counts / SAMPLES**2, np.float32)

    def _lungs(self) -> dict[Side, Outline]:
        return {"right": self.right_lung, "left": self.left_lung} if self.right_lung and self.left_lung else {}

    def _in_zone(self, zone: Zone, box: Region, x: Points, y: Points) -> NDArray[np.bool_]:
        down = (y - box.top) / (box.bottom - box.top)
        if zone not in ("perihilar", "peripheral"):
            return np.asarray(_third(down) == THIRDS.index(zone))
        outwards = np.abs(self._leftwards(box, x, y))
        from_hilum = ((outwards - HILUM_ACROSS) / PERIHILAR_WIDTH) ** 2 + ((down - HILUM_DOWN) / PERIHILAR_HEIGHT) ** 2
        return np.asarray(from_hilum < 1 if zone == "perihilar" else from_hilum >= 1)

    def _leftwards(self, box: Region, x: Points, y: Points) -> Points:
        """How far towards the patient's left of the midline, as a share of the chest's width.

        The midline runs from between the apices to the middle of the chest's base, so it leans as the patient does.
        """
        right_apex, left_apex = (_apex(lung) for lung in self._lungs().values())
        midline = np.interp(y, [box.top, box.bottom], [(right_apex + left_apex) / 2, (box.left + box.right) / 2])
        return np.asarray(np.sign(left_apex - right_apex) * (x - midline) / (box.right - box.left))


def _third(down: Points | float) -> NDArray[np.intp]:
    return np.digitize(down, [1 / 3, 2 / 3])


def _apex(lung: Outline) -> float:
    """The x of the middle of the lung's top tenth."""
    x, y = lung.points.T
    return float(x[y <= y.min() + 0.1 * np.ptp(y)].mean())
