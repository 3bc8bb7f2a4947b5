"""Where to crop a film so that the crop holds both lungs."""

from typing import Protocol, runtime_checkable

from magda.imaging.radiograph import Radiograph, Region
from magda.tools.protocol import Measurement

MARGIN = 0.03  # of the lungs' width or height: air and fluid lie just outside their outlines


@runtime_checkable
class CroppingTool(Protocol):
    def usual_crop(self, film: Radiograph) -> Region:
        """What `measure` sees."""

    def measure_region(self, film: Radiograph, region: Region) -> Measurement: ...


def holding_lungs(crop: Region, lungs: Region) -> Region:
    """The crop itself if it holds the lungs. If not, it is moved, and widened if need be, as little as will do."""
    holds_width = crop.left <= lungs.left and lungs.right <= crop.right
    holds_height = crop.top <= lungs.top and lungs.bottom <= crop.bottom
    if holds_width and holds_height:
        return crop
    left, right = _with_margin(lungs.left, lungs.right)
    top, bottom = _with_margin(lungs.top, lungs.bottom)
    # One scale for both ways keeps the chest's shape, unless the film ends first.
    scale = max(1, (right - left) / (crop.right - crop.left), (bottom - top) / (crop.bottom - crop.top))
    left, right = _covering((crop.left, crop.right), scale, left, right)
    top, bottom = _covering((crop.top, crop.bottom), scale, top, bottom)
    return Region(left, top, right, bottom)


def _with_margin(start: float, end: float) -> tuple[float, float]:
    margin = MARGIN * (end - start)
    return max(0, start - margin), min(1, end + margin)


def _covering(span: tuple[float, float], scale: float, low: float, high: float) -> tuple[float, float]:
    """The span, scaled about its middle and then slid until it covers `low` to `high` within the film."""
    length = min(1, scale * (span[1] - span[0]))
    centred = (span[0] + span[1] - length) / 2
    start = min(max(centred, high - length), low)
    start = max(0, min(start, 1 - length))
    return start, min(1, start + length)
