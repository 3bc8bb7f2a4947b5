"""How soon a report needs a clinician, and whether it may wake one."""

from enum import StrEnum
from typing import Literal, NamedTuple

from magda.reporting.report import Diagnosis, Report
from magda.verdicts import Verdict

Certainty = Literal["likely", "possible"]


class Attention(StrEnum):
    """In the worklist's order."""

    URGENT = "urgent"
    NOT_READ = "not_read"
    SOON = "soon"
    ROUTINE = "routine"
    NONE = "none"

    @property
    def rank(self) -> int:
        return list(Attention).index(self)


# Each kind of attention has two priorities. An entry that has been acknowledged comes after all of them.
ACKNOWLEDGED = 2 * len(Attention)


class Triage(NamedTuple):
    attention: Attention
    priority: int
    certainty: Certainty | None = None
    wakes: bool = False


def not_read(wakes: bool = True) -> Triage:
    return Triage(Attention.NOT_READ, 2 * Attention.NOT_READ.rank, wakes=wakes)


def triage(report: Report) -> Triage:
    checked = [diagnosis for diagnosis in report.diagnoses if diagnosis.checked]
    has_failed = bool(checked) and all(diagnosis.verdict is Verdict.UNDETERMINED for diagnosis in checked)
    if has_failed and report.urgency != "urgent":
        return not_read()
    if report.urgency is None:
        # A film that looks abnormal, or leaves a question open, comes before one where nothing was detected.
        return Triage(Attention.NONE, 2 * Attention.NONE.rank + bool(report.no_finding))
    attention = Attention(report.urgency)
    present = [diagnosis for diagnosis in report.diagnoses if diagnosis.verdict is Verdict.PRESENT]
    foremost = [diagnosis for diagnosis in present if diagnosis.urgency == report.urgency]
    # A disease outside the guidelines is named only if a calibration finds it likely.
    has_incidental = any(disease.urgency == report.urgency for disease in report.incidental)
    wakes = attention is Attention.URGENT and (has_incidental or any(map(_is_validated, foremost)))
    if has_incidental or any(diagnosis.certainty == "likely" for diagnosis in foremost):
        return Triage(attention, 2 * attention.rank, "likely", wakes)
    return Triage(attention, 2 * attention.rank + 1, "possible", wakes)


def attention_at(priority: int) -> Attention:
    return list(Attention)[priority // 2]


def _is_validated(diagnosis: Diagnosis) -> bool:
    has_known_errors = diagnosis.probability is not None or diagnosis.false_alarms is not None
    has_fitted_finding = any(finding.validated for finding in diagnosis.support())
    return (has_known_errors or has_fitted_finding) and not diagnosis.tipped_by_history
