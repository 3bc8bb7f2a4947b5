"""The report as a FHIR R4 Bundle: a DiagnosticReport, Observations, Device, ImagingStudy and Patient."""

import uuid
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from pydicom import Dataset

from magda.history.fhir import OWN_TAG
from magda.hospital.source import VERDICT_CODES, sources
from magda.reporting.report import Diagnosis, FindingResult, Measurements, Report
from magda.study import Study, taken_at
from magda.verdicts import FindingState

Resource = dict[str, Any]

SNOMED = "http://snomed.info/sct"
HL7 = "http://terminology.hl7.org/CodeSystem"
UCUM = "http://unitsofmeasure.org"


def bundle(report: Report, study: Study) -> Resource:
    entries: list[Resource] = []

    def add(kind: str, **fields: Any) -> Resource:
        """Returns a reference. FHIR forbids empty values."""
        identity = str(uuid.uuid4())
        resource = {"resourceType": kind, "id": identity, "meta": {"tag": [OWN_TAG]}}
        entries.append(
            {"fullUrl": f"urn:uuid:{identity}", "resource": resource | {k: v for k, v in fields.items() if v}}
        )
        return {"reference": f"urn:uuid:{identity}"}

    images, made = list(sources(study).values()), report.provenance
    name = " ".join(str(images[0].PatientName).replace("^", " ").replace("=", " ").split())
    subject = add("Patient", identifier=_identifiers(images[0]), name=name and [{"text": name}])
    versions = {
        "magda": made.magda,
        **{f"encoder {tool.name} ({tool.model})": tool.digest for tool in made.tools},
        "anatomy": made.anatomy_digest,
        f"plan {made.guidelines}": made.plan_digest,
    }
    device = add(
        "Device",
        deviceName=[{"name": "magda", "type": "model-name"}],
        version=[{"type": {"text": part}, "value": value} for part, value in versions.items() if value],
        note=[{"text": report.disclaimer}],
    )
    imaging = add(
        "ImagingStudy",
        status="available",
        subject=subject,
        identifier=[{"system": "urn:dicom:uid", "value": f"urn:oid:{images[0].StudyInstanceUID}"}],
        series=_series(images),
    )
    now, taken = datetime.now(UTC).isoformat(timespec="seconds"), taken_at(study.used_images[0].radiograph)
    # FHIR allows a time of day only with its zone.
    effective = taken and (str(taken) if taken.start.tzinfo else taken.start.date().isoformat())
    common = {"status": "preliminary", "subject": subject, "effectiveDateTime": effective, "issued": now}
    observations = [_observed(diagnosis) for diagnosis in report.diagnoses]
    if report.measurements.cardiothoracic_ratio is not None:
        observations.append(_ratio(report.measurements))
    if report.abnormal.probability is not None:
        observations.append(_abnormal(report.abnormal.probability))
    category = [_concept(f"{HL7}/observation-category", "imaging", "Imaging")]
    results = [
        add("Observation", **common, category=category, device=device, derivedFrom=[imaging], **fields)
        for fields in observations
    ]
    next_steps = [f"Next step for {each.name}: {each.action}" for each in report.diagnoses if each.next_step()]
    add(
        "DiagnosticReport",
        **common,
        category=[_concept(f"{HL7}/v2-0074", "RAD", "Radiology")],
        code=_concept("http://loinc.org", "30745-4", "XR Chest Views"),
        imagingStudy=[imaging],
        result=results,
        conclusion="\n".join(
            [report.impression, *next_steps, report.findings_text, *report.notices, report.disclaimer]
        ),
    )
    return {"resourceType": "Bundle", "type": "collection", "timestamp": now, "entry": entries[::-1]}


def _identifiers(image: Dataset) -> list[Resource]:
    """An id names a patient only together with its issuer."""
    issuer = {"assigner": {"display": image.IssuerOfPatientID}} if "IssuerOfPatientID" in image else {}
    return [{"value": image.PatientID} | issuer] if image.PatientID else []


def _concept(system: str, code: str, display: str) -> Resource:
    return {"coding": [{"system": system, "code": code, "display": display}], "text": display}


def _series(images: list[Dataset]) -> list[Resource]:
    by_series = defaultdict(list)
    for image in images:
        by_series[image.SeriesInstanceUID].append(image)
    return [
        {
            "uid": series,
            "modality": {"system": "http://dicom.nema.org/resources/ontology/DCM", "code": members[0].Modality},
            "instance": [
                {
                    "uid": image.SOPInstanceUID,
                    "sopClass": {"system": "urn:ietf:rfc:3986", "code": f"urn:oid:{image.SOPClassUID}"},
                }
                for image in members
            ],
        }
        for series, members in by_series.items()
    ]


def _observed(diagnosis: Diagnosis) -> Resource:
    codes = {SNOMED: diagnosis.codes.snomed, "http://radlex.org": diagnosis.codes.radlex}
    coding = [{"system": system, "code": code} for system, code in codes.items() if code]
    numbers = {"Score": diagnosis.score, "Probability": diagnosis.probability}
    score = [
        {"code": {"text": name}, "valueQuantity": {"value": value}}
        for name, value in numbers.items()
        if value is not None
    ]
    notes = [diagnosis.reasoning, diagnosis.refinement, *diagnosis.remarks()]
    if action := diagnosis.next_step():
        notes.append(f"Next step: {action}")
    return {
        "code": {"text": diagnosis.name} | ({"coding": coding} if coding else {}),
        "valueCodeableConcept": _concept(SNOMED, *VERDICT_CODES[diagnosis.verdict]) | _qualified(diagnosis),
        "component": [*score, *map(_component, diagnosis.findings)],
        "note": [{"text": _as_markdown(text)} for text in notes],
    }


def _ratio(measurements: Measurements) -> Resource:
    ratio = measurements.cardiothoracic_ratio
    return {
        "code": _concept(OWN_TAG["system"], "CTR", "Cardiothoracic ratio"),
        "valueQuantity": {"value": ratio, "unit": "ratio", "system": UCUM, "code": "{ratio}"},
        "note": [{"text": caveat} for caveat in measurements.caveats],
    }


def _abnormal(probability: float) -> Resource:
    code = _concept(OWN_TAG["system"], "abnormal", "Probability that the film is abnormal")
    return {"code": code, "valueQuantity": {"value": probability, "system": UCUM, "code": "1"}}


def _qualified(diagnosis: Diagnosis) -> Resource:
    """The text in place of the code's own name, where that would not tell all."""
    is_plain = diagnosis.checked and not diagnosis.certainty
    return {} if is_plain else {"text": diagnosis.verdict_text.capitalize()}


def _component(finding: FindingResult) -> Resource:
    if finding.probability is None:
        reason = _concept(f"{HL7}/data-absent-reason", "not-performed", "Not Performed")
        return {"code": {"text": finding.name}, "dataAbsentReason": reason}
    seen = f"{finding.state_text}, by {finding.tool}"
    if finding.state is FindingState.PRESENT and finding.counted and finding.location:
        seen += f"; its heat map peaks in the {finding.location}"
    component = {"code": {"text": finding.name}, "interpretation": [{"text": seen}]}
    if finding.value is not None:  # A measure's name holds its limit.
        return component | {"valueQuantity": {"value": finding.value}}
    limit = [{"high": {"value": finding.threshold}}]
    return component | {"valueQuantity": {"value": finding.probability}, "referenceRange": limit}


def _as_markdown(text: str) -> str:
    """A note's text is Markdown, in which a guideline's or a report's words must not become links or tags."""
    return "".join(f"\\{letter}" if letter in "\\<>[]*`" else letter for letter in text)
