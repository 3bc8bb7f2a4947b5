"""Write a table of reports again with labels and their quotes, for someone to review."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from magda import __version__
from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN, Dataset
from magda.datasets.columns import ABNORMAL, columns_of
from magda.datasets.labelling import Diseases, labelled_for, overall_columns
from magda.datasets.plain import IMAGE, MACHINE_READ, QUOTE, SOURCE, SiteTable
from magda.datasets.report_labels import Label
from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.storage import file_digest, replacing, write_atomically
from magda.tables import Row, as_text

CELLS = {POSITIVE: "1", NEGATIVE: "0", UNCERTAIN: ""}
# A spreadsheet would drop such an identifier's leading zeros, or round it.
FRAGILE_NUMBER = re.compile(r"0\d+|\d{12,}")


@dataclass(frozen=True)
class Summary:
    studies: int
    labels: dict[str, list[Label]]  # each new column, with a label for each study
    kept: list[str]  # the columns of labels that the table had already
    unmatched: list[str]


def write_label_table(source: Path, plan: Diseases, out: Path) -> Summary:
    """Every row and column of the source is kept, so its own labels stay as they are."""
    check_replaceable(out)
    site = SiteTable(source)
    if not site.has_reports:
        raise InputError(f"{site.path.name} has no column `report` with free text, nor `findings` or `impression`.")
    dataset = site.dataset()
    summary = _new_labels(dataset, plan)
    added = [SOURCE, *(heading for name in summary.labels for heading in (name, name + QUOTE))]
    replaced = {name_key(heading) for heading in added}
    carried = [column for column in site.table.columns if column and name_key(column) not in replaced]
    # The long texts come last, so that the labels fit on the screen.
    first = [column for column in carried if column not in site.text_columns]
    last = [column for column in carried if column in site.text_columns]
    place_of = {case.id: place for place, case in enumerate(dataset.cases)}
    lines = [[*first, *added, *last]]
    for row in site.rows:
        place = place_of[site.case_in(row).id]
        labels = [column[place] for column in summary.labels.values()]
        new = [cell for label in labels for cell in (CELLS[label.value], label.quote)]
        old = [_carried_cell(site, row, column, out) for column in first]
        lines.append([*old, f"magda {__version__}: {MACHINE_READ}", *new, *map(row.get, last)])
    check_replaceable(out)
    write_private_table(out, lines)
    write_atomically(_receipt(out), file_digest(out))
    return summary


def check_replaceable(out: Path) -> None:
    """Only a table that is still exactly as magda wrote it holds nobody's work."""
    if out.suffix.lower() != ".csv":
        raise InputError("--out must be a file that ends in .csv.")
    receipt = _receipt(out)
    if out.exists() and not (receipt.is_file() and receipt.read_bytes() == file_digest(out).encode()):
        raise InputError(f"{out} exists and may hold someone's review, so it is left as it is. Choose another --out.")


def write_private_table(path: Path, lines: Iterable[Sequence[str]]) -> None:
    """Readable by its owner alone. Excel takes a file for UTF-8 only by its byte-order mark."""
    with replacing(path) as partial:
        partial.touch(0o600)
        with partial.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(map(_as_cell, line) for line in lines)


def _new_labels(dataset: Dataset, plan: Diseases) -> Summary:
    if not any(case.report for case in dataset.cases):
        raise InputError("Every report is empty, so there is nothing to label.")
    labelled = labelled_for(dataset, plan)
    labels = {}
    if not overall_columns(dataset.labels):
        labels[ABNORMAL] = [
            read.abnormal if value == read.abnormal.value else Label(value, "(by a column of labels)")
            for read, value in zip(labelled.reports, labelled.abnormal.tolist(), strict=True)
        ]
    for row, columns in enumerate(columns_of(plan.diseases, dataset.labels)):
        if not columns:
            labels[plan.diseases[row].name] = [read.diseases[row] for read in labelled.reports]
    kept = [label for label in dataset.labels if label not in labelled.unmatched]
    return Summary(len(dataset.cases), labels, kept, labelled.unmatched)


def _carried_cell(site: SiteTable, row: Row, column: str, out: Path) -> str:
    """Images are named relative to their table."""
    if site.table.find(column) != site.table.find(*IMAGE):
        return row.get(column)
    image = Path(site.image_in(row))
    if not image.is_absolute():
        image = Path(os.path.relpath(site.path.parent.resolve(), out.parent.resolve())) / image
    return image.as_posix()


def _as_cell(text: str) -> str:
    if text == str(UNCERTAIN):
        return text
    return f"'{text}" if FRAGILE_NUMBER.fullmatch(text) else as_text(text)


def _receipt(out: Path) -> Path:
    return out.with_name(f".{out.name}.sha256")
