"""magda from Python."""

import io
import json
import shutil
from datetime import datetime

import numpy as np
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from magda import Magda, MagdaError, Report
from magda.errors import NotAllowedError
from magda.settings import Settings, load_settings
from tests.support.films import RG1, SAMPLES, chest, dataset, real_film, saved, written
from tests.support.histories import report as earlier_report
from tests.support.scripted import ScriptedClip, ScriptedLLM

OWN = {"name": "Silicosis", "findings": ["small nodules"]}


def turned_jpeg():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(Image.fromarray(real_film()).transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)


def without_file_meta():
    film = dataset(real_film())
    del film.file_meta
    return film


# Each gives what Python callers pass, and the file that it stands for.
FORMS = {
    "array": lambda: (real_film(), saved(real_film())),
    "deep array": lambda: (deep := real_film().astype(np.uint16) * 16, saved(deep)),
    "float array": lambda: (real_film() / 255 - 0.5, saved(real_film().astype(np.uint16))),
    "channel first": lambda: (real_film()[None], saved(real_film())),
    "colour array": lambda: (np.stack([real_film()] * 3, 2), saved(real_film())),
    "picture": lambda: (Image.fromarray(real_film()), saved(real_film())),
    "turned picture": lambda: (Image.open(io.BytesIO(turned_jpeg())), turned_jpeg()),
    "data set": lambda: (pydicom.dcmread(RG1), RG1),
    "compressed data set": lambda: (pydicom.dcmread(SAMPLES / "RG1_J2KI.dcm"), SAMPLES / "RG1_J2KI.dcm"),
    "built data set": lambda: (without_file_meta(), written(dataset(real_film()))),
    "open file": lambda: (io.BytesIO(RG1.read_bytes()), RG1),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_image_in_any_form_gives_its_files_report(compact, form):
    image, file = FORMS[form]()
    scores, expected = ([diagnosis.score for diagnosis in compact.diagnose(given).diagnoses] for given in (image, file))
    assert scores == pytest.approx(expected, abs=0.01)


strange = st.sampled_from(
    [
        *(0, 1.5, True, object(), {"a": 1}, {1: object()}, [], [None], [[chest()]], "", "\0", "x" * 5000, b"junk"),
        *(
            np.zeros(5),
            np.zeros((2, 300, 300)),
            np.zeros((300, 300), bool),
            np.zeros((0, 0)),
            np.full((300, 300), np.nan),
        ),
        *(io.StringIO("text"), Image.new("L", (0, 0)), pydicom.Dataset(), range(3)),
    ]
)


@pytest.fixture
def magda(scripted):
    return scripted()


@given(st.sampled_from(["images", "guidelines", "method", "history", "prior_image", "study_time"]), strange)
def test_anything_else_is_a_magda_error(magda, argument, value):
    arguments = {"images": chest(), "history": {"events": []} if argument == "study_time" else None, argument: value}
    if argument != "images" and isinstance(value, str) and not value:
        assert magda.diagnose(**arguments).no_finding  # An empty text counts as left out.
    else:
        with pytest.raises(MagdaError):
            magda.diagnose(**arguments)


def test_guidelines_may_be_a_dict_and_a_time_a_datetime(scripted):
    history = io.BytesIO(json.dumps({"events": [earlier_report("Silicosis.")]}).encode())
    report = scripted({"nodules": 0.9}).diagnose(chest(), OWN, history=history, study_time=datetime(2025, 3, 14, 12))
    assert (report["silicosis"].verdict, report["Silicosis"].history.trend) == ("present", "persisting")


def test_many_studies_get_a_report_each_and_one_refusal_loses_none(compact):
    first, refused, third = compact.diagnose_many(iter([RG1, b"junk", [chest(1), chest(2)]]))
    assert (first, third) == (compact.diagnose(RG1), compact.diagnose([chest(1), chest(2)]))
    assert isinstance(refused, MagdaError)
    with pytest.raises(MagdaError, match="list of studies"):
        compact.diagnose_many(str(RG1))


def test_images_that_nothing_ties_together_are_not_merged_in_silence(scripted):
    assert "2 frontal images were read together" in scripted().diagnose([chest(0), chest(1)]).notices[-1]
    views = [written(dataset(real_film(), StudyInstanceUID="1.2.3")) for _ in range(2)]
    assert not any("read together" in notice for notice in scripted().diagnose(views).notices)


def test_a_report_is_short_to_print_and_safe_in_a_notebook(scripted):
    report = scripted(default=0.9).diagnose(chest(), OWN | {"name": "<script>alert(1)</script>"})
    assert repr(report) == str(report) == "<Report by custom: Possible <script>alert(1)</script>. (1 in .notices)>"
    assert "&lt;script&gt;" in report._repr_html_()
    assert "<script" not in report._repr_html_()
    assert Report.model_validate_json(report.model_dump_json()) == report
    with pytest.raises(KeyError, match="is not among"):
        report["Silicosis"]


OVERRIDES = {"installed_plans_only": True, "method": "live", "guidelines": "nih", "workers": 7, "api_keys": "k" * 16}


@settings(max_examples=12)
@given(st.sets(st.sampled_from(sorted(OVERRIDES))))
def test_keywords_override_the_settings_beside_them(fresh_cache, names):
    overrides, base = {name: OVERRIDES[name] for name in names}, load_settings(cache=fresh_cache, queue=5)
    magda = Magda(base, tools=[ScriptedClip()], llm=ScriptedLLM(), **overrides)
    assert magda.settings == Settings(cache=fresh_cache, queue=5, **overrides)
    if "installed_plans_only" in names:
        with pytest.raises(NotAllowedError):
            magda.diagnose(chest(), OWN)


@settings(max_examples=5)
@given(st.lists(st.sampled_from(["haze", "lines", "nodules"]), min_size=1, unique=True))
def test_a_compiled_plan_outlives_the_cache(scripted, fresh_cache, findings):
    guidelines = {"name": "Silicosis", "findings": findings}
    first = scripted().diagnose(chest(), guidelines)
    shutil.rmtree(fresh_cache / "values")
    later = scripted(llm=ScriptedLLM(lambda *_: pytest.fail("compiled again")))
    assert later.diagnose(chest(), guidelines) == first


@pytest.mark.parametrize("wrong", [{"override_gate": "false"}, {"study_time": "garbage"}])
def test_a_wrong_option_is_not_taken_for_another(scripted, wrong):
    with pytest.raises(MagdaError, match=next(iter(wrong))):
        scripted().diagnose(chest(), **wrong)


def test_a_missing_plan_and_wrong_tools_are_magda_errors(scripted, tmp_path):
    with pytest.raises(MagdaError, match="cannot be read"):
        scripted().diagnose(chest(), tmp_path / "none.plan.yaml")
    with pytest.raises(MagdaError, match="Give names as `encoder`"):
        scripted(tools=["compact"])
    with pytest.raises(MagdaError, match="named twice"):
        scripted(tools=scripted().tools * 2)
