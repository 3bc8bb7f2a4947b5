"""A disease's score: for ranking, and above a half exactly if the disease is present."""

from magda.agents.decision import Decision
from magda.odds import probability_of
from magda.verdicts import Verdict

UNTOUCHED_FROM = 0.05  # Log-odds that lie this far on the verdict's side are left as they are.


def score_of(decision: Decision, follows_verdict: bool) -> float | None:
    log_odds = decision.log_odds
    if log_odds is None:
        return None
    if follows_verdict and decision.verdict is Verdict.PRESENT:
        log_odds = _positive(log_odds)
    elif follows_verdict and decision.verdict is Verdict.ABSENT:
        log_odds = -_positive(-log_odds)
    return round(probability_of(log_odds), 8)


def _positive(log_odds: float) -> float:
    """Bends what lies on the wrong side towards zero, so that cases keep their order."""
    if log_odds >= UNTOUCHED_FROM:
        return log_odds
    return UNTOUCHED_FROM**2 / (2 * UNTOUCHED_FROM - log_odds)
