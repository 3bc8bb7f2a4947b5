"""A mark is planted in a film, and each kind of encoder must find it where it is.

The networks here have any weights, so a finding's map is replaced by how much the mark changed each patch.
"""

import numpy as np
import pytest
from PIL import Image

from magda import Magda
from magda.imaging.reader import read_radiograph
from magda.reporting.location import locate
from magda.tools.smoothing import blurred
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
    before = magda.tools[0].measure(read_radiograph(saved(plain)))
    for x, y, side, zone in [(0.27, 0.25, "right", "upper"), (0.72, 0.7, "left", "lower")]:
        marked, (rows, columns) = plain.copy(), np.ogrid[:HEIGHT, :WIDTH]
        inside = (abs(columns - x * WIDTH) < 45) & (abs(rows - y * HEIGHT) < 45)
        marked[inside] = (255 * ((rows // 30 + columns // 30) % 2))[inside]
        view = magda.measure(saved(marked), override_gate=True).measured.views[0]
        (after,) = view.measurements.values()
        change = blurred(np.linalg.norm(after.grid - before.grid, axis=2) ** 2, 1.0)
        location = locate(change, after.region, view)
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


def test_every_tools_maps_lie_over_the_views_region(compact, biovil):
    both = compact.reconfigured([*biovil.tools, *compact.tools], None)
    report = both.diagnose(saved(Image.fromarray(real_film()).resize((800, 1100))), heat_maps=True)
    region = report.views[0].region
    for finding in report["Mass"].findings:
        rows, columns = np.shape(finding.heat_map)
        row = int((finding.location.y - region.top) / (region.bottom - region.top) * rows)
        column = int((finding.location.x - region.left) / (region.right - region.left) * columns)
        assert finding.heat_map[row][column] > 220
    assert report["Mass"].findings[1].heat_map[0] == [0] * 32  # BioViL-T does not see the top of this film.
