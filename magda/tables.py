"""CSV tables as people and spreadsheets save them."""

import csv
import gzip
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.storage import decode_text

SEPARATORS = ",;\t|"
TITLE_LINES = 20
NO_VALUE = {"", "n/a", "na", "nan", "null"}


@dataclass(frozen=True, slots=True)
class Row:
    table: "Table"
    line: int
    cells: list[str]

    def get(self, *names: str) -> str:
        """The cell under the first of these columns that exists, or nothing."""
        column = self.table.find(*names)
        return "" if column is None else self.cells[column]

    def number(self, *names: str) -> float | None:
        text = self.get(*names)
        if text.casefold() in NO_VALUE:
            return None
        try:
            return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            raise self.error(f"'{text[:40]}' under {names[0]} is not a number") from None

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
            data = gzip.decompress(data)
        self.path, self._text = path, decode_text(data, str(path))
        self._found: dict[tuple[str, ...], int | None] = {}
        wanted = set(map(name_key, keys))
        headers = [
            _Header(line, separator, cells)
            for separator in SEPARATORS
            for line, cells in islice(self._lines(separator), TITLE_LINES)
            if wanted & set(map(name_key, cells))
        ]
        if not headers:
            raise InputError(f"{path.name} has no header with the column {' or '.join(keys)}.")
        self._header_line, self._separator, self.columns = max(headers, key=_Header.rank)
        names = [name_key(column) for column in self.columns if column]
        if len(set(names)) < len(names):
            raise InputError(f"{path.name}, line {self._header_line}: a column is there twice.")

    def find(self, *names: str) -> int | None:
        if names not in self._found:
            keys = [name_key(column) for column in self.columns]
            matches = [keys.index(name_key(name)) for name in names if name_key(name) in keys]
            self._found[names] = matches[0] if matches else None
        return self._found[names]

    def require(self, *names: str) -> None:
        if missing := [name for name in names if self.find(name) is None]:
            raise InputError(f"{self.path.name} lacks the column {', '.join(missing)}.")

    def __iter__(self) -> Iterator[Row]:
        width = max(column for column, name in enumerate(self.columns, 1) if name)
        for line, cells in self._lines(self._separator):
            if line > self._header_line and any(cells) and cells != self.columns:
                row = Row(self, line, cells)
                if len(cells) < width or any(cells[len(self.columns) :]):
                    raise row.error(f"it has {len(cells)} cells under {width} columns")
                yield row

    def _lines(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(StringIO(self._text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                yield reader.line_num, [cell.strip() for cell in cells]
        except csv.Error as error:
            raise InputError(f"{self.path.name}, line {reader.line_num}: {error}.") from None


def as_cell(value: object) -> str:
    """Text that a spreadsheet will not run as a formula, on one line."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = value.replace("\r", "\\r").replace("\n", "\\n")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_line(values: Sequence[object]) -> str:
    line = StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(as_cell, values))
    return line.getvalue()
