"""The stored studies as cases to calibrate on, with no images."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select

from magda.storage import digest
from magda.tools.measured import MeasuredStudy, MeasuredView
from magda.worklist.database import Database
from magda.worklist.measurements import unpack, were_made_with
from magda.worklist.tables import readings, studies


class StoredCase(NamedTuple):
    measured: MeasuredStudy
    labels: dict[str, bool]  # by the disease's name; empty where no clinician gave an opinion
    patient: str  # the same for one patient's studies


def stored_cases(database: Database, digests: Mapping[str, str]) -> Iterator[StoredCase]:
    """Each study that was measured with these `Magda.digests`, the oldest first. One is in memory at a time."""
    query = select(*studies.c["id", "patient_id", "labels"]).order_by(studies.c.received_at, studies.c.id)
    with database.reading() as connection:
        entries = connection.execute(query).all()
    for entry in entries:
        if views := _views(database, entry.id, digests):
            yield StoredCase(MeasuredStudy(views), json.loads(entry.labels), digest(entry.patient_id or entry.id))


def _views(database: Database, study_id: str, digests: Mapping[str, str]) -> list[MeasuredView]:
    """Each image once, from whichever reading had it: an opinion is of the whole study."""
    query = select(*readings.c["images", "digests", "measurements"]).where(readings.c.study_id == study_id)
    with database.reading() as connection:
        rows = connection.execute(query.order_by(readings.c.number)).all()
    by_image: dict[str, MeasuredView] = {}
    for row in rows:
        if row.measurements and were_made_with(json.loads(row.digests), digests):
            for view in unpack(row.measurements):
                by_image.setdefault(json.loads(row.images)[view.number - 1], view)
    return [replace(view, number=number) for number, view in enumerate(by_image.values(), 1)]
