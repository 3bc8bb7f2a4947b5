"""Numbers from outlines. Each is a ratio, since a film's scale is seldom known."""

import numpy as np

from magda.tools.anatomy.outline import Outline, Points, box_around

MEASURES = {
    "cardiothoracic-ratio": "cardiothoracic ratio",
    "mediastinal-width-ratio": "width of the upper mediastinum as a share of the chest's",
    "lung-height-to-width": "height of the lungs as a share of the chest's width",
    "lung-area": "area of the lungs as a share of the exposed film",
    "lung-height-ratio": "height of the right lung over that of the left",
    "lung-area-ratio": "area of the right lung over that of the left",
    "diaphragm-height-difference": "height of the right diaphragm above the left, as a share of the lungs' height",
}
MEDIASTINUM_DOWN = 0.27  # of the lungs' height: about the level of the aortic arch
DOME_INWARDS = 0.2  # of the chest's width, from its wall


def widths(right: Outline, left: Outline, heart: Outline | None) -> dict[str, float]:
    """The measures that need the chest's whole width."""
    chest = box_around(right, left)
    width = chest.right - chest.left
    found = {}
    if heart:
        found["cardiothoracic-ratio"] = float(np.ptp(heart.points[:, 0])) / width
    level = chest.top + MEDIASTINUM_DOWN * (chest.bottom - chest.top)
    gaps = np.abs(right.crossings(axis=1, at=level)[:, None] - left.crossings(axis=1, at=level))
    if gaps.size:
        found["mediastinal-width-ratio"] = float(gaps.min()) / width
    return found


def sizes(right: Outline, left: Outline, heart: Outline | None, aspect: float, exposed_area: float) -> dict[str, float]:
    """The measures that need the whole of both lungs. `aspect` is the film's width over its height."""
    chest = box_around(right, left)
    right_height, left_height = (float(np.ptp(lung.points[:, 1])) for lung in (right, left))
    height = (right_height + left_height) / 2
    found = {
        "lung-height-to-width": height / ((chest.right - chest.left) * aspect),
        "lung-area": (right.area + left.area) / exposed_area,
        "lung-height-ratio": right_height / left_height,
        "lung-area-ratio": right.area / left.area,
    }
    if heart:
        inwards = DOME_INWARDS * (chest.right - chest.left)
        columns = chest.left + inwards, chest.right - inwards
        if box_around(right).left > box_around(left).left:
            columns = columns[::-1]
        right_floor, left_floor = _floor(right, heart, columns[0]), _floor(left, heart, columns[1])
        if right_floor.size and left_floor.size:
            found["diaphragm-height-difference"] = float(left_floor.max() - right_floor.max()) / height
    return found


def _floor(lung: Outline, heart: Outline, x: float) -> Points:
    """A large heart lies between the lung and the diaphragm, so the lowest of both organs' edges is the dome."""
    return np.concatenate([lung.crossings(axis=0, at=x), heart.crossings(axis=0, at=x)])
