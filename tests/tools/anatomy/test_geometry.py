"""From maps to measures and zones, on a chest of rectangles whose right answers are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pydantic import TypeAdapter

from magda.imaging.radiograph import Radiograph, Region
from magda.tools.anatomy import MEASURES, Anatomy, Place
from magda.tools.anatomy.maps import anatomy_from_maps

RATIO = "cardiothoracic-ratio"
# Left, top, right and bottom, in hundredths of the film
RIGHT, LEFT, HEART = (10, 10, 40, 70), (60, 10, 90, 76), (35, 45, 75, 72)


def maps_of(right=RIGHT, left=LEFT, heart=HEART):
    maps = np.full((3, 100, 100), -8.0)
    for organ, (x0, y0, x1, y1) in zip(maps, (right, left, heart), strict=True):
        organ[y0:y1, x0:x1] = 8
    return maps


def anatomy_of(maps, mirrored=False):
    film = Radiograph(Image.new("L", (200, 100)), (2000, 1000))
    return anatomy_from_maps(maps[[1, 0, 2], :, ::-1] if mirrored else maps, mirrored, film)


def test_measures():
    found = anatomy_of(maps_of())
    assert set(found.measures) == set(MEASURES)
    assert found.measures == pytest.approx(
        {
            RATIO: 40 / 80,
            "lung-height-to-width": 63 / 160,
            "lung-area": 0.3 * 0.6 + 0.3 * 0.66,
            "lung-height-ratio": 60 / 66,
            "lung-area-ratio": 60 / 66,
            "diaphragm-height-difference": 6 / 63,
        },
        abs=1e-3,
    )
    assert found.lung_box() == pytest.approx((0.1, 0.1, 0.9, 0.76), abs=1e-3)


def test_a_mirrored_film_gets_no_measure_that_names_a_side():
    found = anatomy_of(maps_of(), mirrored=True)
    assert set(found.measures) == {RATIO, "lung-height-to-width", "lung-area"}


def test_the_result_survives_json():
    found = anatomy_of(maps_of(right=(0, 10, 40, 70)), mirrored=True)
    adapter = TypeAdapter(Anatomy)
    assert adapter.validate_json(adapter.dump_json(found)) == found


def test_a_stray_speck_and_a_hole_change_nothing():
    maps = maps_of()
    maps[0, 90:94, 1:5] = 8
    maps[0, 30:34, 20:24] = -8
    assert anatomy_of(maps) == anatomy_of(maps_of())


def split_lung():
    maps = maps_of()
    maps[0, 35:40] = -8
    return maps


@pytest.mark.parametrize(
    "maps",
    [
        maps_of(right=(0, 0, 0, 0)),
        maps_of(right=(25, 10, 35, 30)),
        maps_of(right=(10, 50, 40, 95)),
        maps_of(right=LEFT, left=RIGHT),
        maps_of(right=(2, 10, 15, 70), left=(85, 10, 98, 70)),
        split_lung(),
        maps_of().clip(max=0.5),
    ],
    ids=["missing", "tiny", "not level", "crossed", "far apart", "in pieces", "unsure"],
)
def test_implausible_lungs_give_nothing(maps):
    found = anatomy_of(maps)
    assert not found.plausible
    assert (found.measures, found.outlines(), found.lung_box(), found.place_of(0.3, 0.3)) == ({}, {}, None, None)
    assert found.weights(Region(), (4, 4)) is None


@pytest.mark.parametrize("heart", [(0, 0, 0, 0), (45, 45, 55, 72), (35, 5, 75, 30), (5, 45, 40, 72), (11, 45, 89, 72)])
def test_an_implausible_heart_gives_no_ratio_and_leaves_the_lungs(heart):
    found = anatomy_of(maps_of(heart=heart))
    assert set(found.outlines()) == {"right_lung", "left_lung"}
    assert RATIO not in found.measures
    assert "lung-area" in found.measures


def test_a_heart_with_a_hidden_border_is_drawn_and_not_measured():
    maps = maps_of()
    maps[2, 45:72, 75:88] = -0.5
    found = anatomy_of(maps)
    assert found.heart
    assert RATIO not in found.measures


def test_a_hidden_chest_wall_gives_no_ratio():
    maps = maps_of()
    maps[0, 10:70, 10:22] = -0.5
    found = anatomy_of(maps)
    assert found.plausible
    assert RATIO not in found.measures


def test_half_a_chest_is_cut_off():
    found = anatomy_of(maps_of(right=(0, 0, 0, 0), left=(0, 10, 60, 76)))
    assert (found.plausible, found.cut_off) == (False, ("left",))


def test_lungs_with_a_hidden_base_have_zones_and_no_measures():
    maps = maps_of()
    maps[0, 45:70, 10:40] = 0.5
    found = anatomy_of(maps)
    assert found.plausible
    assert found.measures == {}


def test_the_ratio_survives_a_lost_corner_and_not_a_lost_chest_wall():
    maps = maps_of(right=(1, 10, 40, 70))
    maps[0, 62:70, 0] = 8
    corner, wall = anatomy_of(maps), anatomy_of(maps_of(right=(0, 10, 40, 70)))
    assert corner.cut_off == wall.cut_off == ("left",)
    assert corner.measures[RATIO] == pytest.approx(40 / 90, abs=1e-3)
    assert wall.measures == {}


@pytest.mark.parametrize(
    ("x", "y", "place"),
    [
        (0.2, 0.15, Place("right", "upper")),
        (0.8, 0.4, Place("left", "middle")),
        (0.5, 0.6, Place("midline", "lower")),
        (0.2, 0.8, Place("right", "lower")),
        (0.2, 0.95, None),
        (float("nan"), 0.5, None),
    ],
)
def test_places(x, y, place):
    assert anatomy_of(maps_of()).place_of(x, y) == place
    assert anatomy_of(maps_of(), mirrored=True).place_of(x, y) == (place and Place(None, place.zone))


def test_places_follow_the_patient_and_not_the_film():
    found = anatomy_of(maps_of((2, 50, 20, 90), (28, 50, 46, 92), (16, 72, 38, 90)))
    assert found.place_of(0.4, 0.55) == Place("left", "upper")


def test_the_base_of_a_small_lung_is_its_lower_zone():
    found = anatomy_of(maps_of(right=(10, 10, 40, 46)))
    assert found.place_of(0.2, 0.42) == Place("right", "lower")
    assert found.place_of(0.8, 0.42) == Place("left", "middle")
    lower = found.weights(Region(), (10, 10), "lower", "right")
    assert lower.sum() / 100 == pytest.approx(0.3 * 0.12, abs=0.003)


def test_weights_lie_on_the_named_part():
    found = anatomy_of(maps_of())
    upper_right = found.weights(Region(), (20, 10), "upper", "right")
    expected = np.zeros((20, 10))
    expected[2:6, 1:4] = 1
    assert upper_right == pytest.approx(expected, abs=0.11)
    perihilar = found.weights(Region(), (20, 20), "perihilar")
    assert (perihilar[8, 7], perihilar[8, 12], perihilar[8, 2], perihilar[2, 7]) == (1, 1, 0, 0)


@settings(max_examples=25)
@given(st.floats(-0.2, 0.4), st.floats(0.6, 1.2), st.integers(1, 30), st.integers(1, 30), st.booleans())
def test_the_parts_add_up_to_the_lungs(start, end, rows, columns, mirrored):
    found = anatomy_of(maps_of(), mirrored)

    def weights(**part):
        return found.weights(Region(start, start, end, end), (rows, columns), **part)

    whole = weights()
    assert whole.shape == (rows, columns)
    assert 0 <= whole.min() <= whole.max() <= 1
    for zones in (("upper", "middle", "lower"), ("perihilar", "peripheral")):
        assert np.allclose(sum(weights(zone=zone) for zone in zones), whole, atol=1e-6)
    assert np.allclose(weights(side="left") + weights(side="right"), whole, atol=1e-6)
