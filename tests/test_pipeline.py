"""The rules of docs/architecture.md, as properties of whole reports."""

import pickle
import re
from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from magda.history.reader import read_history
from magda.study import Study
from magda.tools.measured import MeasuredStudy
from tests.support.films import chest, dicom
from tests.support.histories import NOW, lab
from tests.support.plans import (
    CONCEPTS,
    INVENTED_SIGNS,
    SIGNS,
    Site,
    histories,
    plans,
    probabilities,
    ruled_methods,
    sites,
    wayward,
)

any_plans = st.booleans().flatmap(plans)
seeds = st.integers(0, 9)
AP, PA = (dicom(ViewPosition=view, StudyInstanceUID="1.2.3") for view in ("AP", "PA"))


@pytest.fixture
def diagnose(scripted):
    """Films are measured once, since the scripted tools' measurements do not depend on their answers."""
    magda, studies = scripted(), {}

    def run(plan, site, method="compiled", seed=0, history=None, images=(PA,), prior=None):
        service = site.service(magda)
        service.llm = wayward(seed)
        if (images, prior) not in studies:
            studies[images, prior] = service.measure(images, prior_image=prior)
        study = replace(studies[images, prior], history=history and read_history(history))
        return service.interpret(study, plan, service.method(method))

    return run


def present(report):
    return {diagnosis.name for diagnosis in report.diagnoses if diagnosis.verdict == "present"}


@given(any_plans, sites(), ruled_methods, seeds, histories())
def test_code_states_each_finding_once_and_truly(diagnose, plan, site, method, seed, history):
    for diagnosis in diagnose(plan, site, method, seed, history).diagnoses:
        text = f"{diagnosis.reasoning}\n{diagnosis.refinement}"
        for finding in diagnosis.findings:
            (line,) = [line for line in text.splitlines() if finding.name in line]
            assert line.startswith(f"{finding.state_text}: ")
            assert (finding.tool is None) == (finding.state == "unassessed")
        assert not re.search("absent|ruled out", text)
        stated = "present" if diagnosis.certainty else diagnosis.verdict_text
        assert re.findall(r"Verdict: ([a-z ]+)\.", text)[-1] == stated


@given(any_plans, sites(), ruled_methods, seeds, histories())
def test_one_finding_has_one_state_and_a_score_lies_on_its_verdicts_side(diagnose, plan, site, method, seed, history):
    states = defaultdict(set)
    for diagnosis in diagnose(plan, site, method, seed, history).diagnoses:
        for finding in diagnosis.findings:
            states[finding.name].add((finding.state, finding.threshold))
        if diagnosis.verdict != "undetermined" and diagnosis.score is not None:
            assert (diagnosis.score > 0.5) == (diagnosis.verdict == "present") == (diagnosis.score >= 0.5)
    assert all(len(seen) == 1 for seen in states.values())


@given(any_plans, sites(), ruled_methods, seeds)
def test_clear_evidence_decides(diagnose, plan, site, method, seed):
    report = diagnose(plan, site, method, seed)
    for diagnosis in report.diagnoses:
        in_favour = [finding for finding in diagnosis.findings if finding.counted and finding.role != "against"]
        if " implies " in diagnosis.refinement and diagnosis.verdict == "present":
            continue
        assert (diagnosis.verdict == "undetermined") == (not in_favour) == (not diagnosis.checked)
        if in_favour and not diagnosis.support():
            assert diagnosis.verdict == "absent"
        if any(finding.role == "decisive" for finding in diagnosis.support()):
            assert diagnosis.verdict == "present"
        if diagnosis.urgency == "urgent" and diagnosis.reasoning.endswith("Verdict: present."):
            assert diagnosis.verdict == "present" or diagnosis.refinement.startswith("Rule: a disease")
    assert (report.no_finding is True) == all(diagnosis.verdict == "absent" for diagnosis in report.diagnoses)


@given(plans(), sites(classifier=False), st.sampled_from(SIGNS), ruled_methods, seeds)
def test_more_support_never_takes_a_disease_away(diagnose, plan, site, sign, method, seed):
    less, more = (diagnose(plan, replace(site, signs=site.signs | {sign: p}), method, seed) for p in (0.3, 0.8))
    for before, after in zip(less.diagnoses, more.diagnoses, strict=True):
        is_support = any(finding.name == sign and finding.role != "against" for finding in before.findings)
        if is_support and before.verdict == "present" and " implies " not in before.refinement:
            assert after.verdict == "present"
            assert after.score > before.score


@given(plans(), sites(classifier=False), ruled_methods, seeds, histories())
def test_what_a_present_disease_implies_is_present(diagnose, plan, site, method, seed, history):
    found = present(diagnose(plan, site, method, seed, history))
    assert all(set(disease.implies) <= found for disease in plan.diseases if disease.name in found)


@given(any_plans, sites(), ruled_methods, seeds, histories())
def test_history_removes_nothing_and_says_what_it_tipped(diagnose, plan, site, method, seed, history):
    alone, informed = (diagnose(plan, site, method, seed, records) for records in (None, history))
    assert present(alone) <= present(informed)
    if present(alone):
        assert informed.label == alone.label
    for before, after in zip(alone.diagnoses, informed.diagnoses, strict=True):
        assert after.findings == before.findings
        assert (after.history.verdict_without_history, after.history.score_without_history) == (
            before.verdict,
            before.score,
        )
        tipped = after.verdict != before.verdict
        assert after.tipped_by_history == tipped == ("tipped" in after.verdict_text)
        assert (f"{after.name} (tipped by the history)" in informed.impression.lower()) == tipped


@given(plans(single_label=True), sites(classifier=False), ruled_methods, seeds, histories())
def test_a_single_label_is_a_present_disease_and_changes_no_verdict(diagnose, plan, site, method, seed, history):
    report = diagnose(plan, site, method, seed, history)
    several = type(plan)(**plan.model_dump() | {"single_label": False})
    assert present(report) == present(diagnose(several, site, method, seed, history))
    assert report.label in (present(report) or {"No Finding", None})
    shown = [report[name] for name in present(report) if not report[name].tipped_by_history]
    if any(diagnosis.urgency == "urgent" for diagnosis in shown):
        assert report[report.label].urgency == "urgent"


@given(any_plans, sites(), ruled_methods, seeds, histories())
def test_the_same_image_as_the_prior_shows_no_change(diagnose, plan, site, method, seed, history):
    for diagnosis in diagnose(plan, site, method, seed, history, prior=PA).diagnoses:
        assert diagnosis.comparison.change not in {"new", "no_longer_detected"}
        assert diagnosis.history.trend != "new"


@given(plans(), sites(), st.sampled_from([[], [lab("CRP", 9, "mg/L")], [lab("CRP", 9, "mg/L", "2025-03-15")]]))
def test_nothing_is_new_without_an_earlier_report_or_film(diagnose, plan, site, events):
    report = diagnose(plan, site, history={"study_time": NOW, "events": events})
    assert {diagnosis.history.trend for diagnosis in report.diagnoses} == {None}


@given(plans(), sites(st.tuples(*[probabilities.filter(bool)] * 2)), histories())
def test_a_disease_that_only_the_ap_view_raises_keeps_its_caveat(diagnose, plan, site, history):
    both = diagnose(plan, site, history=history, images=(PA, AP))
    on_pa = present(diagnose(plan, site, history=history, images=(PA,)))
    for name in present(both):
        assert ("An AP view misleads." in both[name].caveats) == (name not in on_pa)


@given(plans(), sites(), sites(), ruled_methods, seeds)
def test_an_unvalidated_tool_has_no_say_where_a_validated_one_covers_the_disease(
    diagnose, plan, site, other, method, seed
):
    validated = replace(site, thresholds=dict.fromkeys(CONCEPTS.values(), 0.55))
    first, second = (diagnose(plan, replace(validated, signs=s.signs), method, seed) for s in (site, other))
    for one, two in zip(first.diagnoses, second.diagnoses, strict=True):
        if any(finding.validated and finding.role == "decisive" for finding in one.findings):
            assert {finding.tool for finding in one.findings if finding.counted} == {"classifier"}
            assert one.verdict == two.verdict


@given(any_plans, sites(), st.sampled_from(["compiled", "live", "paper", "xplainer"]), seeds, histories())
def test_a_classifier_alone_claims_no_sign(diagnose, plan, site, method, seed, history):
    report = diagnose(plan, Site({}, site.concepts, site.thresholds), method, seed, history)
    texts = [report.impression, report.findings_text]
    texts += [
        line for diagnosis in report.diagnoses for line in f"{diagnosis.reasoning}\n{diagnosis.refinement}".splitlines()
    ]
    claims = [text for text in texts if not text.startswith("Not assessed: ")]
    assert [text for text in claims for sign in [*SIGNS, *INVENTED_SIGNS] if sign.lower() in text.lower()] == []


@given(plans(), sites())
def test_a_sign_and_its_resemblance_count_once(diagnose, plan, site):
    for diagnosis in diagnose(plan, site).diagnoses:
        counted = [CONCEPTS.get(finding.name, finding.concept) for finding in diagnosis.findings if finding.counted]
        assert all(counted.count(concept) <= 1 for concept in CONCEPTS.values())


def test_measurements_are_plain_data_that_can_be_stored_and_asked_about_later(compact):
    study = compact.measure(chest(side=1024), prior_image=chest(1))
    stored = pickle.dumps(study.measured)
    assert isinstance(study.measured, MeasuredStudy)
    assert len(stored) < 100_000  # The film alone has a million pixels.
    restored = Study(study.images, pickle.loads(stored), prior=study.prior)
    for name in compact.guideline_sets:
        expected = compact.diagnose(chest(side=1024), name, prior_image=chest(1), heat_maps=True)
        assert compact.interpret(restored, compact.plan(name), heat_maps=True) == expected
