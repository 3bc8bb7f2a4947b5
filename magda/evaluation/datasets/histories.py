"""Give each case the history that its data set holds."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from magda.errors import InputError
from magda.evaluation.datasets import nih
from magda.evaluation.datasets.cases import Dataset, required_file
from magda.storage import decode_text
from magda.tables import Table

# Study -> its patient, its time and its report
Studies = dict[str, tuple[str, datetime, str]]


def with_histories(dataset: Dataset) -> Dataset:
    readers = {"nih": _nih_studies, "mimic": _mimic_studies}
    if dataset.kind not in readers:
        raise InputError(f"Histories can be built for nih and mimic, not for {dataset.kind}.")
    studies = readers[dataset.kind](dataset)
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
    patients, studies = {case.patient for case in dataset.cases}, {}
    for name, row in nih.entries(dataset.root).items():
        if (patient := nih.patient_of(name)) in patients:
            found = [f"{label.replace('_', ' ')}." for label, value in nih.labels_in(row).items() if value]
            time = datetime(2000, 1, 1, 12) + timedelta(days=row.number("Follow-up #") or 0)
            studies[name] = patient, time, " ".join(found) or "No finding."
    return studies


def _mimic_studies(dataset: Dataset) -> Studies:
    patients, studies = {case.patient for case in dataset.cases}, Studies()
    for row in Table(required_file(dataset.root, "mimic-cxr-*-metadata.csv*"), ["dicom_id"]):
        if (patient := row.get("subject_id")) in patients and (study := row.get("study_id")) not in studies:
            # The time is written as a number, which has lost its leading zeros.
            stamp = f"{row.get('StudyDate')}{int(row.number('StudyTime') or 0):06}"
            try:
                time = datetime.strptime(stamp, "%Y%m%d%H%M%S")
            except ValueError:
                raise row.error("StudyDate and StudyTime must be YYYYMMDD and HHMMSS") from None
            studies[study] = (
                patient,
                time,
                _report(dataset.root / "files" / f"p{patient[:2]}" / f"p{patient}" / f"s{study}.txt"),
            )
    return studies


def _report(path: Path) -> str:
    return decode_text(path.read_bytes(), str(path)) if path.is_file() else ""
