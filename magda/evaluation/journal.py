"""A file with a line for each item, so that a killed run can go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from magda.errors import InputError


def whole_lines(path: Path) -> Iterator[bytes]:
    """A kill can leave half a line at the end, which does not count."""
    if path.exists():
        with path.open("rb") as file:
            yield from (line for line in file if line.endswith(b"\n"))


@contextmanager
def appending(path: Path) -> Iterator[Callable[[str], object]]:
    with path.open("ab", buffering=0) as file:
        file.truncate(sum(map(len, whole_lines(path))))
        yield lambda line: file.write(line.encode(errors="backslashreplace"))


def check_outside(out: Path, data: Path) -> None:
    if out.resolve().is_relative_to(data.resolve()):
        raise InputError(f"magda never writes into the data folder {data}. Choose an --out elsewhere.")
