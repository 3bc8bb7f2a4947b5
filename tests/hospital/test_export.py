"""`magda label` on a PACS."""

import numpy as np
import pytest

from magda.datasets import read_dataset
from magda.errors import UnavailableError
from magda.hospital.dicomweb import Pacs
from tests.support.documents import DOSE_REPORT, document, text_item
from tests.support.films import dataset, real_film, written
from tests.support.pacs import Orthanc


def film(patient, date, **tags):
    return dataset(real_film()[::3, ::3], PatientID=patient, StudyDate=date, **tags)


@pytest.mark.orthanc
def test_a_date_range_is_fetched_labelled_and_resumed(cli, tmp_path, monkeypatch):
    sick, well, unreported = film("MRN1", "20250301"), film("MRN2", "20250302"), film("MRN1", "20250331")
    others = [film("MRN3", "20250228"), film("MRN3", "20250401"), film("MRN4", "20250305", StudyDescription="XR KNEE")]
    others += [film("MRN5", "20250305", Modality="CT"), dataset(np.zeros((300, 300), np.uint8), StudyDate="20250306")]
    objects = [
        *(sick, well, unreported, *others),
        film("MRN1", "20250301", StudyInstanceUID=sick.StudyInstanceUID, ViewPosition="LL"),
        document(text_item("Large left pneumothorax."), beside=sick),
        document(text_item("The lungs are clear."), beside=well),
        document(text_item("Pneumothorax."), beside=well, Manufacturer="magda"),
        document(text_item("Pneumothorax."), beside=well, title=DOSE_REPORT),
        *(document(text_item("Effusion."), beside=other) for other in others),
    ]
    orthanc, out = Orthanc(tmp_path / "orthanc"), tmp_path / "site" / "march.csv"
    command = ("label", "pacs", "--from", "2025-03-01", "--to", "2025-03-31", "--out", out)
    monkeypatch.setenv("MAGDA_DICOMWEB_URL", f"{orthanc.url}/dicom-web")
    radiographs, asked = Pacs.radiographs, []

    def fails_once(pacs, uid):
        asked.append(uid)
        if uid == well.StudyInstanceUID and asked.count(uid) == 1:
            raise UnavailableError("The DICOMweb server answered 502.")
        return radiographs(pacs, uid)

    def labels():
        return [(case.labels["Pneumothorax"], case.labels["Abnormal"]) for case in read_dataset(out, None).cases]

    monkeypatch.setattr(Pacs, "radiographs", fails_once)
    with orthanc.running():
        for each in objects:
            orthanc.upload(written(each))
        output = cli(*command).output
        assert "1 that could not be fetched" in output
        assert "1 with no frontal chest film" in output
        assert (labels(), len(asked)) == ([(1, 1), (-1, -1)], 4)
        orthanc.upload(written(document(text_item("No pneumothorax. Cardiomegaly."), beside=unreported)))
        assert cli(*command).exit_code == 0
    assert (labels(), asked[4:]) == ([(1, 1), (0, 0), (0, 1)], [well.StudyInstanceUID])
    cases = read_dataset(out, None).cases
    assert [[image.is_file() for image in case.images] for case in cases] == [[True]] * 3
    assert cases[0].patient == cases[2].patient != cases[1].patient
    assert "MRN" not in out.read_text()
    folder = tmp_path / "site" / "march-films"
    assert not [path for path in (out, folder, *folder.rglob("[!.]*")) if path.stat().st_mode & 0o077]
    assert "is not answering" in cli(*command).stderr
