"""What a clinician does to an entry, and its expiry."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from magda.errors import ConflictError, InputError
from magda.guidelines.model import name_key
from magda.worklist.database import Database
from magda.worklist.entries import MOST_DISEASES, Feedback
from magda.worklist.listing import entry_row
from magda.worklist.names import meant_by
from magda.worklist.tables import acknowledgements, deliveries, opinions, readings, studies
from magda.worklist.triage import ACKNOWLEDGED, Attention

EXPIRED_AT_ONCE = 200  # Few enough that no new study waits long for its turn


@dataclass(frozen=True)
class Caller:
    name: str
    # Called just before a change is committed. If it raises, nothing changes.
    put_on_record: Callable[[], None] = lambda: None


def acknowledge(database: Database, study_id: str, caller: Caller, latest_seen: int | None = None) -> None:
    """`latest_seen` is the number of the last reading that the caller knows of. The first to acknowledge stands."""
    with _changing(database, study_id, caller) as (connection, entry):
        if entry.acknowledged_at is not None:
            return
        still_open = (readings.c.study_id == study_id) & readings.c.is_open
        latest = connection.execute(select(func.max(readings.c.number)).where(still_open)).scalar_one()
        if latest_seen is not None and latest_seen < latest:
            raise ConflictError("The study has been read again since you opened it. Look at it again first.")
        now = time.time()
        # The turn is negative so that the latest comes first.
        changes = {"priority": ACKNOWLEDGED, "turn": -now, "acknowledged_at": now, "acknowledged_by": caller.name}
        connection.execute(update(studies).where(studies.c.id == study_id).values(**changes, alert=None))
        connection.execute(update(readings).where(still_open).values(is_open=False))
        connection.execute(delete(deliveries).where(deliveries.c.study_id == study_id))
        connection.execute(
            insert(acknowledgements).values(
                study_id=study_id,
                reading=entry.reading,
                attention=entry.attention,
                waiting_since=entry.waiting_since,
                given_at=now,
                given_by=caller.name,
            )
        )


def give_feedback(database: Database, study_id: str, feedback: Feedback, caller: Caller) -> None:
    """Every opinion is kept, and the latest on each disease becomes its label."""
    note = (feedback.note or "").strip()
    if not (feedback.diseases or note):
        raise InputError("The feedback is empty. Give diseases, a note or both.")
    with _changing(database, study_id, caller) as (connection, entry):
        labels = json.loads(entry.labels)
        diseases = _as_spelled(feedback.diseases, [*labels, *json.loads(entry.verdicts)], entry.attention)
        labels = {name: label for name, label in (labels | diseases).items() if label is not None}
        if len(labels) > MOST_DISEASES:
            raise InputError(f"A study takes opinions on at most {MOST_DISEASES} diseases.")
        count = connection.execute(select(func.count()).where(opinions.c.study_id == study_id)).scalar_one()
        connection.execute(
            insert(opinions).values(
                study_id=study_id,
                number=count + 1,
                given_at=time.time(),
                given_by=caller.name,
                diseases=json.dumps(diseases),
                note=note,
            )
        )
        connection.execute(update(studies).where(studies.c.id == study_id).values(labels=json.dumps(labels)))


def erase(database: Database, study_id: str, caller: Caller) -> None:
    with _changing(database, study_id, caller) as (connection, _):
        connection.execute(delete(studies).where(studies.c.id == study_id))
    database.forget_deleted()


def expire(database: Database, read_before: float) -> int:
    """Erases some of the entries that are due, and returns how many. None goes while it is urgent and open."""
    is_kept = (studies.c.attention == Attention.URGENT) & studies.c.acknowledged_at.is_(None)
    is_due = (studies.c.last_read_at < read_before) & ~is_kept
    with database.writing("expiry") as connection:
        some = connection.execute(select(studies.c.id).where(is_due).limit(EXPIRED_AT_ONCE)).scalars().all()
        # Asked again, since one may have been reopened meanwhile.
        erased = connection.execute(delete(studies).where(studies.c.id.in_(some), is_due)).rowcount
    if erased:
        database.forget_deleted()
    return erased


@contextmanager
def _changing(database: Database, study_id: str, caller: Caller) -> Iterator[tuple[Connection, Row[Any]]]:
    with database.writing(study_id) as connection:
        yield connection, entry_row(connection, study_id)
        caller.put_on_record()


def _as_spelled(given: Mapping[str, bool | None], known: list[str], attention: str) -> dict[str, bool | None]:
    """Under the report's own names. Another disease can be added, but to deny one is taken for a misspelling."""
    spellings = {name_key(name): name for name in known}
    diseases: dict[str, bool | None] = {}
    for stated, label in given.items():
        # A synonym may be narrower than its disease, so to deny one denies nothing.
        is_added = label and name_key(stated) not in spellings
        name = (meant_by(stated, known) if is_added else None) or stated
        if name_key(name) not in spellings and not label and attention != Attention.NOT_READ:
            listed = ", ".join(spellings.values())
            raise InputError(f"Only a disease of the report can be denied, and it has: {listed}.")
        spelled = spellings.setdefault(name_key(name), name)
        if diseases.setdefault(spelled, label) != label:
            raise InputError("A disease is given twice, with two opinions. Give it once.")
    return diseases
