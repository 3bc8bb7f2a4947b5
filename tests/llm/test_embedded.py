import json

import pytest

from magda.llm import Choice, Question, Text, TextList
from magda.llm.embedded import EmbeddedLLM

pytestmark = [pytest.mark.download, pytest.mark.slow]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def small_llm(context):
    return EmbeddedLLM(MODEL, context.hub)


def copying(slots, examples, *texts):
    """So small a model can do little but follow a pattern."""
    turns = [turn for text, answer in examples.items() for turn in (f"Copy: {text}", json.dumps(answer))]
    return [Question((*turns, f"Copy: {text}"), slots, len(turns)) for text in texts]


def test_the_embedded_model_fills_the_schema_for_a_batch(small_llm):
    slots = Text("thing"), Choice("colour", ("dark red", "dark green", "blue"))
    pairs = [("car", "blue"), ("hat", "dark red"), ("door", "dark green"), ("cup", "dark red")]
    examples = {f"{thing}, {colour}": {"thing": thing, "colour": colour} for thing, colour in pairs}
    answers = small_llm.ask(copying(slots, examples, "boat, dark green", "table, blue", "house, yellow"))
    assert [list(answer.values.values()) for answer in answers[:2]] == [["boat", "dark green"], ["table", "blue"]]
    assert answers[2].values["colour"] in slots[1].options


def test_the_embedded_model_writes_lists(small_llm):
    examples = {text: {"items": text.split(", ")} for text in ("apple, pear", "cat, dog", "sun, moon")}
    (answer,) = small_llm.ask(copying((TextList("items", 8),), examples, "red, blue"))
    assert answer.values == {"items": ["red", "blue"]}


def test_the_embedded_model_reports_what_it_cannot_finish(small_llm):
    answers = small_llm.ask([Question(("Tell a long story.",), free_tokens=4), Question(("word " * 5000,))])
    assert [answer.failure for answer in answers] == [
        "the LLM's answer was cut off",
        "the text is too long for the embedded LLM",
    ]
