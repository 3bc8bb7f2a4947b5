"""Let the records bear on what the film shows. They can tip a borderline disease, and never remove one."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from magda.agents.decision import Cause, Decision
from magda.agents.history.records import DiseaseRecord
from magda.agents.method import Method
from magda.verdicts import Verdict

SCORE_SHIFT = 9.0  # the most that a score moves, as a multiple of its tools' `max_history_shift`


def weigh_history(on_film: Sequence[Decision], records: Sequence[DiseaseRecord], method: Method) -> list[Decision]:
    """No finding changes its state, since a finding may serve diseases whose histories differ."""
    decisions = [_weighed(decision, record.strength, method) for decision, record in zip(on_film, records, strict=True)]
    return method.refinement.implied(decisions)


def _weighed(decision: Decision, strength: float, method: Method) -> Decision:
    if decision.log_odds is None or not strength:
        return decision
    max_shift = fmean(observation.tool.info.max_history_shift for observation in decision.evidence.counted)
    decision = replace(decision, log_odds=decision.log_odds + SCORE_SHIFT * max_shift * strength)
    if strength <= 0 or decision.verdict is not Verdict.ABSENT:
        return decision
    if estimate := decision.estimate:
        is_tipped = estimate.has_own_evidence and estimate.margin + max_shift * strength > 0
    else:
        is_tipped = method.diagnosis.is_tipped(decision.evidence, strength)
    if is_tipped:
        return decision.revised(Cause.TIPPED_BY_HISTORY, Verdict.PRESENT)
    return decision
