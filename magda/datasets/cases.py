"""What every data set's reader gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from magda.errors import InputError
from magda.storage import digest, file_digest
from magda.tables import Row

POSITIVE, NEGATIVE, UNCERTAIN = 1, 0, -1
WORDS = {
    **dict.fromkeys(("yes", "y", "true", "present", "positive", "x"), POSITIVE),
    **dict.fromkeys(("no", "n", "false", "absent", "negative"), NEGATIVE),
    **dict.fromkeys(("uncertain", "unknown", "?", "n/a", "na", "nan", "null"), UNCERTAIN),
}


class MissingSplitError(InputError):
    pass


@dataclass(frozen=True)
class Case:
    id: str
    patient: str
    images: tuple[Path, ...]
    labels: Mapping[str, int] = field(default_factory=dict)
    sex: str = ""
    age: float | None = None
    view: str = ""
    history: Mapping[str, Any] | None = None
    race: str = ""
    report: str = field(default="", repr=False)  # the radiologist's, of this very study
    abnormal: int = UNCERTAIN  # set by labelling.relabelled

    def images_digest(self) -> str:
        """Of the files' contents, or empty if one cannot be read."""
        try:
            return digest([file_digest(path) for path in self.images])
        except OSError:
            return ""


@dataclass(frozen=True)
class Dataset:
    kind: str
    split: str
    root: Path
    guidelines: str | None  # the built-in set with the same labels
    cases: list[Case]
    other_patients: frozenset[str] = frozenset()  # those of the other splits
    single_label: bool = False
    unreadable: Mapping[str, str] = field(default_factory=dict)  # the columns that hold no labels, and why not
    from_reports: bool = False  # whether some labels were read from free text

    def __post_init__(self) -> None:
        if not self.cases:
            raise MissingSplitError(f"The {self.split} split of {self.root} is empty.")
        if leaked := self.other_patients & {case.patient for case in self.cases}:
            raise InputError(f"The {self.split} split leaks: {len(leaked)} of its patients are in another split too.")

    @property
    def labels(self) -> list[str]:
        return list(self.cases[0].labels)

    @cached_property
    def digest(self) -> str:
        """Of the cases, their labels and histories, and the names and sizes of their files."""
        contents = []
        for case in self.cases:
            files = [(path.name, path.stat().st_size) for path in case.images if path.is_file()]
            contents.append((case.id, case.patient, case.labels, case.abnormal, case.history, files))
        return digest(contents)


def label_in(row: Row, column: str, blank: int = NEGATIVE) -> int:
    text = row.get(column).casefold()
    if text in WORDS:
        return WORDS[text]
    number = row.number(column)
    if number not in (POSITIVE, NEGATIVE, UNCERTAIN, None):
        raise row.error(f"'{text[:40]}' under {column} is not a label; use 1, 0, or -1 for uncertain")
    return blank if number is None else int(number)


def merged(rows: Iterable[tuple[Row, Case]]) -> list[Case]:
    """Rows with the same id are views of one study."""
    cases: dict[str, Case] = {}
    for row, case in rows:
        first = cases.get(case.id, case)
        if (first.labels, first.patient) != (case.labels, case.patient):
            raise row.error("an earlier row gives this study other labels or another patient")
        images = tuple(dict.fromkeys(first.images + case.images))
        report = first.report if case.report in first.report else f"{first.report}\n\n{case.report}".strip()
        cases[case.id] = replace(first, images=images, view=first.view or case.view, report=report)
    return list(cases.values())


def first_file(root: Path, *patterns: str) -> Path | None:
    return next((path for pattern in patterns for path in sorted(root.glob(pattern))), None)


def required_file(root: Path, *patterns: str) -> Path:
    if found := first_file(root, *patterns):
        return found
    raise InputError(f"{root} has no {' or '.join(patterns)}.")


def split_file(root: Path, split: str, *patterns: str) -> Path:
    if found := first_file(root, *patterns):
        return found
    raise MissingSplitError(f"{root} has no {split} split: it lacks {' or '.join(patterns)}. See --split.")
