from io import BytesIO

import pytest
from dicomweb_client import DICOMwebClient
from pydicom import dcmread

from magda import Magda
from magda.history.events import Unread
from magda.hospital.dicomweb import EARLIER_STUDIES, Pacs
from magda.hospital.listener import Listener
from magda.hospital.structured_report import structured_report
from magda.settings import load_settings
from tests.support.documents import DOSE_REPORT, document, text_item
from tests.support.films import dataset, real_film, written
from tests.support.pacs import Orthanc


@pytest.mark.orthanc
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

    seen = magda.measure(written(before))
    ours = structured_report(magda.interpret(seen, magda.named_plan("nih"), magda.method()), seen)
    theirs = dcmread(BytesIO(ours))
    theirs.Manufacturer, theirs.SeriesInstanceUID, theirs.SOPInstanceUID = "Dictation", "1.2.3", "1.2.3.4"
    theirs.ContentSequence = [theirs.ContentSequence[-1].ContentSequence[0]]
    theirs.ContentSequence[0].TextValue = "Small hiatal hernia."
    with orthanc.running():
        for data in (ours, *map(written, (theirs, now, before, *unrelated))):
            orthanc.upload(data)
        fetched, sent = by_uid(now.StudyInstanceUID), client.post("/diagnose", files={"image": written(now)})
        assert fetched.json() | {"read_at": None} == sent.json() | {"read_at": None}
        assert [by_uid(uid).status_code for uid in ("1.2.999", "../../system", f"{orthanc.url}/system")] == [422] * 3
        earlier = Pacs(settings).earlier(now)
        assert [dcmread(BytesIO(image)).SOPInstanceUID for image in earlier.images] == [before.SOPInstanceUID]
        assert [event.text.split()[-1] for event in earlier.history.events] == ["hernia."]
        assert (
            Pacs(settings).earlier(study("", "20250314")).images
            == Pacs(settings).earlier(study("*", "20250314")).images
            == []
        )
        text = str(dcmread(BytesIO(Listener(magda)._results([written(now)]).results[0])).to_json())
        assert "Small hiatal hernia." in text
        assert "On the earlier image" in text
    assert by_uid(now.StudyInstanceUID).status_code == 503


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    orthanc = Orthanc(tmp_path_factory.mktemp("orthanc"))
    with orthanc.running():
        yield orthanc


def client_of(archive, *objects):
    for each in objects:
        archive.upload(written(each))
    return Pacs(load_settings(dicomweb_url=f"{archive.url}/dicom-web"))


def film(patient, date, **tags):
    return dataset(real_film()[::8, ::8], PatientID=patient, StudyDate=date, **tags)


def uids(images):
    return [dcmread(BytesIO(image)).SOPInstanceUID for image in images]


@pytest.mark.orthanc
@pytest.mark.parametrize(
    ("ours", "theirs", "name", "is_prior"),
    [
        ("A", "A", "", True),
        ("A", "B", "Doe^Jane", False),
        ("", "B", "", False),
        ("A", "", "", False),
        ("A", "", "Doe^Jane", True),
    ],
)
def test_another_hospitals_patient_is_not_the_prior(archive, ours, theirs, name, is_prior):
    patient = f"{ours}-{theirs}-{len(name)}"
    before = film(patient, "20240101", IssuerOfPatientID=theirs, PatientName=name)
    pacs = client_of(archive, before, document(text_item("Mass."), beside=before))
    earlier = pacs.earlier(film(patient, "20250314", IssuerOfPatientID=ours, PatientName=name))
    assert (bool(earlier.images), bool(earlier.history)) == (is_prior, is_prior)


@pytest.mark.orthanc
def test_the_search_itself_brings_the_issuer(archive):
    """Or else another hospital's studies would use up the number that are looked at."""
    ours = film("busy", "20200101", IssuerOfPatientID="A")
    theirs = [film("busy", "20240101", IssuerOfPatientID="B") for _ in range(EARLIER_STUDIES)]
    earlier = client_of(archive, ours, *theirs).earlier(film("busy", "20250314", IssuerOfPatientID="A"))
    assert uids(earlier.images) == [ours.SOPInstanceUID]


@pytest.mark.orthanc
def test_only_the_chests_reports_and_films_are_the_past(archive):
    scanned = film("mixed", "20200101", Modality="OT", ConversionType="DF")
    paperwork = film("mixed", "20230101", Modality="OT", ConversionType="SD")
    knee = film("mixed", "20240101", StudyDescription="XR KNEE LEFT")
    documents = [
        document(text_item("Cardiomegaly."), beside=scanned),
        document(text_item("Pneumothorax"), title=DOSE_REPORT, beside=scanned),
        document(beside=paperwork),
        document(text_item("Small effusion."), beside=knee),
    ]
    pacs = client_of(archive, scanned, paperwork, knee, *documents)
    earlier = pacs.earlier(film("mixed", "20250314"))
    assert [event.text for event in earlier.history.events] == ["Impression:\nCardiomegaly."]
    assert earlier.history.unread == (Unread.OTHER_BODY_PART, Unread.NO_TEXT)
    assert earlier.history.lacks_reports
    assert uids(earlier.images) == uids(pacs.radiographs(scanned.StudyInstanceUID)) == [scanned.SOPInstanceUID]


@pytest.mark.orthanc
def test_an_earlier_study_that_cannot_be_fetched_spoils_no_other(archive, monkeypatch):
    old, lost = film("lost", "20200101"), film("lost", "20240101")
    pacs, retrieve = (
        client_of(archive, old, lost, document(text_item("Clear."), beside=old)),
        DICOMwebClient.retrieve_instance,
    )

    def unless_lost(client, study, series, instance):
        return retrieve(client, study, series, "1.2.3.404" if instance == lost.SOPInstanceUID else instance)

    monkeypatch.setattr(DICOMwebClient, "retrieve_instance", unless_lost)
    earlier = pacs.earlier(film("lost", "20250314"))
    assert uids(earlier.images) == [old.SOPInstanceUID]
    assert earlier.notices == ["Earlier studies that the DICOMweb server did not hand over whole: 1."]
    assert earlier.history.lacks_reports


@pytest.mark.orthanc
@pytest.mark.parametrize(("date", "lacks_reports"), [("20240101", False), ("20250314", True), ("", True)])
def test_a_study_that_its_date_does_not_place_may_hold_a_report(archive, date, lacks_reports):
    patient = f"dated-{date}"
    old = film(patient, "20200101")
    pacs = client_of(archive, old, document(text_item("Clear."), beside=old), film(patient, date))
    assert pacs.earlier(film(patient, "20250314")).history.lacks_reports == lacks_reports
