"""Radiology reports among a study's structured reports.

Most SRs in a PACS are something else: radiation dose, a procedure log, or some program's measurements.
"""

import re
from collections.abc import Sequence

from pydicom import Dataset, uid

from magda.hospital.report_text import concept_of, report_text

# Dose, CAD and logs have classes of their own, though older equipment writes them in these too.
GENERAL_CLASSES = {
    uid.BasicTextSRStorage,
    uid.EnhancedSRStorage,
    uid.ComprehensiveSRStorage,
    uid.Comprehensive3DSRStorage,
}
MEASUREMENT_REPORT, OBSERVER_TYPE, DEVICE = "126000", "121005", "121007"
OTHER_TITLES = re.compile(r"dos(?:e|is)\b|protocol|\blog\b|\bcad\b|request|\border\b|quality|\becg\b", re.IGNORECASE)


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


def _is_report(document: Dataset) -> bool:
    if document.get("SOPClassUID") not in GENERAL_CLASSES:
        return False
    title = concept_of(document, "ConceptNameCodeSequence")
    # Radiology reports have LOINC's titles (PS3.16 CID 7000) or a vendor's. DICOM's own name other documents.
    if title.get("CodingSchemeDesignator") == "DCM":
        return bool(title.get("CodeValue") == MEASUREMENT_REPORT)
    return not OTHER_TITLES.search(str(title.get("CodeMeaning") or ""))


def _is_by_device_alone(document: Dataset) -> bool:
    """Another program's guess is no report, and nor is magda's own after a router has rewritten its Manufacturer."""
    observers = {
        concept_of(item, "ConceptCodeSequence").get("CodeValue")
        for item in document.get("ContentSequence") or []
        if concept_of(item, "ConceptNameCodeSequence").get("CodeValue") == OBSERVER_TYPE
    }
    return observers == {DEVICE} and document.get("VerificationFlag") != "VERIFIED"
