"""MIMIC-CXR-JPG: one case for each study."""

from pathlib import Path

from magda.evaluation.datasets.cases import UNCERTAIN, Case, Dataset, label_in, merged, required_file
from magda.evaluation.datasets.chexpert import LABELS
from magda.tables import Row, Table

SPLITS = {"train": "train", "val": "validate", "test": "test"}


def read(root: Path, split: str) -> Dataset:
    def table(name: str, key: str) -> Table:
        return Table(required_file(root, f"mimic-cxr-*-{name}.csv*"), [key])

    splits, labelled = table("split", "dicom_id"), table("chexpert", "study_id")
    splits.require("subject_id", "study_id", "split")
    labelled.require(*LABELS)
    rows = list(splits)
    chosen = [row for row in rows if row.get("split").lower() == SPLITS[split]]
    labels = {row.get("study_id"): row for row in labelled}
    metadata = {row.get("dicom_id"): row for row in table("metadata", "dicom_id")}

    def case(row: Row) -> Case:
        patient, study, image = row.get("subject_id"), row.get("study_id"), row.get("dicom_id")
        path = root / "files" / f"p{patient[:2]}" / f"p{patient}" / f"s{study}" / f"{image}.jpg"
        # A few studies have no report, and so no labels.
        known = {label: label_in(labels[study], label) if study in labels else UNCERTAIN for label in LABELS}
        view = metadata[image].get("ViewPosition") if image in metadata else ""
        return Case(study, patient, (path,), known, view=view if view in {"AP", "PA"} else "")

    others = frozenset(row.get("subject_id") for row in rows if row.get("split").lower() != SPLITS[split])
    return Dataset("mimic", split, root, "chexpert", merged((row, case(row)) for row in chosen), others)
