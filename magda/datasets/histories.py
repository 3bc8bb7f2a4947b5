"""Give each case the history that its data set holds."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from magda.datasets import nih
from magda.datasets.cases import Dataset
from magda.datasets.mimic import metadata_of, study_folder, study_time
from magda.datasets.nih_splits import patient_of
from magda.errors import InputError
from magda.storage import decode_text


class DatedStudy(NamedTuple):
    patient: str
    time: datetime
    report: str


Studies = dict[str, DatedStudy]  # by the study's id


def studies_of(dataset: Dataset) -> Studies:
    """Every study of the data set's patients, also those that are not among its cases."""
    readers = {"nih": _nih_studies, "mimic": _mimic_studies}
    if dataset.kind not in readers:
        raise InputError(f"Histories can be built for nih and mimic, not for {dataset.kind}.")
    return readers[dataset.kind](dataset)


def with_histories(dataset: Dataset) -> Dataset:
    studies = studies_of(dataset)
    by_patient = defaultdict(list)
    for patient, time, text in studies.values():
        if text:
            by_patient[patient].append((time, {"kind": "report", "time": time.isoformat(), "text": text}))
    if not by_patient:
        raise InputError(f"{dataset.root} has no reports. They come with MIMIC-CXR, as files/pNN/pPATIENT/sSTUDY.txt.")

    def history(study: str) -> dict[str, Any] | None:
        if study not in studies:
            return None
        patient, now, _ = studies[study]
        return {"study_time": now.isoformat(), "events": [event for time, event in by_patient[patient] if time < now]}

    return replace(dataset, cases=[replace(case, history=history(case.id)) for case in dataset.cases])


def _nih_studies(dataset: Dataset) -> Studies:
    """NIH has neither reports nor dates, so a study's labels stand for its report, and studies lie a day apart."""
    patients = {case.patient for case in dataset.cases}
    studies: Studies = {}
    for name, row in nih.entries(dataset.root).items():
        if (patient := patient_of(name)) in patients:
            found = [f"{label.replace('_', ' ')}." for label, value in nih.labels_in(row).items() if value]
            time = datetime(2000, 1, 1, 12) + timedelta(days=row.number("Follow-up #") or 0)
            studies[name] = DatedStudy(patient, time, " ".join(found) or "No finding.")
    return studies


def _mimic_studies(dataset: Dataset) -> Studies:
    patients = {case.patient for case in dataset.cases}
    studies: Studies = {}
    for row in metadata_of(dataset.root):
        patient, study = row.identifier("subject_id"), row.identifier("study_id")
        if patient in patients and study not in studies:
            report_path = study_folder(dataset.root, row).with_suffix(".txt")
            studies[study] = DatedStudy(patient, study_time(row), _report(report_path))
    return studies


def _report(path: Path) -> str:
    return decode_text(path.read_bytes(), str(path)) if path.is_file() else ""
