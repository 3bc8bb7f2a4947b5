"""A site's own cases: a CSV with a row for each image and a column for each disease."""

from collections.abc import Sequence
from pathlib import Path

from magda.datasets.cases import UNCERTAIN, WORDS, Case, Dataset, label_in, merged, required_file
from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.tables import Row, Table

IMAGE = ("image", "file", "filename", "file name", "path")
PATIENT, STUDY, SEX = ("patient", "patient id"), ("study", "study id"), ("sex", "gender")
NOT_LABELS = {*IMAGE, *PATIENT, *STUDY, *SEX, "age", "view", "race", "split", "date", ""}
SPLITS = {"train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}


def read(root: Path, split: str) -> Dataset:
    """`root` is the CSV, or a folder with labels.csv. Images are named relative to the CSV."""
    path = root if root.is_file() else required_file(root, "labels.csv")
    table = Table(path, IMAGE)
    lines = lines_of(table, IMAGE)
    labels = label_columns(table, lines)
    if not labels:
        raise InputError(f"{path.name} has no column of labels. Add one for each disease, with 1 or 0.")

    def case_in(row: Row) -> Case:
        if not (image := row.get(*IMAGE).replace("\\", "/")):
            raise row.error("it names no image")
        patient, study = row.get(*PATIENT).casefold(), row.get(*STUDY).casefold()
        name = "/".join(filter(None, (patient, study))) if study else image
        known = {label: label_in(row, label, blank=UNCERTAIN) for label in labels}
        return Case(
            name,
            patient or name,
            (path.parent / image,),
            known,
            row.get(*SEX),
            row.number("age"),
            row.get("view"),
            race=name_key(row.get("race")).title(),
        )

    rows = [(row, case_in(row)) for row in lines]
    if table.find("split") is None:
        return Dataset("csv", "all", path.parent, None, merged(rows))
    others = frozenset(case.patient for row, case in rows if split_of(row) != split)
    chosen = [(row, case) for row, case in rows if split_of(row) == split]
    return Dataset("csv", split, path.parent, None, merged(chosen), others)


def lines_of(table: Table, key: Sequence[str]) -> list[Row]:
    """Without a spreadsheet's row of totals."""
    return [row for row in table if name_key(row.get(*key)) not in {"total", "totals", "sum"}]


def label_columns(table: Table, rows: list[Row]) -> list[str]:
    return [column for column in table.columns if name_key(column) not in NOT_LABELS and not _is_remark(column, rows)]


def split_of(row: Row) -> str:
    if row.get("split").casefold() not in SPLITS:
        raise row.error("its split must be train, val or test")
    return SPLITS[row.get("split").casefold()]


def _is_remark(column: str, rows: list[Row]) -> bool:
    """A column of words of which none is a label."""
    cells = {row.get(column).casefold() for row in rows} - {""}
    return bool(cells) and all(any(map(str.isalpha, cell)) and cell not in WORDS for cell in cells)
