"""The lines of a folder's results, as JSON Lines or as CSV."""

import csv
import json
from pathlib import Path
from typing import NamedTuple

from magda.errors import InputError
from magda.guidelines.plan import Plan
from magda.reporting.report import IDENTITY, Report
from magda.tables import as_cell, csv_line


class Entry(NamedTuple):
    """What a line says of its file, apart from the report."""

    file: str
    setup: str  # stands for the folder, the models, the plan and the options
    status: str  # ok, incomplete or refused
    sha256: str | None  # of the file as it was read. Empty if it could not be; None in format 1, which had none.


class JsonLines:
    header = ""
    opening = b'{"file"'

    def as_written(self, name: str) -> str:
        return name

    def line(self, entry: Entry, detail: str, report: Report | None) -> str:
        head = json.dumps({"file": entry.file, "setup": entry.setup, "status": entry.status, "detail": detail})
        body = report.model_dump_json(exclude=IDENTITY) if report else "null"
        return f'{head[:-1]}, "report": {body}, "sha256": "{entry.sha256}"}}\n'

    def entry(self, line: bytes, _first_line: bytes) -> Entry | None:
        fields = json.loads(line)
        return Entry(fields["file"], fields["setup"], fields["status"], fields.get("sha256"))


class CsvLines:
    opening = b"file,"

    def __init__(self, plan: Plan) -> None:
        self._disease_count = len(plan.diseases)
        columns = [f"{disease.name}{part}" for disease in plan.diseases for part in ("", " score")]
        columns += [f"{disease.name}{part}" for disease in plan.diseases for part in (" certainty", " probability")]
        columns += ["abnormal", "urgency", "impression"]
        self.header = csv_line(["file", "setup", "status", "detail", "no_finding", *columns, "sha256"])

    def as_written(self, name: str) -> str:
        return as_cell(name).encode(errors="backslashreplace").decode()

    def line(self, entry: Entry, detail: str, report: Report | None) -> str:
        cells: list[object] = [entry.file, entry.setup, entry.status]
        if report:
            cells += [" ".join([*report.notices, report.disclaimer]), report.no_finding]
            for diagnosis in report.diagnoses:
                cells += [diagnosis.verdict, diagnosis.score]
            for diagnosis in report.diagnoses:
                cells += [diagnosis.certainty, diagnosis.probability]
            cells += [report.abnormal.probability, report.urgency, report.impression]
        else:
            cells += [detail, None]
            cells += ["undetermined", None] * self._disease_count
            cells += [None] * (2 * self._disease_count + 3)
        return csv_line([*cells, entry.sha256])

    def entry(self, line: bytes, first_line: bytes) -> Entry | None:
        """None for the header."""
        if not first_line.startswith(b"file,setup,status,"):
            raise ValueError("The header is not magda's.")
        if line == first_line:
            return None
        file, setup, status, *_, last = next(csv.reader([line.decode()]))
        return Entry(file, setup, status, last if first_line.rstrip().endswith(b",sha256") else None)


Lines = JsonLines | CsvLines


def lines_for(out: Path, plan: Plan) -> Lines:
    if out.suffix.lower() == ".jsonl":
        return JsonLines()
    if out.suffix.lower() == ".csv":
        return CsvLines(plan)
    raise InputError("The name after --out must end in .jsonl or .csv.")
