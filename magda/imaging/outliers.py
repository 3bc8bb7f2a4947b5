"""The range of a film's own values, without hot pixels, dead lines, markers and burned-in text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from magda.errors import InputError

# In widths of the film's bulk. Anatomy does not lie this far from the bulk; labels and faults do.
FAR = 1.0
NEAR = 0.5  # 98 films in 100 have no value further out.
GAP = 0.15  # Nor does anatomy leave a gap this wide between its values.
APART = 3  # Two groups of values are apart if the gap is this many times as wide as either.
SAMPLE_SIDE = 128
MOST_STRAY_PIXELS = 16  # that are left out at each end of an 8-bit film's range


def film_range(pixels: NDArray[Any]) -> tuple[float, float]:
    """The lowest and highest value that belongs to the film. For an ordinary film, its minimum and maximum."""
    lowest, highest = float(pixels.min()), float(pixels.max())
    if not np.isfinite(highest - lowest):
        raise InputError("The image holds values that are not finite numbers. Export it again as PNG or DICOM.")
    sample = sample_of(pixels)
    is_8_bit = pixels.itemsize == 1
    if is_8_bit and _well_filled_width(sample) >= (1 - GAP) * (highest - lowest):
        return lowest, highest  # As for most films, and the rest of the work is saved.
    low, high = _bulk(sample)
    if low == high:
        return lowest, highest
    # Where a sample's values lead to both extremes without a gap, so do the film's, and they need not be sorted.
    floor, ceiling = _limits(np.append(sample, [lowest, highest]), low, high)
    if floor <= lowest and highest <= ceiling:
        return lowest, highest
    floor, ceiling = _limits(pixels[(pixels < low) | (pixels > high)], low, high)
    if is_8_bit:  # BioViL-T's reference stretches 8 bits from minimum to maximum, labels and markers included.
        floor = floor if np.count_nonzero(pixels < floor) <= MOST_STRAY_PIXELS else lowest
        ceiling = ceiling if np.count_nonzero(pixels > ceiling) <= MOST_STRAY_PIXELS else highest
    outlying = (pixels < floor) | (pixels > ceiling)
    if not outlying.any():
        return lowest, highest
    film = pixels[~_with_fringe(outlying)]
    return (float(film.min()), float(film.max())) if film.size else (low, high)


def sample_of(pixels: NDArray[Any]) -> NDArray[Any]:
    down, across = (max(1, side // SAMPLE_SIDE) for side in pixels.shape)
    return pixels[::down, ::across]


def _well_filled_width(sample: NDArray[Any]) -> float:
    """The width of its range, without as many values at each end as could be stray."""
    inner = np.sort(sample, axis=None, kind="stable")[MOST_STRAY_PIXELS:-MOST_STRAY_PIXELS]
    return float(inner[-1]) - float(inner[0]) if inner.size else 0.0


def _bulk(sample: NDArray[Any]) -> tuple[float, float]:
    """The 2nd and 98th percentile of the film's values."""
    levels, counts = np.unique(sample, return_counts=True)
    # A flat banner or border counts for little, however large it is.
    values = np.repeat(levels, counts.clip(max=1 + sample.size // 200)).astype(float)
    values = _larger_group(values)
    low, high = np.percentile(values, [10, 90], method="nearest")
    for _ in range(3):  # Outwards from the middle, since the soft edges of text can be more than 2% of a film.
        margin = FAR * (high - low)
        nearby = values[(values >= low - margin) & (values <= high + margin)]
        low, high = np.percentile(nearby, [2, 98], method="nearest")
    return float(low), float(high)


def _larger_group(ascending: NDArray[np.float64]) -> NDArray[np.float64]:
    """Without a large, noisy banner whose values lie far from all of the film's."""
    if len(ascending) < 2:
        return ascending
    lower, upper = np.split(ascending, [int(np.diff(ascending).argmax()) + 1])
    if upper[0] - lower[-1] > APART * max(np.ptp(lower), np.ptp(upper), 1):
        return max(lower, upper, key=len)
    return ascending


def _limits(values: NDArray[Any], low: float, high: float) -> tuple[float, float]:
    """How far the film goes below and above its bulk, which runs from `low` to `high`."""
    levels = np.unique(values).astype(float)
    below, above = low - levels[levels < low][::-1], levels[levels > high] - high
    return low - _reach(below, high - low), high + _reach(above, high - low)


def _reach(distances: NDArray[np.float64], width: float) -> float:
    """How far the film goes on one side of its bulk, given the ascending distances of the values there."""
    distances = np.append(0, distances)
    wide_gaps = np.diff(distances) > GAP * (width + distances[:-1])
    last = int(wide_gaps.argmax()) if wide_gaps.any() else -1
    if distances[last] > FAR * width:  # Anti-aliased text leaves no gap.
        return NEAR * width
    return float(distances[last]) + 0.001 * width  # The excess keeps rounding from cutting off the last value.


def _with_fringe(outlying: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Anti-aliasing, resizing and lossy compression smear an outlier over its neighbours."""
    from scipy.ndimage import maximum_filter

    radius = max(3, min(outlying.shape) // 256)
    return np.asarray(maximum_filter(outlying, 2 * radius + 1))
