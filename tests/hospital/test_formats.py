import json
import subprocess
from datetime import UTC, datetime
from io import BytesIO

import numpy as np
import pytest
from fhir.resources.R4B.bundle import Bundle
from highdicom.sr import srread
from PIL import Image
from pydicom import dcmread, uid

from magda.cli.terminal import show
from magda.hospital.capture import OUTLINE_COLOURS, secondary_capture
from magda.hospital.fhir import bundle
from magda.hospital.structured_report import structured_report
from tests.support.films import RG1, chest, dicom, small_film

HISTORY = {
    "study_time": "2025-03-14T12:00",
    "events": [{"kind": "report", "time": "2025-01-02", "text": "A mass <2 cm, *here*."}],
}
SOURCES = {
    "real": RG1.read_bytes,
    "no tags": dicom,
    "anonymised": lambda: dicom(
        PatientSex="U", PatientBirthDate="XXXXXXXX", StudyTime="99", StudyInstanceUID="", PatientName="ANON"
    ),
    "japanese": lambda: dicom(
        SpecificCharacterSet=["", "ISO 2022 IR 87"], PatientName="Yamada^Tarou=山田^太郎", PatientID="7"
    ),
    "greek": lambda: dicom(SpecificCharacterSet="ISO_IR 126", PatientName="Διονυσιος^Ελένη", StudyDate="20250314"),
    "zoned": lambda: dicom(StudyDate="20250314", TimezoneOffsetFromUTC="-0500", PatientID="7", IssuerOfPatientID="A"),
    "png": chest,
}


def dciodvfy_errors(path):
    checked = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace")
    assert "ComprehensiveSR" in checked.stderr or "SCImage" in checked.stderr
    return [line for line in checked.stderr.splitlines() if line.startswith("Error")]


@pytest.mark.parametrize("source", SOURCES)
def test_dicom_results_are_valid_and_in_the_sources_study(compact, tmp_path, source):
    study = compact.measure(data := SOURCES[source](), history=HISTORY, prior_image=chest(1))
    report = compact.interpret(study, compact.named_plan("chexpert"), compact.method(), heat_maps=True)
    original = dcmread(BytesIO(data), force=True) if source != "png" else {}
    for name, make in (("sr.dcm", structured_report), ("sc.dcm", secondary_capture)):
        (tmp_path / name).write_bytes(make(report, study))
        assert dciodvfy_errors(tmp_path / name) == []
        result = dcmread(tmp_path / name)
        assert result.PatientName == original.get("PatientName", "")
        assert result.StudyInstanceUID == (original.get("StudyInstanceUID") or result.StudyInstanceUID)
    dump = subprocess.run(["dsrdump", "+Pl", tmp_path / "sr.dcm"], capture_output=True, text=True, check=True).stdout
    phrases = "UNVERIFIED", "Indeterminate", "A mass <2 cm, *here*.", "On the earlier image", "Not a medical device"
    assert [phrase for phrase in phrases if phrase not in dump] == []


@pytest.mark.parametrize("source", SOURCES)
def test_fhir_bundles_validate(serve, compact, source):
    fields = {"guidelines": "chexpert", "history": json.dumps(HISTORY)}
    response = serve(compact).post(
        "/diagnose", files={"image": SOURCES[source]()}, data=fields, headers={"Accept": "application/fhir+json"}
    )
    assert response.headers["content-type"] == "application/fhir+json"
    entries = Bundle.model_validate_json(response.content).entry
    kinds = [entry.resource.get_resource_type() for entry in entries]
    assert kinds == ["DiagnosticReport", *["Observation"] * 15, "ImagingStudy", "Device", "Patient"]
    assert {each.reference for each in entries[0].resource.result} == {entry.fullUrl for entry in entries[1:16]}
    observed = {entry.resource.code.text: entry.resource for entry in entries[1:16]}
    assert (observed["Fracture"].valueCodeableConcept.text, observed["Fracture"].code.coding[0].code) == (
        "Not checked",
        "125605004",
    )
    assert observed["Pleural Other"].code.coding is None
    assert any("A mass \\<2 cm, \\*here" in note.text for note in observed["Lung Lesion"].note)


@pytest.mark.parametrize(
    ("accept", "kind"),
    [
        ("*/*", "json"),
        ("application/dicom", "dicom"),
        ("application/json;q=0.2, application/fhir+json", "fhir+json"),
        ("text/csv", "problem+json"),
    ],
)
def test_accept_chooses_the_format(serve, scripted, accept, kind):
    assert (
        serve(scripted())
        .post("/diagnose", files={"image": chest()}, headers={"Accept": accept})
        .headers["content-type"]
        == f"application/{kind}"
    )


def test_the_overlay_is_amber_where_the_finding_is(scripted):
    magda = scripted({"indicating lung mass": 0.9})
    study = magda.measure(RG1)
    report = magda.interpret(study, magda.plan("nih"), heat_maps=True)
    pixels = dcmread(BytesIO(secondary_capture(report, study))).pixel_array[:1024].astype(int)
    heat = np.array(report["Mass"].findings[0].heat_map)
    y, x = (np.array(np.unravel_index(heat.argmax(), heat.shape)) + 0.5) / heat.shape
    warmth = np.asarray(Image.fromarray((pixels[..., 0] - pixels[..., 2]).clip(0).astype(np.uint8)).reduce(32))
    assert warmth[int(y * warmth.shape[0]), int(x * warmth.shape[1])] > 20 > np.median(warmth)


def test_no_output_made_with_compact_claims_a_sign(compact):
    study = compact.measure(RG1)
    for name in compact.guideline_sets:
        plan = compact.plan(name)
        report = compact.interpret(study, plan)
        signs = {finding.name.lower() for disease in plan.diseases for finding in disease.findings}
        meanings = {finding.means for disease in plan.diseases for finding in disease.findings}
        texts = [
            element.value
            for element in dcmread(BytesIO(structured_report(report, study))).iterall()
            if element.VR == "UT"
        ]
        for entry in bundle(report, study)["entry"]:
            resource = entry["resource"]
            texts += [resource.get("conclusion", ""), *(note["text"] for note in resource.get("note", []))]
            texts += [part["code"]["text"] for part in resource.get("component", []) if "dataAbsentReason" not in part]
        claims = [
            line
            for text in texts
            for line in text.splitlines()
            if not line.startswith(("Not assessed: ", "Caution: Not assessed"))
        ]
        assert any("resemblance to films with " in line for line in claims)
        assert [
            line for line in claims if any(words in line.lower() or words in line for words in signs | meanings)
        ] == []


def test_a_tipped_verdict_says_so_in_every_format(scripted):
    magda = scripted({"large, rounded": 0.545})
    study = magda.measure(chest(), history=HISTORY)
    report = magda.interpret(study, magda.plan("nih"))
    assert "possible, tipped by the history" in dcmread(BytesIO(structured_report(report, study))).to_json()
    assert '"text": "Possible, tipped by the history"' in json.dumps(bundle(report, study))


def results_of(magda, image):
    study = magda.measure(image)
    report = magda.interpret(study, heat_maps=True)
    return [dcmread(BytesIO(make(report, study))) for make in (structured_report, secondary_capture)]


@pytest.mark.parametrize("zone", ["+1400", "-0930"])
def test_results_keep_the_sources_time_zone_and_are_dated_in_it(scripted, zone):
    began = datetime.now(UTC).replace(microsecond=0)
    for result in results_of(scripted(), dicom(StudyDate="20250314", StudyTime="2330", TimezoneOffsetFromUTC=zone)):
        assert (result.StudyDate, result.StudyTime[:4], result.TimezoneOffsetFromUTC) == ("20250314", "2330", zone)
        made = datetime.fromisoformat(f"{result.InstanceCreationDate}T{result.InstanceCreationTime}{zone}")
        assert began <= made <= datetime.now(UTC)


@pytest.mark.parametrize(
    "sop_class", ["1.2.826.0.1.3680043.8.498.1", "1.2.840.10008.5.1.4.1.1.12.3", uid.RawDataStorage]
)
def test_a_source_of_a_private_or_retired_class_gets_results_that_refer_to_it(scripted, tmp_path, sop_class):
    report, capture = results_of(scripted(), dicom(SOPClassUID=sop_class, PatientID="7"))
    assert (report.PatientID, capture.PatientID) == ("7", "7")
    assert {each.value for each in report.iterall() if each.keyword == "ReferencedSOPClassUID"} == {sop_class}
    report.save_as(tmp_path / "sr.dcm")
    subprocess.run(["dsrdump", tmp_path / "sr.dcm"], capture_output=True, check=True)


def test_a_large_heart_is_not_exported_as_a_widened_mediastinum(scripted):
    magda = scripted({"cardiac silhouette": 0.9})
    study = magda.measure(chest())
    report = magda.interpret(study, magda.plan("chexpert"))
    assert report["Enlarged Cardiomediastinum"].verdict == "present"
    for exported in (json.dumps(bundle(report, study)), dcmread(BytesIO(structured_report(report, study))).to_json()):
        assert ("8186001" in exported, "363646005" in exported) == (True, False)


def test_the_ratio_is_a_coded_measurement_with_its_caveat(scripted):
    magda = scripted()
    study = magda.measure(dicom(ViewPosition="AP"))
    report = magda.interpret(study)
    ratio = report.measurements.cardiothoracic_ratio
    document = srread(BytesIO(structured_report(report, study)))
    (measurement,) = document.content.get_image_measurement_groups()[-1].get_measurements()
    assert (measurement.name.meaning, measurement.value) == ("Cardiothoracic ratio", ratio)
    assert "AP view magnifies the heart, so the usual limit" in document.to_json()
    observation = bundle(report, study)["entry"][1]["resource"]
    assert (observation["code"]["coding"][0]["code"], observation["valueQuantity"]["value"]) == ("CTR", ratio)
    assert "AP view" in observation["note"][0]["text"]


def test_the_overlay_outlines_the_heart(scripted):
    magda = scripted()
    study = magda.measure(chest())
    report = magda.interpret(study, heat_maps=True)
    pixels = dcmread(BytesIO(secondary_capture(report, study))).pixel_array
    rows, columns = np.nonzero((pixels == OUTLINE_COLOURS["heart"]).all(2))
    corner = np.max(report.views[0].outlines.heart, 0)
    assert (columns.max() / 1024, rows.max() / 1024) == pytest.approx(corner, abs=0.005)


@pytest.mark.parametrize(("probability", "is_shown"), [(0.9, True), (0.1, False)])
def test_the_next_step_is_shown_only_for_a_present_disease(scripted, capsys, probability, is_shown):
    magda = scripted(default=probability)
    disease = {"name": "Dust", "action": "Test the sputum.", "findings": [{"name": "a cavity", "role": "decisive"}]}
    study = magda.measure(chest())
    report = magda.interpret(study, magda.plan({"name": "dust", "diseases": [disease]}))
    assert report["Dust"].action == "Test the sputum."
    show(report, explain_all=True)
    formats = [
        capsys.readouterr().out,
        report._repr_html_(),
        json.dumps(bundle(report, study)),
        dcmread(BytesIO(structured_report(report, study))).to_json(),
    ]
    assert ["Test the sputum." in text for text in formats] == [is_shown] * 4


def test_the_overlay_of_a_mirrored_film_is_valid_without_an_orientation(scripted, tmp_path):
    _, capture = results_of(scripted(), dicom(np.fliplr(small_film())))
    capture.save_as(tmp_path / "sc.dcm")
    assert (capture["PatientOrientation"].is_empty, dciodvfy_errors(tmp_path / "sc.dcm")) == (True, [])
