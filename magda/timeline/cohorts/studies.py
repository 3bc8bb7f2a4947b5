"""NIH's or MIMIC-CXR's studies, each with its patient's earlier reports."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from magda.datasets import Case, read_dataset
from magda.datasets.cases import UNCERTAIN
from magda.datasets.histories import Studies, studies_of
from magda.errors import InputError
from magda.history.times import GAP
from magda.timeline.cohorts import mimic_tables
from magda.timeline.cohorts.cohort import Cohort, Example
from magda.timeline.model.events import TimelineEvent


class _Report(NamedTuple):
    examined: datetime
    recorded: datetime
    text: str


Reports = dict[str, list[_Report]]  # by patient


def read_studies(root: Path, hospital: Path | None, notes: Path | None) -> Cohort:
    """`hospital` is MIMIC-IV, for sex, age and race. `notes` is MIMIC-IV-Note, whose reports replace the set's own."""
    parts = {name: read_dataset(root, name) for name in ("train", "val", "test")}
    kind = parts["train"].kind
    cases = [case for part in parts.values() for case in part.cases]
    if kind != "mimic" and (hospital or notes):
        raise InputError("--mimic and --notes go with MIMIC-CXR alone.")
    studies = studies_of(replace(parts["train"], cases=cases, other_patients=frozenset()))
    usable = [case for case in cases if case.id in studies and set(case.labels.values()) != {UNCERTAIN}]
    if kind == "mimic":
        usable = [_with_hist_aid_labels(case) for case in usable]
    if hospital:
        usable = _with_demographics(usable, studies, hospital)
    reports = _radiology_reports(notes, {case.patient for case in usable}) if notes else _own_reports(studies)
    return Cohort(
        kind,
        (root, *filter(None, (hospital, notes))),
        [_example(case, studies[case.id].time, reports) for case in usable],
        parts={case.patient: name for name, part in parts.items() for case in part.cases},
        left_out={"studies without labels or a time": len(cases) - len(usable)},
    )


def _with_hist_aid_labels(case: Case) -> Case:
    """Without devices, and with an uncertain label counted as positive."""
    labels = {name: abs(value) for name, value in case.labels.items() if name != "Support Devices"}
    return replace(case, labels=labels)


def _example(case: Case, taken: datetime, reports: Reports) -> Example:
    earlier = [
        TimelineEvent("text", (report.examined - taken).total_seconds() / 3600, report.text)
        for report in reports[case.patient]
        if taken - max(report.examined, report.recorded) > GAP
    ]
    images = [TimelineEvent("image", 0, path) for path in case.images]
    return Example(case, (*earlier, *images))


def _own_reports(studies: Studies) -> Reports:
    reports: Reports = defaultdict(list)
    for study in studies.values():
        if study.report:
            reports[study.patient].append(_Report(examined=study.time, recorded=study.time, text=study.report))
    return reports


def _radiology_reports(root: Path, patients: set[str]) -> Reports:
    reports: Reports = defaultdict(list)
    for batch in mimic_tables.radiology_notes(root):
        for row in batch.to_pylist():
            if (patient := str(row["subject_id"])) in patients:
                reports[patient].append(_Report(row["charttime"], row["storetime"], row["text"]))
    return reports


def _with_demographics(cases: list[Case], studies: Studies, root: Path) -> list[Case]:
    people = {str(admission.patient): admission for admission in mimic_tables.admissions(root)}

    def described(case: Case) -> Case:
        if not (person := people.get(case.patient)):
            return case
        years_later = studies[case.id].time.year - person.admitted.year
        age = person.age + years_later if person.age else person.age
        return replace(case, sex=person.sex, age=age, race=person.race)

    return list(map(described, cases))
