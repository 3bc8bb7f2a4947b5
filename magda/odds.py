"""Probabilities and log-odds."""

import math


def within_bounds(probability: float) -> float:
    """Six digits, and never quite 0 or 1, so that it has log-odds."""
    return min(max(round(probability, 6), 1e-6), 1 - 1e-6)


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def probability_of(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)
