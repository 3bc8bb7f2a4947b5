"""The part of a DICOM image that its display shutters hide (PS3.3 C.7.6.11 and C.7.6.15)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from pydicom import Dataset

Mask = NDArray[np.bool_]
Size = tuple[int, int]  # rows and columns

LEAST_VISIBLE_SHARE = 0.02
MOST_VERTICES = 4096  # Filling takes time that grows with their square.


def shuttered(dataset: Dataset, size: Size) -> Mask | None:
    """True where any shutter hides the image, or None if nothing is hidden. A malformed shutter hides nothing."""
    if "ShutterShape" not in dataset:
        return None
    visible = np.ones(size, bool)
    for shape, opening in OPENINGS.items():
        try:
            if shape not in str(dataset.ShutterShape).upper():
                continue
            remaining = visible & opening(dataset, size)
        except MemoryError:
            raise
        except Exception:  # noqa: S112  pydicom parses a value when it is first read, and fails in many ways.
            continue
        if np.count_nonzero(remaining) >= LEAST_VISIBLE_SHARE * remaining.size:
            visible = remaining
    return None if visible.all() else ~visible


def _coordinates(size: Size) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each pixel's row and column, counted from 1."""
    return np.arange(1.0, size[0] + 1)[:, None], np.arange(1.0, size[1] + 1)[None]


def _rectangle(dataset: Dataset, size: Size) -> Mask:
    def edge(keyword: str, default: int) -> float:
        value = dataset.get(keyword)
        return default if value is None else float(value)

    top, bottom = sorted([edge("ShutterUpperHorizontalEdge", 1), edge("ShutterLowerHorizontalEdge", size[0])])
    left, right = sorted([edge("ShutterLeftVerticalEdge", 1), edge("ShutterRightVerticalEdge", size[1])])
    rows, columns = _coordinates(size)
    return ((rows >= top) & (rows <= bottom)) & ((columns >= left) & (columns <= right))


def _circle(dataset: Dataset, size: Size) -> Mask:
    row, column = map(float, dataset.CenterOfCircularShutter)
    radius = float(dataset.RadiusOfCircularShutter)
    rows, columns = _coordinates(size)
    # The radius counts pixels along a row, and pixels need not be square.
    down = (rows - row) * _pixel_height(dataset)
    return np.asarray((columns - column) ** 2 <= radius**2 - down**2)


def _pixel_height(dataset: Dataset) -> float:
    """In pixel widths."""
    for keyword in ("PixelSpacing", "ImagerPixelSpacing", "PixelAspectRatio"):
        sides = np.ravel(dataset.get(keyword) or 0)
        if len(sides) == 2 and sides.all():
            return float(sides[0] / sides[1])
    return 1.0


def _polygon(dataset: Dataset, size: Size) -> Mask:
    vertices = np.array(dataset.VerticesOfThePolygonalShutter, float).reshape(-1, 2) - 1
    if len(vertices) > MOST_VERTICES or np.abs(vertices).max() > 2**16:
        raise ValueError("the polygon is no outline of a film")
    canvas = Image.new("1", (size[1], size[0]))
    ImageDraw.Draw(canvas).polygon([(column, row) for row, column in vertices], fill=1)
    return np.asarray(canvas, np.uint8) > 0


def _bitmap(dataset: Dataset, size: Size) -> Mask:
    overlay = dataset.overlay_array(dataset.ShutterOverlayGroup)
    if overlay.shape != size:
        raise ValueError("the overlay is not of the image's size")
    return np.asarray(overlay == 0)


OPENINGS = {"RECTANGULAR": _rectangle, "CIRCULAR": _circle, "POLYGONAL": _polygon, "BITMAP": _bitmap}
