import json

import pytest
from pydicom import dcmread

from magda.calibration.model import CalibratedDisease, CalibratedEncoder, Calibration, NormalFilms, ToolsNormals
from magda.calibration.reference import packed
from magda.errors import SetupError
from magda.hospital.listener import Listener
from magda.hospital.spool import Spool
from tests.support.films import RG1, dataset, real_film, written
from tests.support.pacs import Orthanc, listening, storescu
from tests.support.processes import free_port, wait_until
from tests.support.scripted import ScriptedClassifier
from tests.support.worklists import listeners_service, listening_in_background


def test_an_uncalibrated_magda_writes_to_no_pacs(scripted):
    with pytest.raises(SetupError, match="only with calibrated thresholds"):
        Listener(scripted(pacs="PACS@127.0.0.1:104"))


@pytest.fixture
def listener_for(scripted, tmp_path):
    """Its guidelines make a disease of their own out of a finding that was fitted for another."""

    def start(disease, *, has_normal_films, flags_nearly_all=False):
        tool = ScriptedClassifier()
        fitted = CalibratedDisease(
            disease="pleural effusion",
            encoder_digest=tool.info.digest,
            target="best F1",
            thresholds={"pleural-effusion": 0.5},
            rules=None,
            flags_nearly_all=flags_nearly_all,
        )
        films = NormalFilms(count=20, tools={tool.info.digest: ToolsNormals(vectors=packed([0] * 20))}, measures={})
        calibration = Calibration(
            encoders=[CalibratedEncoder(name=tool.info.name, digest=tool.info.digest, psi=0.5)],
            guidelines="another set",
            data="a script",
            diseases=[fitted],
            normal_films=films if has_normal_films else None,
        )
        finding = {"name": "fluid", "role": "decisive", "concept": "pleural-effusion"}
        (tmp_path / "own.json").write_text(json.dumps({"name": disease, "findings": [finding]}))
        (tmp_path / "site.json").write_text(calibration.model_dump_json())
        files = {"guidelines": str(tmp_path / "own.json"), "calibration": tmp_path / "site.json", "spool": tmp_path}
        return Listener(scripted(tools=[tool], pacs=f"PACS@127.0.0.1:{free_port()}", **files))

    return start


def test_a_sites_normal_films_let_it_start_on_validated_findings(listener_for):
    listener_for("haemothorax", has_normal_films=True)
    with pytest.raises(SetupError, match="has none for haemothorax"):
        listener_for("haemothorax", has_normal_films=False)


def test_a_calibration_that_flags_nearly_every_film_does_not_let_it_start(listener_for):
    listener_for("pleural effusion", has_normal_films=True)
    for disease in ("pleural effusion", "haemothorax"):
        with pytest.raises(SetupError, match=f"has none for {disease}"):
            listener_for(disease, has_normal_films=True, flags_nearly_all=True)


def file(folder, name, film):
    (folder / name).write_bytes(written(film))
    return folder / name


@pytest.mark.orthanc
def test_a_study_sent_to_orthanc_gets_its_report_and_overlay(tmp_path, compact):
    orthanc, port, current = Orthanc(tmp_path / "orthanc"), free_port(), dcmread(RG1)
    web = ("--dicomweb-url", f"{orthanc.url}/dicom-web")
    with (
        listening(port, tmp_path / "spool", "--senders", "ORTHANC@127.0.0.1", *web, settle_seconds=0),
        orthanc.running(forward_to_port=port),
    ):
        assert storescu(orthanc.dicom_port, RG1)
        wait_until(lambda: len(orthanc.results()) == 2, pause=0.2)
        found = orthanc.results(StudyInstanceUID=current.StudyInstanceUID)
        assert sorted(each.Modality for each in found) == ["OT", "SR"]
        wait_until(lambda: not Spool(tmp_path / "spool").entries())


@pytest.mark.orthanc
def test_the_listener_gathers_ignores_waits_and_shows_failures(tmp_path, cli, monkeypatch):
    monkeypatch.setattr("magda.hospital.listener.LONGEST_PAUSE_SECONDS", 0.2)
    orthanc, port, spool = Orthanc(tmp_path / "orthanc"), free_port(), tmp_path
    frontal = dataset(real_film(), PatientID="7")
    lateral = dataset(real_film(), PatientID="7", ViewPosition="LL", StudyInstanceUID=frontal.StudyInstanceUID)
    others = [dataset(real_film(), Modality="CT"), dataset(real_film(), Manufacturer="magda")]
    negative = dataset(255 - real_film())
    files = [file(tmp_path, f"{number}.dcm", film) for number, film in enumerate([frontal, lateral, negative, *others])]
    pacs = f"ORTHANC@127.0.0.1:{orthanc.dicom_port}"
    with listening_in_background(listeners_service(spool, dicom_port=port, pacs=pacs, settle_seconds=1)):
        assert not storescu(port, files[0], title="STRANGER")
        assert storescu(port, *files)
        # The failed study, its result that says so, and the other study's results
        wait_until(lambda: [bool(each.reason) for each in Spool(spool).entries()] == [True] * 3, 30)
        shown = cli("spool", "--spool", spool).stdout
        assert f"failed       {negative.StudyInstanceUID}  The image was refused: it looks like a negative" in shown
        assert f"skipped      {others[0].StudyInstanceUID}  Its modality, CT, is not radiography. Objects: 1." in shown
        assert f"undelivered  {frontal.StudyInstanceUID}  The PACS is not answering" in shown
        with orthanc.running():
            wait_until(lambda: len(Spool(spool).entries()) == 1)
            assert storescu(port, files[0])
            assert cli("spool", "--spool", spool, "--delete-failed").stdout == "The spool is empty.\n"
            (report,) = orthanc.results(Modality="SR")
    assert "was set aside" in report.to_json()
