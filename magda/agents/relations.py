"""Refinement's rules on how one disease bears on another."""

from collections.abc import Sequence
from dataclasses import replace

from magda.agents.decision import Cause, Decision
from magda.agents.screening.wording import guideline_key
from magda.agents.tally import Tally
from magda.guidelines.model import name_key
from magda.verdicts import Verdict


def with_all_evidence(decision: Decision) -> Decision:
    """The other diseases and the anatomy are evidence too. Labelled cases have shown how much each weighs."""
    estimate = decision.evidence.estimate
    if estimate is None or decision.verdict is Verdict.UNDETERMINED or decision.evidence.is_incomplete:
        return decision
    weighed = replace(decision, estimate=estimate, log_odds=estimate.margin)
    if estimate.margin > 0:
        if decision.is_present or estimate.has_own_evidence:
            return weighed.revised(Cause.COMBINED, Verdict.PRESENT)
        return weighed.revised(Cause.COMBINED, Verdict.PRESENT).revised(Cause.NOTHING_IN_FAVOUR, Verdict.ABSENT)
    weighed = weighed.revised(Cause.COMBINED, Verdict.ABSENT)
    return (
        weighed.revised(Cause.URGENT_STAYS, Verdict.PRESENT) if decision.is_present and decision.is_urgent else weighed
    )


def accounts_for(other: Decision, decision: Decision) -> bool:
    """Whether `decision` rests only on supporting findings that `other` shares.

    `other` must stand without any finding that speaks for `decision`. Otherwise two diseases could explain each other
    away, and more support for a disease could be what removes it.
    """
    if not (decision.is_present and other.is_present) or decision.is_urgent or decision.outranks(other):
        return False
    if decision.estimate:  # The other diseases have been weighed already.
        return False
    shared = {guideline_key(finding.name) for finding in other.evidence.support}
    support = decision.evidence.support
    if any(finding.role == "decisive" or guideline_key(finding.name) not in shared for finding in support):
        return False
    in_favour = {guideline_key(finding.name) for finding in decision.evidence.routed.findings if finding.in_favour}
    independent = [
        observation
        for observation in other.evidence.counted
        if observation.found and guideline_key(observation.finding.name) not in in_favour
    ]
    # Combined evidence cannot be had without the shared findings, so the rest is counted.
    return replace(Tally.of(other.evidence, independent), excess=None).is_met


def apply_implications(decisions: Sequence[Decision]) -> list[Decision]:
    settled = {name_key(decision.disease.name): decision for decision in decisions}
    # Each present disease, with the one whose findings it rests on. Validated ones go first, to be the stated cause.
    present = sorted((decision for decision in decisions if decision.is_present), key=lambda d: not d.is_validated)
    waiting = [(decision, decision) for decision in present if not _is_implied(decision)]
    while waiting:
        implying, origin = waiting.pop(0)
        for key in map(name_key, implying.disease.implies):
            target = settled[key]
            if target.is_present:
                continue
            other = implying.disease.clinical_name
            if not target.outranks(origin):
                settled[key] = target.revised(Cause.IMPLIED, Verdict.PRESENT, other)
                waiting.insert(0, (settled[key], origin))
            elif not any(revision.other == other for revision in target.revisions):
                settled[key] = target.revised(Cause.IMPLIED_WITHOUT_VALIDATION, target.verdict, other)
    return list(settled.values())


def _is_implied(decision: Decision) -> bool:
    return any(revision.cause is Cause.IMPLIED for revision in decision.revisions)
