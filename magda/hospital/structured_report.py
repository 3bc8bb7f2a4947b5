"""The report as a DICOM Structured Report (TID 1500), unverified and preliminary."""

from collections.abc import Iterable

from highdicom import sr
from pydicom import Dataset, uid

from magda.hospital.source import (
    MANUFACTURER,
    VERDICT_CODES,
    as_file,
    new_series,
    new_uid,
    sources,
    with_known_class,
    with_urgency,
)
from magda.reporting.report import Diagnosis, Measurements, Report, by_importance
from magda.storage import digest
from magda.study import Study

# Private coding schemes start with 99. Ours names what the guideline gives no code for.
SCHEME = "99MAGDA"
DEVICE_UID = uid.generate_uid(entropy_srcs=[MANUFACTURER])
CHEST_X_RAY = sr.CodedConcept("30745-4", "LN", "XR Chest Views")
COMMENT = sr.CodedConcept("121106", "DCM", "Comment")
RECOMMENDATION = sr.CodedConcept("121075", "DCM", "Recommendation")
RATIO_UNIT = sr.CodedConcept("{ratio}", "UCUM", "ratio")
# The standard's own cardiothoracic ratios are those of a fetus's areas and circumferences.
RATIO = sr.CodedConcept("CTR", SCHEME, "Cardiothoracic ratio")
VERDICTS = {verdict: sr.CodedConcept(code, "SCT", name) for verdict, (code, name) in VERDICT_CODES.items()}
CONTAINS = sr.RelationshipTypeValues.CONTAINS


def structured_report(report: Report, study: Study) -> bytes:
    images = sources(study)
    device = sr.DeviceObserverIdentifyingAttributes(DEVICE_UID, MANUFACTURER, model_name=report.provenance.encoder[:64])
    observer = sr.ObserverContext(sr.CodedConcept("121007", "DCM", "Device"), device)
    groups = [_group(diagnosis, images) for diagnosis in by_importance(report.diagnoses)]
    groups += _ratio_groups(report.measurements, images)
    content = sr.MeasurementReport(sr.ObservationContext(observer_device_context=observer), CHEST_X_RAY, groups)
    summary = sr.ContainerContentItem(
        sr.CodedConcept("C0034375", "UMLS", "Qualitative Evaluations"), relationship_type=CONTAINS
    )
    summary.ContentSequence = sr.ContentSequence(
        [
            _text(sr.CodedConcept("121073", "DCM", "Impression"), report.impression),
            _text(sr.CodedConcept("121071", "DCM", "Finding"), report.findings_text),
            *(_text(COMMENT, text) for text in (report.abnormal.summary, *report.notices, report.disclaimer) if text),
            _text(_own("Provenance"), report.provenance.model_dump_json()),
        ]
    )
    content[0].ContentSequence.append(summary)
    evidence = {image.SOPInstanceUID: image for image in images.values()}
    document = sr.ComprehensiveSR(
        [with_known_class(image) for image in evidence.values()],
        content[0],
        **new_series(901, with_urgency("magda report, unverified", report)),
    )
    _restore_classes(document, evidence)
    return as_file(document, next(iter(images.values())))


def _restore_classes(document: Dataset, evidence: dict[str, Dataset]) -> None:
    """A viewer fetches an image by its true class."""
    for element in document.iterall():
        if element.keyword == "ReferencedSOPSequence":
            for reference in element.value:
                reference.ReferencedSOPClassUID = evidence[reference.ReferencedSOPInstanceUID].SOPClassUID


def _group(diagnosis: Diagnosis, images: dict[int, Dataset]) -> sr.MeasurementsAndQualitativeEvaluations:
    numbers = {"Score": diagnosis.score, "Probability": diagnosis.probability}
    measurements = [_number(name, value) for name, value in numbers.items() if value is not None]
    group = sr.MeasurementsAndQualitativeEvaluations(
        sr.TrackingIdentifier(new_uid(), diagnosis.name),
        finding_type=_disease(diagnosis),
        measurements=measurements or None,
        qualitative_evaluations=[sr.QualitativeEvaluation(_own("Verdict"), VERDICTS[diagnosis.verdict])],
        source_images=_source_images(images.values()) or None,
    )
    texts = {
        "Verdict in words": diagnosis.verdict_text,
        "Reasoning": diagnosis.reasoning,
        "Refinement": diagnosis.refinement,
    }
    group[0].ContentSequence.extend([_text(_own(name), text) for name, text in texts.items()])
    group[0].ContentSequence.extend([_text(COMMENT, remark) for remark in diagnosis.remarks()])
    if action := diagnosis.next_step():
        group[0].ContentSequence.append(_text(RECOMMENDATION, action))
    return group


def _ratio_groups(
    measurements: Measurements, images: dict[int, Dataset]
) -> list[sr.MeasurementsAndQualitativeEvaluations]:
    """One, or none where the ratio could not be measured."""
    if measurements.cardiothoracic_ratio is None or measurements.view is None:
        return []
    group = sr.MeasurementsAndQualitativeEvaluations(
        sr.TrackingIdentifier(new_uid(), RATIO.meaning),
        measurements=[sr.Measurement(RATIO, measurements.cardiothoracic_ratio, RATIO_UNIT)],
        source_images=_source_images([images[measurements.view]]) or None,
    )
    group[0].ContentSequence.extend([_text(COMMENT, caveat) for caveat in measurements.caveats])
    return [group]


def _source_images(images: Iterable[Dataset]) -> list[sr.SourceImageForMeasurementGroup]:
    """Readers reject an image item of a class that they do not know as an image's. Such a source is only evidence."""
    return [
        sr.SourceImageForMeasurementGroup(image.SOPClassUID, image.SOPInstanceUID)
        for image in images
        if "Image Storage" in image.SOPClassUID.name
    ]


def _disease(diagnosis: Diagnosis) -> sr.CodedConcept:
    if diagnosis.codes.snomed:
        return sr.CodedConcept(diagnosis.codes.snomed, "SCT", _meaning(diagnosis.name))
    if diagnosis.codes.radlex:
        return sr.CodedConcept(diagnosis.codes.radlex, "RADLEX", _meaning(diagnosis.name))
    return _own(diagnosis.name)


def _number(name: str, value: float) -> sr.Measurement:
    return sr.Measurement(_own(name), round(value, 4), sr.CodedConcept("1", "UCUM", "no units"))


def _own(name: str) -> sr.CodedConcept:
    return sr.CodedConcept(digest(name)[:16], SCHEME, _meaning(name))


def _meaning(name: str) -> str:
    """A backslash would split the value in two."""
    return name.replace("\\", "/").encode()[:64].decode(errors="ignore")


def _text(name: sr.CodedConcept, text: str) -> sr.TextContentItem:
    lines = ("".join(letter if letter.isprintable() else " " for letter in line) for line in text.splitlines())
    return sr.TextContentItem(name, "\r\n".join(lines), CONTAINS)
