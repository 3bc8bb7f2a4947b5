"""MIMIC-CXR-JPG: one case for each study."""

from datetime import datetime
from pathlib import Path

from magda.datasets.cases import UNCERTAIN, Case, Dataset, label_in, merged, required_file
from magda.datasets.chexpert import LABELS
from magda.datasets.plain import split_of
from magda.errors import InputError
from magda.tables import Row, Table

METADATA = "mimic-cxr-*-metadata.csv*"


def metadata_of(root: Path) -> Table:
    return Table(required_file(root, METADATA), ["dicom_id"])


def study_folder(root: Path, row: Row) -> Path:
    patient = row.identifier("subject_id")
    return root / "files" / f"p{patient[:2]}" / f"p{patient}" / f"s{row.identifier('study_id')}"


def study_time(row: Row) -> datetime:
    """The time is written as a number, which has lost its leading zeros."""
    if (time := row.number("StudyTime")) is None:  # Taken as midnight, its report would precede the day's others.
        raise row.error("it has no StudyTime")
    try:
        time_of_day = int(time)
        return datetime.strptime(f"{row.identifier('StudyDate')}{time_of_day:06}", "%Y%m%d%H%M%S")
    except ValueError, OverflowError:
        raise row.error("StudyDate and StudyTime must be YYYYMMDD and HHMMSS") from None


def read(root: Path, split: str) -> Dataset:
    def table(name: str, key: str) -> Table:
        return Table(required_file(root, f"mimic-cxr-*-{name}.csv*"), [key])

    splits, labelled = table("split", "dicom_id"), table("chexpert", "study_id")
    splits.require("subject_id", "study_id", "split")
    labelled.require(*LABELS)
    rows = list(splits)
    chosen = [row for row in rows if split_of(row) == split]
    labels = {row.identifier("study_id"): row for row in labelled}
    if rows and not any(row.identifier("study_id") in labels for row in rows):
        raise InputError(f"{labelled.path.name} has no study that {splits.path.name} lists.")
    metadata = {row.get("dicom_id"): row for row in metadata_of(root)}

    def case(row: Row) -> Case:
        patient, study, image = row.identifier("subject_id"), row.identifier("study_id"), row.get("dicom_id")
        path = study_folder(root, row) / f"{image}.jpg"
        # A few studies have no report, and so no labels.
        known = {label: label_in(labels[study], label) if study in labels else UNCERTAIN for label in LABELS}
        view = metadata[image].word("ViewPosition").upper() if image in metadata else ""
        return Case(study, patient, (path,), known, view=view if view in {"AP", "PA"} else "")

    others = frozenset(row.identifier("subject_id") for row in rows if split_of(row) != split)
    return Dataset("mimic", split, root, "chexpert", merged((row, case(row)) for row in chosen), others)
