import json
import sqlite3
import subprocess
from io import BytesIO

import numpy as np
import pytest
from fhir.resources.R4B.bundle import Bundle
from PIL import Image
from pydicom import dcmread

from magda import Magda
from magda.errors import SetupError
from magda.hospital.capture import secondary_capture
from magda.hospital.dicomweb import Pacs
from magda.hospital.listener import Listener
from magda.hospital.spool import Spool
from magda.hospital.structured_report import structured_report
from magda.settings import load_settings
from tests.support.films import RG1, chest, dataset, dicom, real_film, written
from tests.support.pacs import Orthanc, listening, storescu
from tests.support.processes import free_port, wait_until

HISTORY = {
    "study_time": "2025-03-14T12:00",
    "events": [{"kind": "report", "time": "2025-01-02", "text": "A mass <b>here</b>."}],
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
    "png": chest,
}


def dciodvfy_errors(path):
    checked = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace")
    assert "ComprehensiveSR" in checked.stderr or "SCImage" in checked.stderr
    return [line for line in checked.stderr.splitlines() if line.startswith("Error")]


@pytest.mark.parametrize("source", SOURCES)
def test_dicom_results_are_valid_and_in_the_sources_study(compact, tmp_path, source):
    study = compact.look(data := SOURCES[source](), history=HISTORY, prior_image=chest(1))
    report = compact.reason(study, compact.catalogue.named("chexpert"), compact.method(None), heat_maps=True)
    original = dcmread(BytesIO(data), force=True) if source != "png" else {}
    for name, make in (("sr.dcm", structured_report), ("sc.dcm", secondary_capture)):
        (tmp_path / name).write_bytes(make(report, study))
        assert dciodvfy_errors(tmp_path / name) == []
        result = dcmread(tmp_path / name)
        assert result.PatientName == original.get("PatientName", "")
        assert result.StudyInstanceUID == (original.get("StudyInstanceUID") or result.StudyInstanceUID)
    dump = subprocess.run(["dsrdump", "+Pl", tmp_path / "sr.dcm"], capture_output=True, text=True, check=True).stdout
    assert all(
        phrase in dump
        for phrase in (
            "UNVERIFIED",
            "Indeterminate",
            "A mass <b>here</b>.",
            "On the earlier image",
            "Not a medical device",
        )
    )


@pytest.mark.parametrize("source", SOURCES)
def test_fhir_bundles_validate(serve, compact, source):
    fields = {"guidelines": "chexpert", "history": json.dumps(HISTORY)}
    response = serve(compact).post(
        "/diagnose", files={"image": SOURCES[source]()}, data=fields, headers={"Accept": "application/fhir+json"}
    )
    assert response.headers["content-type"] == "application/fhir+json"
    entries = Bundle.model_validate_json(response.content).entry
    kinds = [entry.resource.get_resource_type() for entry in entries]
    assert kinds == ["DiagnosticReport", *["Observation"] * 13, "ImagingStudy", "Device", "Patient"]
    assert {each.reference for each in entries[0].resource.result} == {entry.fullUrl for entry in entries[1:14]}
    observed = {entry.resource.code.text: entry.resource for entry in entries[1:14]}
    assert (observed["Fracture"].valueCodeableConcept.text, observed["Fracture"].code.coding[0].code) == (
        "Indeterminate",
        "125605004",
    )
    assert observed["Pleural Other"].code.coding is None
    assert any("A mass \\<b\\>here" in note.text for note in observed["Lung Lesion"].note)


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


def test_the_overlay_is_amber_where_the_finding_is(compact):
    study = compact.look(RG1)
    report = compact.reason(study, compact.catalogue.named("nih"), compact.method(None), heat_maps=True)
    pixels = dcmread(BytesIO(secondary_capture(report, study))).pixel_array[:1024].astype(int)
    peak = next(each for each in report.diagnoses if each.name == "Mass").findings[0].location
    warmth = np.asarray(Image.fromarray((pixels[..., 0] - pixels[..., 2]).clip(0).astype(np.uint8)).reduce(32))
    assert warmth[int(peak.y * warmth.shape[0]), int(peak.x * warmth.shape[1])] > 20 > np.median(warmth)


def test_an_uncalibrated_magda_writes_to_no_pacs(scripted):
    with pytest.raises(SetupError, match="only with calibrated thresholds"):
        Listener(scripted(pacs="PACS@127.0.0.1:104"))


def test_the_spool_forgets_patients_and_refuses_a_newer_format(tmp_path):
    spool = Spool(tmp_path)
    spool.receive("1.2", "1.2.3", b"Doe^Jane" * 5000)
    spool.finish("1.2", ["1.2.3"], [b"Report on Doe^Jane"])
    spool.delivered(spool.next_result()[0])
    spool.receive("1.2", "1.2.3", b"Doe^Jane, sent again")
    assert spool.entries() == []
    assert not any(b"Doe" in path.read_bytes() for path in tmp_path.iterdir())
    sqlite3.connect(tmp_path / "spool.sqlite3").execute("PRAGMA user_version = 2")
    with pytest.raises(SetupError, match="newer magda"):
        Spool(tmp_path)


def file(folder, name, film):
    (folder / name).write_bytes(written(film))
    return folder / name


def test_a_study_sent_to_orthanc_gets_its_report_and_overlay(tmp_path, compact):
    orthanc, port, current = Orthanc(tmp_path / "orthanc"), free_port(), dcmread(RG1)
    web = ("--dicomweb-url", f"{orthanc.url}/dicom-web")
    with (
        listening(port, tmp_path / "spool", "--senders", "ORTHANC@127.0.0.1", *web),
        orthanc.running(forward_to_port=port),
    ):
        assert storescu(orthanc.dicom_port, RG1)
        wait_until(lambda: len(orthanc.results()) == 2, pause=0.2)
        found = orthanc.results(StudyInstanceUID=current.StudyInstanceUID)
        assert sorted(each.Modality for each in found) == ["OT", "SR"]
        wait_until(lambda: not Spool(tmp_path / "spool").entries())


def test_the_listener_gathers_ignores_waits_and_shows_failures(tmp_path, cli, compact):
    orthanc, port, spool = Orthanc(tmp_path / "orthanc"), free_port(), tmp_path / "spool"
    frontal = dataset(real_film(), PatientID="7")
    lateral = dataset(real_film(), PatientID="7", ViewPosition="LL", StudyInstanceUID=frontal.StudyInstanceUID)
    others = [dataset(real_film(), Modality="CT"), dataset(real_film(), Manufacturer="magda")]
    negative = dataset(255 - real_film())
    files = [file(tmp_path, f"{number}.dcm", film) for number, film in enumerate([frontal, lateral, negative, *others])]
    with listening(
        port, spool, "--senders", "CR1", "--pacs", f"ORTHANC@127.0.0.1:{orthanc.dicom_port}", settle_seconds=2
    ):
        assert not storescu(port, files[0], title="STRANGER")
        assert storescu(port, *files)
        wait_until(lambda: [bool(each.reason) for each in Spool(spool).entries()] == [True, True])
        shown = cli("spool", "--spool", spool).stdout
        assert f"failed       {negative.StudyInstanceUID}  The image was refused: it looks like a negative" in shown
        assert f"undelivered  {frontal.StudyInstanceUID}  The PACS is not answering" in shown
        with orthanc.running():
            wait_until(lambda: len(Spool(spool).entries()) == 1)
            assert storescu(port, files[0])
            assert cli("spool", "--spool", spool, "--delete-failed").stdout == "The spool is empty.\n"
            (report,) = orthanc.results(Modality="SR")
    assert "was set aside" in report.to_json()


def test_studies_and_earlier_ones_come_from_dicomweb(tmp_path, serve, compact):
    def study(patient, date):
        return dataset(real_film()[::2, ::2], PatientID=patient, StudyDate=date, StudyTime="120000")

    now, before = study("7", "20250314"), study("7", "20240101")
    unrelated = [study("7", "20260101"), study("77", "20250101"), study("", "20250101")]
    orthanc = Orthanc(tmp_path / "orthanc")
    settings = load_settings(
        encoder="compact", guidelines="nih", dicomweb_url=f"{orthanc.url}/dicom-web", spool=tmp_path / "spool"
    )
    client = serve(magda := Magda(settings))

    def by_uid(uid):
        return client.post("/diagnose", files={"study_uid": (None, uid)})

    seen = magda.look(written(before))
    ours = structured_report(magda.reason(seen, magda.catalogue.named("nih"), magda.method(None)), seen)
    theirs = dcmread(BytesIO(ours))
    theirs.Manufacturer, theirs.SeriesInstanceUID, theirs.SOPInstanceUID = "Dictation", "1.2.3", "1.2.3.4"
    theirs.ContentSequence = [theirs.ContentSequence[-1].ContentSequence[0]]
    theirs.ContentSequence[0].TextValue = "Small hiatal hernia."
    with orthanc.running():
        for data in (ours, *map(written, (theirs, now, before, *unrelated))):
            orthanc.upload(data)
        assert by_uid(now.StudyInstanceUID).json() == client.post("/diagnose", files={"image": written(now)}).json()
        assert [by_uid(uid).status_code for uid in ("1.2.999", "../../system", f"{orthanc.url}/system")] == [422] * 3
        earlier = Pacs(settings).earlier(now)
        assert [dcmread(BytesIO(image)).SOPInstanceUID for image in earlier.images] == [before.SOPInstanceUID]
        assert [event.text.split()[-1] for event in earlier.history.events] == ["hernia."]
        assert (
            Pacs(settings).earlier(study("", "20250314")).images
            == Pacs(settings).earlier(study("*", "20250314")).images
            == []
        )
        text = str(dcmread(BytesIO(Listener(magda)._results([written(now)])[0])).to_json())
        assert "Small hiatal hernia." in text
        assert "On the earlier image" in text
    assert by_uid(now.StudyInstanceUID).status_code == 503
