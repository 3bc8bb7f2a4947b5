"""File a reading under its study.

A study has one entry, and keeps every reading. A reading is open until it is acknowledged, and the entry shows the most
urgent one that is open. So nothing that comes later can hide an urgent result from the clinician.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from magda.reporting.report import Patient, StudyIdentity
from magda.worklist.database import Database
from magda.worklist.listing import searchable
from magda.worklist.reading import Reading
from magda.worklist.tables import deliveries, previews, readings, studies
from magda.worklist.triage import Attention
from magda.worklist.verdicts import merged

# Built once, since that takes longer than to run them.
_ENTRY = select(studies).where(studies.c.id == bindparam("id")).with_for_update()
_INSERT_ENTRY, _INSERT_READING, _INSERT_PREVIEWS = insert(studies), insert(readings), insert(previews)

AFTER_THE_FINDINGS = re.compile(r"\b(?:Next steps(?: \(model-written\))?|Undetermined|Not checked):")

Values = dict[str, Any]


def add(database: Database, reading: Reading) -> None:
    """When this returns, the reading is on disk. To add it again changes nothing."""
    with database.writing(reading.study_id) as connection:
        if entry := connection.execute(_ENTRY, {"id": reading.study_id}).first():
            _add_to_entry(connection, entry, reading)
        else:
            connection.execute(_INSERT_ENTRY, new_entry(reading))
            _insert_reading(connection, reading, number=1, is_open=True)


def new_entry(reading: Reading) -> Values:
    patient, study, now = reading.patient or Patient(), reading.study or StudyIdentity(), reading.read_at.timestamp()
    return {
        "id": reading.study_id,
        "turn": now,
        "search": searchable(patient.name, patient.id, study.accession, study.uid, _found(reading.impression)),
        "patient_id": patient.id,
        "patient_name": patient.name,
        "identity": json.dumps(reading.identity),
        "uid": study.uid,
        "accession": study.accession,
        "taken": study.time,
        "received_at": now,
        "last_read_at": now,
        "waiting_since": now,
        "alert": reading.triage.attention if reading.triage.wakes else None,
        "reading": 1,
        "verdicts": json.dumps(reading.verdicts),
        "labels": "{}",
        **_summary(reading),
        **_ranks(reading),
    }


def _add_to_entry(connection: Connection, entry: Row[Any], reading: Reading) -> None:
    earlier = _readings_of(connection, entry.id)
    if any(row.key == reading.key for row in earlier):
        return
    is_open = _needs_attention(reading, earlier, entry_is_open=entry.acknowledged_at is None)
    if is_open and reading.triage.attention is not Attention.NOT_READ:  # It has been read after all.
        refusals = (readings.c.study_id == entry.id) & (readings.c.attention == Attention.NOT_READ)
        connection.execute(update(readings).where(refusals).values(is_open=False))
    _insert_reading(connection, reading, len(earlier) + 1, is_open)

    changes: Values = {
        "last_read_at": max(entry.last_read_at, reading.read_at.timestamp()),
        "verdicts": json.dumps(merged(json.loads(entry.verdicts), reading.verdicts)),
    }
    if entry.ranks is None:
        changes |= _ranks(reading)
    if is_open:
        changes |= _as_open(entry, _readings_of(connection, entry.id), reading.read_at.timestamp())
        if changes["alert"] != entry.alert:
            connection.execute(delete(deliveries).where(deliveries.c.study_id == entry.id))
    changes |= _identity(entry, reading, changes.get("impression", entry.impression))
    connection.execute(update(studies).where(studies.c.id == entry.id).values(changes))


def _identity(entry: Row[Any], reading: Reading, impression: str) -> Values:
    """The latest stands, since an emergency patient is often named only after the film was taken."""
    name = (reading.patient or Patient()).name or entry.patient_name
    accession = (reading.study or StudyIdentity()).accession or entry.accession
    search = searchable(name, entry.patient_id, accession, entry.uid, _found(impression))
    changes = {"patient_name": name, "accession": accession, "search": search}
    return changes if name == entry.patient_name else changes | {"identity": json.dumps(reading.identity)}


def _found(impression: str) -> str:
    """A search for a disease must not find every study in which it was not checked."""
    return AFTER_THE_FINDINGS.split(impression)[0]


def _needs_attention(reading: Reading, earlier: Sequence[Row[Any]], entry_is_open: bool) -> bool:
    known_images = {image for row in earlier for image in json.loads(row.images)}
    has_new_images = not known_images.issuperset(reading.images)
    reported = [Attention(row.attention).rank for row in earlier if row.attention != Attention.NOT_READ]
    if reading.triage.attention is not Attention.NOT_READ:
        is_most_urgent = all(reading.triage.attention.rank < rank for rank in reported)
        return entry_is_open or has_new_images or is_most_urgent
    if reported:  # A lateral view that comes late would have been set aside if it had come in time.
        return has_new_images and not reading.refused_by_gate
    return entry_is_open or has_new_images


def _as_open(entry: Row[Any], all_readings: Sequence[Row[Any]], now: float) -> Values:
    in_order = sorted((row for row in all_readings if row.is_open), key=lambda row: (row.priority, -row.number))
    shown = in_order[0]
    waiting_since = entry.waiting_since if entry.acknowledged_at is None else now
    return {
        "reading": shown.number,
        "priority": shown.priority,
        "attention": shown.attention,
        "certainty": shown.certainty,
        "impression": shown.impression,
        "alert": next((row.attention for row in in_order if row.wakes), None),
        "waiting_since": waiting_since,
        "turn": waiting_since,
        "acknowledged_at": None,
        "acknowledged_by": None,
    }


def _readings_of(connection: Connection, study_id: str) -> Sequence[Row[Any]]:
    columns = [column for column in readings.c if column.name not in ("report", "measurements")]
    return connection.execute(select(*columns).where(readings.c.study_id == study_id)).all()


def _insert_reading(connection: Connection, reading: Reading, number: int, is_open: bool) -> None:
    values = {
        "study_id": reading.study_id,
        "number": number,
        "key": reading.key,
        "read_at": reading.read_at.timestamp(),
        "is_open": is_open,
        "wakes": reading.triage.wakes,
        "images": json.dumps(reading.images),
        "digests": json.dumps(reading.digests),
        "report": reading.report,
        "measurements": reading.measurements,
    }
    connection.execute(_INSERT_READING, values | _summary(reading))
    for view, jpeg in reading.previews.items():
        connection.execute(
            _INSERT_PREVIEWS, {"study_id": reading.study_id, "reading": number, "view": view, "jpeg": jpeg}
        )


def _summary(reading: Reading) -> Values:
    return {
        "priority": reading.triage.priority,
        "attention": reading.triage.attention,
        "certainty": reading.triage.certainty,
        "impression": reading.impression,
    }


def _ranks(reading: Reading) -> Values:
    ranks = reading.ranks
    return {
        "reference": ranks.reference if ranks else None,
        "reference_films": ranks.films if ranks else None,
        "ranks": json.dumps(ranks.percentiles) if ranks else None,
    }
