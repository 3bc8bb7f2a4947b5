"""Say what moved a disease's probability."""

from collections.abc import Sequence

from magda.calibration.estimates import Estimate, Move
from magda.reporting.report import percent

NOTABLE_LOG_ODDS = 0.1
MOST_NAMED = 3


def moves_text(estimate: Estimate) -> str:
    own = [move for move in estimate.moves if move.term.is_own and move.term.weight]
    others = [move for move in estimate.moves if not move.term.is_own]
    sentences = [f"Its own evidence gives a probability of {percent(estimate.own_probability)}."]
    if len(own) > 1:
        sentences.append(f"That is {_named(own)}.")
    if raising := [move for move in others if move.log_odds >= NOTABLE_LOG_ODDS]:
        sentences.append(f"Raised by {_named(raising)}.")
    if lowering := [move for move in others if move.log_odds <= -NOTABLE_LOG_ODDS]:
        sentences.append(f"Lowered by {_named(lowering)}.")
    side = "above" if estimate.margin > 0 else "under"
    threshold = percent(estimate.combination.threshold)
    if threshold == percent(estimate.probability):
        side = f"just {side}"
    sentences.append(f"All the evidence gives {percent(estimate.probability)}, {side} the threshold of {threshold}.")
    return " ".join(sentences)


def _named(moves: Sequence[Move]) -> str:
    """High and low are among the films that the combination was fitted to."""
    strongest = sorted(moves, key=lambda move: -abs(move.log_odds))[:MOST_NAMED]
    return ", ".join(f"{move.term.name} ({'high' if move.spreads > 0 else 'low'})" for move in strongest)
