"""Diseases that only a guideline describes: findings with a place or a measure, judged against normal films."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from magda.calibration.reference import cut_off
from magda.errors import InputError
from magda.guidelines.model import MEASURE_RANGES, Where
from magda.tools.anatomy import MEASURES, Anatomy
from magda.tools.compact.tool import OUTPUTS
from magda.tools.measured import MeasuredStudy
from magda.tools.protocol import Pattern
from tests.support.films import RG1
from tests.support.scripted import ScriptedClip

RATIO = "cardiothoracic-ratio"


def finding(name, role="supporting", **queries):
    words = {"positive": f"There is {name}.", "negative": f"There is no {name}.", "means": "a", "absence": "b"}
    return {"name": name, "role": role, **words, **queries}


def described(*findings, **more):
    return {"diseases": [{"name": "Novel", "findings": list(findings), "sufficient": 1, "explains": {}, **more}]}


@pytest.fixture(scope="module")
def study(compact):
    return compact.measure(RG1)


def with_view(study, **changes):
    return replace(study, measured=MeasuredStudy([replace(study.measured.views[0], **changes)]))


def with_infiltrate(study, rows, columns):
    """The film's own lungs, with the pattern in only this part of the picture."""
    measurement = study.measured.views[0].measurements["compact"]
    grid = np.full_like(measurement.grid, -9)
    grid[rows, columns, OUTPUTS["lung-infiltrate"]] = 9
    return with_view(study, measurements={"compact": replace(measurement, grid=grid)})


def diagnosis(magda, study, guidelines, method=None):
    method = magda.method(method)
    return magda.interpret(study, magda.plan(guidelines), method).diagnoses[0]


@pytest.mark.parametrize(
    ("where", "verdict"),
    [
        ({"zone": "upper"}, "present"),
        ({"zone": "lower"}, "absent"),
        ({"zone": "upper", "side": "right"}, "present"),
        ({"side": "left"}, "absent"),
        ({"zone": "upper", "side": "one"}, "present"),
        ({"zone": "upper", "side": "both"}, "absent"),
    ],
)
def test_a_pattern_counts_only_in_its_place(compact, study, where, verdict):
    in_right_upper_zone = with_infiltrate(study, slice(0, 9), slice(0, 11))
    guidelines = described(finding("patches", concept="lung-infiltrate", where=where))
    result = diagnosis(compact, in_right_upper_zone, guidelines)
    assert result.verdict == verdict
    assert result.findings[0].name.startswith("a pattern like lung infiltrate")
    assert (result.findings[1].name, result.findings[1].state) == ("patches", "unassessed")


@pytest.mark.parametrize("change", [{"mirrored": True}, {"right_lung": None}])
def test_a_place_that_cannot_be_found_is_not_called_clear(compact, study, change):
    clear = with_infiltrate(study, slice(0, 0), slice(0, 0))
    lost = with_view(clear, anatomy=replace(clear.measured.views[0].anatomy, **change))
    placed = finding("patches", concept="lung-infiltrate", where={"side": "left"})
    guidelines = described(placed, finding("a hernia", concept="diaphragmatic-hernia"))
    assert diagnosis(compact, clear, guidelines).verdict == "absent"
    assert diagnosis(compact, lost, guidelines).verdict == "undetermined"


@given(st.floats(0.3, 0.8), st.sampled_from(["above", "below"]))
def test_a_measure_is_held_against_the_guidelines_own_limit(compact, study, ratio, direction):
    guidelines = described(finding("a heart", "decisive", measure="cardiothoracic-ratio", **{direction: "55%"}))
    result = diagnosis(compact, with_view(study, anatomy=Anatomy(measures={"cardiothoracic-ratio": ratio})), guidelines)
    (measure,) = [finding for finding in result.findings if finding.counted]
    assert (measure.kind, measure.tool, measure.value) == ("measure", "anatomy", round(ratio, 3))
    if abs(ratio - 0.55) > 1e-6:
        assert (result.verdict == "present") == ((ratio > 0.55) == (direction == "above"))
    assert diagnosis(compact, with_view(study, anatomy=Anatomy()), guidelines).verdict == "undetermined"


def test_a_measure_needs_a_known_name_and_one_limit(compact):
    assert MEASURE_RANGES.keys() <= MEASURES.keys()
    impossible = {"measure": "cardiothoracic-ratio", "above": 55}
    for wrong in ({"measure": "cardiothoracic-ratio"}, {"above": 1}, {"measure": "girth", "above": 1}, impossible):
        with pytest.raises(InputError, match="measure"):
            compact.plan(described(finding("x", **wrong)))


roles = st.lists(st.sampled_from(["decisive", "supporting", "against"]), min_size=2, max_size=2)


@given(st.sampled_from([None, 0.1, 0.3]), roles)
def test_the_whole_rule_flags_the_stated_share_of_normal_films(compact, study, false_alarms, roles):
    """Each film of the reference is played back through the pipeline."""
    concepts = ["lung-nodule", "consolidation", "pleural-effusion"]
    # The words alone route them, so that the disease is a described one even with no stated rate.
    findings = [
        finding(name.replace("-", " "), role) for name, role in zip(concepts, ["supporting", *roles], strict=True)
    ]
    plan = compact.plan(described(*findings, false_alarms=false_alarms))
    (disease,) = compact.route(plan, compact.method())
    view = study.measured.views[0]
    flagged = 0
    for vector in (measurement.vector for measurement in disease.reference.measurements):
        normal = replace(view, measurements={"compact": replace(view.measurements["compact"], vector=vector)})
        flagged += compact.conclude(MeasuredStudy([normal]), plan).conclusions[0].decision.is_present
    assert flagged == disease.limit.flagged
    assert 0.5 <= flagged / disease.limit.films / (false_alarms or 0.05) <= 1


def test_tuberculosis_is_judged_by_its_description_at_each_sets_own_rate(compact):
    screening, emergency = (compact.diagnose(RG1, name) for name in ("tb", "emergency"))
    assert screening["Tuberculosis"].false_alarms == pytest.approx(0.3, abs=0.015)
    assert emergency["Tuberculosis"].false_alarms == pytest.approx(0.05, abs=0.01)
    assert {report["Tuberculosis"].urgency for report in (screening, emergency)} == {"soon"}
    assert not screening.calibrated
    assert "NOT CALIBRATED with labelled cases: Tuberculosis." in screening.notices[0]


def test_a_finding_that_a_calibrated_disease_rests_on_keeps_its_one_threshold(compact):
    guidelines = described(finding("fluid", concept="pleural-effusion"), false_alarms=0.3)
    guidelines["diseases"].append({"use": "pleural effusion"})
    novel, effusion = compact.diagnose(RG1, guidelines).diagnoses
    assert novel.findings[0].threshold == effusion.findings[0].threshold
    assert effusion.performance


def test_an_unvalidated_clip_decides_only_what_the_patterns_hardly_touch(scripted, compact):
    magda = scripted(tools=[ScriptedClip(default=0.9), *compact.tools])
    assert {f.tool for f in magda.diagnose(RG1, "tb")["Tuberculosis"].findings if f.counted} == {"compact"}
    signs = [finding("free air", "decisive"), finding("a wall"), finding("fluid", concept="pleural-effusion")]
    (result,) = magda.diagnose(RG1, described(*signs, sufficient=2)).diagnoses
    assert (result.verdict, result.false_alarms) == ("present", None)


def test_the_published_methods_use_no_anatomy(compact, study):
    guidelines = described(
        finding("patches", concept="lung-infiltrate", where="upper"),
        finding("a heart", measure="cardiothoracic-ratio", above=0.5),
    )
    assessed = [f.name for f in diagnosis(compact, study, guidelines, "xplainer").findings if f.tool]
    assert assessed == ["a resemblance to films with lung infiltrate"]


@given(st.lists(st.integers(-9, 9), min_size=2), st.integers(0, 30))
def test_no_more_values_pass_a_cut_off_than_asked(values, films):
    assert np.sum(np.array(values) > cut_off(np.array(values, float), films)) <= films


def test_the_shipped_reference_knows_every_place(compact):
    (disease,) = compact.route(compact.plan("tb"), compact.method())
    assert disease.reference.covers(Pattern("atelectasis", Where(zone="perihilar", side="both")))


def with_ratio(study, *ratios_and_ap):
    view = study.measured.views[0]
    views = [replace(view, anatomy=Anatomy(measures={RATIO: ratio}), is_ap=is_ap) for ratio, is_ap in ratios_and_ap]
    return replace(study, measured=MeasuredStudy(views))


def test_one_supporting_measure_does_not_diagnose_what_no_tool_can_see(compact, study):
    guidelines = described(finding("a knob"), finding("a heart", measure=RATIO, below=0.5), sufficient=2)
    assert diagnosis(compact, with_ratio(study, (0.44, False)), guidelines).verdict == "undetermined"


@pytest.mark.parametrize("concept", [None, "cardiomegaly"])
def test_the_authors_limit_is_not_overruled_by_a_model(scripted, compact, concept):
    magda = scripted(tools=[ScriptedClip(default=0.1), *compact.tools])
    guidelines = described(finding("a heart", "decisive", measure=RATIO, above=0.6, concept=concept))
    assert diagnosis(magda, with_ratio(magda.measure(RG1), (0.7, False)), guidelines).verdict == "present"


def test_a_ratio_comes_from_an_ap_view_only_for_want_of_another_and_then_with_a_caveat(compact, study):
    guidelines = described(finding("a heart", "decisive", measure=RATIO, above=0.5))
    assert diagnosis(compact, with_ratio(study, (0.58, True), (0.45, False)), guidelines).verdict == "absent"
    assert "AP view" in diagnosis(compact, with_ratio(study, (0.58, True)), guidelines).caveats[0]


def test_a_pattern_that_spills_over_from_the_other_lung_is_not_found(compact, study):
    measurement = study.measured.views[0].measurements["compact"]
    grid = np.zeros_like(measurement.grid)
    grid[:, :12] = 4
    spilling = with_view(study, measurements={"compact": replace(measurement, grid=grid)})
    guidelines = [described(finding("air", concept="pneumothorax", where=side)) for side in ("right", "left")]
    assert [diagnosis(compact, spilling, each).verdict for each in guidelines] == ["present", "absent"]


def test_tuberculosis_is_only_possible_and_is_not_denied_with_the_apices_off_the_film(compact, study):
    assert compact.interpret(study, compact.plan("tb")).impression.startswith("Possible tuberculosis. ")
    measurement = study.measured.views[0].measurements["compact"]
    clear = replace(measurement, vector=measurement.vector * 0 - 9, grid=measurement.grid * 0 - 9)
    whole = with_view(study, measurements={"compact": clear})
    assert compact.interpret(whole, compact.plan("tb")).impression == "Tuberculosis was not detected."
    cropped = with_view(whole, anatomy=replace(whole.measured.views[0].anatomy, cut_off=("top",)))
    assert diagnosis(compact, cropped, "tb").verdict == "undetermined"
