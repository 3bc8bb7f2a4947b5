"""A mark is planted in a film, and each kind of encoder must find it where it is.

The networks here have any weights, so a finding's map is replaced by how much the mark changed each patch.
"""

from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from pydicom import dcmread

from magda import Magda
from magda.hospital.capture import secondary_capture
from magda.imaging.reader import read_radiograph
from magda.reporting.location import locate, peak_of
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
    (tool,) = magda.tools
    before = tool.measure(read_radiograph(saved(plain)))
    view = magda.measure(saved(plain), override_gate=True).measured.views[0]
    for x, y, side, zone in [(0.27, 0.25, "right", "upper"), (0.72, 0.7, "left", "lower")]:
        marked, (rows, columns) = plain.copy(), np.ogrid[:HEIGHT, :WIDTH]
        inside = (abs(columns - x * WIDTH) < 45) & (abs(rows - y * HEIGHT) < 45)
        marked[inside] = (255 * ((rows // 30 + columns // 30) % 2))[inside]
        after = tool.measure(read_radiograph(saved(marked)))
        change = blurred(np.linalg.norm(after.grid - before.grid, axis=2) ** 2, 1.0)
        location = locate(change, after.region, view, tells_side=True, tells_zone=True)
        assert (location.side, location.zone) == (side, zone)
        assert (location.x, location.y) == pytest.approx((x, y), abs=0.07)


def off_centre_film(orientation):
    """One patient's film beside a border, stored the way round that `orientation` says."""
    pixels = np.pad(real_film(), ((0, 0), (300, 0)))
    return dicom(pixels[:, ::-1] if orientation == "R" else pixels, PatientOrientation=[orientation, "F"])


def locations_in(report):
    return [finding.location for diagnosis in report.diagnoses for finding in diagnosis.findings]


def test_a_mirrored_film_has_the_patients_sides_and_the_stored_pictures_coordinates(compact, biovil):
    both = compact.reconfigured([*biovil.tools, *compact.tools], None)
    usual, mirrored = (both.diagnose(off_centre_film(orientation), heat_maps=True) for orientation in "LR")
    assert mirrored.impression == usual.impression
    assert [any("mirrored" in notice for notice in report.notices) for report in (usual, mirrored)] == [False, True]

    region, flipped = usual.views[0].region, mirrored.views[0].region
    assert (flipped.left, flipped.right) == pytest.approx((1 - region.right, 1 - region.left))
    assert flipped.left != pytest.approx(region.left, abs=0.1)
    for expected, finding in zip(usual["Mass"].findings, mirrored["Mass"].findings, strict=True):
        assert finding.probability == expected.probability
        assert np.array_equal(finding.heat_map, np.fliplr(expected.heat_map))
    expected, location = (next(filter(None, locations_in(report))) for report in (usual, mirrored))
    assert str(location) == str(expected)
    assert location.x == pytest.approx(1 - expected.x, abs=2e-4)


def test_a_mirrored_films_preview_is_the_stored_picture(scripted):
    def preview(orientation):
        url = scripted().diagnose(off_centre_film(orientation), previews=True).views[0].preview
        return np.asarray(Image.open(BytesIO(b64decode(url.partition(",")[2]))), int)

    assert np.abs(preview("R") - np.fliplr(preview("L"))).mean() < 2


def test_a_mirrored_films_overlay_is_drawn_on_the_stored_picture(compact):
    def overlay(orientation):
        study = compact.measure(off_centre_film(orientation))
        image = dcmread(BytesIO(secondary_capture(compact.interpret(study, heat_maps=True), study)))
        assert image.PatientOrientation == [orientation, "F"]
        return image.pixel_array[:800].astype(int)  # without the caption

    usual, mirrored = overlay("L"), np.fliplr(overlay("R"))
    usual_amber, mirrored_amber = (pixels[..., 0] - pixels[..., 2] > 30 for pixels in (usual, mirrored))
    assert np.median(np.abs(mirrored - usual)) <= 1
    assert (usual_amber & mirrored_amber).sum() > 0.7 * usual_amber.sum() > 0


def test_maps_are_given_only_on_request(scripted):
    plain, mapped = (
        scripted().diagnose(dicom(), heat_maps=wanted).diagnoses[0].findings[0] for wanted in (False, True)
    )
    assert (plain.heat_map, mapped.heat_map[0][0], mapped.heat_map[-1][-1]) == (None, 0, 255)


def test_every_tools_maps_lie_over_the_views_region(compact, biovil):
    both = compact.reconfigured([*biovil.tools, *compact.tools], None)
    study = both.measure(saved(Image.fromarray(real_film()).resize((800, 1100))))
    report = both.interpret(study, heat_maps=True)
    region = report.views[0].region
    (routed,) = (each for each in both.route(both.plan(), both.method()) if each.planned.name == "Mass")
    for asked, finding in zip(routed.findings, report["Mass"].findings, strict=True):
        measurement = study.measured.views[0].measurements[finding.tool]
        x, y = peak_of(asked.tool.heat_map(measurement, asked.query), measurement.region)
        rows, columns = np.shape(finding.heat_map)
        row = int((y - region.top) / (region.bottom - region.top) * rows)
        column = int((x - region.left) / (region.right - region.left) * columns)
        assert finding.heat_map[row][column] > 220
    assert report["Mass"].findings[1].heat_map[-1] == [0] * 32  # BioViL-T does not see the bottom of this film.
