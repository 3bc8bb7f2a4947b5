"""Work through many items on several threads, writing a line for each, so that a killed run can go on."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from magda.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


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


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """Results in order. Only a few items are under way at once, so memory does not grow with their number."""
    pool = ThreadPoolExecutor(workers)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) >= 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def check_outside(out: Path, data: Path) -> None:
    if out.resolve().is_relative_to(data.resolve()):
        raise InputError(f"magda never writes into the data folder {data}. Choose an --out elsewhere.")
