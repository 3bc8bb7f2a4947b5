"""A file with a line for each item, so that a killed run can go on."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

from magda.errors import InputError
from magda.reporting.report import Report
from magda.storage import append_whole, replacing
from magda.verdicts import Verdict


def whole_lines(path: Path) -> Iterator[bytes]:
    """A kill can leave half a line at the end, which does not count."""
    if path.exists():
        with path.open("rb") as file:
            yield from (line for line in file if line.endswith(b"\n"))


@contextmanager
def appending(path: Path) -> Iterator[Callable[[str], None]]:
    with path.open("ab", buffering=0) as file:
        file.truncate(sum(map(len, whole_lines(path))))
        yield lambda line: append_whole(file, line.encode(errors="backslashreplace"))
        os.fsync(file.fileno())  # A network disk may only now say that it is full.


def keep_lines(path: Path, numbers: Sequence[int]) -> None:
    """Leave only these lines, counted from 0, in this order."""
    starts = [0, *accumulate(map(len, whole_lines(path)))]
    if list(numbers) == list(range(len(starts) - 1)):
        return
    with replacing(path) as partial, path.open("rb") as old, partial.open("wb") as new:
        for number in numbers:
            old.seek(starts[number])
            new.write(old.readline())


def is_incomplete(report: Report) -> bool:
    """Whether an answer of the LLM failed, so that another try may give more."""
    verdicts = [diagnosis.verdict for diagnosis in report.diagnoses if diagnosis.checked]
    lacks_label = report.provenance.single_label and not report.label and Verdict.PRESENT in verdicts
    return lacks_label or Verdict.UNDETERMINED in verdicts


def check_outside(out: Path, data: Path) -> None:
    if out.resolve().is_relative_to(data.resolve()):
        raise InputError(f"magda never writes into the data folder {data}. Choose an --out elsewhere.")
