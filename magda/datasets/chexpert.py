"""CheXpert, as Stanford and CheXlocalize distribute it: one case for each study."""

import re
from pathlib import Path

from magda.datasets.cases import Case, Dataset, first_file, label_in, merged, split_file
from magda.tables import Row, Table

LABELS = (
    *("No Finding", "Enlarged Cardiomediastinum", "Cardiomegaly", "Lung Opacity", "Lung Lesion", "Edema"),
    *("Consolidation", "Pneumonia", "Atelectasis", "Pneumothorax", "Pleural Effusion", "Pleural Other", "Fracture"),
    "Support Devices",
)
TABLES = {
    "train": ("train.csv",),
    "val": ("valid.csv", "val_labels.csv"),
    "test": ("test_labels.csv", "groundtruth.csv"),
}
FOLDERS = {"train": ("train",), "val": ("valid", "val"), "test": ("test",)}
# Tables name folders that differ from those on disk, so a path counts only from the patient on.
STUDY = re.compile(r"((patient\d+)/study\d+)(?:/([^/]+))?/?$", re.I)


def read(root: Path, split: str) -> Dataset:
    table = split_file(root, split, *TABLES[split])
    others = [path for name, names in TABLES.items() if name != split and (path := first_file(root, *names))]
    patients = frozenset(_parts(row)[1] for path in others for row in Table(path, ("Path", "Study")))
    folder = first_file(root, *FOLDERS[split], *(f"*/{name}" for name in FOLDERS[split])) or root / split
    return Dataset("chexpert", split, root, "chexpert", read_cases(table, folder), patients)


def read_cases(path: Path, folder: Path) -> list[Case]:
    table = Table(path, ("Path", "Study"))
    table.require(*LABELS)
    return merged((row, _case(row, folder)) for row in table)


def _parts(row: Row) -> tuple[str, str, str | None]:
    if not (match := STUDY.search(row.get("Path", "Study").replace("\\", "/").lower())):
        raise row.error("the path has no patientN/studyN")
    return match[1], match[2], match[3]


def _case(row: Row, folder: Path) -> Case:
    study, patient, image = _parts(row)
    images = [folder / study / image] if image else sorted((folder / study).glob("view*"))
    labels = {label: label_in(row, label) for label in LABELS}
    sex, view = row.word("Sex").title(), row.word("AP/PA").upper()
    return Case(study, patient, tuple(images), labels, sex, row.number("Age"), view)
