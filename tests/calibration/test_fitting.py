"""What is fitted to a simulated site must hold on its next patients."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from magda import Magda
from magda.agents.screening.routed import uncalibrated
from magda.calibration.estimates import estimate
from magda.calibration.model import Calibration, Combination
from magda.errors import InputError
from magda.evaluation.calibrate import Targets, calibrate
from magda.evaluation.calibrate.page import trade_off_page
from magda.evaluation.calibrate.selection import alarms_of
from magda.evaluation.calibrate.summary import summary_lines
from magda.evaluation.calibrate.targets import Target
from magda.evaluation.calibrate.terms import measure_term
from magda.reporting.measurements import RATIO
from magda.tools import Measurement
from magda.tools.measured import MeasuredStudy
from tests.support.films import RG1
from tests.support.scripted import ScriptedLLM
from tests.support.sites import ATELECTASIS, EFFUSION, NIH, PNEUMOTHORAX, Classifier, Clip, only, patients, unlabelled


@pytest.fixture(scope="module")
def bare(cache_folder):
    return Magda(tools=[Clip(), Classifier()], llm=ScriptedLLM())


@pytest.fixture(scope="module")
def study(bare):
    return bare.measure(RG1)


@pytest.fixture(scope="module")
def site(study):
    return lambda *arguments, **skill: patients(study.measured.views[0], *arguments, **skill)


@pytest.fixture(scope="module")
def fitted(bare, site):
    return calibrate(bare.reconfigured(bare.tools[1:], None), NIH, site(0, 400), Targets())


@pytest.fixture(scope="module")
def shipped(bare, fitted):
    """Both tools, of which the classifier comes calibrated."""
    return bare.as_if_shipped(fitted.calibration.model_copy(update={"normal_films": None}))


@pytest.fixture(scope="module")
def classifier(shipped):
    return shipped.reconfigured(shipped.tools[1:], None)


def reports(magda, study, known, guidelines="nih"):
    plan = magda.plan(guidelines)
    return [magda.interpret(replace(study, measured=measured), plan) for measured in known.measured]


def with_scores(study, known, **scores):
    """A film with these log-odds, and unremarkable otherwise."""
    view = known.measured[0].views[0]
    vector = np.full(16, -2, np.float32)
    for name, score in scores.items():
        vector[{"effusion": EFFUSION, "atelectasis": 0, "pneumothorax": 13, "mass": 9, "abnormal": 14}[name]] = score
    measurements = {**view.measurements, "classifier": replace(view.measurements["classifier"], vector=vector)}
    return replace(study, measured=MeasuredStudy([replace(view, measurements=measurements)]))


@pytest.fixture(scope="module")
def later(classifier, study, site):
    known = site(1, 500)
    return known, reports(classifier, study, known)


def test_probabilities_come_true_as_often_as_they_say(later):
    known, read = later
    probabilities = np.array([[each.probability for each in report.diagnoses] for report in read])
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 1)):
        inside = (low <= probabilities) & (probabilities < high)
        assert known.labels[inside].mean() == pytest.approx(probabilities[inside].mean(), abs=0.06)
    assert roc_auc_score(known.abnormal, [report.abnormal.probability for report in read]) > 0.9


def test_a_film_is_at_least_as_probably_abnormal_as_any_disease_that_is_named(later):
    for report in later[1]:
        assert all(report.abnormal.probability >= each.probability for each in report.diagnoses if each.certainty)


def test_only_what_is_present_has_a_certainty_and_likely_starts_at_a_half(later):
    seen = {(each.verdict, each.certainty, each.probability >= 0.5) for report in later[1] for each in report.diagnoses}
    assert seen == {("present", "likely", True), ("present", "possible", False), ("absent", None, False)}


def test_the_quoted_figures_hold_on_new_patients_and_say_whose_they_are(later):
    known, read = later
    found = np.array([[each.verdict == "present" for each in report.diagnoses] for report in read])
    quoted = [each.performance for each in read[0].diagnoses]
    assert found[known.labels == 1].mean() == pytest.approx(np.mean([each.sensitivity for each in quoted]), abs=0.05)
    assert found[known.labels[:, PNEUMOTHORAX] == 1, PNEUMOTHORAX].mean() >= 0.75
    assert quoted[0].summary.startswith("On 400 simulated cases, each held out from fitting, magda found")


def test_figures_are_not_those_of_the_cases_that_were_fitted(fitted):
    truth = fitted.known.labels == 1
    assert (fitted.alarms != fitted.held_out.alarms).any()
    quoted = [entry.performance.sensitivity.value for entry in fitted.calibration.diseases]
    assert quoted == pytest.approx((fitted.held_out.alarms & truth).sum(0) / truth.sum(0), abs=1e-4)


def test_another_disease_is_evidence_and_the_reasoning_names_it(classifier, study, later):
    def read(own, effusion):
        return classifier.interpret(with_scores(study, later[0], atelectasis=own, effusion=effusion), NIH)[
            "Atelectasis"
        ]

    raised = [read(own, 2) for own in np.arange(-1, 0.5, 0.1) if read(own, -2).verdict == "absent"]
    assert raised[-1].verdict == "present"
    assert "Raised by the resemblance to films with pleural effusion (high)" in raised[-1].refinement


@given(st.floats(-5, 4), st.floats(0, 3), st.floats(-6, 6), st.floats(-6, 6))
def test_more_of_its_own_evidence_never_lowers_a_disease(classifier, study, later, own, more, effusion, abnormal):
    films = [
        with_scores(study, later[0], pneumothorax=own + extra, effusion=effusion, abnormal=abnormal)
        for extra in (0, more)
    ]
    less, greater = (classifier.interpret(film, NIH)["Pneumothorax"] for film in films)
    assert greater.probability >= less.probability
    assert (less.verdict, greater.verdict) != ("present", "absent")
    assert (less.score > 0.5) == (less.verdict == "present")
    if less.findings[0].state == "present":
        assert less.verdict == "present", "Refinement never removes an urgent disease."


def test_other_diseases_alone_raise_nothing(classifier, study, later):
    entry = next(each for each in classifier.calibrations[0].diseases if each.disease == "atelectasis")
    lenient = entry.model_copy(update={"combination": entry.combination.model_copy(update={"threshold": 0.001})})
    calibration = Calibration(encoders=[], guidelines="", data="", diseases=[lenient])
    film = with_scores(study, later[0], atelectasis=-3, effusion=4)
    assert (
        classifier.reconfigured(classifier.tools, calibration).interpret(film, NIH)["Atelectasis"].verdict == "absent"
    )


def test_no_finding_needs_the_film_to_look_normal(classifier, study, later):
    normal, odd = (classifier.interpret(with_scores(study, later[0], abnormal=score), NIH) for score in (-3, 1))
    assert (normal.no_finding, odd.no_finding, odd.urgency) == (True, False, None)
    assert odd.impression.startswith("None of the 14 assessed diseases was detected. Yet the film may be abnormal (")


def test_what_is_likely_outside_the_set_is_mentioned_and_what_is_unchecked_listed_once(classifier, study, later):
    report = classifier.interpret(with_scores(study, later[0], mass=3), classifier.plan("emergency"))
    assert [each.name for each in report.incidental] == ["lung mass"]
    assert (report.urgency, report.no_finding) == ("soon", False)
    assert "Outside these guidelines, but likely: lung mass (" in report.impression
    assert " ".join([report.impression, *report.notices]).casefold().count("pneumoperitoneum") == 1
    collapsed = classifier.interpret(with_scores(study, later[0], pneumothorax=3), classifier.plan("tb"))
    assert (collapsed.urgency, "Urgent, outside these guidelines" in collapsed.impression) == ("urgent", True)


def test_history_can_tip_a_disease_but_makes_nothing_likely(classifier, study, later):
    from magda.inputs import as_history

    def read(score):
        events = [{"kind": "report", "time": "2025-03-13T12:00", "text": "Large effusion."}]
        history = as_history({"study_time": "2025-03-14T12:00", "events": events})
        return classifier.interpret(replace(with_scores(study, later[0], effusion=score), history=history), NIH)

    tipped = [
        report["Effusion"] for report in map(read, np.arange(-2, 1, 0.05)) if report["Effusion"].tipped_by_history
    ]
    assert {each.verdict_text for each in tipped} == {"possible, tipped by the history"}


def test_the_published_methods_have_no_probability(classifier, study, later):
    report = classifier.interpret(with_scores(study, later[0], mass=3), NIH, classifier.method("xplainer"))
    assert (report["Mass"].certainty, report["Mass"].probability, report.abnormal.probability) == (
        "possible",
        None,
        None,
    )


def test_a_few_cases_move_the_shipped_values_only_a_little_and_the_rest_are_kept(classifier, study, site, later):
    few = only(site(2, 24, classifier=1.2), ATELECTASIS)
    calibration = calibrate(classifier, NIH, few, Targets()).calibration
    assert [entry.disease for entry in calibration.diseases] == ["atelectasis"]
    first = replace(later[0], measured=later[0].measured[:100])
    pairs = list(zip(later[1], reports(classifier.reconfigured(classifier.tools, calibration), study, first)))  # noqa: B905
    moved = [abs(before["Atelectasis"].probability - after["Atelectasis"].probability) for before, after in pairs]
    assert 0 < np.mean(moved) < 0.06
    assert all(before["Effusion"] == after["Effusion"] for before, after in pairs)


def test_a_site_chooses_each_diseases_operating_point(classifier, site):
    points = [("pleural effusion", Target(0.95, is_chosen=True)), ("ATELECTASIS", Target(alarms=5, is_chosen=True))]
    outcome = calibrate(classifier, NIH, only(site(3, 300), EFFUSION, ATELECTASIS), Targets(by_disease=points))
    atelectasis, effusion = (entry.performance for entry in outcome.calibration.diseases)
    assert effusion.sensitivity.value >= 0.9
    assert atelectasis.alarms.value == pytest.approx(0.05, abs=0.02)
    lines = list(summary_lines(outcome, classifier, NIH))
    assert f"sensitivity {effusion.sensitivity}; specificity {effusion.specificity}. Alarms in 100" in "".join(lines)
    page = trade_off_page(outcome, NIH, ["<b>"])
    assert (page.count("<polyline"), "<b>" in page) == (2, False)
    with pytest.raises(InputError, match="Mass has too few labelled cases"):
        calibrate(classifier, NIH, only(site(3, 60), EFFUSION), Targets(by_disease=[("mass", Target(0.9))]))


def test_a_point_that_flags_nearly_every_film_is_refused(classifier, site):
    with pytest.raises(InputError, match="nearly every film"):
        targets = Targets(by_disease=[("Effusion", Target(alarms=99, is_chosen=True))])
        calibrate(classifier, NIH, only(site(3, 100), EFFUSION), targets)


def test_a_blind_tool_alone_gives_no_calibration(bare, site):
    with pytest.raises(InputError, match="clip failed"):
        calibrate(bare.reconfigured(bare.tools[:1], None), NIH, site(4, 200), Targets())


def test_a_validated_tool_loses_a_disease_on_which_it_fails_here(classifier, study, site):
    known = only(site(5, 400), EFFUSION, ATELECTASIS)
    known.labels[:, EFFUSION] = np.arange(400) % 2
    calibration = calibrate(classifier, NIH, known, Targets()).calibration
    report = classifier.reconfigured(classifier.tools, calibration).interpret(
        with_scores(study, known, effusion=4), NIH
    )
    assert (report["Effusion"].verdict_text, report.incidental) == ("not checked", [])
    assert "classifier failed checks in calibration, so it has no say on Effusion." in report.notices


@pytest.fixture(scope="module")
def from_films_alone(shipped, site):
    emergency = shipped.plan("emergency")
    known = {skill: unlabelled(site(6, 300, clip=skill), emergency) for skill in (0, 3)}
    return {skill: calibrate(shipped, emergency, each, Targets()) for skill, each in known.items()}


def test_a_blind_clip_model_is_found_out_without_labels(shipped, classifier, study, site, from_films_alone):
    outcome, new = from_films_alone[0], site(7, 40)
    assert next(summary_lines(outcome, shipped, shipped.plan("emergency"))).startswith("clip FAILED")
    calibrated = shipped.reconfigured(shipped.tools, outcome.calibration)
    for with_clip, without in zip(
        *(reports(each, study, new, "emergency") for each in (calibrated, classifier)), strict=True
    ):
        assert [with_clip[name] for name in ("Pneumothorax", "Fracture")] == [
            without["Pneumothorax"],
            without["Fracture"],
        ]
        assert "clip failed its checks in calibration, so it is not used." in with_clip.notices


def test_films_alone_give_a_seeing_clip_model_thresholds_also_for_later_guidelines(
    shipped, study, site, from_films_alone
):
    stored = Calibration.model_validate_json(from_films_alone[3].calibration.model_dump_json())
    calibrated = shipped.reconfigured(shipped.tools, stored)
    assert not uncalibrated(calibrated.route(calibrated.plan("emergency"), calibrated.method()), True)
    sign = {
        "name": "a halo",
        "role": "decisive",
        "positive": "A halo.",
        "negative": "No.",
        "means": "a",
        "absence": "b",
    }
    novel = {"diseases": [{"name": "Novel", "findings": [sign], "sufficient": 1, "explains": {}}]}
    new = site(8, 300, clip=3)
    before, after = ([each["Novel"] for each in reports(magda, study, new, novel)] for magda in (shipped, calibrated))
    assert np.mean([each.verdict == "present" for each in before]) > 0.9
    assert 0.01 < np.mean([each.verdict == "present" for each in after]) < 0.1
    assert {(each.certainty, each.probability) for each in after} == {("possible", None), (None, None)}


def test_with_labels_a_seeing_clip_model_helps(shipped, classifier, study, site):
    calibration = calibrate(shipped, NIH, only(site(9, 300, clip=2), EFFUSION), Targets()).calibration
    new = site(10, 300, clip=2)
    alone, together = (
        roc_auc_score(new.labels[:, EFFUSION], [each["Effusion"].probability for each in reports(magda, study, new)])
        for magda in (classifier, shipped.reconfigured(shipped.tools, calibration))
    )
    assert together > alone + 0.02


def test_a_clip_model_with_neither_labels_nor_a_judge_cannot_be_calibrated(bare, site):
    with pytest.raises(InputError, match="add compact to --encoder"):
        calibrate(bare.reconfigured(bare.tools[:1], None), NIH, unlabelled(site(11, 50)), Targets())


def test_damaged_normal_films_are_refused(from_films_alone):
    stored = from_films_alone[3].calibration.model_dump()
    stored["normal_films"]["count"] += 1
    with pytest.raises(ValueError, match="measurements are missing"):
        Calibration.model_validate(stored)


def test_opinions_on_the_alarms_alone_raise_no_threshold(classifier, site):
    known = only(site(12, 300), PNEUMOTHORAX)
    flagged = alarms_of(classifier, NIH, known)[:, PNEUMOTHORAX]
    known.labels[~flagged] = -1
    outcome = calibrate(classifier, NIH, known, Targets())
    assert (outcome.alarms[:, PNEUMOTHORAX] == flagged).all()
    assert not outcome.calibration.diseases
    assert "Mostly the alarms were labelled for Pneumothorax" in "".join(summary_lines(outcome, classifier, NIH))


def test_a_clip_model_that_could_not_be_checked_is_not_trusted(shipped, site):
    known = site(13, 90)
    healthy = replace(known, measured=[known.measured[row] for row in np.flatnonzero(known.abnormal == 0)])
    healthy = replace(healthy, patients=known.patients[: len(healthy.measured)])
    outcome = calibrate(shipped, NIH, unlabelled(healthy), Targets())
    assert not outcome.calibration.encoders[0].is_of_use
    assert next(summary_lines(outcome, shipped, NIH)).startswith("clip is UNPROVEN")


def test_weaker_evidence_hides_nothing_likely(shipped, study, later):
    sign = {"name": "a line", "role": "decisive", "positive": "A.", "negative": "B.", "means": "a", "absence": "b"}
    disease = {"name": "Pneumothorax", "findings": [sign | {"concept": "none"}], "sufficient": 1, "explains": {}}
    film = with_scores(study, later[0], pneumothorax=4, mass=4)
    film.measured.views[0].measurements["clip"] = Measurement(np.full(22, -9, np.float32))
    report = shipped.interpret(film, shipped.plan({"diseases": [disease]}))
    assert (report["Pneumothorax"].verdict, report.urgency) == ("absent", "urgent")
    assert "Next steps (model-written): Examine the patient now" in report.impression
    assert "likely: lung mass (" in shipped.interpret(film, shipped.plan("chexpert")).impression


def test_an_ap_film_qualifies_the_figures_and_what_is_found_outside_the_set(classifier, study, later):
    film = with_scores(study, later[0], pneumothorax=4)
    bedside = replace(film, measured=MeasuredStudy([replace(film.measured.views[0], is_ap=True)]))
    assert classifier.interpret(bedside, NIH)["Mass"].performance.summary.endswith("may not hold for an AP film.")
    assert "In a patient who is lying down" in classifier.interpret(bedside, classifier.plan("tb")).impression


def test_a_probability_says_what_could_not_be_measured():
    ratio = measure_term(RATIO).model_copy(update={"is_own": True, "weight": 2})
    combination = Combination(intercept=-2, terms=[ratio], threshold=0.3)
    assert estimate(combination, [{}]).unmeasured == [ratio]
    assert not estimate(combination, [{ratio.key: 0}]).unmeasured


def test_two_diseases_with_one_term_are_named_once(scripted):
    sides = [{"name": f"{side} Effusion", "term": "pleural effusion", "findings": [side]} for side in ("Left", "Right")]
    assert scripted(default=0.9).diagnose(RG1, {"diseases": sides}).impression == "Possible pleural effusion."


def test_a_strict_threshold_hides_nothing_probable(classifier, study, site):
    known, strict = only(site(3, 200), EFFUSION), Targets(by_disease=[("Effusion", Target(alarms=1, is_chosen=True))])
    magda = classifier.reconfigured(classifier.tools, calibrate(classifier, NIH, known, strict).calibration)
    read = [report for report in reports(magda, study, known) if report["Effusion"].verdict == "absent"]
    highest = max(read, key=lambda report: report["Effusion"].probability)
    assert "more probable than not: pleural effusion (" in highest.impression
    with pytest.raises(InputError, match="A sensitivity needs labelled cases"):
        calibrate(classifier, NIH, unlabelled(known), Targets(sensitivity=0.95))
