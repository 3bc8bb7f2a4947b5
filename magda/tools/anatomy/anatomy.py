"""What the anatomy tool found on one film: plain data, with no pixels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import with_config

from magda.imaging.radiograph import Region
from magda.tools.anatomy.outline import Outline, box_around
from magda.tools.anatomy.zones import Place, Side, Zone, Zones

Edge = Literal["top", "bottom", "left", "right"]


@with_config(ser_json_bytes="base64", val_json_bytes="base64")
@dataclass(frozen=True)
class Anatomy:
    """Coordinates are fractions of the radiograph's `picture`. An outline that is implausible is None.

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
        """Whether both lungs were found. If not, there is no box, place, weight or measure, and no all-clear."""
        return bool(self.right_lung and self.left_lung)

    def lung_box(self) -> Region | None:
        if not (self.right_lung and self.left_lung):
            return None
        return box_around(self.right_lung, self.left_lung)

    def outlines(self) -> dict[str, list[list[float]]]:
        """Polygons of [x, y], for those organs that were found."""
        organs = {"right_lung": self.right_lung, "left_lung": self.left_lung, "heart": self.heart}
        return {name: outline.polygon() for name, outline in organs.items() if outline}

    def place_of(self, x: float, y: float) -> Place | None:
        """None for a point far from the lungs."""
        if not (self.right_lung and self.left_lung):
            return None
        place = Zones(self.right_lung, self.left_lung).place_of(x, y)
        if place and self.mirrored:
            return replace(place, side=None)
        return place

    def weights(
        self, region: Region, shape: tuple[int, int], zone: Zone | None = None, side: Side | None = None
    ) -> NDArray[np.float32] | None:
        """How much of each cell of a grid of (rows, columns) over `region` lies in that part of the lungs.

        On a mirrored film `side` still tells one lung from the other, but must not be stated.
        """
        if not (self.right_lung and self.left_lung):
            return None
        return Zones(self.right_lung, self.left_lung).weights(region, shape, zone, side)
