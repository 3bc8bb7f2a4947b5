"""A heat map in a radiologist's words."""

import numpy as np

from magda.imaging.radiograph import Radiograph, Region
from magda.reporting.report import Location
from magda.tools.encoder import Vectors

# In the exposed film, the lungs run from about 0.15 to 0.8 of the height; these cut them in thirds.
UPPER_ZONE_ENDS, MIDDLE_ZONE_ENDS = 0.37, 0.58
MIDLINE_WIDTH = 0.1


def locate(heat: Vectors, region: Region, film: Radiograph) -> Location:
    row, column = divmod(int(heat.argmax()), heat.shape[1])
    x = region.left + (column + 0.5) / heat.shape[1] * (region.right - region.left)
    y = region.top + (row + 0.5) / heat.shape[0] * (region.bottom - region.top)
    left, top, right, bottom = film.exposed
    across, down = (x - left) / (right - left) - 0.5, (y - top) / (bottom - top)
    # A film is viewed as if facing the patient, so their left is on its right.
    patients_left = (across > 0) != film.mirrored
    return Location(
        side="midline" if abs(across) < MIDLINE_WIDTH / 2 else "left" if patients_left else "right",
        zone="upper" if down < UPPER_ZONE_ENDS else "middle" if down < MIDDLE_ZONE_ENDS else "lower",
        x=round(x, 4),
        y=round(y, 4),
    )


def as_grid(heat: Vectors) -> list[list[int]]:
    grid: list[list[int]] = ((heat - heat.min()) / (np.ptp(heat) or 1) * 255).round().astype(int).tolist()
    return grid
