"""The chain of thought, from the agents' typed decisions. Code states every finding, so none can be misstated."""

from collections.abc import Callable, Sequence

from magda.agents.conclusion import Conclusion
from magda.agents.decision import Cause, Decision, Failed, FreeText, NotChecked, Pooled, Revision, Weighed
from magda.agents.refinement import LabelChoice
from magda.agents.screening.routed import NormalLimit, RoutedDisease, RoutedFinding
from magda.agents.tally import Tally
from magda.calibration.model import ANATOMY
from magda.calibration.reference import Reference
from magda.llm.answer_checks import only_reasoning
from magda.odds import log_odds
from magda.reporting.moves import moves_text
from magda.reporting.report import NOT_CHECKED, VERDICT_WORDS, FindingResult
from magda.verdicts import FindingState, Verdict

Quote = Callable[[str], str]  # from what an LLM or a guideline wrote, to what the report may repeat of it

REVISIONS = {
    Cause.NOTHING_IN_FAVOUR: "Rule: a disease with no finding in its favour is not detected.",
    Cause.TOO_LITTLE_SUPPORT: "Rule: a disease that falls short of what the guideline asks is not detected.",
    Cause.GUIDELINE_MET: "Rule: a disease whose findings meet the guideline is present.",
    Cause.URGENT_STAYS: "Rule: refinement never removes an urgent disease.",
    Cause.EXPLAINED_AWAY: "Rule: every finding in its favour is also one of {other}, which stands without them. {text}",
    Cause.DROPPED_BY_LLM: "Every finding in its favour is also one of {other}, which stands without them. {text}",
    Cause.OWN_EVIDENCE: "Rule: a disease stays if no other accounts for its findings, though the LLM would drop it.",
    Cause.IMPLIED: "Rule: by the guideline, {other} implies {disease}.",
    Cause.IMPLIED_WITHOUT_VALIDATION: (
        "Rule: {other} would imply {disease}, but evidence that is not validated does not overrule evidence that is."
    ),
    Cause.TIPPED_BY_HISTORY: "Rule: the film falls just short, and the patient's history tips it.",
    Cause.KEPT_BY_LLM: "It stands. {text}",
    Cause.LLM_FAILED: "Refinement reached no verdict, because {text}.",
}
UNREVISED = {
    Verdict.PRESENT: "No rule of refinement changes this verdict.",
    Verdict.ABSENT: "No other diagnosis implies it.",
    Verdict.UNDETERMINED: "No other diagnosis settles it.",
}


def quote_for(conclusions: Sequence[Conclusion]) -> Quote:
    """Where only classifiers read the film, no one's words may describe a sign."""
    diseases = [conclusion.decision.evidence.routed for conclusion in conclusions]
    if any(finding.tool and finding.is_sign for disease in diseases for finding in disease.findings):
        return lambda text: text
    names = [name for disease in diseases for name in (disease.planned.name, disease.planned.clinical_name)]
    return lambda text: only_reasoning(text, names)


def diagnosis_text(decision: Decision, findings: Sequence[FindingResult], quote: Quote) -> str:
    basis, verdict = decision.basis, VERDICT_WORDS[decision.first_verdict]
    match basis:
        case FreeText():
            return quote(basis.text) or f"Verdict: {verdict}."
        case Pooled():
            return f"The findings' pooled probability is {basis.probability:.2f}, against 0.50. Verdict: {verdict}."
        case Tally():
            conclusion = _tally_text(basis, decision.evidence.routed.limit)
        case Weighed():
            conclusion = quote(basis.text)
        case Failed():
            conclusion = f"No verdict was reached, because {basis.why}."
        case NotChecked():
            able = "trusted" if decision.evidence.routed.distrusted else "usable"
            conclusion, verdict = f"No {able} tool can assess any finding that speaks for it.", NOT_CHECKED
    return "\n".join([*_finding_lines(decision, findings), f"{conclusion} Verdict: {verdict}.".strip()])


def _finding_lines(decision: Decision, findings: Sequence[FindingResult]) -> list[str]:
    routed = decision.evidence.routed
    lines = []
    uncounted: dict[str, list[str]] = {}
    for source, finding in zip(routed.findings, findings, strict=True):
        if finding.counted:
            meaning = _meaning(source, finding, routed.reference)
            lines.append(f"{finding.state_text}: {finding.name} ({finding.role}). {meaning}".strip())
        else:
            uncounted.setdefault(finding.state_text, []).append(finding.name)
    if routed.reference:
        lines.append("Resemblances and patterns are the opinions of a classifier, which identifies no sign.")
    lines += [f"{state}: {'; '.join(names)}." for state, names in uncounted.items()]
    if overruled := sorted({finding.tool for finding in findings if finding.tool and not finding.counted}):
        lines.append(_why_not_counted(routed, overruled))
    return lines


def _why_not_counted(routed: RoutedDisease, others: Sequence[str]) -> str:
    if set(others) <= set(routed.distrusted):
        return f"{' and '.join(others)} failed checks in calibration, and so has no say."
    combination = routed.calibration.combination if routed.calibration else None
    own = {term.encoder_digest for term in combination.terms if term.is_own} if combination else set()
    tools = {finding.tool.info.name: finding.tool.info.digest for finding in routed.findings if finding.tool}
    if weighed := [name for name in others if (ANATOMY if name == ANATOMY else tools[name]) in own]:
        return f"Refinement weighs what {' and '.join(weighed)} measured."
    return _who_decides(routed, " and ".join(others))


def _who_decides(routed: RoutedDisease, others: str) -> str:
    if routed.limit:
        return f"Only what can be compared with normal films counts, so {others} has no say."
    if not routed.validated_tool:
        return "Where several tools assess one finding of the guideline, only one counts."
    tool = routed.validated_tool.info.name
    if routed.calibration:
        return f"{tool} is the tool validated for this disease, so {others} has no say."
    return f"The findings of {tool} have validated thresholds, so {others} has no say."


def _meaning(source: RoutedFinding, finding: FindingResult, reference: Reference | None) -> str:
    found = finding.state is FindingState.PRESENT
    if finding.probability is None:
        return ""
    if finding.value is not None:
        return f"It measures {finding.value:.2f}."
    if reference:
        weaker = (reference.log_odds(source.query) < log_odds(finding.probability)).mean()
        return f"It is stronger here than in {min(weaker, 0.99):.0%} of the normal films."
    if not source.is_sign:  # What the guideline says of the sign would be a claim to have seen it.
        return f"This is the opinion of a classifier, {finding.tool}, which identifies no sign." if found else ""
    return source.planned.means if found else source.planned.absence


def _tally_text(tally: Tally, limit: NormalLimit | None) -> str:
    if tally.decisive and tally.against:
        return "A decisive finding is enough on its own, and it outweighs what speaks against it."
    if tally.decisive:
        return "A decisive finding is enough on its own."
    if not tally.support:
        return "Nothing that counts speaks for it."
    if limit:
        outcome = "passes" if tally.is_met else "stays under"
        return f"Taken together, the evidence {outcome} the limit that was set on {limit.films} normal films."
    count = "1 supporting finding" if tally.support == 1 else f"{tally.support} supporting findings"
    if tally.against:
        count += f", less {tally.against} against"
    return f"That is {count}, which {'meets' if tally.is_met else 'falls short of'} the {tally.needed} needed."


def refinement_text(decision: Decision, label: LabelChoice | None, quote: Quote) -> str:
    lines = [_revision_text(revision, decision, quote) for revision in decision.revisions]
    if not lines and decision.is_present and decision.is_urgent:
        lines.append("It stands: refinement never removes an urgent disease.")
    elif not lines:
        lines.append(UNREVISED[decision.verdict])
    if label and decision.is_present and label.candidates > 1:
        lines += _label_lines(label, decision, quote)
    return "\n".join(lines)


def _revision_text(revision: Revision, decision: Decision, quote: Quote) -> str:
    verdict = f"Verdict: {VERDICT_WORDS[revision.verdict]}."
    text = revision.text if revision.cause is Cause.LLM_FAILED else quote(revision.text)
    if revision.cause is Cause.REVIEWED_BY_LLM:
        return text or verdict
    if revision.cause is Cause.COMBINED and decision.estimate:
        return f"{moves_text(decision.estimate)} {verdict}"
    if revision.cause is Cause.NOT_REFINED:
        return "This method has no refinement."
    values = {"other": revision.other, "text": text, "disease": decision.disease.clinical_name}
    return f"{REVISIONS[revision.cause].format(**values).strip()} {verdict}"


def _label_lines(label: LabelChoice, decision: Decision, quote: Quote) -> list[str]:
    if label.disease is None:
        return [f"No label was chosen, because {label.reason}."]
    if label.disease != decision.disease.name:
        return []
    reason = quote(label.reason) if label.by_llm else "It ranks first."
    return [f"Of the {label.candidates} diseases that the film shows, this is the study's one label. {reason}".strip()]
