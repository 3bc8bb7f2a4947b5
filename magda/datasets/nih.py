"""NIH ChestX-ray14 and its long-tail benchmark NIH-CXR-LT: one case for each image."""

from collections.abc import Iterator
from pathlib import Path

from magda.datasets.cases import Case, Dataset, first_file, label_in, merged, required_file, split_file
from magda.datasets.nih_splits import image_name, patient_of, read_splits
from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.tables import Row, Table
from magda.tools.compact.concepts import CONCEPTS

LABELS = tuple(CONCEPTS.values())
BOX_COLUMNS = ("Bbox [x", "y", "w", "h]")  # Its commas split the header `Bbox [x,y,w,h]`.

HEAD = ("No Finding", "Infiltration", "Atelectasis", "Effusion", "Nodule", "Mass", "Pneumothorax")
MEDIUM = (
    *("Consolidation", "Pleural_Thickening", "Cardiomegaly", "Fibrosis", "Edema", "Tortuous Aorta", "Emphysema"),
    *("Pneumonia", "Calcification of the Aorta"),
)
TAIL = ("Pneumoperitoneum", "Hernia", "Subcutaneous Emphysema", "Pneumomediastinum")
# The benchmark counts four tail classes and the MAGDA paper three; by frequency, Pneumoperitoneum would be the odd one.
GROUPS = {"head": HEAD, "medium": MEDIUM, "tail": TAIL, "medium of 10": (*MEDIUM, TAIL[0]), "tail of 3": TAIL[1:]}
LONG_TAIL_TABLES = {"train": "train", "val": "balanced-val", "test": "balanced-test", "full-test": "test"}


def entries(root: Path) -> dict[str, Row]:
    """Every row of NIH's label table, by the image's name without its ending."""
    table = Table(required_file(root, "Data_Entry_2017*"), ["Image Index"])
    table.require("Finding Labels", "Patient ID")
    return {image_name(row.get("Image Index")): row for row in table}


def labels_in(row: Row) -> dict[str, int]:
    found = set(map(name_key, row.get("Finding Labels").split("|")))
    if not found <= _KNOWN:
        raise row.error(f"'{row.get('Finding Labels')[:80]}' is not a list of NIH's labels")
    return {label: int(key in found) for label, key in _KEYS.items()}


_KEYS = {label: name_key(label) for label in LABELS}
_KNOWN = {*_KEYS.values(), "no finding"}
_BOX_LABELS = {key: label for label, key in _KEYS.items()} | {"infiltrate": "Infiltration"}


def boxes(root: Path) -> Iterator[tuple[str, str, list[float]]]:
    """Image, label and (x, y, width, height) as fractions."""
    table = Table(required_file(root, "BBox_List_2017.csv"), ["Image Index"])
    table.require("Finding Label", *BOX_COLUMNS)
    for row in table:
        label = _BOX_LABELS.get(row.word("Finding Label"))
        edges = [edge for column in BOX_COLUMNS if (edge := row.number(column)) is not None]
        if not label or len(edges) < len(BOX_COLUMNS):
            raise row.error("a box needs one of NIH's labels and four numbers")
        yield image_name(row.get("Image Index")), label, [edge / 1024 for edge in edges]


def read(root: Path, split: str) -> Dataset:
    splits = read_splits(root, split)
    names = splits.pop(split)
    rows, images = entries(root), _images(root)
    if unknown := [name for name in names if name not in rows]:
        raise InputError(f"The list of the {split} split has {unknown[0][:40]}, which is not in the label table.")
    cases = [
        Case(
            name,
            patient_of(name),
            (images.get(name, root / "images" / f"{name}.png"),),
            labels_in(rows[name]),
            rows[name].word("Patient Gender", "Patient Sex").upper(),
            rows[name].number("Patient Age"),
            rows[name].word("View Position").upper(),
        )
        for name in names
    ]
    patients = frozenset(patient_of(name) for others in splits.values() for name in others)
    return Dataset("nih", split, root, "nih", cases, patients)


def read_long_tail(root: Path, split: str) -> Dataset:
    def patterns(name: str) -> list[str]:
        return [f"{folder}nih-cxr-lt_single-label_{LONG_TAIL_TABLES[name]}.csv" for folder in ("", "*/")]

    table = Table(split_file(root, split, *patterns(split)), ["id"])
    images, classes = _images(root), HEAD + MEDIUM + TAIL
    table.require(*classes)

    def case(row: Row) -> Case:
        name, labels = image_name(row.get("id")), {label: label_in(row, label) for label in classes}
        if sorted(labels.values())[-2:] != [0, 1]:
            raise row.error("it must have exactly one label")
        return Case(name, patient_of(name), (images.get(name, root / "images" / f"{name}.png"),), labels)

    # The balanced test set is part of the full one, so only the sets that are learnt from can leak.
    others = [path for name in ("train", "val") if name != split and (path := first_file(root, *patterns(name)))]
    patients = frozenset(patient_of(row.get("id")) for path in others for row in Table(path, ["id"]))
    return Dataset("nih-lt", split, root, "nih-lt", merged((row, case(row)) for row in table), patients, True)


def _images(root: Path) -> dict[str, Path]:
    return {path.stem: path for pattern in ("images/*.*", "images_*/images/*.*") for path in root.glob(pattern)}
