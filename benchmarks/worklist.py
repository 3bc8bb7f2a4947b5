"""How long the worklist, the audit and storing take, in a store of 100,000 studies.

python -m benchmarks.worklist [sqlite] [postgresql]

The 100,000 are generated entries of one year, with no reports or previews, which no list or audit reads. The films that
are stored beside them are real, and `compact` reads them. CPU time leaves out the disk and PostgreSQL's own process.
"""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from pydicom import dcmread, uid
from sqlalchemy import insert

from magda import Magda
from magda.app import create_app
from magda.worklist import tables
from magda.worklist.intake import new_entry
from magda.worklist.listing import searchable
from magda.worklist.triage import ACKNOWLEDGED, Attention
from magda.worklist.worklist import Worklist
from tests.support.films import RG1, dataset, real_film, written
from tests.support.postgresql import running_postgresql
from tests.support.processes import MAGDA

STUDIES, AT_ONCE, YEAR = 100_000, 5000, 364 * 86_400
ACKNOWLEDGED_SHARE, OPINION_SHARE, ALARM_SHARE = 0.8, 0.2, 0.1


def generated_entry(number, model, chance):
    """An entry, and its acknowledgement if it has one."""
    received, attention = time.time() - YEAR * (1 - number / STUDIES), chance.choice(list(Attention))
    verdicts = {
        name: "present" if chance.random() < ALARM_SHARE else "absent" for name in json.loads(model["verdicts"])
    }
    judged = chance.sample(sorted(verdicts), 3) if chance.random() < OPINION_SHARE else []
    entry = model | dict.fromkeys(("turn", "received_at", "last_read_at", "waiting_since"), received)
    entry |= {
        "id": f"{chance.getrandbits(128):032x}",
        "patient_id": f"P{number // 3}",
        "uid": f"1.2.{number}",
        "search": searchable(f"Name{number // 3}^Given P{number // 3}") + " " + model["search"],
        "attention": attention,
        "priority": 2 * attention.rank + chance.randrange(2),
        "alert": None,
        "verdicts": json.dumps(verdicts),
        "labels": json.dumps({name: chance.random() < 0.3 for name in judged}),
        "ranks": json.dumps({name: chance.randrange(101) for name in json.loads(model["ranks"])}),
        "acknowledged_at": None,
        "acknowledged_by": None,
    }
    if chance.random() > ACKNOWLEDGED_SHARE:
        return entry, None
    seen = received + chance.expovariate(1 / 900)
    entry |= {"priority": ACKNOWLEDGED, "turn": -seen, "acknowledged_at": seen, "acknowledged_by": "ward"}
    given = {"given_at": seen, "given_by": "ward"}
    return entry, {"study_id": entry["id"], "reading": 1, "attention": attention, "waiting_since": received, **given}


def fill(magda, worklist):
    study, chance = magda.measure(RG1), random.Random(0)
    model = new_entry(worklist.reading_of(magda.interpret(study), study, magda.method()))
    for first in range(0, STUDIES, AT_ONCE):
        entries, seen = zip(*(generated_entry(first + row, model, chance) for row in range(AT_ONCE)), strict=True)
        with worklist.database.writing("fill") as connection:
            connection.execute(insert(tables.studies), entries)
            connection.execute(insert(tables.acknowledgements), list(filter(None, seen)))


def timed(action, *arguments):
    """Milliseconds by the clock, and of CPU time."""

    def now():
        children = os.times()
        return time.perf_counter(), time.process_time() + children.children_user + children.children_system

    before = now()
    action(*arguments)
    return [1000 * (end - start) for start, end in zip(before, now(), strict=True)]


def row(task, timings):
    clock, cpu = (median(column) for column in zip(*timings, strict=True))
    print(f"| {task} | {clock:.1f} ms | {cpu:.1f} ms |", flush=True)


def storing(magda, worklist, film, repeats=20):
    """All that the service does with a worklist and not without. Each study is a new patient's."""
    method, plan = magda.method(), magda.plan()
    for _ in range(repeats):
        film.StudyInstanceUID = film.PatientID = uid.generate_uid()
        study = magda.measure(written(film))
        magda.interpret(study, plan, method)  # So that neither of the two pays for what the film caches
        plain = timed(magda.interpret, study, plan, method)
        stored = timed(lambda: worklist.add_report(worklist.interpret(study, plan, method), study, method))  # noqa: B023
        yield [more - less for more, less in zip(stored, plain, strict=True)]


def main(kind, setting):
    magda = Magda(encoder="compact", guidelines="nih", database=setting, audit_log=os.devnull)
    worklist = Worklist(magda)
    fill(magda, worklist)
    client = TestClient(create_app(magda), base_url="http://localhost")

    def get(path):
        client.get(path).raise_for_status()

    def command():
        subprocess.run([*MAGDA, "audit", "--json", "--database", setting], check=True, capture_output=True)

    assert client.get("/studies").json()["total"] == STUDIES
    print(f"| {kind}, median | Clock | CPU |\n|---|---|---|")
    row("The first page", [timed(get, "/studies") for _ in range(20)])
    row("A search", [timed(get, "/studies?search=name12345") for _ in range(5)])
    row("`GET /audit`", [timed(get, "/audit") for _ in range(3)])
    row("`magda audit`, with its start", [timed(command)])
    for film in (dataset(real_film(), StudyDate="20250314"), dcmread(RG1)):
        row(f"Storing a film of {film.Columns} x {film.Rows}", storing(magda, worklist, film))


if __name__ == "__main__":
    for kind in sys.argv[1:] or ["sqlite", "postgresql"]:
        with ExitStack() as stack:
            if kind == "postgresql":
                main(kind, stack.enter_context(running_postgresql()).new_database())
            else:
                main(kind, str(Path(stack.enter_context(TemporaryDirectory())) / "worklist.db"))
