"""A film's probabilities, by the fitted combinations, and what moved each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from magda.calibration.model import ANATOMY, Combination, Term
from magda.odds import log_odds, probability_of
from magda.tools.anatomy import AnatomyTool
from magda.tools.answers import ask
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Query, Tool

MOST_SPREADS = 4.0  # No known film lay further out, so nothing is known of what that would mean.
LIKELY = 0.5


class Move(NamedTuple):
    term: Term
    spreads: float  # how far above the known films' mean it lies

    @property
    def log_odds(self) -> float:
        return self.term.weight * self.spreads


@dataclass(frozen=True)
class Estimate:
    combination: Combination
    moves: Sequence[Move]  # of the terms that this film's anatomy allowed

    @property
    def probability(self) -> float:
        return probability_of(self._log_odds(self.moves))

    @property
    def own_probability(self) -> float:
        """If all but the guideline's own findings were as on the average known film."""
        return probability_of(self._log_odds(move for move in self.moves if move.term.is_own))

    @property
    def margin(self) -> float:
        """Above the threshold, in log-odds."""
        return self._log_odds(self.moves) - log_odds(self.combination.threshold)

    @property
    def has_own_evidence(self) -> bool:
        """Whether any of the guideline's own findings speaks for it more than on the average known film."""
        return any(move.term.is_own and move.log_odds > 0 for move in self.moves)

    @property
    def unmeasured(self) -> list[Term]:
        """Own evidence that this film did not allow, and that therefore counted as on the average known film."""
        measured = {move.term.key for move in self.moves}
        return [term for term in self.combination.terms if term.is_own and term.weight and term.key not in measured]

    @property
    def is_likely(self) -> bool:
        return self.probability >= LIKELY and self.margin > 0 and self.has_own_evidence

    def _log_odds(self, moves: Iterable[Move]) -> float:
        return self.combination.intercept + sum(move.log_odds for move in moves)


class Estimator:
    """Knows which queries a fixed list of terms needs, so that a film is asked each only once."""

    def __init__(self, terms: Iterable[Term], tools: Sequence[Tool], anatomy: AnatomyTool) -> None:
        self._terms = {term.key: term for term in terms}
        self._tools: dict[str, Tool | AnatomyTool] = {ANATOMY: anatomy} | {tool.info.digest: tool for tool in tools}
        queries: dict[str, dict[Query, None]] = defaultdict(dict)
        for term in self._terms.values():
            queries[term.encoder_digest] |= dict.fromkeys(part.query for part in term.parts)
        self._queries = {digest: list(of_tool) for digest, of_tool in queries.items()}

    def values(self, view: MeasuredView) -> dict[str, float]:
        """By each term's key, before it is centred."""
        answers = {digest: ask(self._tools[digest], queries, view) for digest, queries in self._queries.items()}
        values = {}
        for key, term in self._terms.items():
            known = answers[term.encoder_digest]
            if all(part.query in known for part in term.parts):
                values[key] = sum(part.weight * known[part.query] for part in term.parts)
        return values


def estimate(combination: Combination, views: Sequence[Mapping[str, float]]) -> Estimate:
    """From each view's `values`. The view that speaks for it most gives the study's."""
    estimates = []
    for values in views:
        known = [term for term in combination.terms if term.key in values]
        estimates.append(Estimate(combination, [Move(term, _spreads(term, values[term.key])) for term in known]))
    return max(estimates, key=lambda each: each.margin)


def _spreads(term: Term, value: float) -> float:
    return max(-MOST_SPREADS, min((value - term.centre) / term.spread, MOST_SPREADS))
