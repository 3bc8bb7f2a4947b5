"""Read a history: magda's own JSON, or a FHIR Bundle."""

import re
from collections.abc import Mapping
from typing import Any

from magda import limits
from magda.errors import InputError, LimitError
from magda.guidelines.model import name_key
from magda.history.attachments import field_text
from magda.history.events import Event, History, Unread
from magda.history.fhir import read_bundle
from magda.history.labs import is_low, lab_value
from magda.history.times import read_moment
from magda.storage import decode_text, load_json

FIELDS = {"kind", "time", "text", "name", "value", "unit"}


def read_history(source: bytes | Mapping[str, Any]) -> History:
    data = _parse(source) if isinstance(source, bytes) else source
    if isinstance(data, list):
        data = {"events": data}
    if not isinstance(data, Mapping):
        raise InputError('The history must be a JSON object: {"study_time": ..., "events": [...]}.')
    is_bundle = data.get("resourceType") == "Bundle"
    fields = data if is_bundle else _fields(data, "history", {"study_time", "events", "patient_id"})
    items = fields.get("entry" if is_bundle else "events", [])
    if not isinstance(items, list):
        raise InputError("history: its events must be a list.")
    if len(items) > limits.HISTORY_EVENTS:
        raise LimitError(f"The history has {len(items)} events; the limit is {limits.HISTORY_EVENTS}. Send the latest.")
    if is_bundle:
        return read_bundle(items)
    records = [_event(item, f"history.events.{row}") for row, item in enumerate(items) if item]
    events = [event for event in records if event]
    readable = [event for event in events if event.kind == "lab" or event.text.strip()]
    return History(
        readable,
        read_moment(fields["study_time"], "history.study_time") if "study_time" in fields else None,
        frozenset([str(fields["patient_id"])] if "patient_id" in fields else []),
        unread=(Unread.NO_TEXT,) * (len(events) - len(readable)) + (Unread.NO_RESULT,) * records.count(None),
        lacks_reports=any(event.kind == "report" and not event.text.strip() for event in events),
    )


def _parse(data: bytes) -> Any:
    if len(data) > limits.HISTORY_BYTES:
        raise LimitError(f"The history is past the limit of {limits.HISTORY_BYTES // limits.MB} MB. Send the latest.")
    if not data.strip():
        raise InputError("The history file is empty. Export it again, or leave it out.")
    return load_json(decode_text(data, "The history"), "the history")


def _fields(data: object, where: str, known: set[str]) -> dict[str, Any]:
    """Field names in any case or spacing; empty values count as left out."""
    if not isinstance(data, Mapping):
        raise InputError(f"{where}: an object is needed.")
    spelled = {name.replace("_", ""): name for name in known}
    fields = {spelled.get(re.sub(r"[\s_-]", "", str(key).lower()), ""): value for key, value in data.items()}
    if "" in fields or len(fields) < len(data):
        raise InputError(f"{where}: it has an unknown or repeated field. The fields are: {', '.join(sorted(known))}.")
    return {name: value for name, value in fields.items() if value is not None and value != ""}


def _event(data: object, where: str) -> Event | None:
    """None for a lab test without a result."""
    fields = _fields(data, where, FIELDS)
    kind, time = name_key(str(fields.get("kind"))), read_moment(fields.get("time"), f"{where}.time")
    if kind == "lab":
        if not isinstance(fields.get("name"), str) or "value" not in fields:
            raise InputError(f"{where}: a lab needs a name, a value and a unit.")
        value = lab_value(fields["value"], f"{where}.value")
        if value is None and not is_low(fields["value"]):
            return None
        return Event("lab", time, where, name=fields["name"][:200], value=value, unit=str(fields.get("unit", ""))[:40])
    if kind not in {"report", "note"}:
        raise InputError(f"{where}.kind: it must be report, note or lab.")
    if not isinstance(text := fields.get("text", ""), str) or fields.keys() & {"name", "value", "unit"}:
        raise InputError(f"{where}: a {kind} has a text, and no name, value or unit.")
    return Event("report" if kind == "report" else "note", time, where, field_text(text))
