"""Forms without colons: a label above its answer, and a header row above a row of answers."""

import re
from collections.abc import Sequence
from itertools import takewhile

from magda.history.text.signs import TICKED
from magda.history.text.words import plain_words, role_of, tokens_of

LONGEST_ROW = 200
TICK = re.compile(TICKED)
CELL_BORDER = re.compile(r"[\t|]| {2}")
ANSWER_COLUMNS = re.compile(r"\b(?:(?:present|yes)[ \t|:]+(?:absent|no)|(?:absent|no)[ \t|:]+(?:present|yes))\b", re.I)
SIDES = {"left", "right", "both"}
NAMING = {"thing", "place", "quality", "unknown", "evidence", "or", "and", "comma", *SIDES}
ANSWERING = {"deny", "absent", "not", "gone", "excluded", "unlikely", "normal", "yes"}
# "None seen" is an answer. "Nil else" and "no other findings" are about the rest of the film.
AROUND_AN_ANSWER = {"seen", "evidence", "is", "are", "show", "ask", "dash", "comma", "of", "the"}
DESCRIBING = {"seen", "size", "large", "hedge", "remain", "change", *SIDES}
STRESSING = {"definite", "definitely", "clearly", "convincing", "obvious", "radiographic"}
# A heading with one of these keeps the list under it from being plain findings.
GOVERNING = {"deny", "absent", "not", "gone", "exclude", "excluded", "unlikely", "hardly", "ask", "hedge", "suggest"}
GOVERNING |= {"may", "differential", "relative"}
SHORT_ANSWERS = {"y": "yes", "n": "no", "-": "no", "+": "yes"}


def _words(text: str) -> list[str]:
    return plain_words(tokens_of(SHORT_ANSWERS.get(text.lower(), text)))


def _roles(text: str) -> list[str]:
    return list(map(role_of, _words(text)))


def is_name(text: str) -> bool:
    """Whether it names something, and says nothing of it."""
    return len(text) <= LONGEST_ROW and NAMING.issuperset(_roles(text))


def answers(label: str, line: str) -> bool:
    """Whether the line is the value of the label above it: "None", or "No pneumothorax" under "Pneumothorax"."""
    if not is_name(label):
        return False
    words = _words(line.partition(". ")[0])
    roles = set(map(role_of, words))
    if roles.isdisjoint(ANSWERING):
        return False
    # What counts in "not seen on this film" stands before the preposition.
    head = set(takewhile(lambda role: role != "at", (role_of(word) for word in words if word not in STRESSING)))
    is_only_an_answer = head <= ANSWERING | AROUND_AN_ANSWER and not head.isdisjoint(ANSWERING)
    if (is_only_an_answer or words[0] == "none") and ":" not in words:
        return True
    name = _words(label)
    return bool(name) and name[-1] in words and SIDES.isdisjoint([*roles, *map(role_of, name)])


def has_several_answers(line: str) -> bool:
    return sum(role in {"deny", "absent", "yes"} for role in _roles(line)) > 1


def is_table_without_borders(line: str, below: str) -> bool:
    """As "Pneumothorax Effusion" above "None Small", where nothing shows which answer is whose."""
    if len(below) > LONGEST_ROW or not is_name(line):
        return False
    names, values = _roles(line), _roles(below)
    if names.count("thing") < 2 or not {"or", "and", "comma"}.isdisjoint(names):
        return False
    return len(values) > 1 and set(values) <= ANSWERING | DESCRIBING and not {"deny", "absent"}.isdisjoint(values)


def governs(heading: str) -> bool:
    return not GOVERNING.isdisjoint(_roles(heading[-LONGEST_ROW:]))


def wants_an_object(heading: str) -> bool:
    """As "please exclude" does."""
    roles = _roles(heading)
    return "thing" not in roles and roles[-1:] in (["exclude"], ["ask"], ["hedge"])


def has_ticks_in_columns(passage: str) -> bool:
    """Under "Present  Absent", a tick means what its column does, and text does not keep columns."""
    return bool(TICK.search(passage) and ANSWER_COLUMNS.search(passage))


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in CELL_BORDER.split(line) if cell.strip()]


def is_header(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether these cells name the columns, as against being a label and its value."""
    return len(cells) > 1 and is_row_of_answers(below) and all(is_name(cell.rstrip("?:")) for cell in cells)


def is_row_of_answers(cells: Sequence[str]) -> bool:
    values = 0
    for cell in cells:
        roles = set(_roles(cell[:LONGEST_ROW]))
        values += "thing" not in roles and not roles.isdisjoint(ANSWERING | DESCRIBING)
    return values >= min(len(cells), 2) > 0


def as_fields(header: Sequence[str], row: Sequence[str]) -> str:
    pairs = zip(header, row, strict=True)
    return " ; ".join(f"{name.rstrip('?:')} : {SHORT_ANSWERS.get(value.lower(), value)}" for name, value in pairs)
