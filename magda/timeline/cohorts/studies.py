"""NIH's or MIMIC-CXR's studies, each with its patient's earlier reports."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from magda.datasets import Case, read_dataset
from magda.datasets.cases import UNCERTAIN
from magda.datasets.histories import Studies, studies_of
from magda.errors import InputError
from magda.history.times import GAP
from magda.timeline.cohorts import mimic_tables
from magda.timeline.cohorts.cohort import Cohort, Example
from magda.timeline.model.events import TimelineEvent

# Patient -> when each report's exam took place, when it was known, and its text
Reports = dict[str, list[tuple[datetime, datetime, str]]]


def read_studies(root: Path, hospital: Path | None, notes: Path | None) -> Cohort:
    """`hospital` is MIMIC-IV, for sex, age and race. `notes` is MIMIC-IV-Note, whose reports replace the set's own."""
    parts = {name: read_dataset(root, name) for name in ("train", "val", "test")}
    kind, cases = parts["train"].kind, [case for each in parts.values() for case in each.cases]
    if kind != "mimic" and (hospital or notes):
        raise InputError("--mimic and --notes go with MIMIC-CXR alone.")
    studies = studies_of(replace(parts["train"], cases=cases, other_patients=frozenset()))
    usable = [case for case in cases if case.id in studies and set(case.labels.values()) != {UNCERTAIN}]
    if kind == "mimic":  # As HIST-AID has them: without devices, and with an uncertain label counted as positive
        usable = [
            replace(case, labels={name: abs(value) for name, value in case.labels.items() if name != "Support Devices"})
            for case in usable
        ]
    if hospital:
        usable = _with_demographics(usable, studies, hospital)
    reports = _radiology_reports(notes, {case.patient for case in usable}) if notes else _own_reports(studies)
    return Cohort(
        kind,
        (root, *filter(None, (hospital, notes))),
        [_example(case, studies[case.id][1], reports) for case in usable],
        parts={case.patient: name for name, each in parts.items() for case in each.cases},
        left_out={"studies without labels or a time": len(cases) - len(usable)},
    )


def _example(case: Case, taken: datetime, reports: Reports) -> Example:
    earlier = [
        TimelineEvent("text", (time - taken).total_seconds() / 3600, text)
        for time, known, text in reports[case.patient]
        if taken - max(time, known) > GAP
    ]
    return Example(case, (*earlier, *(TimelineEvent("image", 0, path) for path in case.images)))


def _own_reports(studies: Studies) -> Reports:
    reports: Reports = defaultdict(list)
    for patient, time, text in studies.values():
        if text:
            reports[patient].append((time, time, text))
    return reports


def _radiology_reports(root: Path, patients: set[str]) -> Reports:
    reports: Reports = defaultdict(list)
    for batch in mimic_tables.radiology_notes(root):
        for row in batch.to_pylist():
            if (patient := str(row["subject_id"])) in patients:
                reports[patient].append((row["charttime"], row["storetime"], row["text"]))
    return reports


def _with_demographics(cases: list[Case], studies: Studies, root: Path) -> list[Case]:
    people = {str(each.patient): each for each in mimic_tables.admissions(root)}

    def described(case: Case) -> Case:
        if not (person := people.get(case.patient)):
            return case
        age = person.age and person.age + studies[case.id][1].year - person.admitted.year
        return replace(case, sex=person.sex, age=age, race=person.race)

    return list(map(described, cases))
