"""How preparing MIMIC-IV's stays grows with its rows, on copies of the demo under new patient numbers.

python -m benchmarks.cohort_scaling MIMIC_IV_DEMO
"""

import gzip
import sys
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow

from magda.timeline.cohorts.mimic_stays import read_stays


def copied(demo, out, times):
    """Patient numbers begin with 100, and are the first or the second cell of a row."""
    for name, column in (("patients", 0), ("admissions", 0), ("labevents", 1)):
        head, *lines = gzip.decompress((demo / "hosp" / f"{name}.csv.gz").read_bytes()).splitlines(keepends=True)
        rows = [line.split(b",", 2) for line in lines]
        with gzip.open(out / f"{name}.csv.gz", "wb", compresslevel=1) as file:
            file.write(head)
            for copy in range(times):
                number = str(100 + copy).encode()
                file.write(b"".join(b",".join([*r[:column], number + r[column][3:], *r[column + 1 :]]) for r in rows))
    return times * len(lines), times * sum(map(len, lines))


def prepared(folder):
    started = time.perf_counter()
    stays = len(read_stays(folder, folder, folder, {"labs"}, 24).examples)
    return time.perf_counter() - started, stays


if __name__ == "__main__":
    print("| Lab rows | Table | Stays | Time | Peak memory: Arrow's buffers | Python's objects |\n" + "|---" * 6 + "|")
    for times in (1, 10, 100):
        with TemporaryDirectory() as scratch:
            rows, size = copied(Path(sys.argv[1]), Path(scratch), times)
            seconds, stays = min(prepared(Path(scratch)) for _ in range(3))
            tracemalloc.start()
            prepared(Path(scratch))
            sizes = size, pyarrow.default_memory_pool().max_memory(), tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        table, arrow, python = (f"{each / 2**20:,.0f} MB" for each in sizes)
        print(f"| {rows:,} | {table} | {stays:,} | {seconds:.2f} s | {arrow} | {python} |", flush=True)
