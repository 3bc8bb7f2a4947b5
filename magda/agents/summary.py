"""What the verdicts add up to: No Finding, the urgency, and a radiologist's closing lines."""

from collections.abc import Sequence
from typing import Any

from magda.agents.plan import Plan, PlannedDisease
from magda.imaging.radiograph import Radiograph
from magda.reporting.report import Diagnosis

URGENCIES = ("urgent", "soon", "routine")
ADULT_YEARS = 16


def by_importance(diagnoses: Sequence[Diagnosis]) -> list[Diagnosis]:
    """Present before undetermined before not detected, and the urgent first among each."""
    verdicts = ("present", "undetermined", "absent")
    return sorted(diagnoses, key=lambda d: (verdicts.index(d.verdict), URGENCIES.index(d.urgency), -(d.score or 0)))


def summarise(plan: Plan, diagnoses: Sequence[Diagnosis]) -> dict[str, Any]:
    ordered = by_importance(diagnoses)
    present = [each for each in ordered if each.verdict == "present"]
    undetermined = [each for each in ordered if each.verdict == "undetermined"]
    no_finding = False if present else None if undetermined else True

    def clinical_name(diagnosis: Diagnosis) -> str:
        return plan.diseases[plan.row_of(diagnosis.name)].clinical_name

    impression = [_sentence(f"{'urgent: ' * (each.urgency == 'urgent')}{clinical_name(each)}") for each in present]
    if not present and len(undetermined) < len(diagnoses):
        impression.append(f"None of the {len(diagnoses) - len(undetermined)} assessed diseases was detected.")
    if undetermined:
        impression.append(f"Undetermined: {', '.join(map(clinical_name, undetermined))}.")
    seen = {finding.name: finding.location for each in ordered for finding in each.seen()}
    findings = [_sentence(f"{name}, most marked in the {place}" if place else name) for name, place in seen.items()]
    assessed = any(finding.state != "unassessed" for each in diagnoses for finding in each.findings)
    return {
        "no_finding": no_finding,
        "label": (present[0].name if present else "No Finding" if no_finding else None) if plan.single_label else None,
        "urgency": present[0].urgency if present else None,
        "findings_text": " ".join(findings)
        or ("No assessed finding was seen." if assessed else "Nothing was assessed."),
        "impression": " ".join(impression),
    }


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def caveats_for(disease: PlannedDisease, films: Sequence[Radiograph]) -> list[str]:
    """Only DICOM tags tell an AP view or a child."""
    applying = [
        disease.caveats.ap and all(map(is_ap_view, films)) and disease.caveats.ap,
        disease.caveats.child and any(map(is_child, films)) and disease.caveats.child,
    ]
    return [caveat for caveat in applying if caveat]


def is_ap_view(film: Radiograph) -> bool:
    return film.tag("ViewPosition").upper() == "AP" or "399348003" in film.tag("ViewCodeSequence")


def is_child(film: Radiograph) -> bool:
    age, born, taken = film.tag("PatientAge"), film.tag("PatientBirthDate"), film.tag("StudyDate")
    if age[:-1].isdecimal() and age[-1] in "DWMY":
        return int(age[:-1]) < ADULT_YEARS * {"D": 365, "W": 52, "M": 12, "Y": 1}[age[-1]]
    return born.isdecimal() and taken.isdecimal() and 0 <= int(taken) - int(born) < ADULT_YEARS * 10_000
