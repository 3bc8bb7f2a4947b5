"""What the verdicts and the findings add up to."""

from magda.agents.whole_film import WholeFilm
from magda.guidelines.model import Urgency
from magda.reporting.report import URGENCIES, Diagnosis, FindingResult, by_importance
from magda.verdicts import Verdict


def no_finding_of(diagnoses: list[Diagnosis], film: WholeFilm) -> bool | None:
    verdicts = {diagnosis.verdict for diagnosis in diagnoses}
    if Verdict.PRESENT in verdicts or film.looks_abnormal:
        return False
    return None if Verdict.UNDETERMINED in verdicts else True


def urgency_of(diagnoses: list[Diagnosis], film: WholeFilm) -> Urgency | None:
    present = [diagnosis.urgency for diagnosis in diagnoses if diagnosis.verdict is Verdict.PRESENT]
    return min([*present, *(each.entry.urgency for each in film.incidental)], key=URGENCIES.index, default=None)


def findings_text_of(diagnoses: list[Diagnosis]) -> str:
    # Many normal films have one of a disease's patterns. Where all is weighed together, only what adds up is told.
    told = [
        diagnosis
        for diagnosis in diagnoses
        if diagnosis.verdict is Verdict.PRESENT or (diagnosis.false_alarms is None and diagnosis.probability is None)
    ]
    found = {finding.name: finding for diagnosis in by_importance(told) for finding in diagnosis.support()}
    if found:
        return " ".join(map(_finding_sentence, found.values()))
    if any(diagnosis.verdict is Verdict.PRESENT for diagnosis in diagnoses):
        return "No single finding passed its threshold."
    if any(diagnosis.support() for diagnosis in diagnoses):
        return "What was found does not add up to any disease."
    if any(finding.counted for diagnosis in diagnoses for finding in diagnosis.findings):
        return "Nothing that counts was found in favour of any disease."
    return "Nothing was assessed."


def _finding_sentence(finding: FindingResult) -> str:
    if not finding.location:
        return sentence(finding.name)
    if finding.kind == "resemblance":
        return sentence(f"{finding.name} (its heat map peaks in the {finding.location})")
    return sentence(f"{finding.name}, most marked in the {finding.location}")


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
