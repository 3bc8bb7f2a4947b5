"""A heat map's peak in a radiologist's words, and the map as the report holds it.

Tools see every film the right way round. A report's coordinates and maps are those of the picture as it was stored.
"""

import numpy as np
from PIL import Image

from magda.imaging.radiograph import Region
from magda.reporting.report import Location
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Vectors

SHARED_GRID = 32  # cells across a map that is redrawn over more than its tool saw


def peak_of(heat: Vectors, region: Region) -> tuple[float, float]:
    row, column = divmod(int(heat.argmax()), heat.shape[1])
    x = region.left + (column + 0.5) / heat.shape[1] * (region.right - region.left)
    y = region.top + (row + 0.5) / heat.shape[0] * (region.bottom - region.top)
    return x, y


def locate(heat: Vectors, region: Region, view: MeasuredView, *, tells_side: bool, tells_zone: bool) -> Location | None:
    """In this patient's lungs, and only as far as the map is known to tell."""
    x, y = peak_of(heat, region)
    place = view.anatomy.place_of(x, y)
    side = place.side if place and tells_side else None
    zone = place.zone if place and tells_zone else None
    if not (side or zone):
        return None
    return Location(side=side, zone=zone, x=round(1 - x if view.mirrored else x, 4), y=round(y, 4))


def region_seen(view: MeasuredView, tools: list[str]) -> Region:
    """The box that holds what each of the tools saw, the way round that they saw it."""
    lefts, tops, rights, bottoms = zip(*(view.measurements[tool].region for tool in tools), strict=True)
    return Region(min(lefts), min(tops), max(rights), max(bottoms))


def as_grid(heat: Vectors, region: Region, frame: Region, mirrored: bool) -> list[list[int]]:
    """Stretched to 0..255, and laid over `frame`, so that a client draws every tool's maps in the same place."""
    shades = ((heat - heat.min()) / (np.ptp(heat) or 1) * 255).round().astype(np.uint8)
    if region != frame:
        rows, columns = heat.shape
        across, down = columns / (region.right - region.left), rows / (region.bottom - region.top)
        extent = (
            (frame.left - region.left) * across,
            (frame.top - region.top) * down,
            (frame.right - region.left) * across,
            (frame.bottom - region.top) * down,
        )
        size = SHARED_GRID, SHARED_GRID
        shades = np.asarray(
            Image.fromarray(shades).transform(size, Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR)
        )
    if mirrored:
        shades = np.fliplr(shades)
    grid: list[list[int]] = shades.tolist()
    return grid
