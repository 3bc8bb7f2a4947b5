"""A report in the form that the `Accept` header asks for."""

import json
from collections.abc import Callable

from fastapi import HTTPException
from mimeparse import best_match

from magda.reporting.report import Report
from magda.study import Study

JSON, DICOM, FHIR = "application/json", "application/dicom", "application/fhir+json"


def _structured_report(report: Report, study: Study) -> bytes:
    from magda.hospital.structured_report import structured_report

    return structured_report(report, study)


def _bundle(report: Report, study: Study) -> bytes:
    from magda.hospital.fhir import bundle

    return json.dumps(bundle(report, study)).encode()


# Among equals, mimeparse prefers the last.
RENDERERS: dict[str, Callable[[Report, Study], bytes]] = {
    DICOM: _structured_report,
    FHIR: _bundle,
    JSON: lambda report, _: report.model_dump_json().encode(),
}
# Unless it is called a file, Swagger UI shows DICOM as text, and saves that text.
HEADERS = {DICOM: {"Content-Disposition": 'attachment; filename="report.dcm"'}}


def negotiate(accept: str) -> str:
    try:
        if chosen := best_match(list(RENDERERS), accept.lower() or "*/*"):
            return str(chosen)
    except ValueError:
        pass
    raise HTTPException(406, f"Accept must allow one of: {', '.join(RENDERERS)}.")
