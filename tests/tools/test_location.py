"""A mark is planted in a film, and each kind of encoder must find it where it is.

The networks here have any weights, so a finding's map is replaced by how much the mark changed each patch.
"""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from magda import Magda
from magda.agents.location import locate
from magda.imaging.reader import read_radiograph
from magda.tools.encoder import Axis
from tests.support import library_models
from tests.support.films import dicom, real_film, saved

WIDTH, HEIGHT = 1300, 1000  # not square, so that a crop has an offset


@pytest.fixture(params=["compact", "biovil", *library_models.FAMILIES])
def magda(request, twin, tmp_path):
    if request.param in library_models.FAMILIES:
        return Magda(encoder=library_models.FAMILIES[request.param](tmp_path / "model", twin)[0], precision="float32")
    return request.getfixturevalue(request.param)


def test_a_planted_mark_is_found_in_its_place(magda):
    plain = np.asarray(Image.fromarray(real_film()).resize((WIDTH, HEIGHT)))
    before = magda.encoder.embed(read_radiograph(saved(plain)))
    for x, y, side, zone in [(0.27, 0.25, "right", "upper"), (0.72, 0.7, "left", "lower")]:
        marked, (rows, columns) = plain.copy(), np.ogrid[:HEIGHT, :WIDTH]
        inside = (abs(columns - x * WIDTH) < 45) & (abs(rows - y * HEIGHT) < 45)
        marked[inside] = (255 * ((rows // 30 + columns // 30) % 2))[inside]
        after = magda.encoder.embed(film := read_radiograph(saved(marked)))
        change = replace(after, patches=np.linalg.norm(after.patches - before.patches, axis=2, keepdims=True) ** 2)
        location = locate(magda.tool.heat_map(change, Axis(None, np.ones(1))), after.region, film)
        assert (location.side, location.zone) == (side, zone)
        assert (location.x, location.y) == pytest.approx((x, y), abs=0.07)


def test_a_mirrored_film_swaps_the_sides(scripted):
    def side(orientation):
        report = scripted(default=0.9).diagnose(dicom(PatientOrientation=orientation))
        return report.diagnoses[0].findings[0].location.side

    assert (side(["L", "F"]), side(["R", "F"])) == ("left", "right")


def test_maps_are_given_only_on_request(scripted):
    plain, mapped = (
        scripted().diagnose(dicom(), heat_maps=wanted).diagnoses[0].findings[0] for wanted in (False, True)
    )
    assert (plain.heat_map, mapped.heat_map[0][0], mapped.heat_map[-1][-1]) == (None, 0, 255)
