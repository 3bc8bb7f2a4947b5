import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from magda.agents.diagnosis import diagnose, final_answer
from magda.agents.method import METHODS
from magda.agents.plan import Plan, PlannedDisease, PlannedFinding
from magda.agents.refinement import refine
from magda.agents.screening import Screened
from magda.llm import Answer
from magda.llm.session import AnswerCache, LLMSession
from magda.reporting.report import FindingResult
from tests.support.films import chest, dicom
from tests.support.scripted import ScriptedLLM

SIGNS = ["apical cap", "basal band", "central cavity", "diffuse dots", "eggshell nodes"]
probabilities = st.sampled_from([None, 0.05, 0.4, 0.6, 0.95])


@st.composite
def studies(draw, single_label=False):
    """A plan whose diseases share findings and refer to each other, and a probability for each finding."""
    names = [f"disease {letter}" for letter in "abcd"[: draw(st.integers(1, 4))]]
    diseases = []
    for name in names:
        signs = draw(st.lists(st.sampled_from(SIGNS), min_size=1, unique=True))
        roles = [
            draw(st.sampled_from(["decisive", "supporting", "against"][: 2 + bool(row)])) for row in range(len(signs))
        ]
        others = [other for other in names if other != name]
        diseases.append(
            PlannedDisease(
                name=name,
                urgency=draw(st.sampled_from(["routine", "urgent"])),
                findings=[
                    PlannedFinding(name=s, role=r, positive=s, negative=f"no {s}")
                    for s, r in zip(signs, roles, strict=True)
                ],
                sufficient=draw(st.integers(1, 3)),
                implies=[other for other in others if draw(st.integers(0, 4)) == 0],
                explained_by={other: "They look alike." for other in others if draw(st.booleans())},
            )
        )
    plan = Plan(llm=None, guidelines_digest="", diseases=diseases, single_label=single_label)
    return plan, {sign: draw(probabilities) for sign in SIGNS}


@st.composite
def wayward_llms(draw):
    """Chooses at random, and claims the opposite of anything."""
    random = draw(st.randoms(use_true_random=True))
    claims = [f"There is a {sign}." for sign in SIGNS] + ["The rest is absent.", "So it is ruled out.", "It adds up."]
    return ScriptedLLM(
        lambda _, fields: json.dumps({name: random.choice(options or claims) for name, options in fields.items()})
    )


def screened(plan, measured):
    def result(finding):
        p = measured[finding.name]
        state = "unassessed" if p is None else "present" if p > 0.55 else "absent"
        return FindingResult(**finding.model_dump(), probability=p, threshold=p and 0.55, state=state)

    return [Screened(disease, [result(finding) for finding in disease.findings]) for disease in plan.diseases]


def both_stages(plan, measured, method="compiled", llm=None):
    session = LLMSession(llm, AnswerCache())
    before = diagnose(screened(plan, measured), METHODS[method], session)
    return before, refine(plan, before, METHODS[method], session)


ruled_methods = st.sampled_from(["compiled", "live"])


@given(studies(), ruled_methods, wayward_llms())
def test_reasoning_states_each_finding_once_and_truly(study, method, llm):
    for each in both_stages(*study, method, llm)[1]:
        for finding in each.findings:
            (line,) = [line for line in f"{each.reasoning}\n{each.refinement}".splitlines() if finding.name in line]
            assert line.startswith(
                {"present": "Seen", "absent": "Not seen", "unassessed": "Not assessed"}[finding.state]
            )
        assert not re.search("absent|ruled out", each.reasoning + each.refinement)


@given(studies(), ruled_methods, wayward_llms())
def test_clear_evidence_decides_the_diagnosis(study, method, llm):
    for each in both_stages(*study, method, llm)[0]:
        support = [f.state == "present" for f in each.findings if f.role != "against" and f.state != "unassessed"]
        against = any(f.state == "present" for f in each.findings if f.role == "against")
        assert (each.verdict == "undetermined") == (not support)
        if support and not any(support):
            assert each.verdict == "absent"
        if support and all(support) and not against:
            assert each.verdict == "present"


@given(studies(), st.sampled_from(SIGNS))
def test_more_support_raises_the_score_and_never_takes_a_disease_away(study, sign):
    plan, measured = study
    low, high = (both_stages(plan, measured | {sign: p})[0] for p in (0.3, 0.8))
    for less, more in zip(low, high, strict=True):
        if any(finding.name == sign and finding.role != "against" for finding in less.findings):
            assert more.score > less.score
            assert (less.verdict, more.verdict) != ("present", "absent")


@given(studies(), ruled_methods, wayward_llms())
def test_refinement_keeps_urgent_diseases_and_applies_implications(study, method, llm):
    plan = study[0]
    before, after = both_stages(*study, method, llm)
    for disease, first, final in zip(plan.diseases, before, after, strict=True):
        if first.verdict == "present" and disease.urgency == "urgent":
            assert final.verdict == "present"
        if final.verdict == "present":
            assert all(after[plan.row_of(other)].verdict == "present" for other in disease.implies)
    assert any(each.verdict == "present" for each in before) == any(each.verdict == "present" for each in after)


@given(studies(single_label=True), ruled_methods, wayward_llms())
def test_a_single_label_set_ends_with_one_label(study, method, llm):
    before, after = both_stages(*study, method, llm)
    candidates, chosen = ([each for each in stage if each.verdict == "present"] for stage in (before, after))
    assert len(chosen) == min(1, len(candidates))
    if chosen and method == "compiled":
        assert chosen[0].score == max(each.score for each in candidates)


@given(st.booleans().flatmap(studies), ruled_methods, wayward_llms())
def test_the_verdict_is_the_last_one_written(study, method, llm):
    for each in both_stages(*study, method, llm)[1]:
        written = re.findall(r"Verdict: ([a-z ]+)\.", each.reasoning + each.refinement)[-1]
        assert written == each.verdict.replace("absent", "not detected")


def verdicts(report):
    return {each.name: each.verdict for each in report.diagnoses}


def test_compiled_needs_no_llm_and_repeats_itself(scripted):
    magda = scripted({"enlarged cardiac silhouette": 0.9})
    report = magda.diagnose(chest())
    assert report == magda.diagnose(chest())
    assert [name for name, verdict in verdicts(report).items() if verdict == "present"] == [
        "Enlarged Cardiomediastinum",
        "Cardiomegaly",
    ]
    assert (magda.llm.questions, report.provenance.llm, report.no_finding) == ([], None, False)


def test_one_disease_explains_another_away(scripted):
    shared = {"dense lobar opacity": 0.9, "obscured heart border": 0.9}
    consolidation = next(each for each in scripted(shared).diagnose(chest()).diagnoses if each.name == "Consolidation")
    assert consolidation.verdict == "absent"
    assert "atelectasis" in consolidation.refinement
    assert verdicts(scripted(shared | {"air bronchograms": 0.9}).diagnose(chest()))["Consolidation"] == "present"


def test_no_finding_needs_every_disease_to_be_absent(scripted):
    assert scripted().diagnose(chest()).no_finding is True
    report = scripted({"fracture": None, "rib": None, "clavicle": None}).diagnose(chest())
    assert (report.no_finding, verdicts(report)["Fracture"]) == (None, "undetermined")
    assert "Undetermined: fracture" in report.impression


def test_a_single_label_set_is_prompted_without_negation(scripted):
    report = scripted({"winding": 0.7, "meniscus": 0.99}).diagnose(chest(), "nih-lt")
    assert {finding.negative for each in report.diagnoses for finding in each.findings} == {None}
    assert report.label == "Effusion"
    assert scripted().diagnose(chest(), "nih-lt").label == "No Finding"


def test_xplainer_pools_naive_prompts_without_an_llm(scripted, tmp_path):
    (tmp_path / "own.yaml").write_text("name: Silicosis\nfindings: [small nodules, eggshell nodes]")
    magda = scripted({"small nodules": 0.9, "eggshell": 0.2})
    (silicosis,) = magda.diagnose(chest(), tmp_path / "own.yaml", "xplainer").diagnoses
    assert silicosis.findings[0].negative == "There are no small nodules indicating Silicosis"
    positive, negative = (0.9 * 0.2) ** 0.5, (0.1 * 0.8) ** 0.5
    assert silicosis.score == pytest.approx(positive / (positive + negative), abs=1e-5)
    assert (silicosis.verdict, magda.llm.questions) == ("present", [])


def test_live_remembers_repeated_questions(scripted):
    magda = scripted({"meniscus": 0.9}, method="live")
    first = magda.diagnose(chest())
    asked = len(magda.llm.questions)
    assert (magda.diagnose(chest()), len(magda.llm.questions)) == (first, asked)
    assert {question.temperature for question in magda.llm.questions} == {0}


def test_paper_runs_the_tool_loop_at_its_temperature(scripted):
    magda = scripted({"meniscus": 0.9}, method="paper")
    effusion = next(each for each in magda.diagnose(chest()).diagnoses if each.name == "Pleural Effusion")
    assert effusion.findings[0].positive == "There is basal opacity with a meniscus."
    assert "Therefore, my answer is" in effusion.reasoning
    second_call = next(
        q
        for q in magda.llm.questions
        if q.turns[-1].endswith("pleural effusion\nFinding: blunting of the costophrenic angle")
    )
    assert second_call.turns[-2].endswith("no basal opacity with a meniscus. ->")
    assert second_call.turns[-1].startswith("Positive")
    assert {question.temperature for question in magda.llm.questions} == {0.8}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Therefore, my answer is: yes.", "present"),
        ("My answer is: no, or rather... Therefore, my answer is: **Yes**", "present"),
        ("Therefore, my answer is: [no].", "absent"),
        ("Therefore, my answer is: yes/no", None),
        ("Therefore, my answer is: not clear", None),
        ("There is no doubt.", None),
    ],
)
def test_final_answers(text, verdict):
    assert final_answer(Answer(text)) == verdict


def test_paper_refuses_a_call_whose_descriptions_are_swapped(scripted):
    swapped = ScriptedLLM(lambda *_: "CLIP: There is no such thing. / There is such a thing.")
    assert verdicts(scripted(llm=swapped).diagnose(chest(), method="paper"))["Cardiomegaly"] == "undetermined"


@pytest.mark.parametrize(("tags", "word"), [({"ViewPosition": "AP"}, "bedside"), ({"PatientAge": "018M"}, "child")])
def test_a_view_or_age_that_weakens_a_verdict_is_pointed_out(scripted, tags, word):
    caveats = {each.name: each.caveats for each in scripted().diagnose(dicom(**tags)).diagnoses}
    assert word in caveats["Cardiomegaly"][0]
    assert caveats["Fracture"] == []
