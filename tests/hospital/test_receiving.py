"""What becomes of each object that the listener acknowledges. dcmtk sends; the test takes the listener's steps."""

import socket
import sqlite3
from contextlib import closing
from io import BytesIO

import numpy as np
import pytest
from pydicom import dcmread, uid

from magda.errors import UnavailableError
from magda.hospital import cstore
from magda.hospital.listener import ARCHIVE_TRIES, Listener
from magda.imaging.phantom import phantom
from tests.support.films import dataset, written
from tests.support.pacs import storescu
from tests.support.processes import free_port
from tests.support.worklists import listeners_service


def film(seed=0, **tags):
    return dataset(np.asarray(phantom(seed, 320).picture), **{"PatientID": "A"} | tags)


class Site:
    def __init__(self, folder, **settings):
        self.folder, self.magda = folder, listeners_service(folder, **settings)
        self.listener = Listener(self.magda)
        self.spool = self.listener.spool
        self.server = cstore.start_receiver(self.magda.settings, self.spool)

    def send(self, *films, options=()):
        files = [self.folder / f"{number}.dcm" for number in range(len(films))]
        for file, each in zip(files, films, strict=True):
            file.write_bytes(written(each))
        assert storescu(self.magda.settings.dicom_port, *files, options=options)

    def reports(self):
        """The SRs of all that is due."""
        self.listener.diagnose_settled()
        results = []
        while result := self.spool.next_result():
            results.append(dcmread(BytesIO(result[1])))
            self.spool.delivered(result[0])
        return [result for result in results if result.Modality == "SR"]

    def end_the_wait(self):
        with closing(sqlite3.connect(self.folder / "spool.sqlite3")) as database, database:
            database.execute("UPDATE tries SET due = 0")


@pytest.fixture
def site(request, tmp_path):
    made = Site(tmp_path, **getattr(request, "param", {}))
    yield made
    made.server.socket.shutdown(socket.SHUT_RDWR)  # It would otherwise notice only at its next poll.
    made.server.shutdown()


@pytest.mark.parametrize("reported_between", [False, True])
def test_two_patients_films_with_one_uid_get_a_report_each(site, reported_between):
    site.send(film(SOPInstanceUID="1.2.3"))
    first = site.reports() if reported_between else []
    site.send(film(1, SOPInstanceUID="1.2.3", PatientID="B"))
    assert [report.PatientID for report in first + site.reports()] == ["A", "B"]


@pytest.mark.parametrize("change", [{"seed": 1}, {"PatientID": "B"}])
def test_a_corrected_film_with_all_its_old_uids_is_read_again(site, change):
    uids = {"SOPInstanceUID": "1.2.3", "SeriesInstanceUID": "1.2.2", "StudyInstanceUID": "1.2.1"}
    for version in (film(**uids), film(**uids, **change)):
        site.send(version)
        assert len(site.reports()) == 1


def test_two_patients_in_one_study_are_a_failure_that_is_shown(site):
    site.send(*(film(SOPInstanceUID="1.2.3", StudyInstanceUID="1.2", PatientID=patient) for patient in "AB"))
    assert site.reports() == []
    assert [(entry.state, "different patients" in entry.reason) for entry in site.spool.entries()] == [("failed", True)]


def test_the_same_film_by_another_route_gets_no_second_report(site):
    site.send(same := film())
    assert len(site.reports()) == 1
    same.private_block(0x0009, "ROUTER", create=True).add_new(0x01, "LO", "forwarded")
    same.InstanceAvailability = "ONLINE"
    site.send(same, options=["--propose-implicit"])
    assert (site.reports(), site.spool.entries()) == ([], [])


def test_a_film_is_read_whatever_its_modality_is_called(site):
    names = ["DR", "RG", "XR", "OT", "SC", "XC", "", "dx"]
    site.send(*(film(Modality=name, SOPClassUID=uid.SecondaryCaptureImageStorage) for name in names))
    assert len(site.reports()) == len(names)


def test_what_is_no_film_leaves_a_trace(site):
    slices = [film(Modality="CT", SOPClassUID=uid.CTImageStorage, StudyInstanceUID="1.2") for _ in range(2)]
    letter = film(Modality="OT", SOPClassUID=uid.EncapsulatedPDFStorage, StudyInstanceUID="1.3")
    del letter.Rows, letter.PixelData
    site.send(*slices, letter)
    assert [(entry.study, entry.reason) for entry in site.spool.skipped()] == [
        ("1.2", "Its modality, CT, is not radiography. Objects: 2."),
        ("1.3", "It holds no image. Objects: 1."),
    ]


def odd_objects(kind):
    if kind == "frames":
        return [dataset(np.stack([np.asarray(phantom(0, 320).picture)] * 2))]
    if kind == "paperwork":
        return [dataset(np.full((320, 320), 200 + page, np.uint8), Modality="OT") for page in range(9)]
    odd = film(AccessionNumber="another")
    odd.PixelData = odd.PixelData[: 1000 if kind == "cut off" else 0]
    return [odd]


@pytest.mark.parametrize(
    ("kind", "is_kept"), [("frames", False), ("cut off", True), ("empty", True), ("paperwork", True)]
)
def test_an_odd_object_is_set_aside_and_the_rest_is_read(site, kind, is_kept):
    frontal, odd = film(AccessionNumber="1"), odd_objects(kind)
    for each in odd:
        each.StudyInstanceUID = frontal.StudyInstanceUID
    site.send(*odd, frontal)
    (report,) = site.reports()
    assert "set aside" in report.to_json()
    assert frontal.SOPInstanceUID in report.to_json()
    assert len(site.spool.images(frontal.StudyInstanceUID, 99)) == (len(odd) if is_kept else 0)
    assert all(entry.reason.startswith("Set aside") for entry in site.spool.entries())
    assert site.reports() == []


def test_a_study_that_must_wait_blocks_no_other(site, monkeypatch):
    interpret = site.magda.interpret

    def unless_first(study, *more, **options):
        if study.images[0].radiograph.tag("PatientID") == "A":
            raise UnavailableError("The LLM server is down.")
        return interpret(study, *more, **options)

    monkeypatch.setattr(site.magda, "interpret", unless_first)
    site.send(film(), film(PatientID="B"))
    assert [report.PatientID for report in site.reports()] == ["B"]
    assert [(entry.state, entry.reason) for entry in site.spool.entries()] == [("waiting", "The LLM server is down.")]
    monkeypatch.undo()
    site.end_the_wait()
    assert [report.PatientID for report in site.reports()] == ["A"]


@pytest.mark.parametrize("site", [{"dicomweb_url": f"http://127.0.0.1:{free_port()}"}], indirect=True)
def test_a_film_does_not_wait_for_ever_for_the_archive(site):
    site.send(film(StudyDate="20250314"))
    assert site.reports() == []
    reports = []
    for _ in range(ARCHIVE_TRIES - 1):
        site.end_the_wait()
        reports += site.reports()
    assert ["earlier studies could not be searched" in report.to_json() for report in reports] == [True]


def test_a_result_that_cannot_be_sent_holds_up_no_other(site, monkeypatch):
    def send(data):
        if data == b"damaged":
            raise KeyError("Doe^Jane")
        sent.append(data)

    sent = []
    monkeypatch.setattr(site.listener, "_send", send)
    site.spool.finish("1.1", [], [b"damaged"])
    site.spool.finish("1.2", [], [b"whole"])
    site.listener.deliver()
    assert sent == [b"whole"]
    assert [(entry.state, entry.reason) for entry in site.spool.entries()] == [
        ("undelivered", "magda failed (KeyError).")
    ]
