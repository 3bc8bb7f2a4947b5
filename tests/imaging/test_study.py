import sys
from types import ModuleType

import numpy as np
import pytest
from PIL import Image
from pydicom import uid

from magda.errors import InputError, NotAChestFilmError
from magda.imaging.study import admit
from tests.support.films import chest, dataset, dicom, saved, small_film, written

STUDY = {"StudyInstanceUID": "1.2.3", "StudyDate": "20250314", "AccessionNumber": "A4711"}


def two_frames():
    return dicom(np.stack([small_film()] * 2), **STUDY)


def report_object(sop_class=uid.BasicTextSRStorage):
    film = dataset(small_film(), SOPClassUID=sop_class, **STUDY)
    del film.PixelData, film.Rows
    return written(film)


def private_object():
    return report_object("1.2.3.4.5")


@pytest.mark.parametrize(
    "other",
    [
        {"StudyInstanceUID": "1.2.4"},
        {"StudyDate": "2019.01.01"},
        {"StudyInstanceUID": "", "StudyDate": "20250315"},
        {"StudyInstanceUID": "", "AccessionNumber": "A4712"},
    ],
)
def test_views_of_different_studies_are_refused_together(gate, other):
    views = [dicom(**STUDY), chest(), dicom(**STUDY | other)]
    with pytest.raises(InputError, match=r"different studies.*prior_image") as refusal:
        admit(views, gate, override_gate=True)
    assert not any(value in str(refusal.value) for value in other.values() if value)
    assert all(view.used for view in admit(views, gate, one_study=False))


@pytest.mark.parametrize(
    "other",
    [
        {"StudyInstanceUID": "", "StudyDate": "2025.03.14", "AccessionNumber": ""},
        {"StudyDate": "00000000"},
        {"StudyDate": "20250315", "AccessionNumber": "A4712"},
    ],
)
def test_one_study_may_lack_a_value_pass_midnight_or_serve_two_orders(gate, other):
    assert all(view.used for view in admit([dicom(**STUDY), dicom(**STUDY | other)], gate))


def test_a_prior_image_is_of_another_study(scripted):
    assert scripted().diagnose(dicom(**STUDY), prior_image=dicom(StudyDate="20190101")).diagnoses


@pytest.mark.parametrize("override_gate", [False, True])
@pytest.mark.parametrize(
    ("odd", "reason"), [(two_frames, "series of frames"), (report_object, "no image"), (private_object, "no image")]
)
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


def test_a_tiff_of_several_pages_is_set_aside(gate):
    pages = saved(small_film(), "TIFF", save_all=True, append_images=[Image.fromarray(small_film())])
    assert [view.used for view in admit([pages, chest()], gate)] == [False, True]


@pytest.mark.parametrize("length", [0, 400, 5000])
def test_a_damaged_file_fails_the_request_since_it_may_be_a_frontal(gate, length):
    with pytest.raises(InputError, match="Image 2"):
        admit([chest(), dicom()[:length]], gate)


def test_a_film_is_read_while_another_thread_imports_pydicom(scripted, monkeypatch):
    magda = scripted()
    monkeypatch.setitem(sys.modules, "pydicom", ModuleType("pydicom"))
    assert magda.diagnose(chest()).diagnoses


def test_the_remedy_for_a_small_film_is_its_full_size_and_not_the_override(gate):
    with pytest.raises(NotAChestFilmError, match=r"too small.*full size") as raised:
        admit([saved(small_film()[::2, ::2])], gate)
    assert "override" not in str(raised.value)
