"""When a report states a side or a zone, and where they come from."""

import json
from io import BytesIO

import numpy as np
import pytest
from pydicom import dcmread

from magda.hospital.capture import secondary_capture
from magda.hospital.fhir import bundle
from magda.tools.compact.pointing import reliable_concepts
from tests.support.films import DATA, needs_data, saved, small_film
from tests.support.scripted import ScriptedClip


class PointingClip(ScriptedClip):
    def __init__(self, x, y, **info):
        super().__init__({"meniscus": 0.9}, **info)
        self.heat = np.zeros((50, 50), np.float32)
        self.heat[int(50 * y), int(50 * x)] = 1

    def heat_map(self, measurement, query):
        return self.heat


def read(scripted, pixels, x, y, **info):
    magda = scripted(tools=[PointingClip(x, y, **info)], guidelines="nih")
    study = magda.measure(saved(pixels), override_gate=True)
    return magda.interpret(study, heat_maps=True), study


def test_a_zone_is_that_of_the_patients_lungs_and_not_of_the_film(scripted):
    with_abdomen = np.pad(small_film(), ((0, 150), (0, 0)), mode="edge")
    assert "right middle zone" in read(scripted, small_film(), 0.2, 0.46)[0].findings_text
    assert "right lower zone" in read(scripted, with_abdomen, 0.2, 0.46)[0].findings_text


@pytest.mark.parametrize(
    ("info", "words"),
    [
        ({}, ", most marked in the right upper zone."),
        ({"tells_side": ()}, ", most marked in the upper zone."),
        ({"tells_zone": ()}, ", most marked in the right side of the chest."),
        ({"tells_side": (), "tells_zone": ()}, "meniscus."),
    ],
)
def test_only_what_the_tool_is_known_to_tell_is_stated(scripted, info, words):
    report, study = read(scripted, small_film(), 0.3, 0.2, **info)
    (finding,) = report["Effusion"].support()
    assert report.findings_text.endswith(words)
    assert (finding.location is None) == (len(info) == 2)
    assert finding.heat_map
    assert "None" not in json.dumps(bundle(report, study))


def test_a_peak_far_from_the_lungs_has_no_location(scripted):
    assert read(scripted, small_film(), 0.5, 0.99)[0]["Effusion"].support()[0].location is None


def test_a_mirrored_film_has_no_side_in_any_format(scripted):
    report, study = read(scripted, np.fliplr(small_film()), 0.3, 0.2)
    assert str(report["Effusion"].support()[0].location) == "upper zone"
    assert report.findings_text.endswith("most marked in the upper zone.")
    assert "its heat map peaks in the upper zone" in json.dumps(bundle(report, study))
    assert not dcmread(BytesIO(secondary_capture(report, study))).PatientOrientation


def test_the_table_of_pointing_is_that_of_the_shipped_weights_alone(compact):
    info = compact.tools[0].info
    assert "pleural-effusion" in info.tells_zone
    assert not {"lung-nodule", "lung-mass", "cardiomegaly", "pulmonary-fibrosis"} & (info.tells_side | info.tells_zone)
    assert not reliable_concepts("a site's own weights", "side")


@needs_data
def test_a_real_mirrored_film_gets_a_notice_and_no_side(compact):
    report = compact.diagnose(DATA / "faults" / "mirrored.png", heat_maps=True)
    locations = [finding.location for diagnosis in report.diagnoses for finding in diagnosis.findings]
    assert not any(location and location.side for location in locations)
    assert any("mirrored" in notice for notice in report.notices)
