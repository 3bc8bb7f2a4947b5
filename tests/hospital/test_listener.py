import pytest
from pydicom import dcmread

from magda.errors import SetupError
from magda.hospital.listener import Listener
from magda.hospital.spool import Spool
from tests.support.films import RG1, dataset, real_film, written
from tests.support.pacs import Orthanc, listening, storescu
from tests.support.processes import free_port, wait_until


def test_an_uncalibrated_magda_writes_to_no_pacs(scripted):
    with pytest.raises(SetupError, match="only with calibrated thresholds"):
        Listener(scripted(pacs="PACS@127.0.0.1:104"))


def file(folder, name, film):
    (folder / name).write_bytes(written(film))
    return folder / name


@pytest.mark.orthanc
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


@pytest.mark.orthanc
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
        assert f"skipped      {others[0].StudyInstanceUID}  Its modality, CT, is not radiography. Objects: 1." in shown
        assert f"undelivered  {frontal.StudyInstanceUID}  The PACS is not answering" in shown
        with orthanc.running():
            wait_until(lambda: len(Spool(spool).entries()) == 1)
            assert storescu(port, files[0])
            assert cli("spool", "--spool", spool, "--delete-failed").stdout == "The spool is empty.\n"
            (report,) = orthanc.results(Modality="SR")
    assert "was set aside" in report.to_json()
