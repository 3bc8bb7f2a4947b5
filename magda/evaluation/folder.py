"""Diagnose each image of a folder into one file, which a later run brings up to date."""

import csv
import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from tqdm import tqdm

from magda import limits
from magda.errors import InputError, UnavailableError
from magda.evaluation.folder_lines import Entry, Lines, lines_for
from magda.evaluation.journal import appending, check_outside, is_incomplete, keep_lines, whole_lines
from magda.guidelines.plan import Plan
from magda.parallel import in_parallel
from magda.service import Magda
from magda.storage import digest, file_digest, locked, read_file

logger = logging.getLogger(__name__)


def diagnose_folder(magda: Magda, plan: Plan, folder: Path, out: Path, override_gate: bool) -> str:
    """Every file gets one line, as a study of its own. Returns a summary."""
    lines, method = lines_for(out, plan), magda.method(None)
    check_outside(out, folder)
    setup = digest([str(folder.resolve()), magda.setup(plan, method).digest, override_gate])[:12]
    names = {lines.as_written(name): name for name in _file_names(folder)}

    def attempt(name: str) -> tuple[Entry, str]:
        sha256, detail, report = "", "", None
        try:
            data = read_file(folder / name, limits.REQUEST_BYTES)
            sha256 = hashlib.sha256(data).hexdigest()
            report = magda.diagnose(data, plan, method, override_gate=override_gate)
            status = "incomplete" if is_incomplete(report) else "ok"
        except InputError as error:
            status, detail = "refused", str(error)
        except UnavailableError as error:  # One file that needs too much memory must not hold up the rest.
            status, detail = "incomplete", str(error)
        entry = Entry(lines.as_written(name), setup, status, sha256)
        return entry, lines.line(entry._replace(file=name), detail, report)

    def still_holds(entry: Entry) -> bool:
        if entry.file not in names:  # The file has been moved away, so its line is all that is left of it.
            return True
        try:
            return entry.status == "ok" and entry.sha256 == file_digest(folder / names[entry.file])
        except OSError:
            return False

    with locked(out):
        earlier = _earlier(out, lines)
        if _is_format_1(earlier) and any(entry.file in names for entry in earlier):
            _set_aside(out)
            earlier = []
        if any(entry.setup != setup for entry in earlier):
            raise _foreign(out)
        holding = in_parallel(still_holds, earlier, magda.settings.workers)
        rows = [row for row, holds in enumerate(holding) if holds]
        _keep_rows(out, lines, rows)
        entries = [earlier[row] for row in rows]

        done = {entry.file for entry in entries}
        left = [name for written, name in names.items() if written not in done]
        with appending(out) as write:
            if not out.stat().st_size:
                write(lines.header)
            results = in_parallel(attempt, left, magda.settings.workers)
            progress = tqdm(results, total=len(names), initial=len(names) - len(left), unit=" images", disable=None)
            for entry, line in progress:
                write(line)
                entries.append(entry)
        in_order = [names.get(entry.file, entry.file) for entry in entries]
        _keep_rows(out, lines, sorted(range(len(entries)), key=in_order.__getitem__))
    return _summary(entries, out)


def _file_names(folder: Path) -> list[str]:
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not name.startswith(".") and "/." not in name]
    if not names:
        raise InputError(f"{folder} holds no files.")
    return names


def _earlier(out: Path, lines: Lines) -> list[Entry]:
    if not out.exists() or not out.stat().st_size:
        return []
    with out.open("rb") as file:
        first_line = file.readline()
    if not first_line.startswith(lines.opening):
        raise _foreign(out)
    try:
        entries = [lines.entry(line, first_line) for line in whole_lines(out)]
    except ValueError, LookupError, TypeError, csv.Error:
        raise _foreign(out) from None
    return [entry for entry in entries if entry]


def _foreign(out: Path) -> InputError:
    return InputError(f"{out} holds something other than this run's results. Choose another --out.")


def _is_format_1(entries: Sequence[Entry]) -> bool:
    return all(entry.sha256 is None for entry in entries)


def _set_aside(out: Path) -> None:
    """Nothing shows whether the files behind such lines have been replaced, so none of them can be kept."""
    candidates = (out.with_stem(f"{out.stem}.earlier-{number}") for number in count(1))
    kept = out.rename(next(path for path in candidates if not path.exists()))
    logger.warning("An earlier magda wrote %s. It is kept as %s, and every file is read again.", out, kept.name)


def _keep_rows(out: Path, lines: Lines, rows: Sequence[int]) -> None:
    """Rows are counted without the header, which stays as long as any row does."""
    if rows and lines.header:
        rows = [0, *(row + 1 for row in rows)]
    keep_lines(out, rows)


def _summary(entries: Sequence[Entry], out: Path) -> str:
    counts = Counter(entry.status for entry in entries)
    summary = f"{counts['ok']} diagnosed and {counts['refused']} refused, in {out}."
    if counts["incomplete"]:
        summary += f" {counts['incomplete']} more lack an answer: repeat the command to try them again."
    return summary
