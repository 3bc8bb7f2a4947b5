"""A site's own cases: a CSV with a row for each image, and a column for each disease or the report's text."""

from collections.abc import Sequence
from pathlib import Path

from magda.datasets.cases import UNCERTAIN, WORDS, Case, Dataset, label_in, merged, required_file
from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.guidelines.pasted import plain_text
from magda.history.attachments import field_text
from magda.tables import Row, Table

IMAGE = (
    *("image", "file", "filename", "file name", "path"),
    *("image path", "image file", "image name", "file path", "film", "dicom path"),
)
PATIENT, STUDY, SEX = ("patient", "patient id"), ("study", "study id"), ("sex", "gender")
# The columns of free text, with the heading that each has in a whole report
REPORT = {
    **dict.fromkeys(("report", "reports", "report text", "radiology report", "radiologist report", "rad report"), ""),
    **dict.fromkeys(("full report", "final report", "report body", "text", "free text", "full text"), ""),
    **dict.fromkeys(("findings", "report findings", "findings text"), "FINDINGS:\n"),
    **dict.fromkeys(("impression", "impressions", "report impression", "impression text"), "IMPRESSION:\n"),
    **dict.fromkeys(("conclusion", "conclusions"), "IMPRESSION:\n"),
    "addendum": "ADDENDUM:\n",
}
# What `magda label` writes: a column, its cells, and the ending of a column of quotes
SOURCE, MACHINE_READ, QUOTE = "labelled by", "machine-read", " quote"
NOT_LABELS = {
    *(*IMAGE, *PATIENT, *STUDY, *SEX, "age", "view", "race", "split", "date"),
    *("id", "accession", "accession number", SOURCE, "reviewed", "checked"),
}
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class SiteTable:
    """`root` is the CSV, or a folder with labels.csv. Images are named relative to the CSV."""

    def __init__(self, root: Path) -> None:
        self.path = root if root.is_file() else required_file(root, "labels.csv")
        self.table = Table(self.path, IMAGE)
        self.rows = list(self.table)
        if not self.rows:
            raise InputError(f"{self.path.name} is empty below its header.")
        faults = {column: _first_fault(column, self.rows) for column in _named_columns(self.table)}
        self.labels = [column for column, fault in faults.items() if not fault]
        self.unreadable = {column: fault for column, fault in faults.items() if fault}
        self.text_columns = self._text_columns()  # each with its heading
        self.labels = [column for column in self.labels if column not in self.text_columns]

    @property
    def has_reports(self) -> bool:
        return bool(self.text_columns)

    def image_in(self, row: Row) -> str:
        if not (image := row.get(*IMAGE).replace("\\", "/")):
            raise row.error("it names no image")
        return image

    def report_in(self, row: Row) -> str:
        texts = {column: plain_text(field_text(row.text(column))) for column in self.text_columns}
        return "\n\n".join(self.text_columns[column] + text for column, text in texts.items() if text)

    def case_in(self, row: Row) -> Case:
        image, patient, study = self.image_in(row), row.identifier(*PATIENT), row.identifier(*STUDY)
        name = "/".join(filter(None, (patient, study))) if study else image
        return Case(
            name,
            patient or name,
            (self.path.parent / image,),
            {label: label_in(row, label, blank=UNCERTAIN) for label in self.labels},
            row.word(*SEX).upper(),
            row.number("age"),
            row.word("view").upper(),
            race=row.word("race").title(),
            report=self.report_in(row),
        )

    def dataset(self, splits: Sequence[str] | None = None) -> Dataset:
        """Of these splits, or of every row."""
        rows = [(row, self.case_in(row)) for row in self.rows]
        return Dataset(
            "csv",
            ",".join(splits or ["all"]),
            self.path.parent,
            None,
            merged((row, case) for row, case in rows if not splits or split_of(row) in splits),
            frozenset(case.patient for row, case in rows if splits and split_of(row) not in splits),
            unreadable=self.unreadable,
            from_reports=any(MACHINE_READ in row.get(SOURCE) for row in self.rows),
        )

    def check_labelled(self) -> None:
        """An export of reports has many columns of other things. In a table of labels, they are likelier typos."""
        if self.has_reports:
            return
        if not (columns := label_columns(self.table, self.rows)):
            raise InputError(
                f"{self.path.name} has no column of labels. Add one for each disease, with 1 or 0, or one `report`."
            )
        for column in (column for column in columns if column in self.unreadable):
            raise InputError(self.unreadable[column])

    def _text_columns(self) -> dict[str, str]:
        places = {self.table.find(name): heading for name, heading in REPORT.items()}
        found = {self.table.columns[place]: heading for place, heading in places.items() if place is not None}
        # A column "Findings" may also hold 1 and 0.
        return {
            column: heading
            for column, heading in found.items()
            if column in self.unreadable or not any(row.text(column) for row in self.rows)
        }


def read(root: Path, split: str) -> Dataset:
    return read_splits(root, [split])


def read_splits(root: Path, splits: Sequence[str], need_labels: bool = True) -> Dataset:
    """A table with no column `split` is used whole."""
    site = SiteTable(root)
    if need_labels:
        site.check_labelled()
    return site.dataset(splits if site.table.find("split") is not None else None)


def label_columns(table: Table, rows: list[Row]) -> list[str]:
    return [column for column in _named_columns(table) if not _is_remark(column, rows)]


def split_of(row: Row) -> str:
    if row.word("split") not in SPLITS:
        raise row.error("its split must be train, val or test")
    return SPLITS[row.word("split")]


def _named_columns(table: Table) -> list[str]:
    others = {table.find(name) for name in NOT_LABELS}
    named = [column for place, column in enumerate(table.columns) if place not in others and name_key(column)]
    return [column for column in named if not name_key(column).endswith(QUOTE)]


def _first_fault(column: str, rows: list[Row]) -> str | None:
    """Why the column cannot be read as labels."""
    try:
        for row in rows:
            label_in(row, column)
    except InputError as error:
        return str(error)
    return None


def _is_remark(column: str, rows: list[Row]) -> bool:
    """A column of words of which none is a label."""
    cells = {row.get(column).casefold() for row in rows} - {""}
    return bool(cells) and all(any(map(str.isalpha, cell)) and cell not in WORDS for cell in cells)
