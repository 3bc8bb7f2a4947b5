"""A FHIR R4 Bundle of DiagnosticReports and Observations as a history."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from magda.errors import InputError
from magda.history.attachments import attachment_text, html_text
from magda.history.body_parts import is_other_body_part
from magda.history.events import Event, History, Unread
from magda.history.labs import lab_value
from magda.history.times import Moment, fhir_moment

Resource = dict[str, Any]

WITHDRAWN = {"entered-in-error", "cancelled"}
OWN_TAG = {"system": "urn:magda", "code": "generated"}
LOINC = {"http://loinc.org", "urn:oid:2.16.840.1.113883.6.1"}
URINE = re.compile(r"\burin", re.IGNORECASE)
URINE_CODES = {"122575003", "78014005", "UR"}  # SNOMED CT's specimen and substance; HL7's specimen type
# From HL7's table 0074: the laboratories, pathology, the ECG and lung function
NOT_RADIOLOGY = {"LAB", "OSL", "HM", "CH", "BG", "BLB", "MB", "MCB", "MYC", "VR", "SR", "IMM", "TX", "GE"}
NOT_RADIOLOGY |= {"SP", "CP", "EC", "PF"}


def read_bundle(entries: list[Any]) -> History:
    with _valid("history"):
        entries = _without_nulls(entries)
        targets, patient_ids = _by_reference(entries), _patient_ids(entries)
    records = []
    for row, entry in enumerate(entries):
        where = f"history.entry.{row}"
        with _valid(where):
            records.append(_record(entry.get("resource", {}), where, targets))
    events = [record for record in records if isinstance(record, Event)]
    unread = tuple(record for record in records if isinstance(record, Unread))
    return History(events, patient_ids=patient_ids, unread=unread, exported=True)


@contextmanager
def _valid(where: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(
            f"{where}: it is not a valid part of a FHIR Bundle. A field is missing or malformed."
        ) from None


def _without_nulls(value: Any) -> Any:
    """FHIR forbids them, but serialisers write them for what is left out."""
    if isinstance(value, Mapping):
        return {name: _without_nulls(inner) for name, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value


def _record(resource: Resource, where: str, targets: dict[str, Resource]) -> Event | Unread | None:
    """None for a resource that says nothing of the patient's past."""
    # magda's own results must not come back as evidence for themselves.
    is_own = any(OWN_TAG.items() <= tag.items() for tag in resource.get("meta", {}).get("tag", []))
    if is_own or resource.get("status") in WITHDRAWN:
        return None
    match resource.get("resourceType"):
        case "DiagnosticReport":
            return _report(resource, where)
        case "Observation":
            return _observation(resource, where, targets)
        case "DocumentReference":
            return Unread.NO_TEXT
    return None


def _report(report: Resource, where: str) -> Event | Unread | None:
    text = _report_text(report)
    if not text:
        # A panel only groups its Observations, which are read on their own.
        is_panel = report.get("result") and not report.get("presentedForm")
        return None if is_panel else Unread.NO_TEXT
    if is_other_body_part(_words(report.get("code", {}))):
        return Unread.OTHER_BODY_PART
    if not (time := _time(report, where)):
        return Unread.UNDATED
    # Only a radiologist's silence on a disease makes older reports of it fade.
    categories = {coding.get("code") for concept in report.get("category", []) for coding in concept.get("coding", [])}
    is_radiology = "RAD" in categories or not categories & NOT_RADIOLOGY
    return Event("report" if is_radiology else "note", time, where, text)


def _observation(observation: Resource, where: str, targets: dict[str, Resource]) -> Event | Unread | None:
    quantity = observation.get("valueQuantity")
    answer = observation.get("valueString") or _words(observation.get("valueCodeableConcept", {}))
    if not (quantity or answer):
        return None
    if not (time := _time(observation, where)):
        return Unread.UNDATED
    if not quantity:
        return Event("note", time, where, f"{_words(observation['code'])}: {answer}")
    value = None if "<" in quantity.get("comparator", "") else lab_value(quantity.get("value"), where)
    unit = str(quantity.get("code") or quantity.get("unit", ""))
    name, code = _lab_name(observation, targets), _loinc(observation["code"])
    return Event("lab", time, where, name=name, value=value, unit=unit[:40], code=code)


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
    """A urine test is named as one, wherever the Observation says so."""
    name = _words(observation["code"])[:200]
    pointer = observation.get("specimen", {})
    specimen = _resolve(pointer.get("reference", ""), observation, targets)
    concepts = [observation["code"], specimen.get("type", {}), {"text": pointer.get("display", "")}]
    if any(map(_says_urine, concepts)) and not URINE.search(name):
        return f"Urine {name}"
    return name


def _says_urine(concept: dict[str, Any]) -> bool:
    codings = concept.get("coding", [])
    texts = [concept.get("text", ""), *(coding.get("display", "") for coding in codings)]
    return any(map(URINE.search, texts)) or any(coding.get("code") in URINE_CODES for coding in codings)


def _loinc(concept: dict[str, Any]) -> str | None:
    codes = [coding.get("code") for coding in concept.get("coding", []) if coding.get("system") in LOINC]
    return next((str(code).strip() for code in codes if code), None)


def _words(concept: dict[str, Any]) -> str:
    return str(
        concept.get("text") or next((each["display"] for each in concept.get("coding", []) if "display" in each), "")
    )


def _report_text(report: Resource) -> str:
    conclusions = [report.get("conclusion", ""), *map(_words, report.get("conclusionCode", []))]
    forms = [attachment_text(form) for form in report.get("presentedForm", [])]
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
