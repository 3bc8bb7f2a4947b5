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
    if checked and all(diagnosis.verdict is Verdict.UNDETERMINED for diagnosis in checked):
        return not_read()
    if report.urgency is None:
        # A study with an open question comes before one where nothing was detected.
        return Triage(Attention.NONE, 2 * Attention.NONE.rank + bool(report.no_finding))
    attention = Attention(report.urgency)
    present = [diagnosis for diagnosis in report.diagnoses if diagnosis.verdict is Verdict.PRESENT]
    foremost = [diagnosis for diagnosis in present if diagnosis.urgency == report.urgency]
    wakes = attention is Attention.URGENT and any(map(_is_validated, foremost))
    if any(diagnosis.certainty == "likely" for diagnosis in foremost):
        return Triage(attention, 2 * attention.rank, "likely", wakes)
    return Triage(attention, 2 * attention.rank + 1, "possible", wakes)


def attention_at(priority: int) -> Attention:
    return list(Attention)[priority // 2]


def _is_validated(diagnosis: Diagnosis) -> bool:
    figures = (diagnosis.probability, diagnosis.performance, diagnosis.false_alarms)
    return any(figure is not None for figure in figures) and not diagnosis.tipped_by_history
