"""A FHIR R4 Bundle of DiagnosticReports and Observations as a history."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from magda.errors import InputError
from magda.history.attachments import attachment_text, field_text, html_text
from magda.history.body_parts import is_other_body_part
from magda.history.events import Event, History, Unread
from magda.history.labs import is_low, lab_value
from magda.history.report_kinds import may_be_radiology
from magda.history.specimens import named_specimen, other_specimen
from magda.history.times import Moment, fhir_moment

Resource = dict[str, Any]

WITHDRAWN = {"entered-in-error", "cancelled"}
OWN_TAG = {"system": "urn:magda", "code": "generated"}
LOINC = {"http://loinc.org", "urn:oid:2.16.840.1.113883.6.1"}


class _Record(NamedTuple):
    """What one resource gave. A report that was read in part has both an event and a reason."""

    event: Event | None = None
    unread: Unread | None = None
    may_be_chest_report: bool = False


def read_bundle(entries: list[Any]) -> History:
    with _valid("history"):
        entries = _without_nulls(entries)
        targets, patient_ids = _by_reference(entries), _patient_ids(entries)
    records = []
    for row, entry in enumerate(entries):
        where = f"history.entry.{row}"
        with _valid(where):
            records.append(_record(entry.get("resource", {}), where, targets))
    return History(
        [record.event for record in records if record.event],
        patient_ids=patient_ids,
        unread=tuple(record.unread for record in records if record.unread),
        exported=True,
        lacks_reports=any(record.unread and record.may_be_chest_report for record in records),
    )


@contextmanager
def _valid(where: str) -> Iterator[None]:
    try:
        yield
    except AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError:
        raise InputError(
            f"{where}: it is not a valid part of a FHIR Bundle. A field is missing or malformed."
        ) from None


def _without_nulls(value: Any) -> Any:
    """FHIR forbids them, but serialisers write them for what is left out."""
    if isinstance(value, Mapping):
        return {name: _without_nulls(inner) for name, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value


def _record(resource: Resource, where: str, targets: dict[str, Resource]) -> _Record:
    """Empty for a resource that says nothing of the patient's past."""
    # magda's own results must not come back as evidence for themselves.
    is_own = any(OWN_TAG.items() <= tag.items() for tag in resource.get("meta", {}).get("tag", []))
    if is_own or resource.get("status") in WITHDRAWN:
        return _Record()
    match resource.get("resourceType"):
        case "DiagnosticReport":
            return _report(resource, where)
        case "Observation":
            return _observation(resource, where, targets)
        case "DocumentReference":
            kind = resource.get("type", {})
            may_be_chest_report = _is_radiology(resource, kind) and not is_other_body_part(_words(kind))
            return _Record(None, Unread.NO_TEXT, may_be_chest_report)
    return _Record()


def _report(report: Resource, where: str) -> _Record:
    code = report.get("code", {})
    forms = [attachment_text(form) for form in report.get("presentedForm", [])]
    text = _report_text(report, forms)
    if not (text or forms) and report.get("result"):
        return _Record()  # A panel only groups its Observations, which are read on their own.
    if is_other_body_part(_words(code)):
        return _Record(unread=Unread.OTHER_BODY_PART)
    is_radiology = _is_radiology(report, code)
    if not text:
        return _Record(None, Unread.NO_TEXT, is_radiology)
    if not (time := _time(report, where)):
        return _Record(None, Unread.UNDATED, is_radiology)
    event = Event("report" if is_radiology else "note", time, where, text)
    if all(form.strip() for form in forms):
        return _Record(event, None, is_radiology)
    return _Record(replace(event, is_whole=False), Unread.ATTACHMENT, is_radiology)


def _is_radiology(resource: Resource, kind: dict[str, Any]) -> bool:
    categories = resource.get("category", [])
    names = [text for concept in (kind, *categories) for text in _texts(concept)]
    return may_be_radiology(
        {code for category in categories for code in _codes(category)}, _codes(kind), " ".join(names)
    )


def _observation(observation: Resource, where: str, targets: dict[str, Resource]) -> _Record:
    quantity = observation.get("valueQuantity")
    answer = observation.get("valueString") or _words(observation.get("valueCodeableConcept", {}))
    if not (quantity or answer):
        return _Record()
    if not (time := _time(observation, where)):
        return _Record(None, Unread.UNDATED, not quantity and _is_imaging(observation))
    if not quantity:
        return _Record(Event("note", time, where, f"{_words(observation['code'])}: {field_text(str(answer))}"))
    is_bound = "<" in quantity.get("comparator", "")
    value = None if is_bound else lab_value(quantity.get("value"), where)
    if value is None and not (is_bound or is_low(quantity.get("value"))):
        return _Record(unread=Unread.NO_RESULT)
    unit = str(quantity.get("code") or quantity.get("unit", ""))
    name, code = _lab_name(observation, targets), _loinc(observation["code"])
    return _Record(Event("lab", time, where, name=name, value=value, unit=unit[:40], code=code))


def _is_imaging(observation: Resource) -> bool:
    return any("imaging" in _codes(category) for category in observation.get("category", []))


def _time(resource: Resource, where: str) -> Moment | None:
    period = resource.get("effectivePeriod", {})
    times = {
        "effectiveDateTime": resource.get("effectiveDateTime"),
        "effectiveInstant": resource.get("effectiveInstant"),
        "effectivePeriod.end": period.get("end"),
        "effectivePeriod.start": period.get("start"),
        "issued": resource.get("issued"),
    }
    return next((fhir_moment(text, f"{where}.{name}") for name, text in times.items() if text), None)


def _by_reference(entries: list[Any]) -> dict[str, Resource]:
    targets = {}
    for entry in entries:
        resource = entry.get("resource", {})
        targets[f"{resource.get('resourceType')}/{resource.get('id')}"] = resource
        if url := entry.get("fullUrl"):
            targets[url] = resource
    return targets


def _resolve(reference: str, resource: Resource, targets: dict[str, Resource]) -> Resource:
    """Empty for what is neither in the resource nor in the Bundle. Nothing is ever fetched."""
    if reference.startswith("#"):
        return next((inner for inner in resource.get("contained", []) if inner.get("id") == reference[1:]), {})
    return targets.get(reference, {})


def _lab_name(observation: Resource, targets: dict[str, Resource]) -> str:
    """A test of anything but blood is named as one, wherever the Observation says so."""
    name = _words(observation["code"])[:200]
    pointer = observation.get("specimen", {})
    specimen = _resolve(pointer.get("reference", ""), observation, targets)
    kind = specimen.get("type", {})
    fluid = named_specimen(" ".join(_texts(observation["code"])))
    fluid = fluid or other_specimen([*_texts(kind), pointer.get("display", "")], _codes(kind))
    return f"{fluid} {name}" if fluid and not named_specimen(name) else name


def _texts(concept: dict[str, Any]) -> list[str]:
    return [concept.get("text", ""), *(coding.get("display", "") for coding in concept.get("coding", []))]


def _codes(concept: dict[str, Any]) -> set[str]:
    return {str(coding["code"]) for coding in concept.get("coding", []) if "code" in coding}


def _loinc(concept: dict[str, Any]) -> str | None:
    codes = [coding.get("code") for coding in concept.get("coding", []) if coding.get("system") in LOINC]
    return next((str(code).strip() for code in codes if code), None)


def _words(concept: dict[str, Any]) -> str:
    return str(
        concept.get("text") or next((each["display"] for each in concept.get("coding", []) if "display" in each), "")
    )


def _report_text(report: Resource, forms: list[str]) -> str:
    conclusions = [field_text(report.get("conclusion", "")), *map(_words, report.get("conclusionCode", []))]
    # A narrative that was generated only repeats the resource's fields.
    narrative = report.get("text", {})
    additional = html_text(narrative.get("div", "")) if narrative.get("status") == "additional" else ""
    return "\n\n".join(text for text in (*conclusions, *forms, additional) if text.strip())


def _patient_ids(entries: list[Any]) -> frozenset[str]:
    """Every name that the Bundle has for its one patient."""
    resources = [(entry.get("fullUrl"), entry.get("resource", {})) for entry in entries]
    patients = [
        {
            *filter(None, (url, each.get("id"))),
            *(name["value"] for name in each.get("identifier", []) if "value" in name),
        }
        for url, each in resources
        if each.get("resourceType") == "Patient"
    ]
    for subject in (each["subject"] for _, each in resources if "subject" in each):
        reference = subject.get("reference", "").partition("/_history")[0].rpartition("Patient/")[2]
        patients.append(set(filter(None, (reference, subject.get("identifier", {}).get("value")))))
    known: set[str] = set()
    for names in sorted(filter(None, patients), key=len, reverse=True):
        if known and not known & names:
            raise InputError("The history names more than one patient. Send one patient's records.")
        known |= names
    return frozenset(map(str, known))
