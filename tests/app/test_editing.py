import pytest

from magda.app.editing import with_disease
from magda.errors import InputError
from magda.guidelines.reader import read_guidelines

SILICOSIS = {"name": "Silicosis: simple", "description": "- small nodules\r\n- calcified nodes;", "urgency": "routine"}


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("# A comment\ndiseases:\n    - use: pneumothorax\n", True),
        ("# Pneumothorax\n\n- a pleural line\n", True),
        ("diseases:\n- use: pneumothorax\nname: mine\n", False),
        ('{"diseases": [{"name": "Pneumothorax", "findings": ["a pleural line"]}]}', False),
        ("name: Pneumothorax\nfindings:\n- a pleural line\n", False),
    ],
)
def test_a_disease_is_added_to_guidelines_of_any_shape(text, is_kept):
    longer = with_disease(text, SILICOSIS)
    before, after = read_guidelines(text.encode()), read_guidelines(longer.encode())
    assert (after.name, after.diseases[:-1]) == (before.name, before.diseases)
    assert (after.diseases[-1].name, after.diseases[-1].description) == (
        "Silicosis: simple",
        "small nodules. calcified nodes.",
    )
    assert longer.startswith(text) == is_kept


def test_prose_that_must_become_yaml_leaves_its_treatment_behind():
    text = "# Pneumothorax\n\nA pleural line.\n\n## Treatment\n\nA chest drain.\n"
    first, added = read_guidelines(with_disease(text, SILICOSIS | {"urgency": "soon"}).encode()).diseases
    assert (first.description, added.urgency) == ("A pleural line.", "soon")


def test_a_new_set_says_that_nobody_has_reviewed_it():
    assert "not clinically reviewed" in read_guidelines(with_disease("", SILICOSIS).encode()).author


@pytest.mark.parametrize(
    ("stated", "cause"),
    [({"name": "PNEUMOTHORAX"}, "already have"), ({"description": " "}, "needs"), ({"urgency": "high"}, "'urgent'")],
)
def test_a_disease_that_cannot_be_added_says_why(stated, cause):
    with pytest.raises(InputError, match=cause):
        with_disease("use: pneumothorax", SILICOSIS | stated)
