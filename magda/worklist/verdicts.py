"""What magda said of each disease in a study, over all its readings. Opinions are compared with this."""

from collections.abc import Mapping
from typing import Final, Literal

from magda.guidelines.model import name_key
from magda.reporting.report import Report
from magda.verdicts import Verdict

INCIDENTAL: Final = "incidental"  # likely, and outside the chosen guidelines
StoredVerdict = Verdict | Literal["incidental"]
# Where readings differ on a disease, the first of these stands.
PRECEDENCE = (Verdict.PRESENT, INCIDENTAL, Verdict.ABSENT, Verdict.UNDETERMINED)


def verdicts_in(report: Report) -> dict[str, StoredVerdict]:
    listed = {diagnosis.name: diagnosis.verdict for diagnosis in report.diagnoses}
    return merged(listed, {disease.name: INCIDENTAL for disease in report.incidental})


def merged(earlier: Mapping[str, StoredVerdict], later: Mapping[str, StoredVerdict]) -> dict[str, StoredVerdict]:
    """A disease keeps the spelling that it had first."""
    verdicts, spellings = dict(earlier), {name_key(name): name for name in earlier}
    for name, verdict in later.items():
        name = spellings.get(name_key(name), name)
        verdicts[name] = min(verdict, verdicts.get(name, verdict), key=PRECEDENCE.index)
    return verdicts
