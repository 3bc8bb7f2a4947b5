"""Diagnose each image of a folder into JSON Lines or CSV."""

import csv
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from magda.errors import InputError
from magda.evaluation.journal import appending, check_outside, whole_lines
from magda.guidelines.plan import Plan
from magda.parallel import in_parallel
from magda.reporting.report import Report
from magda.service import Magda
from magda.storage import digest, locked
from magda.tables import as_cell, csv_line


def diagnose_folder(magda: Magda, plan: Plan, folder: Path, out: Path, override_gate: bool) -> str:
    """Every file gets one line, as a study of its own. Returns a summary."""
    if out.suffix.lower() not in {".jsonl", ".csv"}:
        raise InputError("The name after --out must end in .jsonl or .csv.")
    check_outside(out, folder)
    as_csv, method = out.suffix.lower() == ".csv", magda.method(None)
    setup = digest([str(folder.resolve()), magda.setup(plan, method).digest, override_gate])[:12]
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not name.startswith(".") and "/." not in name]
    if not names:
        raise InputError(f"{folder} holds no files.")

    def attempt(name: str) -> tuple[str, str]:
        try:
            report, status, detail = magda.diagnose(folder / name, plan, method, override_gate=override_gate), "ok", ""
        except InputError as error:
            report, status, detail = None, "refused", str(error)
        if as_csv:
            return status, csv_line([name, setup, status, detail or _notices(report), *_cells(plan, report)])
        head = json.dumps({"file": name, "setup": setup, "status": status, "detail": detail})
        return status, f'{head[:-1]}, "report": {report.model_dump_json() if report else "null"}}}\n'

    with locked(out):
        done = dict(_earlier(out, as_csv, setup))
        left = [name for name in names if (_as_written(name) if as_csv else name) not in done]
        counts = Counter(done.values())
        with appending(out) as write:
            if as_csv and not out.stat().st_size:
                columns = [f"{each.name}{part}" for each in plan.diseases for part in ("", " score")]
                write(csv_line(["file", "setup", "status", "detail", "no_finding", *columns]))
            results = in_parallel(attempt, left, magda.settings.workers)
            for status, line in tqdm(
                results, total=len(names), initial=len(names) - len(left), unit=" images", disable=None
            ):
                write(line)
                counts[status] += 1
    return f"{counts['ok']} diagnosed and {counts['refused']} refused, in {out}."


def _as_written(name: str) -> str:
    return as_cell(name).encode(errors="backslashreplace").decode()


def _notices(report: Report | None) -> str:
    return " ".join([*report.notices, report.disclaimer]) if report else ""


def _cells(plan: Plan, report: Report | None) -> list[object]:
    if not report:
        return [None, *("undetermined", None) * len(plan.diseases)]
    return [report.no_finding, *(cell for each in report.diagnoses for cell in (each.verdict, each.score))]


def _earlier(out: Path, as_csv: bool, setup: str) -> Iterator[tuple[str, str]]:
    """The file and status of each line that this same run has written before."""
    foreign = InputError(f"{out} holds something other than this run's results. Choose another --out.")
    if out.exists() and out.stat().st_size and not any(whole_lines(out)):
        with out.open("rb") as file:
            if not file.read(16).startswith((b"file,", b'{"file"')):
                raise foreign
    for line in whole_lines(out):
        try:
            name, its_setup, status, *_ = next(csv.reader([line.decode()])) if as_csv else json.loads(line).values()
        except (ValueError, AttributeError):
            raise foreign from None
        if its_setup == setup:
            yield name, status
        elif its_setup != "setup":
            raise foreign
