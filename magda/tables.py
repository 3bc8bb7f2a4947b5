"""CSV tables as people and spreadsheets save them."""

import csv
import gzip
import math
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.guidelines.pasted import plain_text
from magda.storage import decode_text

SEPARATORS = ",;\t|"
TITLE_LINES = 20
NO_VALUE = {"", "n/a", "na", "nan", "null"}
TOTALS = {"total", "totals", "sum"}
# What a spreadsheet or pandas makes of an identifier that it takes for a number
FORMATTED_NUMBER = re.compile(r"([1-9]\d{0,2}(?:(?:[,' ]\d{3})+|(?:\.\d{3}){2,})|\d+)(?:[.,]00?)?")
WITH_EXPONENT = re.compile(r"(\d)[.,]?(\d*)e\+(\d{1,3})")
# The apostrophe by which `as_text` keeps a spreadsheet from running a cell, or from rounding its digits
TEXT_MARK = re.compile(r"^'(?=\s*[=+\-@]|\d+$)")
ERROR_CELL = re.compile(r"#(n/a|div/0!|ref!|value!|name\?|num!|null!)")


@dataclass(frozen=True, slots=True)
class Row:
    table: Table
    line: int
    cells: list[str]

    def get(self, *names: str) -> str:
        """The cell under the first of these columns that exists, or nothing."""
        column = self.table.find(*names)
        return "" if column is None else self.cells[column]

    def text(self, *names: str) -> str:
        """A cell of free text, without what pandas or a spreadsheet writes for none."""
        text = self.get(*names)
        return "" if text.casefold() in NO_VALUE or ERROR_CELL.fullmatch(text.casefold()) else text

    def word(self, *names: str) -> str:
        """A cell that holds one of a few words, whatever its case and punctuation."""
        return name_key(plain_text(self.get(*names)))

    def identifier(self, *names: str) -> str:
        """A cell by which rows are matched, also across tables that were saved in different ways."""
        text = unicodedata.normalize("NFKC", self.get(*names)).casefold()
        exponent = WITH_EXPONENT.fullmatch(text)
        if exponent and len(exponent[2]) == int(exponent[3]):  # No digit has been lost.
            return exponent[1] + exponent[2]
        if exponent or ERROR_CELL.fullmatch(text):
            raise self.error(f"a spreadsheet has made '{text[:40]}' of its {names[0]}. Save that column as text")
        if number := FORMATTED_NUMBER.fullmatch(text):
            return re.sub(r"\D", "", number[1])
        return "" if text in NO_VALUE else text

    def number(self, *names: str) -> float | None:
        text = self.get(*names)
        if text.casefold() in NO_VALUE:
            return None
        with suppress(ValueError):
            number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
            if math.isfinite(number):
                return number
        raise self.error(f"'{text[:40]}' under {names[0]} is not a number")

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.table.path.name}, line {self.line}: {cause}.")


class _Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]

    def rank(self) -> tuple[int, int, str]:
        """The line with the most filled cells wins, and of equals the earliest."""
        filled = sum(1 for cell in self.cells if cell)
        return filled, -self.line, self.separator


class Table:
    """The header is the first line that has one of the `keys` columns, which also tells the separator."""

    def __init__(self, path: Path, keys: Sequence[str]) -> None:
        data = path.read_bytes()
        if path.suffix == ".gz":
            try:
                data = gzip.decompress(data)
            except gzip.BadGzipFile, EOFError, zlib.error:
                raise InputError(f"{path} is cut off or is not gzip. Download it again.") from None
        self.path, self._text = path, decode_text(data, str(path))
        self._found: dict[tuple[str, ...], int | None] = {}
        self._keys = tuple(keys)
        wanted = set(map(_column_key, keys))
        headers = [
            _Header(line, separator, cells)
            for separator in SEPARATORS
            for line, cells in islice(self._lines(separator), TITLE_LINES)
            if wanted & set(map(_column_key, cells))
        ]
        if not headers:
            raise InputError(f"{path.name} has no header with the column {' or '.join(keys[:3])}.")
        self._header_line, self._separator, self.columns = max(headers, key=_Header.rank)
        names = [_column_key(column) for column in self.columns if column]
        if len(set(names)) < len(names):
            raise InputError(f"{path.name}, line {self._header_line}: a column is there twice.")

    def find(self, *names: str) -> int | None:
        if names not in self._found:
            keys = [_column_key(column) for column in self.columns]
            matches = [keys.index(key) for key in map(_column_key, names) if key in keys]
            self._found[names] = matches[0] if matches else None
        return self._found[names]

    def require(self, *names: str) -> None:
        if missing := [name for name in names if self.find(name) is None]:
            raise InputError(f"{self.path.name} lacks the column {', '.join(missing)}.")

    def __iter__(self) -> Iterator[Row]:
        """Without a spreadsheet's row of totals."""
        width = max(column for column, name in enumerate(self.columns, 1) if name)
        for line, cells in self._lines(self._separator):
            if line > self._header_line and any(cells) and cells != self.columns:
                row = Row(self, line, cells)
                if len(cells) < width or any(cells[len(self.columns) :]):
                    raise row.error(f"it has {len(cells)} cells under {width} columns")
                if row.get(*self._keys).casefold().rstrip(":.") not in TOTALS:
                    yield row

    def _lines(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(StringIO(self._text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                yield reader.line_num, [TEXT_MARK.sub("", cell.strip()) for cell in cells]
        except csv.Error as error:
            raise InputError(f"{self.path.name}, line {reader.line_num}: {error}.") from None


def _column_key(name: str) -> str:
    """`PatientID`, `Patient ID` and `patient_id` are one column."""
    return name_key(name).replace(" ", "")


def as_cell(value: object) -> str:
    """Text that a spreadsheet will not run as a formula, on one line."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    return as_text(value.replace("\r", "\\r").replace("\n", "\\n"))


def as_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_line(values: Sequence[object]) -> str:
    line = StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(as_cell, values))
    return line.getvalue()
