import numpy as np
import pytest
from PIL import Image, ImageDraw

from magda.errors import InputError, NotAChestFilmError
from magda.imaging.radiograph import Radiograph
from magda.imaging.reader import read_radiograph
from tests.support.films import SAMPLES, chest, dicom, real_film, saved


def page(_):
    image = Image.new("L", (800, 1000), 255)
    ImageDraw.Draw(image).multiline_text(
        (60, 60), "Referral for a chest radiograph, as discussed.\n" * 25, 0, font_size=26
    )
    return image


def labelled(film):
    image = Image.fromarray(film)
    ImageDraw.Draw(image).text((30, 30), "PORTABLE AP\nSUPINE   L", 255, font_size=50)
    return image


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (np.rot90, "on its side"),
        (lambda film: np.rot90(film, 3), "on its side"),
        (lambda film: np.rot90(film, 2), "upside down"),
        (lambda film: 255 - film, "negative"),
        (np.zeros_like, "blank"),
        (lambda film: np.full_like(film, 255), "blank"),
        (lambda film: np.random.default_rng(0).integers(0, 256, film.shape, np.uint8), "does not look like"),
        (lambda film: film[::10, ::10], "too small"),
        (lambda film: Image.fromarray(film).resize((223, 400)), "under 224 pixels"),
        (lambda film: np.pad(film // 16, ((0, 0), (0, 1)), constant_values=255), "almost no contrast"),
        (page, "does not look like"),
    ],
)
def test_what_must_not_be_read_is_refused_with_the_reason(scripted, change, reason):
    with pytest.raises(NotAChestFilmError, match=reason):
        scripted().diagnose(saved(change(real_film())))


@pytest.mark.parametrize(
    "change",
    [
        lambda film: Image.fromarray(film).resize((224, 224)),
        lambda film: np.pad(film, ((100, 500), (700, 300))),
        lambda film: np.pad(film, 300, constant_values=255),
        lambda film: ((film.astype(int) - film.mean()) * 2.2 + 128).clip(0, 255).astype(np.uint8),
        lambda film: Image.fromarray(film).rotate(12),
        lambda film: film[:, ::-1],
        labelled,
    ],
)
def test_unusual_frontals_are_accepted(scripted, change):
    assert scripted().diagnose(saved(change(real_film()))).views[0].objection is None


def test_other_body_parts_and_modalities_are_refused_by_their_pixels_alone(gate):
    for name in ["RG3_UNCR", "693_UNCR", "MR2_UNCR", "US1_UNCR", "OT-PAL-8-face", "JPEG-LL", "gdcm-US-ALOKA-16"]:
        picture = read_radiograph((SAMPLES / f"{name}.dcm").read_bytes()).picture
        assert gate.objection(Radiograph(picture, (1000, 1000))), name


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        ({"Modality": "CT"}, "modality is CT"),
        ({"BodyPartExamined": "KNEE"}, "KNEE"),
        ({"ViewPosition": "LL"}, "lateral"),
        ({"PresentationIntentType": "FOR PROCESSING"}, "raw"),
    ],
)
def test_contrary_tags_refuse(scripted, tags, reason):
    with pytest.raises(NotAChestFilmError, match=reason):
        scripted().diagnose(dicom(**tags))


def test_reassuring_tags_do_not_admit_a_negative(scripted):
    with pytest.raises(NotAChestFilmError, match="negative"):
        scripted().diagnose(dicom(255 - real_film(), BodyPartExamined="CHEST", ViewPosition="PA"))


def test_a_lateral_beside_a_frontal_is_set_aside(scripted):
    magda = scripted()
    report = magda.diagnose([dicom(ViewPosition="LL"), chest()])
    assert [view.region is not None for view in report.views] == [False, True]
    assert any("Image 1 was set aside" in notice and "lateral" in notice for notice in report.notices)
    assert (magda.tools[0].measured, report.gate_overridden) == (1, False)


def test_an_override_is_recorded(scripted):
    report = scripted().diagnose(saved(255 - real_film()), override_gate=True)
    assert report.gate_overridden
    assert "negative" in report.views[0].objection


def test_views_of_different_patients_are_refused_without_naming_them(scripted):
    with pytest.raises(InputError, match="different patients") as refusal:
        scripted().diagnose([dicom(PatientID="4711"), dicom(PatientID="4712")], override_gate=True)
    assert "471" not in str(refusal.value)
    one_patient = [dicom(PatientName=name, StudyInstanceUID="1.2") for name in ("Doe^Jane^^", "DOE^JANE")]
    assert scripted().diagnose([*one_patient, chest()])
