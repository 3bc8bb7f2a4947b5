"""Whole reports, pinned. After an intended change, run with MAGDA_TEST_UPDATE_SNAPSHOTS=1 and read the diff."""

import os
import re
from pathlib import Path

import pytest

from tests.support.films import RG1, chest, dicom

SNAPSHOTS = Path(__file__).with_name("snapshots")
SEEN = {"meniscus": 0.9, "enlarged cardiac": 0.7, "visceral": 0.6, "air bronchograms": 0.6, "round lung opacity": 0.54}
HISTORY = {
    "study_time": "2025-03-14T12:00",
    "events": [{"kind": "report", "time": "2025-03-12", "text": "Left effusion. A nodule. No pneumothorax."}],
}
REQUESTS = {
    "compiled": {"guidelines": "chexpert"},
    "live": {"guidelines": "chexpert", "method": "live"},
    "paper": {"guidelines": "emergency", "method": "paper"},
    "xplainer": {"guidelines": "emergency", "method": "xplainer"},
    "single-label": {"guidelines": "nih-lt"},
    "history": {"guidelines": "nih", "history": HISTORY, "prior_image": chest(1)},
}


def as_text(report, figures=True):
    """Without `figures`, it leaves out what depends on the processor's precision."""
    lines = [report.impression, f"label {report.label}, no_finding {report.no_finding}", *report.notices]
    for diagnosis in report.diagnoses:
        lines += ["", f"{diagnosis.name}: {diagnosis.verdict}" + (f", {diagnosis.score:.4f}" if figures else "")]
        for finding in diagnosis.findings if figures else ():
            lines.append(f"- {finding.positive} / {finding.negative}: {finding.probability} > {finding.threshold}?")
        lines += [diagnosis.reasoning, diagnosis.refinement, *diagnosis.remarks()]
    return "\n".join(lines) + "\n"


def assert_pinned(name, text):
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("MAGDA_TEST_UPDATE_SNAPSHOTS"):
        path.write_text(text)
    assert text == path.read_text()


@pytest.mark.parametrize("name", REQUESTS)
def test_a_report_by_a_clip_model(scripted, name):
    assert_pinned(name, as_text(scripted(SEEN).diagnose(dicom(ViewPosition="AP"), **REQUESTS[name])))


def test_a_report_by_compact(compact):
    text = as_text(compact.diagnose(RG1, "tb"), figures=False)
    assert_pinned("compact", re.sub(r"\d+%", "N%", text))
