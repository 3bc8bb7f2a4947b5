import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from magda.guidelines import lexicon
from magda.guidelines.catalogue import built_in_plans
from magda.guidelines.plan import read_plan
from magda.tools.compact.concepts import CONCEPTS
from magda.tools.compact.tool import OUTSIDE_THE_LUNGS
from tests.guidelines.test_compiler import answering, compiled
from tests.support.scripted import ScriptedLLM

DESCRIPTIONS = Path(__file__).parents[2] / "benchmarks" / "descriptions"
STATED = {"role": "supporting", "means": "Yes.", "absence": "No.", "positive": "Seen.", "negative": "Unseen."}


def query(finding):
    place = finding.where.model_dump(exclude_none=True).values() if finding.where else ()
    return " ".join(filter(None, [finding.concept, *place]))


def listed(*findings, llm=None):
    return compiled(json.dumps({"name": "A", "findings": findings}), llm).diseases[0]


def described(text, **answers):
    return compiled(f"# A\n\n{text}", answering(**{"findings": ["a unicorn"]} | answers)).diseases[0]


def queries(disease, role="supporting"):
    return {query(finding) for finding in disease.findings if finding.role == role and finding.concept}


def test_the_lexicon_has_the_concepts_of_compact():
    assert set(CONCEPTS) == lexicon.CONCEPTS
    assert OUTSIDE_THE_LUNGS == lexicon.WHOLE_FILM_CONCEPTS


@pytest.mark.parametrize("concept", sorted(lexicon.WHOLE_FILM_CONCEPTS))
def test_a_place_that_cannot_be_used_is_not_shown_as_measured(concept):
    disease = listed({"name": "a bulge", "concept": concept, "where": "upper"})
    assert "upper" not in disease.findings[0].measured
    assert "`where` is not used" in disease.left_out[0]


@pytest.mark.parametrize(
    ("typed", "ending"),
    [
        ("effusion", "`pleural-effusion`."),
        ("atelactasis", "`atelectasis`."),
        ("oedema", "`pulmonary-edema`."),
        ("xyz", "`xyz`."),
    ],
)
def test_an_unknown_concept_is_named_with_the_nearest_known_one(typed, ending):
    disease = listed({"name": "a sign", "concept": typed})
    assert disease.findings[0].concept == typed
    assert disease.left_out[0].endswith(ending)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("patchy opacities in the upper zones", "lung-infiltrate upper"),
        ("cavitating consolidation of the right upper lobe", "consolidation upper right"),
        ("bibasal scarring", "pulmonary-fibrosis lower both"),
        ("nodules that spare the bases", "lung-nodule"),
        ("blunted costophrenic angles", "pleural-effusion"),
        ("a unilateral effusion", "pleural-effusion one"),
        ("upper lobe venous diversion", "pulmonary-edema"),
        ("an enlarged cardiac silhouette", "cardiomegaly"),
        *[
            (name, "")
            for name in (
                "subcutaneous emphysema",
                "a pericardial effusion",
                "a soft-tissue mass",
                "a mass in the anterior mediastinum",
                "a lytic rib lesion",
                "enlarged hilar lymph nodes",
                "a tube in the right main bronchus",
                "an upper lobe cavity with an air-fluid level",
                "a visceral pleural line",
                "ankle oedema",
                "no pleural effusion",
                "a normal heart size",
            )
        ],
    ],
)
def test_a_listed_finding_is_routed_by_its_words_with_no_llm(name, expected):
    llm = ScriptedLLM()
    (finding,) = listed({"name": name} | STATED, llm=llm).findings
    assert (query(finding), llm.questions, finding.written_by_llm) == (expected, [], ())
    assert ("concept" in finding.written_by_rule) == ("(compact)" in finding.measured) == bool(expected)


@pytest.mark.parametrize(
    ("name", "above", "below"),
    [
        ("a cardiothoracic ratio over 0.5", 0.5, None),
        ("an enlarged heart (CTR > 55%)", 0.55, None),
        ("a heart wider than half of the chest", 0.5, None),
        ("a cardiothoracic ratio of less than 0.4", None, 0.4),
        ("an increased cardiothoracic ratio", None, None),
    ],
)
def test_a_measure_needs_a_number(name, above, below):
    (finding,) = listed(name).findings
    assert (finding.above, finding.below, finding.concept) == (above, below, None if below else "cardiomegaly")


def test_the_llm_chooses_only_where_the_words_leave_doubt():
    vague, plain = listed("a shadow", "consolidation", llm=answering(pattern="none")).findings
    assert (vague.concept, plain.concept) == (None, "consolidation")
    (chosen,) = listed("apical shadowing", llm=answering(pattern="consolidation")).findings
    assert (query(chosen), "concept" in chosen.written_by_llm) == ("consolidation upper", True)
    assert listed("apical shadowing", llm=answering(pattern="pneumothorax")).failure


def test_what_the_guideline_says_of_routing_wins():
    disease = listed({"name": "nodules", "concept": "none"}, {"name": "basal scarring", "where": "upper"})
    assert list(map(query, disease.findings)) == ["", "pulmonary-fibrosis upper"]
    disease = listed({"name": "a hole", "concept": "lung-mass"}, "an effusion")
    assert list(map(query, disease.findings)) == ["lung-mass", ""]
    assert "an effusion" in disease.left_out[0]
    (disease,) = compiled("use: thoracic aortic injury or dissection").diseases
    assert not any(finding.written_by_rule or finding.measured for finding in disease.findings)


@pytest.mark.parametrize("path", sorted(DESCRIPTIONS.glob("*.txt")), ids=lambda path: path.stem)
def test_prose_is_routed_although_the_llm_misses_everything(path):
    found = queries(compiled(path.read_text(), answering(findings=["a unicorn"])).diseases[0])
    concepts = {each.split()[0] for each in found}
    if path.stem.startswith("tuberculosis"):
        assert {"lung-nodule upper", "pulmonary-fibrosis upper"} <= found
        assert not concepts & {"cardiomegaly", "pneumothorax"}
    else:
        assert {"cardiomegaly", "pulmonary-edema", "pleural-effusion"} <= concepts
        assert not concepts & {"lung-mass", "pneumothorax"}


@pytest.mark.parametrize(
    "sentence",
    [
        "There is no cardiomegaly, effusion or pneumothorax.",
        "An effusion is not a feature.",
        "Effusions are rare.",
        "Rarely, an effusion follows.",
        "Complications include an effusion.",
        "It can be mistaken for an effusion.",
        "Patients have breathlessness and oedema.",
    ],
)
def test_a_sign_that_the_text_does_not_expect_is_left_out_and_named(sentence):
    disease = described(f"The film shows nodules. {sentence}", findings=["nodules", "effusion", "oedema"])
    assert [finding.name for finding in disease.findings] == ["nodules"]
    assert any(word in note and "LLM" not in note for note in disease.left_out for word in ("effusion", "oedema"))


@pytest.mark.parametrize(
    "sentence",
    [
        "Effusions are not uncommon.",
        "Effusions are usual, and cavities are rare.",
        "If it is not treated, cavities or effusions follow.",
        "An effusion distinguishes it from other causes.",
        "Effusions are usual, but a left effusion suggests another cause.",
    ],
)
def test_a_cue_does_not_reach_too_far(sentence):
    disease = described(sentence)
    assert (queries(disease), queries(disease, "against")) == ({"pleural-effusion"}, set())


def test_a_sign_can_speak_against_and_an_occasional_one_is_not_needed():
    text = (
        "It shows perihilar ground-glass or reticular opacities. Cysts form in a third. "
        "An effusion is rare and should suggest another diagnosis."
    )
    disease = described(text, needed="2")
    assert (queries(disease, "against"), disease.sufficient, disease.failure) == ({"pleural-effusion"}, 1, None)


def test_the_llm_adds_no_reasons_to_a_description():
    (finding,) = described("It shows nodules.", if_seen="A is a rare cancer.").findings
    assert (finding.means, finding.written_by_llm) == ("This speaks for A.", ("positive", "negative"))


def test_a_side_effect_does_not_diagnose_what_no_tool_can_see():
    assert queries(described("Free air lies under the diaphragm. A small effusion may accompany it.")) == set()


def test_unusable_sentences_give_way_to_plain_ones():
    (finding,) = listed("a cavity", llm=answering(if_not_seen="This rules out A.", negative="It is fine.")).findings
    assert (finding.absence, finding.negative) == (
        "Without it, A remains possible.",
        "There is no evidence of a cavity indicating A.",
    )
    assert (finding.written_by_llm, finding.written_by_rule) == (("role", "means"), ("absence", "positive", "negative"))


def test_a_renamed_finding_keeps_nothing_of_the_old_one():
    text = compiled("name: A\nfindings: [apical nodules, a cavity]").as_guidelines()
    (disease,) = compiled(text.replace("name: apical nodules", "name: an effusion")).diseases
    renamed, other = disease.findings
    assert (renamed.positive, query(renamed)) == ("There is an effusion indicating A.", "pleural-effusion")
    assert (other.written_by_llm, "apical nodules" in disease.left_out[0]) == ((), True)


def test_an_unedited_copy_of_a_plan_is_routed_as_the_plan_was():
    plan, llm = read_plan(built_in_plans()["emergency"]), ScriptedLLM()
    copy = compiled(plan.as_guidelines(), llm)
    assert [list(map(query, each.findings)) for each in copy.diseases] == [
        list(map(query, each.findings)) for each in plan.diseases
    ]
    assert llm.questions == []


WORDS = "no , . ; ( or and is rare apical left nodules effusion heart enlarged CTR > 0.5 50% fluid rib mass against"


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=25))
def test_any_wording_compiles(words):
    disease = described(f"It shows scarring. {' '.join(words)}.")
    assert {finding.concept for finding in disease.findings} <= {None, *CONCEPTS}
    assert disease.findings[0].name.startswith("scarring")
