"""A site's own cases: a CSV with a row for each image and a column for each disease."""

from pathlib import Path

from magda.datasets.cases import UNCERTAIN, WORDS, Case, Dataset, label_in, merged, required_file
from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.tables import Row, Table

IMAGE = ("image", "file", "filename", "file name", "path")
PATIENT, STUDY, SEX = ("patient", "patient id"), ("study", "study id"), ("sex", "gender")
NOT_LABELS = {*IMAGE, *PATIENT, *STUDY, *SEX, "age", "view", "race", "split", "date"}
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def read(root: Path, split: str) -> Dataset:
    """`root` is the CSV, or a folder with labels.csv. Images are named relative to the CSV."""
    path = root if root.is_file() else required_file(root, "labels.csv")
    table = Table(path, IMAGE)
    lines = list(table)
    labels = label_columns(table, lines)
    if not labels:
        raise InputError(f"{path.name} has no column of labels. Add one for each disease, with 1 or 0.")

    def case_in(row: Row) -> Case:
        if not (image := row.get(*IMAGE).replace("\\", "/")):
            raise row.error("it names no image")
        patient, study = row.identifier(*PATIENT), row.identifier(*STUDY)
        name = "/".join(filter(None, (patient, study))) if study else image
        known = {label: label_in(row, label, blank=UNCERTAIN) for label in labels}
        return Case(
            name,
            patient or name,
            (path.parent / image,),
            known,
            row.word(*SEX).upper(),
            row.number("age"),
            row.word("view").upper(),
            race=row.word("race").title(),
        )

    rows = [(row, case_in(row)) for row in lines]
    if table.find("split") is None:
        return Dataset("csv", "all", path.parent, None, merged(rows))
    others = frozenset(case.patient for row, case in rows if split_of(row) != split)
    chosen = [(row, case) for row, case in rows if split_of(row) == split]
    return Dataset("csv", split, path.parent, None, merged(chosen), others)


def label_columns(table: Table, rows: list[Row]) -> list[str]:
    others = {table.find(name) for name in NOT_LABELS}
    named = [column for place, column in enumerate(table.columns) if place not in others and name_key(column)]
    return [column for column in named if not _is_remark(column, rows)]


def split_of(row: Row) -> str:
    if row.word("split") not in SPLITS:
        raise row.error("its split must be train, val or test")
    return SPLITS[row.word("split")]


def _is_remark(column: str, rows: list[Row]) -> bool:
    """A column of words of which none is a label."""
    cells = {row.get(column).casefold() for row in rows} - {""}
    return bool(cells) and all(any(map(str.isalpha, cell)) and cell not in WORDS for cell in cells)
