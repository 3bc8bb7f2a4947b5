"""A closed polygon on a film, and how one is traced from a map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from contourpy import contour_generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from magda.imaging.radiograph import Region

Points = NDArray[np.float64]
STEPS = 2**16 - 1


@dataclass(frozen=True)
class Outline:
    packed: bytes  # x and y by turns, in 16 bits each: small to store, and comparable

    @classmethod
    def from_points(cls, points: Points) -> Outline:
        return cls((points.clip(0, 1) * STEPS).round().astype("<u2").tobytes())

    @property
    def points(self) -> Points:
        """(count, 2): x and y as fractions of the film. The last point repeats the first."""
        return np.asarray(np.frombuffer(self.packed, "<u2").reshape(-1, 2) / STEPS)

    @property
    def area(self) -> float:
        return _area(self.points)

    def polygon(self) -> list[list[float]]:
        """Every other point, which is fine enough to draw."""
        corners: list[list[float]] = self.points[:-1:2].round(4).tolist()
        return corners

    def crossings(self, at_x: float) -> Points:
        """The y of each point at which the outline crosses this upright line."""
        x, y = self.points.T
        before = np.flatnonzero(np.diff(x > at_x))
        after = before + 1
        share = (at_x - x[before]) / (x[after] - x[before])
        return np.asarray(y[before] + share * (y[after] - y[before]))

    def filled(self, region: Region, shape: tuple[int, int]) -> NDArray[np.bool_]:
        """Which cells of a grid of (rows, columns) over `region` lie inside."""
        size = shape[::-1]
        extent = region.right - region.left, region.bottom - region.top
        cells = (self.points - region[:2]) / extent * size
        canvas = Image.new("L", size)
        ImageDraw.Draw(canvas).polygon(cells.ravel().tolist(), fill=1)
        return np.asarray(canvas, bool)


def box_around(*outlines: Outline) -> Region:
    points = np.concatenate([outline.points for outline in outlines])
    return Region(*points.min(0).tolist(), *points.max(0).tolist())


def area_of(region: Region) -> float:
    return (region.right - region.left) * (region.bottom - region.top)


def trace(log_odds: NDArray[Any], region: Region) -> Outline | None:
    """The largest shape, holes filled, in which a map that covers `region` is above zero."""
    # A rim just below zero closes the shapes that leave the region, along its very edge.
    padded = np.pad(log_odds, 1, constant_values=-1e-6)
    x = _cell_centres(region.left, region.right, log_odds.shape[1])
    y = _cell_centres(region.top, region.bottom, log_odds.shape[0])
    shapes: Any = contour_generator(x, y, padded, line_type="Separate").lines(0)
    return Outline.from_points(max(shapes, key=_area)) if shapes else None


def _cell_centres(start: float, end: float, count: int) -> Points:
    """With the two ends added."""
    shares = (np.arange(-1, count + 1) + 0.5) / count
    return np.asarray(start + (end - start) * shares.clip(0, 1))


def _area(points: Points) -> float:
    x, y = points.T
    return float(abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2)
