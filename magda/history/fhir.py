"""A FHIR R4 Bundle of DiagnosticReports and Observations as a history."""

import base64
import re
from typing import Any

from magda.errors import InputError
from magda.history.events import Event, History
from magda.history.labs import lab_value
from magda.history.times import read_moment
from magda.storage import decode_text

WITHDRAWN = {"entered-in-error", "cancelled"}
OWN_TAG = {"system": "urn:magda", "code": "generated"}
LOINC = {"http://loinc.org", "urn:oid:2.16.840.1.113883.6.1"}
URINE = re.compile(r"\burin", re.IGNORECASE)
URINE_CODES = {"122575003", "78014005", "UR"}  # SNOMED CT's specimen and substance; HL7's specimen type


def read_bundle(entries: list[Any]) -> History:
    try:
        return History(_events(entries), patient_ids=_patient_ids(entries))
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        raise InputError("The history is a FHIR Bundle, but not a valid one.") from None


def _events(entries: list[Any]) -> list[Event]:
    events, specimens = [], _specimens(entries)
    for row, entry in enumerate(entries):
        resource, where = entry.get("resource", {}), f"history.entry.{row}"
        kind = resource.get("resourceType")
        # magda's own results must not come back as evidence for themselves.
        own = OWN_TAG in resource.get("meta", {}).get("tag", [])
        if kind not in {"DiagnosticReport", "Observation"} or resource.get("status") in WITHDRAWN or own:
            continue
        period = resource.get("effectivePeriod", {})
        times = (
            resource.get("effectiveDateTime"),
            resource.get("effectiveInstant"),
            period.get("end"),
            period.get("start"),
        )
        time = read_moment(next(filter(None, times), resource.get("issued")), f"{where}.effectiveDateTime")
        if kind == "DiagnosticReport":
            events.append(Event("report", time, where, _report_text(resource)))
        elif quantity := resource.get("valueQuantity"):
            value = None if "<" in quantity.get("comparator", "") else lab_value(quantity.get("value"), where)
            unit = str(quantity.get("code") or quantity.get("unit", ""))
            name, code = _lab_name(resource, specimens), _loinc(resource["code"])
            events.append(Event("lab", time, where, name=name, value=value, unit=unit[:40], code=code))
        elif answer := resource.get("valueString") or _words(resource.get("valueCodeableConcept", {})):
            events.append(Event("note", time, where, f"{_words(resource['code'])}: {answer}"))
    return events


def _specimens(entries: list[Any]) -> dict[str, Any]:
    """By each reference that may point to them."""
    return {
        reference: entry["resource"]
        for entry in entries
        if entry.get("resource", {}).get("resourceType") == "Specimen"
        for reference in (entry.get("fullUrl"), f"Specimen/{entry['resource'].get('id')}")
        if reference
    }


def _lab_name(observation: dict[str, Any], specimens: dict[str, Any]) -> str:
    """A urine test is named as one, wherever the Observation says so."""
    name = _words(observation["code"])[:200]
    pointer = observation.get("specimen", {})
    contained = {f"#{resource.get('id')}": resource for resource in observation.get("contained", [])}
    specimen = contained.get(pointer.get("reference")) or specimens.get(pointer.get("reference"), {})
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


def _report_text(report: dict[str, Any]) -> str:
    forms = [
        decode_text(base64.b64decode(form["data"]), "A report's presentedForm")
        for form in report.get("presentedForm", [])
        if form.get("contentType", "").startswith("text/plain") and "data" in form
    ]
    conclusions = [report.get("conclusion", ""), *map(_words, report.get("conclusionCode", []))]
    return "\n\n".join([*filter(None, conclusions), *forms])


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
