"""Numbers from outlines. Each is a ratio, since a film's scale is seldom known."""

import numpy as np

from magda.imaging.radiograph import Radiograph
from magda.tools.anatomy.outline import Outline, Points, area_of, box_around

MEASURES = {
    "cardiothoracic-ratio": "cardiothoracic ratio",
    "lung-height-to-width": "height of the lungs as a share of the chest's width",
    "lung-area": "area of the lungs as a share of the exposed film",
    "lung-height-ratio": "height of the right lung over that of the left",
    "lung-area-ratio": "area of the right lung over that of the left",
    "diaphragm-height-difference": "height of the right diaphragm above the left, as a share of the lungs' height",
}
DOME_INWARDS = 0.2  # of the chest's width, from its wall


def heart_size(right: Outline, left: Outline, heart: Outline) -> dict[str, float]:
    return {"cardiothoracic-ratio": _width(heart) / _width(right, left)}


def lung_sizes(right: Outline, left: Outline, film: Radiograph) -> dict[str, float]:
    film_width, film_height = film.size
    height = film_height * (_height(right) + _height(left)) / 2
    width = film_width * _width(right, left)
    return {
        "lung-height-to-width": height / width,
        "lung-area": (right.area + left.area) / area_of(film.exposed),
    }


def asymmetries(right: Outline, left: Outline, heart: Outline | None) -> dict[str, float]:
    """The measures that need to know which side is which, and so a film that is not mirrored."""
    found = {"lung-height-ratio": _height(right) / _height(left), "lung-area-ratio": right.area / left.area}
    if heart is None:
        return found
    chest = box_around(right, left)
    inwards = DOME_INWARDS * _width(right, left)
    right_x, left_x = chest.left + inwards, chest.right - inwards
    right_edges = _edges_at(right_x, right, heart)
    left_edges = _edges_at(left_x, left, heart)
    if right_edges.size and left_edges.size:
        mean_height = (_height(right) + _height(left)) / 2
        found["diaphragm-height-difference"] = float(left_edges.max() - right_edges.max()) / mean_height
    return found


def _edges_at(x: float, lung: Outline, heart: Outline) -> Points:
    """A large heart lies between the lung and the diaphragm, so the lowest of both organs' edges is the dome."""
    return np.concatenate([lung.crossings(x), heart.crossings(x)])


def _width(*outlines: Outline) -> float:
    box = box_around(*outlines)
    return box.right - box.left


def _height(outline: Outline) -> float:
    box = box_around(outline)
    return box.bottom - box.top
