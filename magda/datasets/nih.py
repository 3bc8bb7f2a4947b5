"""NIH ChestX-ray14 and its long-tail benchmark NIH-CXR-LT: one case for each image."""

from collections.abc import Iterator
from pathlib import Path

from magda.datasets.cases import Case, Dataset, first_file, label_in, merged, required_file
from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.storage import decode_text
from magda.tables import Row, Table
from magda.tools.compact.concepts import CONCEPTS

LABELS = tuple(CONCEPTS.values())
# The official lists are train_val and test; a site may divide the first further.
LISTS = {"train": ("train_list.txt",), "val": ("val_list.txt", "train_val_list.txt"), "test": ("test_list.txt",)}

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
    return {Path(row.get("Image Index").lower()).stem: row for row in table}


def labels_in(row: Row) -> dict[str, int]:
    found = set(map(name_key, row.get("Finding Labels").split("|")))
    if not found <= _KNOWN:
        raise row.error(f"'{row.get('Finding Labels')[:80]}' is not a list of NIH's labels")
    return {label: int(key in found) for label, key in _KEYS.items()}


_KEYS = {label: name_key(label) for label in LABELS}
_KNOWN = {*_KEYS.values(), "no finding"}


def boxes(root: Path) -> Iterator[tuple[str, str, list[float]]]:
    """Image, label and (x, y, width, height) as fractions. Commas split the header, so cells go by position."""
    for row in Table(required_file(root, "BBox_List_2017.csv"), ["Image Index"]):
        name, label, *box = row.cells[:6]
        yield Path(name).stem, label.replace("Infiltrate", "Infiltration"), [float(edge) / 1024 for edge in box]


def read(root: Path, split: str) -> Dataset:
    rows, images, path = entries(root), _images(root), required_file(root, *LISTS[split])
    names = _names(path)
    if unknown := [name for name in names if name not in rows]:
        raise InputError(f"{path.name} lists {unknown[0][:40]}, which is not in the label table.")
    cases = [
        Case(
            name,
            patient_of(name),
            (images.get(name, root / "images" / f"{name}.png"),),
            labels_in(rows[name]),
            rows[name].get("Patient Gender", "Patient Sex"),
            rows[name].number("Patient Age"),
            rows[name].get("View Position"),
        )
        for name in names
    ]
    others = [other for name in LISTS if name != split and (other := first_file(root, *LISTS[name]))]
    patients = frozenset(patient_of(name) for other in others for name in _names(other))
    return Dataset("nih", split, root, "nih", cases, patients)


def read_long_tail(root: Path, split: str) -> Dataset:
    def patterns(name: str) -> list[str]:
        return [f"{folder}nih-cxr-lt_single-label_{LONG_TAIL_TABLES[name]}.csv" for folder in ("", "*/")]

    table, images, classes = Table(required_file(root, *patterns(split)), ["id"]), _images(root), HEAD + MEDIUM + TAIL
    table.require(*classes)

    def case(row: Row) -> Case:
        name, labels = Path(row.get("id").lower()).stem, {label: label_in(row, label) for label in classes}
        if sorted(labels.values())[-2:] != [0, 1]:
            raise row.error("it must have exactly one label")
        return Case(name, patient_of(name), (images.get(name, root / "images" / f"{name}.png"),), labels)

    # The balanced test set is part of the full one, so only the sets that are learnt from can leak.
    others = [path for name in ("train", "val") if name != split and (path := first_file(root, *patterns(name)))]
    patients = frozenset(patient_of(row.get("id")) for path in others for row in Table(path, ["id"]))
    return Dataset("nih-lt", split, root, "nih-lt", merged((row, case(row)) for row in table), patients, True)


def _names(path: Path) -> list[str]:
    return list(dict.fromkeys(Path(name).stem for name in decode_text(path.read_bytes(), str(path)).split()))


def patient_of(name: str) -> str:
    return name.partition("_")[0]


def _images(root: Path) -> dict[str, Path]:
    return {path.stem: path for pattern in ("images/*.*", "images_*/images/*.*") for path in root.glob(pattern)}
