import pytest

from magda.guidelines.catalogue import BUILT_IN
from magda.guidelines.plan import guidelines_digest, read_plan
from magda.guidelines.reader import built_in, built_in_names
from magda.tools.compact.concepts import CONCEPTS


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_plans_are_up_to_date_and_say_who_wrote_them(name):
    plan = read_plan(BUILT_IN / f"{name}.plan.yaml")
    assert plan.guidelines_digest == guidelines_digest(built_in(name)), f"run `magda compile {name}`"
    assert "SmolLM2" in plan.llm
    assert "not clinically reviewed" in plan.author
    assert all(3 <= len(disease.findings) <= 9 and not disease.failure for disease in plan.diseases)


def test_each_nih_disease_has_its_own_concept():
    assert {
        finding.concept: disease.name for disease in built_in("nih").diseases for finding in disease.findings[:1]
    } == CONCEPTS
