"""Whose study a report is of."""

import json
from datetime import UTC, datetime

from magda.evaluation.folder import diagnose_folder
from tests.support.films import chest, dicom

ANNA = {"PatientID": "P-7", "PatientName": "Berg^Anna", "StudyInstanceUID": "1.2.3", "AccessionNumber": "A-9"}


def test_a_report_names_its_patient_and_study_after_what_matters_most(scripted):
    began = datetime.now(UTC)
    report = scripted().diagnose(dicom(**ANNA, StudyDate="20250314", StudyTime="0930"))
    sent = report.model_dump(mode="json")
    assert list(sent)[:3] == ["impression", "urgency", "no_finding"]
    assert sent["patient"] == {"id": "P-7", "name": "Berg^Anna"}
    assert sent["study"] == {"uid": "1.2.3", "time": "2025-03-14T09:30:00", "accession": "A-9"}
    assert began <= report.read_at <= datetime.now(UTC)


def test_a_picture_has_no_identity_and_is_known_by_its_pixels(scripted):
    magda = scripted()
    first, again, other = (magda.diagnose(chest(seed)) for seed in (0, 0, 1))
    assert (first.patient, first.study) == (None, None)
    assert first.id == again.id != other.id
    assert first == again != other


def test_one_study_has_one_id_and_a_reused_uid_does_not_join_two_patients(scripted):
    magda = scripted()
    first, later_view = magda.diagnose(dicom(**ANNA)), magda.diagnose(dicom(**ANNA, ViewPosition="AP"))
    assert first.id == later_view.id
    assert first.id != magda.diagnose(dicom(**ANNA | {"PatientID": "P-8"})).id
    assert first.id != magda.diagnose(dicom(**ANNA | {"StudyInstanceUID": "1.2.4"})).id


def test_a_batch_file_holds_no_identity(scripted, tmp_path):
    (tmp_path / "films").mkdir()
    (tmp_path / "films" / "a.dcm").write_bytes(dicom(**ANNA))
    magda, out = scripted(), tmp_path / "out.jsonl"
    diagnose_folder(magda, magda.plan(), tmp_path / "films", out, False)
    assert not {"id", "read_at", "patient", "study"} & json.loads(out.read_text())["report"].keys()
    assert not any(value in out.read_text() for value in ANNA.values())


def test_stored_measurements_serve_as_the_prior_like_the_image_itself(scripted):
    magda = scripted({"visceral": (0.1, 0.9)})
    now, earlier = dicom(ViewPosition="AP"), dicom()
    beside = magda.with_prior(magda.measure(now), magda.measure(earlier).measured.views[0])
    assert magda.interpret(beside) == magda.diagnose(now, prior_image=earlier)
    assert magda.interpret(beside)["Pneumothorax"].comparison.change == "new"
    assert magda.digests().keys() == {"scripted", "anatomy"}
