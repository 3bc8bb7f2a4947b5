"""The shipped network, on generated films and on pydicom-data's real one."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageOps

from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph
from magda.imaging.reader import read_radiograph
from magda.tools.anatomy import MEASURES, AnatomyTool, Place
from tests.support.films import DATA, dicom, needs_data, real_film

RATIO = "cardiothoracic-ratio"


@pytest.fixture(scope="module")
def tool(context):
    return AnatomyTool(context)


def film_of(pixels):
    picture = Image.fromarray(np.ascontiguousarray(pixels))
    return Radiograph(picture, picture.size)


def test_a_real_film_gets_its_outlines_and_every_measure(tool):
    found = tool.measure(film_of(real_film()))
    assert set(found.outlines()) == {"right_lung", "left_lung", "heart"}
    assert set(found.measures) == set(MEASURES)
    assert found.lung_box() == pytest.approx((0.06, 0.06, 0.92, 0.8), abs=0.04)
    assert found.measures[RATIO] == pytest.approx(0.5, abs=0.04)
    assert (found.mirrored, found.cut_off) == (False, ())


@pytest.mark.parametrize("seed", range(12))
def test_phantoms_are_outlined_and_their_mirror_images_caught(tool, seed):
    pixels = np.asarray(phantom(seed, 256).picture)
    found, mirrored = tool.measure(film_of(pixels)), tool.measure(film_of(pixels[:, ::-1]))
    assert (found.mirrored, mirrored.mirrored) == (False, True)
    assert found.cut_off == ()
    assert found.place_of(0.3, 0.2) == Place("right", "upper")
    assert mirrored.place_of(0.3, 0.2) == Place(None, "upper")
    assert mirrored.measures[RATIO] == pytest.approx(found.measures[RATIO], abs=0.005)


def test_tags_that_declare_a_mirror_image_give_the_sides_back(tool):
    declared = tool.measure(read_radiograph(dicom(real_film()[:, ::-1], PatientOrientation=["R", "F"])))
    assert not declared.mirrored
    assert declared.place_of(0.25, 0.45).side == "right"  # in the picture that the reader has flipped back
    contradicted = tool.measure(read_radiograph(dicom(real_film(), PatientOrientation=["R", "F"])))
    assert contradicted.mirrored


def test_a_border_moves_the_outlines_and_changes_no_measure(tool):
    picture = Image.fromarray(real_film()).resize((400, 400))
    plain = tool.measure(film_of(picture))
    framed = tool.measure(film_of(ImageOps.expand(picture, (300, 20, 100, 180), 255)))
    expected = (np.array(plain.lung_box()) * 400 + [300, 20, 300, 20]) / [800, 600, 800, 600]
    assert framed.lung_box() == pytest.approx(expected, abs=0.01)
    assert framed.measures == pytest.approx(plain.measures, abs=0.03)


@pytest.mark.parametrize(
    ("edge", "kept"),
    [("top", np.s_[220:]), ("bottom", np.s_[:520]), ("left", np.s_[:, 200:]), ("right", np.s_[:, :-200])],
)
def test_lung_that_leaves_the_film_is_reported_and_not_measured(tool, edge, kept):
    found = tool.measure(film_of(real_film()[kept]))
    assert found.cut_off == (edge,)
    assert "lung-area" not in found.measures
    assert edge in {"top", "bottom"} or RATIO not in found.measures


@pytest.mark.parametrize(
    "pixels",
    [
        lambda: np.zeros((200, 200), np.uint8),
        lambda: np.full((1, 1), 255, np.uint8),
        lambda: np.random.default_rng(0).integers(256, size=(300, 200), dtype=np.uint8),
        lambda: np.rot90(real_film()),
        lambda: real_film()[::-1],
    ],
    ids=["blank", "one pixel", "noise", "sideways", "upside down"],
)
def test_what_is_no_upright_chest_gets_no_outline_and_no_number(tool, pixels):
    found = tool.measure(film_of(pixels()))
    assert (found.plausible, found.outlines(), found.measures, found.mirrored) == (False, {}, {}, False)


def test_a_warm_start_imports_neither_torch_nor_scipy(tool, context):
    script = f"""
import sys
from magda.imaging.phantom import phantom
from magda.settings import load_settings
from magda.tools import ToolContext
from magda.tools.anatomy import AnatomyTool
context = ToolContext.from_settings(load_settings(cache={str(context.disk_cache.folder)!r}))
assert AnatomyTool(context).measure(phantom(0)).plausible
print(sorted({{"torch", "scipy"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@needs_data
def test_a_mirrored_film_with_a_pneumothorax_is_caught(tool):
    assert tool.measure(read_radiograph((DATA / "faults" / "mirrored.png").read_bytes())).mirrored
    assert not tool.measure(read_radiograph((DATA / "faults" / "study-2019.dcm").read_bytes())).mirrored
