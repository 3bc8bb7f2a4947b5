from io import BytesIO

import pytest
from pydicom import dcmread

from magda import Magda
from magda.hospital.dicomweb import Pacs
from magda.hospital.listener import Listener
from magda.hospital.structured_report import structured_report
from magda.settings import load_settings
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
