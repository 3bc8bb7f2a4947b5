"""Readings that say what a test needs."""

from datetime import UTC, datetime, timedelta
from functools import cache

from magda.reporting.report import Patient
from magda.storage import digest
from magda.worklist.reading import reading_of
from magda.worklist.triage import Attention, Triage
from tests.support.worklists import film, service

START = datetime(2025, 3, 14, tzinfo=UTC)


@cache
def _real():
    magda = service()
    study = magda.measure(film())
    return reading_of(magda.interpret(study), study, magda.digests(), None)


def study_id(study):
    return f"{study:032x}"


def reading(study, attention="none", certainty="possible", image="a", minute=0, wakes=None, name="Berg^Anna", **fields):
    attention = Attention(attention)
    if wakes is None:
        wakes = attention in (Attention.URGENT, Attention.NOT_READ)
    has_certainty = attention not in (Attention.NOT_READ, Attention.NONE)
    priority = 2 * attention.rank + (has_certainty and certainty == "possible")
    made = {
        "study_id": study_id(study),
        "key": digest([image, attention, certainty, wakes]),
        "read_at": START + timedelta(minutes=minute),
        "patient": Patient(id=f"P{study}", name=name),
        "images": [image],
        "triage": Triage(attention, priority, certainty if has_certainty else None, wakes),
        "impression": f"{attention} on {image}",
    }
    return _real().model_copy(update=made | fields)
