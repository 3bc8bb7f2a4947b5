"""Which of the network's outlines to believe.

The limits on shape leave a wide margin around the training masks. Those on doubt were checked on validation films.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from magda.imaging.radiograph import Region
from magda.tools.anatomy.anatomy import Edge
from magda.tools.anatomy.outline import Outline, area_of, box_around

Map = NDArray[Any]  # log-odds over the exposed film

DOUBT_TO_SHOW = 0.6
DOUBT_TO_MEASURE = 0.3
WIDTH_DOUBT = 0.2
# Shares of an edge of the film along which lung lies
CUT_OFF_CONTACT = 0.04
WALL_LOST_CONTACT = 0.15  # Below this only a corner of the lung is lost, and the chest's width is still right.


def is_organ(outline: Outline, log_odds: Map, exposed: Region) -> bool:
    """Not tiny, not mostly in doubt, and nearly all of what the map holds."""
    area = outline.area / area_of(exposed)
    is_one_piece = 0.85 < area / float(np.mean(log_odds > 0)) < 1.15
    return area > 0.01 and is_one_piece and _doubt(log_odds) < DOUBT_TO_SHOW


def are_areas_sure(lungs: Map) -> bool:
    return all(_doubt(lung) < DOUBT_TO_MEASURE for lung in lungs)


def are_widths_sure(lungs: Map, heart: Map) -> bool:
    """Not so where opaque lung hides the heart's border or the chest wall."""
    return all(_doubt(organ.max(0)) < WIDTH_DOUBT for organ in (*lungs, heart))


def are_lungs(on_left: Outline, on_right: Outline) -> bool:
    """Side by side, about level at the top, and not wholly unlike in size."""
    first, second, chest = box_around(on_left), box_around(on_right), box_around(on_left, on_right)
    width, height = chest.right - chest.left, chest.bottom - chest.top
    return (
        first.right - second.left < 0.15 * width
        and second.left - first.right < 0.4 * width
        and abs(first.top - second.top) < 0.3 * height
        and 0.2 < on_left.area / on_right.area < 5
    )


def is_heart(heart: Outline, *lungs: Outline) -> bool:
    """Low between the lungs, and of a width that a living patient's can have."""
    box, chest = box_around(heart), box_around(*lungs)
    width, height = chest.right - chest.left, chest.bottom - chest.top
    across = ((box.left + box.right) / 2 - chest.left) / width
    down = ((box.top + box.bottom) / 2 - chest.top) / height
    return 0.25 < (box.right - box.left) / width < 0.9 and 0.25 < across < 0.75 and 0.45 < down < 1.05


def edge_contacts(lungs: Map) -> dict[Edge, float]:
    rims: dict[Edge, Map] = {"top": lungs[0], "bottom": lungs[-1], "left": lungs[:, 0], "right": lungs[:, -1]}
    return {edge: float(np.mean(rim > 0)) for edge, rim in rims.items()}


def _doubt(log_odds: Map) -> float:
    """The share of an organ's possible extent that is not certain, between probabilities of about 0.2 and 0.8."""
    possible = int(np.count_nonzero(log_odds > -1.4))
    certain = int(np.count_nonzero(log_odds > 1.4))
    return 1 - certain / max(possible, 1)
