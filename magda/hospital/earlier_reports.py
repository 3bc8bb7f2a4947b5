"""Radiology reports among a study's structured reports, and their text.

Most SRs in a PACS are something else: radiation dose, a procedure log, or some program's measurements.
"""

import re
from collections.abc import Iterator, Sequence

from pydicom import Dataset, uid

# Dose, CAD and logs have classes of their own, though older equipment writes them in these too.
GENERAL_CLASSES = {
    uid.BasicTextSRStorage,
    uid.EnhancedSRStorage,
    uid.ComprehensiveSRStorage,
    uid.Comprehensive3DSRStorage,
}
MEASUREMENT_REPORT, OBSERVER_TYPE, DEVICE = "126000", "121005", "121007"
OTHER_TITLES = re.compile(r"dos(?:e|is)\b|protocol|\blog\b|\bcad\b|request|\border\b|quality|\becg\b", re.IGNORECASE)
# These name what was asked for or done, and not what was seen.
NOT_FINDINGS = re.compile(r"protocol|procedure desc|request|indication|reason for|technique", re.IGNORECASE)
CONTEXT = {"HAS OBS CONTEXT", "HAS ACQ CONTEXT", "HAS CONCEPT MOD"}


def current_reports(documents: Sequence[Dataset]) -> list[Dataset]:
    """Those that a person wrote, without the versions that a later one replaces."""
    reports = [document for document in documents if _is_report(document) and not _is_by_device_alone(document)]
    replaced = {
        element.value
        for report in reports
        for study in report.get("PredecessorDocumentsSequence") or []
        for element in study.iterall()
        if element.keyword == "ReferencedSOPInstanceUID"
    }
    # An addendum names its report as a predecessor too, and does not repeat it.
    has_addendum = any("addend" in report_text(report).casefold() for report in reports)
    return [report for report in reports if has_addendum or report.SOPInstanceUID not in replaced]


def report_text(report: Dataset) -> str:
    """Under its headings. Empty where it has only codes and numbers."""
    return "\n".join(line for item in report.get("ContentSequence") or [] for line in _lines(item)).strip()


def _is_report(document: Dataset) -> bool:
    if document.get("SOPClassUID") not in GENERAL_CLASSES:
        return False
    title = _concept(document, "ConceptNameCodeSequence")
    # Radiology reports have LOINC's titles (PS3.16 CID 7000) or a vendor's. DICOM's own name other documents.
    if title.get("CodingSchemeDesignator") == "DCM":
        return bool(title.get("CodeValue") == MEASUREMENT_REPORT)
    return not OTHER_TITLES.search(str(title.get("CodeMeaning") or ""))


def _is_by_device_alone(document: Dataset) -> bool:
    """Another program's guess is no report, and nor is magda's own after a router has rewritten its Manufacturer."""
    observers = {
        _concept(item, "ConceptCodeSequence").get("CodeValue")
        for item in document.get("ContentSequence") or []
        if _concept(item, "ConceptNameCodeSequence").get("CodeValue") == OBSERVER_TYPE
    }
    return observers == {DEVICE} and document.get("VerificationFlag") != "VERIFIED"


def _lines(item: Dataset) -> Iterator[str]:
    heading = str(_concept(item, "ConceptNameCodeSequence").get("CodeMeaning") or "")
    if item.get("RelationshipType") in CONTEXT or NOT_FINDINGS.search(heading):
        return
    lines = [str(item.TextValue)] if str(item.get("TextValue") or "").strip() else []
    for child in item.get("ContentSequence") or []:
        lines += _lines(child)
    if lines and heading and item.get("ValueType") in {"CONTAINER", "TEXT"}:
        yield f"\n{heading}:"
    yield from lines


def _concept(item: Dataset, keyword: str) -> Dataset:
    return next(iter(item.get(keyword) or []), Dataset())
