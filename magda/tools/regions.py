"""Answer the queries that need this patient's anatomy: a pattern in a part of the lungs, and a measure."""

from collections.abc import Mapping, Sequence

import numpy as np

from magda.guidelines.model import Where
from magda.tools.anatomy import Anatomy, Side
from magda.tools.protocol import Concept, Measure, Measurement, Pattern, RegionalTool, Vectors

# A measure that passes its limit by this much counts as one log-odds. Normal films' ratios spread about as widely.
MEASURE_STEP = 0.04
# The share of a pattern's log-odds that is the whole film's, since a map's mean misses what is small or scattered.
FILM_SHARE = 0.25
OTHER_SIDE_WEIGHT = 3


def pattern_log_odds(
    tool: RegionalTool, measurement: Measurement, anatomy: Anatomy, patterns: Sequence[Pattern]
) -> list[float | None]:
    """Mostly the mean of the tool's map over each part. None where that part cannot be found on this film."""
    weights: dict[Where, list[Vectors]] = {}
    answers: list[float | None] = []
    of_film = tool.answer(measurement, [Concept(pattern.name) for pattern in patterns])
    for pattern, whole in zip(patterns, of_film, strict=True):
        patches = tool.patch_log_odds(measurement, pattern)
        if pattern.where not in weights:
            weights[pattern.where] = _weights(pattern.where, anatomy, measurement, patches)
        means = [float(np.average(patches, weights=lung)) for lung in weights[pattern.where]]
        answers.append((1 - FILM_SHARE) * _on_side(pattern.where, means) + FILM_SHARE * whole if means else None)
    return answers


def _on_side(where: Where, means: Sequence[float]) -> float:
    """From the left lung's mean and the right's, or from one mean of both."""
    if where.side in ("left", "right"):
        own, other = means if where.side == "left" else reversed(means)
        # A disease of one lung raises the map of both, so a lung that is clearer than the other counts for less.
        return own - OTHER_SIDE_WEIGHT * max(other - own, 0)
    # A pattern is in both lungs as far as it is in the clearer one.
    return min(means) if where.side == "both" else max(means)


def within(where: Where, heat: Vectors, measurement: Measurement, anatomy: Anatomy) -> Vectors:
    """A heat map that is cold outside this part of the lungs."""
    side = where.side if where.side == "left" or where.side == "right" else None
    inside = anatomy.weights(measurement.region, (heat.shape[0], heat.shape[1]), where.zone, side)
    assert inside is not None  # Or the pattern could not have been assessed.
    kept: Vectors = heat.min() + (heat - heat.min()) * inside
    return kept


def measure_log_odds(query: Measure, measures: Mapping[str, float]) -> float | None:
    if query.name not in measures:
        return None
    excess = measures[query.name] - query.limit
    return (excess if query.is_above else -excess) / MEASURE_STEP


def _weights(where: Where, anatomy: Anatomy, measurement: Measurement, grid: Vectors) -> list[Vectors]:
    """Of each lung where the side matters, and otherwise of both together."""
    if where.side in ("left", "right") and anatomy.mirrored:
        return []
    sides: list[Side | None] = ["left", "right"] if where.side else [None]
    shape = grid.shape[0], grid.shape[1]
    found = [anatomy.weights(measurement.region, shape, where.zone, side) for side in sides]
    usable = [weights for weights in found if weights is not None and weights.any()]
    return usable if len(usable) == len(sides) else []
