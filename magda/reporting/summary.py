"""What the verdicts add up to, in a radiologist's closing lines."""

from magda.guidelines.plan import Plan
from magda.reporting.report import TIPPED, Diagnosis, FindingResult, HistoryNote, by_importance
from magda.verdicts import Verdict


def no_finding_of(diagnoses: list[Diagnosis]) -> bool | None:
    verdicts = {diagnosis.verdict for diagnosis in diagnoses}
    if Verdict.PRESENT in verdicts:
        return False
    return None if Verdict.UNDETERMINED in verdicts else True


def impression_of(diagnoses: list[Diagnosis], plan: Plan) -> str:
    def term(diagnosis: Diagnosis) -> str:
        return plan.diseases[plan.row_of(diagnosis.name)].clinical_name

    ordered = by_importance(diagnoses)
    present = [diagnosis for diagnosis in ordered if diagnosis.verdict is Verdict.PRESENT]
    open_ = [diagnosis for diagnosis in ordered if diagnosis.verdict is Verdict.UNDETERMINED]
    sentences = [_present_sentence(diagnosis, term(diagnosis)) for diagnosis in present]
    assessed = [term(diagnosis) for diagnosis in ordered if diagnosis.verdict is Verdict.ABSENT]
    if not present and len(assessed) == 1:
        sentences.append(_sentence(f"{assessed[0]} was not detected"))
    elif not present and assessed:
        sentences.append(f"None of the {len(assessed)} assessed diseases was detected.")
    absent = {diagnosis.name for diagnosis in diagnoses if diagnosis.verdict is Verdict.ABSENT}
    for diagnosis in present:
        implied = [diagnoses[plan.row_of(name)] for name in plan.diseases[plan.row_of(diagnosis.name)].implies]
        if denied := ", ".join(term(other) for other in implied if other.name in absent):
            sentences.append(f"The tools disagree: {term(diagnosis)} implies {denied}, which was not detected.")
    for diagnosis in ordered:
        is_unproven = diagnosis.verdict is Verdict.ABSENT and diagnosis.false_alarms is not None
        if diagnosis.history and diagnosis.history.active and (diagnosis in open_ or is_unproven):
            sentences.append(_known_sentence(diagnosis.history, term(diagnosis), is_unproven))
    if failed := [term(diagnosis) for diagnosis in open_ if diagnosis.checked]:
        sentences.append(f"Undetermined: {', '.join(failed)}.")
    if unchecked := [term(diagnosis) for diagnosis in open_ if not diagnosis.checked]:
        sentences.append(f"Not checked: {', '.join(unchecked)}.")
    return " ".join(sentences)


def _present_sentence(diagnosis: Diagnosis, term: str) -> str:
    if diagnosis.false_alarms is not None:  # No labelled film has shown how often such an alarm is right.
        term = f"possible {term}"
    text = f"urgent: {term}" if diagnosis.urgency == "urgent" else term
    return _sentence(f"{text} ({TIPPED})" if diagnosis.tipped_by_history else text)


def _known_sentence(note: HistoryNote, term: str, was_assessed: bool) -> str:
    """No validated tool can speak of this disease, so the reader must not lose what the records say."""
    known = "Known" if note.state == "present" else "Suspected"
    outcome = "detected" if was_assessed else "assessed"
    return f"{known} from the history ({note.time}), and not {outcome} on this film: {term}."


def findings_text_of(diagnoses: list[Diagnosis]) -> str:
    # Many normal films have one of a described disease's patterns, so those are told only where they add up.
    told = [
        diagnosis for diagnosis in diagnoses if diagnosis.false_alarms is None or diagnosis.verdict is Verdict.PRESENT
    ]
    found = {finding.name: finding for diagnosis in by_importance(told) for finding in diagnosis.support()}
    if found:
        return " ".join(map(_finding_sentence, found.values()))
    if any(diagnosis.support() for diagnosis in diagnoses):
        return "Nothing was found beyond the limit that normal films set."
    if any(finding.counted for diagnosis in diagnoses for finding in diagnosis.findings):
        return "Nothing that counts was found in favour of any disease."
    return "Nothing was assessed."


def _finding_sentence(finding: FindingResult) -> str:
    if not finding.location:
        return _sentence(finding.name)
    if finding.kind == "resemblance":
        return _sentence(f"{finding.name} (its heat map peaks in the {finding.location})")
    return _sentence(f"{finding.name}, most marked in the {finding.location}")


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
