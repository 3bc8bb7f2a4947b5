import pytest

from magda.llm import Answer
from magda.llm.answer_checks import final_answer, is_meaning, is_prompt_pair


def test_prompts_must_state_and_deny_the_finding():
    assert is_prompt_pair("a cavity", "There is a cavity.", "There is no cavity.")
    assert not is_prompt_pair("a cavity", "There is no cavity.", "There is a cavity.")
    assert not is_prompt_pair("a cavity", "There is a cavity.", "There is a small cavity.")
    assert not is_prompt_pair("a cavity", "There is a mass.", "There is no mass.")


def test_a_meaning_must_keep_to_its_state():
    assert is_meaning("This suggests infection.", "Infection is less likely.", in_favour=True)
    assert not is_meaning("This suggests infection.", "Infection is more likely.", in_favour=True)
    assert not is_meaning("This suggests infection.", "Infection is highly likely.", in_favour=True)
    assert not is_meaning("Its absence suggests health.", "Infection is less likely.", in_favour=True)
    assert not is_meaning("This suggests infection.", "This rules out infection.", in_favour=True)


@pytest.mark.parametrize(
    ("text", "yes"),
    [
        ("Therefore, my answer is: yes.", True),
        ("My answer is: no, or rather... Therefore, my answer is: **Yes**", True),
        ("Therefore, my answer is: [no].", False),
        ("Therefore, my answer is: yes/no", None),
        ("Therefore, my answer is: not clear", None),
        ("There is no doubt.", None),
    ],
)
def test_final_answers(text, yes):
    assert final_answer(Answer(text)) is yes
