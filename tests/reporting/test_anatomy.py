"""What the report says of the lungs and the heart."""

import numpy as np
import pytest

from magda.cli.terminal import show
from tests.support.films import chest, dicom, saved, small_film


def test_the_ratio_is_in_the_report_and_the_terminal(scripted, capsys):
    report = scripted().diagnose(saved(small_film()))
    ratio = report.measurements.cardiothoracic_ratio
    assert ratio == pytest.approx(0.5, abs=0.04)
    assert (report.measurements.caveats, report.views[0].mirrored, report.views[0].outlines) == ([], False, None)
    assert len(report.provenance.anatomy_digest) == 64
    show(report)
    assert f"Cardiothoracic ratio: {ratio:.2f}.\n" in capsys.readouterr().out


@pytest.mark.parametrize(("tags", "words"), [({"ViewPosition": "AP"}, "AP view"), ({"PatientAge": "003Y"}, "child")])
def test_an_ap_view_or_a_child_qualifies_the_ratio(scripted, tags, words):
    assert words in scripted().diagnose(dicom(**tags)).measurements.summary


def test_the_ratio_comes_from_the_pa_view(scripted):
    magda, study = scripted(), {"StudyInstanceUID": "1.2.3"}
    ap, pa = dicom(ViewPosition="AP", **study), dicom(small_film(), ViewPosition="PA", **study)
    measurements = magda.diagnose([ap, pa]).measurements
    assert (measurements.view, measurements.caveats) == (2, [])
    assert measurements.cardiothoracic_ratio == magda.diagnose(pa).measurements.cardiothoracic_ratio


def test_a_picture_without_lungs_gets_no_ratio_and_no_outline(scripted):
    noise = saved(np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8))
    report = scripted().diagnose(noise, override_gate=True, heat_maps=True)
    assert report.measurements.cardiothoracic_ratio is None
    assert dict(report.views[0].outlines) == {"right_lung": None, "left_lung": None, "heart": None}
    assert any("no two lungs" in notice for notice in report.notices)


@pytest.mark.parametrize(
    ("is_flipped", "orientation", "is_mirrored"),
    [(False, "L", False), (True, "L", True), (True, "R", False), (False, "R", True)],
)
def test_a_heart_that_lies_against_the_tags_is_pointed_out(scripted, is_flipped, orientation, is_mirrored):
    pixels = np.fliplr(small_film()) if is_flipped else small_film()
    report = scripted().diagnose(dicom(pixels, PatientOrientation=[orientation, "F"]))
    notices = " ".join(report.notices)
    assert (report.views[0].mirrored, "dextrocardia" in notices) == (is_mirrored, is_mirrored)
    assert not (is_mirrored and "Sides are the patient's" in notices)


def test_outlines_lie_on_the_picture_as_it_is_stored(scripted):
    magda = scripted()
    usual = magda.diagnose(dicom(small_film()), heat_maps=True).views[0].outlines
    turned = magda.diagnose(dicom(np.fliplr(small_film()), PatientOrientation=["R", "F"]), heat_maps=True)
    assert np.mean(usual.right_lung, 0)[0] < 0.4 < 0.6 < np.mean(usual.left_lung, 0)[0]
    for organ, polygon in turned.views[0].outlines:
        assert np.allclose(polygon, [(1 - x, y) for x, y in getattr(usual, organ)], atol=1e-3)


def test_lung_that_is_off_the_film_is_pointed_out(scripted):
    def notices(image):
        return " ".join(scripted().diagnose(image, override_gate=True).notices)

    assert "cuts off part of the lungs, at the bottom" in notices(saved(small_film()[:200]))
    assert "cuts off" not in notices(chest())
