"""Look up entries and their reports."""

import json
import re
import unicodedata
import zlib
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from magda.errors import NotFoundError
from magda.reporting.identity import ID_LENGTH
from magda.reporting.report import URGENCIES, Patient, Report, StudyIdentity
from magda.worklist.database import Database
from magda.worklist.entries import Entry, FullEntry, NotRead, Opinion, Page, ReadingSummary
from magda.worklist.tables import deliveries, opinions, readings, studies
from magda.worklist.triage import ACKNOWLEDGED, Attention, attention_at

PAGE_SIZE = 50
NO_SUCH_STUDY = "The worklist has no such study. It may have expired, or been erased."


def is_study_id(text: str) -> bool:
    return bool(re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", text))


def searchable(*texts: str | None) -> str:
    """Without case or accents, so that Muller finds Müller on either database."""
    letters = unicodedata.normalize("NFKD", " ".join(filter(None, texts)).casefold())
    words = "".join(" " if letter in "^=,\0" else letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(words.split())


def page(database: Database, search: str = "", uid: str = "", offset: int = 0, limit: int = PAGE_SIZE) -> Page:
    """An entry matches if it has every word of `search`."""
    conditions: list[ColumnElement[bool]] = [
        studies.c.search.contains(word, autoescape=True) for word in searchable(search).split()
    ]
    if uid:
        conditions.append(studies.c.uid == uid)
    order = studies.c.priority, studies.c.turn, studies.c.id
    with database.reading() as connection:
        rows = connection.execute(select(studies).where(*conditions).order_by(*order).offset(offset).limit(limit)).all()
        counts = connection.execute(select(studies.c.priority, func.count()).group_by(studies.c.priority)).all()
        total = sum(count for _, count in counts)
        if conditions:
            total = connection.execute(select(func.count()).where(*conditions)).scalar_one()
        failed = select(func.count(deliveries.c.study_id.distinct())).where(deliveries.c.failed)
        failed_alerts = connection.execute(failed).scalar_one()
    waiting = dict.fromkeys(Attention, 0)
    for priority, count in counts:
        if priority != ACKNOWLEDGED:
            waiting[attention_at(priority)] += count
    return Page(studies=[_entry(row) for row in rows], total=total, waiting=waiting, failed_alerts=failed_alerts)


def full_entry(database: Database, study_id: str) -> FullEntry:
    summaries = select(readings.c.number, readings.c.read_at, readings.c.attention, readings.c.impression)
    with database.reading() as connection:
        entry = entry_row(connection, study_id)
        read = connection.execute(summaries.where(readings.c.study_id == study_id).order_by("number")).all()
        given = connection.execute(select(opinions).where(opinions.c.study_id == study_id).order_by("number")).all()
    return FullEntry(
        **dict(_entry(entry)),
        readings=[
            ReadingSummary(
                number=row.number, read_at=moment(row.read_at), attention=row.attention, impression=row.impression
            )
            for row in read
        ],
        opinions=[
            Opinion(
                given_at=moment(row.given_at), given_by=row.given_by, diseases=json.loads(row.diseases), note=row.note
            )
            for row in given
        ],
    )


def entry_row(connection: Connection, study_id: str) -> Row[Any]:
    if row := connection.execute(select(studies).where(studies.c.id == study_id)).first():
        return row
    raise NotFoundError(NO_SUCH_STUDY)


def reading_row(connection: Connection, study_id: str, number: int | None) -> Row[Any]:
    """By default, the one that the entry shows."""
    shown = entry_row(connection, study_id).reading
    query = select(readings).where(readings.c.study_id == study_id, readings.c.number == (number or shown))
    if row := connection.execute(query).first():
        return row
    raise NotFoundError("The study has no reading with that number.")


def report_in(reading: Row[Any]) -> Report | NotRead:
    fields = json.loads(zlib.decompress(reading.report))
    return NotRead(**fields) if "reason" in fields else Report(**fields)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _entry(row: Row[Any]) -> Entry:
    has_patient, has_study = row.patient_id or row.patient_name, row.uid or row.taken or row.accession
    return Entry(
        id=row.id,
        urgency=row.attention if row.attention in URGENCIES else None,
        acknowledged=row.acknowledged_at is not None,
        attention=row.attention,
        certainty=row.certainty,
        impression=row.impression,
        patient=Patient(id=row.patient_id, name=row.patient_name) if has_patient else None,
        study=StudyIdentity(uid=row.uid, time=row.taken, accession=row.accession) if has_study else None,
        reading=row.reading,
        received_at=moment(row.received_at),
        waiting_since=moment(row.waiting_since),
        acknowledged_at=None if row.acknowledged_at is None else moment(row.acknowledged_at),
        acknowledged_by=row.acknowledged_by,
        labels=json.loads(row.labels),
    )
