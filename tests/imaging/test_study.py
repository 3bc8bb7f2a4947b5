import numpy as np
import pytest
from pydicom import uid

from magda.errors import InputError, NotAChestFilmError
from magda.imaging.study import admit
from tests.support.films import chest, dataset, dicom, small_film, written

STUDY = {"StudyInstanceUID": "1.2.3", "StudyDate": "20250314", "AccessionNumber": "A4711"}


def two_frames():
    return dicom(np.stack([small_film()] * 2), **STUDY)


def report_object():
    film = dataset(small_film(), SOPClassUID=uid.BasicTextSRStorage, **STUDY)
    del film.PixelData, film.Rows
    return written(film)


@pytest.mark.parametrize(
    "other", [{"StudyInstanceUID": "1.2.4"}, {"StudyDate": "20190101"}, {"AccessionNumber": "A4712"}]
)
def test_views_of_different_studies_are_refused_together(gate, other):
    views = [dicom(**STUDY), chest(), dicom(**STUDY | other)]
    with pytest.raises(InputError, match=r"different studies.*prior_image") as refusal:
        admit(views, gate, override_gate=True)
    assert not any(value in str(refusal.value) for value in other.values())
    assert all(view.used for view in admit(views, gate, one_study=False))


def test_a_missing_value_or_an_old_form_of_date_is_no_difference(gate):
    other = STUDY | {"StudyDate": "2025.03.14", "AccessionNumber": ""}
    assert all(view.used for view in admit([dicom(**STUDY), dicom(**other)], gate))


def test_a_prior_image_is_of_another_study(scripted):
    assert scripted().diagnose(dicom(**STUDY), prior_image=dicom(StudyDate="20190101")).diagnoses


@pytest.mark.parametrize("override_gate", [False, True])
@pytest.mark.parametrize(("odd", "reason"), [(two_frames, "series of frames"), (report_object, "holds no image")])
def test_an_odd_object_is_set_aside_beside_a_frontal_and_refused_alone(gate, odd, reason, override_gate):
    first, second = admit([odd(), dicom(**STUDY)], gate, override_gate)
    assert (first.used, second.used) == (False, True)
    assert reason in first.objection
    assert first.radiograph.tag("StudyDate") == "20250314"
    for images in ([odd()], [odd(), odd()]):
        with pytest.raises(NotAChestFilmError, match=reason):
            admit(images, gate, override_gate)


def test_the_report_tells_of_an_odd_object(scripted):
    report = scripted().diagnose([two_frames(), chest()])
    assert any("Image 1 was set aside" in notice and "series of frames" in notice for notice in report.notices)


@pytest.mark.parametrize("length", [0, 400, 5000])
def test_a_damaged_file_fails_the_request_unless_it_is_to_be_set_aside(gate, length):
    images = [chest(), dicom()[:length]]
    with pytest.raises(InputError, match="Image 2"):
        admit(images, gate)
    assert [view.used for view in admit(images, gate, set_aside_damaged=True)] == [True, False]
