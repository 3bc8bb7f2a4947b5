"""The view that holds both lungs, and who keeps the reference's crop."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from magda.calibration.model import Calibration
from magda.imaging.radiograph import Region
from magda.imaging.reader import read_radiograph
from magda.tools.clip.biovil.tool import centre_crop
from magda.tools.clip.framing import holding_lungs
from tests.support.films import saved, small_film

starts, ends = st.floats(0, 0.4), st.floats(0.6, 1)
boxes = st.builds(Region, starts, starts, ends, ends)


def holds(outer, inner, slack=0.0):
    return all(np.subtract(inner, outer) * [1, 1, -1, -1] >= -slack)


@given(boxes, boxes)
def test_the_view_holds_the_lungs_and_changes_only_a_crop_that_cuts_them(crop, lungs):
    view = holding_lungs(crop, lungs)
    assert holds(Region(), view)
    assert holds(view, lungs, slack=1e-9)
    assert view == crop or not holds(crop, lungs)


def test_a_crop_is_moved_before_it_is_widened():
    view = holding_lungs(Region(0.1, 0.2, 0.9, 0.8), Region(0.2, 0.1, 0.8, 0.6))
    assert view == pytest.approx((0.1, 0.085, 0.9, 0.685))


def tall_film():
    """Its lungs lie above the centre crop's top."""
    return saved(np.pad(small_film(), ((0, 120), (0, 0)), mode="edge"))


def test_lungs_that_the_crop_holds_give_the_same_numbers(biovil):
    image = saved(np.pad(small_film(), 40))
    measurement = biovil.measure(image, override_gate=True).measured.views[0].measurements["biovil-t"]
    assert np.array_equal(measurement.vector, biovil.tools[0].measure(read_radiograph(image)).vector)


def test_a_published_method_keeps_the_crop_even_for_a_study_measured_without_it(biovil):
    study = biovil.measure(tall_film(), override_gate=True)
    lungs, crop = study.measured.views[0].anatomy.lung_box(), centre_crop(study.images[0].radiograph)
    compiled, xplainer = (
        Region(**dict(biovil.interpret(study, method=biovil.method(name)).views[0].region))
        for name in ("compiled", "xplainer")
    )
    assert (holds(crop, lungs), holds(compiled, lungs), xplainer) == (False, True, crop)


@pytest.mark.parametrize(("stated", "is_moved"), [({}, False), ({"view": "lungs"}, True)])
def test_a_calibration_keeps_the_view_that_it_was_fitted_with(biovil, stated, is_moved):
    encoder = {"name": "biovil-t", "digest": biovil.tools[0].info.digest, "psi": 0.5} | stated
    calibration = Calibration(encoders=[encoder], guidelines="nih", data="", diseases=[])
    study = biovil.reconfigured(biovil.tools, calibration).measure(tall_film(), override_gate=True)
    region = study.measured.views[0].measurements["biovil-t"].region
    assert (region != centre_crop(study.images[0].radiograph)) == is_moved
