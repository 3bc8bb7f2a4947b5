import pytest

from tests.support.films import chest, dicom
from tests.support.scripted import ScriptedClassifier, ScriptedClip, ScriptedLLM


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


def test_one_disease_explains_another_away_only_if_it_stands_without_the_shared_findings(scripted):
    shared = {"dense lobar opacity": 0.9, "obscured heart border": 0.9}
    assert scripted(shared).diagnose(chest())["Consolidation"].verdict == "present"
    collapsed = shared | {"volume loss": 0.9}
    consolidation = scripted(collapsed).diagnose(chest())["Consolidation"]
    assert consolidation.verdict == "absent"
    assert "atelectasis" in consolidation.refinement
    assert scripted(collapsed | {"air bronchograms": 0.9}).diagnose(chest())["Consolidation"].verdict == "present"


def test_findings_that_share_a_name_but_not_their_prompts_are_told_apart(scripted):
    def disease(name, prompt):
        return {"name": name, "findings": [{"name": "haze", "positive": prompt, "negative": "Clear."}]}

    report = scripted({"Fog": 0.9}).diagnose(chest(), {"diseases": [disease("A", "Fog."), disease("B", "Mist.")]})
    states = {finding.name: finding.state for diagnosis in report.diagnoses for finding in diagnosis.findings}
    assert states == {"haze, as worded for A": "present", "haze, as worded for B": "absent"}


def test_paper_with_a_classifier_writes_no_prompts_and_shows_the_llm_no_sign(scripted):
    magda = scripted(tools=[ScriptedClassifier({"pneumothorax": 0.9}), ScriptedClip()])
    assert magda.diagnose(chest(), "nih", "paper")["Pneumothorax"].verdict == "present"
    asked = [question.turns[-1] for question in magda.llm.questions]
    assert "- There is a resemblance to films with pneumothorax.\nDoes the patient have pneumothorax?" in asked
    assert not any("pleural line" in turn or "Finding:" in turn for turn in asked)


def test_a_history_does_not_displace_an_urgent_label(scripted):
    history = {
        "study_time": "2025-03-14",
        "events": [{"kind": "report", "time": "2025-03-01", "text": "Cardiomegaly."}],
    }
    magda = scripted(tools=[ScriptedClassifier({"pneumothorax": 0.7, "cardiomegaly": 0.6}, max_history_shift=0.5)])
    report = magda.diagnose(chest(), "nih-lt", history=history)
    assert report["Cardiomegaly"].score > report["Pneumothorax"].score
    assert (report.label, report["Pneumothorax"].verdict) == ("Pneumothorax", "present")


def test_no_finding_needs_every_disease_to_be_absent(scripted):
    assert scripted().diagnose(chest()).no_finding is True
    report = scripted({"fracture": None, "rib": None, "clavicle": None}).diagnose(chest())
    assert (report.no_finding, verdicts(report)["Fracture"]) == (None, "undetermined")
    assert "Not checked: fracture" in report.impression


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


def test_paper_refuses_a_call_whose_descriptions_are_swapped(scripted):
    swapped = ScriptedLLM(lambda *_: "CLIP: There is no such thing. / There is such a thing.")
    assert verdicts(scripted(llm=swapped).diagnose(chest(), method="paper"))["Cardiomegaly"] == "undetermined"


@pytest.mark.parametrize(("tags", "word"), [({"ViewPosition": "AP"}, "bedside"), ({"PatientAge": "018M"}, "child")])
def test_a_view_or_age_that_weakens_a_verdict_is_pointed_out(scripted, tags, word):
    caveats = {each.name: each.caveats for each in scripted().diagnose(dicom(**tags)).diagnoses}
    assert word in caveats["Cardiomegaly"][0]
    assert caveats["Fracture"] == []


def test_the_impression_says_where_the_tools_disagree(scripted, compact):
    report = scripted(tools=[ScriptedClip({"pushing the mediastinum": 0.97}), *compact.tools]).diagnose(
        chest(), "emergency"
    )
    assert "The tools disagree: tension pneumothorax implies pneumothorax, which was not" in report.impression


def test_a_shared_finding_is_explained_away_even_if_each_disease_words_it_differently(scripted):
    def finding(name, role, positive):
        return {"name": name, "role": role, "positive": positive, "negative": "Clear.", "means": "a", "absence": "b"}

    first = [finding("a cavity", "decisive", "A cavity."), finding("haze", "supporting", "Haze.")]
    diseases = [
        {"name": "A", "findings": first, "explains": {"B": "It is hazy too."}},
        {"name": "B", "findings": [finding("haze", "supporting", "Mist.")], "explains": {}},
    ]
    report = scripted(default=0.9).diagnose(chest(), {"diseases": diseases})
    assert [diagnosis.verdict for diagnosis in report.diagnoses] == ["present", "absent"]
