"""Cut a passage into sentences, joining the lines of one that is wrapped, of a list and of a form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby

from magda.history.text.forms import (
    LONGEST_ROW,
    answers,
    as_fields,
    cells_of,
    governs,
    has_several_answers,
    is_header,
    is_name,
    is_row_of_answers,
    is_table_without_borders,
    wants_an_object,
)

LONGEST_HEADING = 40
SHORTEST_WRAPPED_LINE = 30

# A full stop after one of these ends nothing.
ABBREVIATIONS = "pl|pulm|rt|lt|r|l|mod|sm|lg|bilat|sig|evid|approx|vs|poss|prob|susp|dr|e.g|i.e"
# A look behind has one width.
ABBREVIATIONS_BY_LENGTH = [
    list(map(re.escape, words)) for _, words in groupby(sorted(ABBREVIATIONS.split("|"), key=len), key=len)
]
END = re.compile(
    r"\.(?<!\.\.\.)(?![.\d,/])(?<!\be\.)(?<!\bi\.)"
    + "".join(rf"(?<!\b(?:{'|'.join(words)})\.)" for words in ABBREVIATIONS_BY_LENGTH)
    + r"(?! (?-i:or|for|of)\b)"
    # "No.effusion" is a slip, unless that "No" answers a label.
    + r"(?!(?<=\bno\.)(?<![\w:?=–-] no\.)(?<![:?=-]no\.) ?(?-i:[a-z]))"
    # "Left effusion. This has resolved."
    + r"(?! (?:(?:this|it|these|they) (?:has|have|is|are) )?(?:(?:now|since) )?(?:resolved|cleared|gone|recurred)\.)"
    + r"(?! (?:(?:this|it|they) (?:has|have) )?(?:(?:now|since|then) )?(?:recurred|reaccumulated|reappeared|relapsed)"
    + r"(?: (?:today|yesterday|overnight|again|(?:on|this|last) \w{1,12}))?\.)"
    # A label may have a full stop, and its answer on the next line.
    + r"(?!\r?\n(?:none|no|nil|absent|negative|not seen)\.?(?:[\r\n]|$))"
    # A question mark may come before its word, or have an answer.
    + r"|\?(?<=\w\?)(?!\w)(?![\s:-]{0,4}(?:yes\b|none\b|(?:no|nil|absent|present|negative|not seen)\b(?! [a-z])))|!|\n",
    re.I,
)
# A line under a heading, or between a table's rows
RULE = re.compile(r"[-=_|+: ]{4,}")
BULLET = re.compile(r"(?:[-*•·–]+|\d{1,2}[.)](?!\d))(?!ve\b)[ \t]*")
UNFINISHED = re.compile(
    r"(?:,|\b(?:or|and|nor|of|for|the|an?|with|without|is|are|has|have|be|to|any|(?:is|are) no))$", re.I
)
DENIAL_BEGUN = re.compile(
    r"(?:No|There (?:is|are) no)(?: (?:evidence|of|focal|acute|definite|significant|large|pleural|pl\.|pulmonary))*"
)
CONTINUING = re.compile(r"(?:or|and|nor|of|is|are|has|have|was|were|cannot)\b")
# "No evidence of:" governs every line of the list under it.
GOVERNS_A_LIST = re.compile(
    r"\b(?:no|not|negatives?|absent|without|excluded?|out|denies|risks?|complications|differentials?|ddx|if|for)\b",
    re.I,
)
ANNOUNCES_A_LIST = re.compile(r"\b(?:the following(?: \w+s)?|as follows)\.?$", re.I)
# "No evidence of: 1. Pneumothorax 2. Effusion"
LIST_ON_ONE_LINE = re.compile(r": 1[.)] .*")
SPACE_BEFORE_A_NUMBER = re.compile(r" (?=\d{1,2}[.)] )")


@dataclass(slots=True)
class Part:
    text: str
    start: int
    end: int
    is_finished: bool  # by a full stop of its own, and not an abbreviation's


def _parts(passage: str) -> list[Part]:
    """The passage, cut wherever a sentence may end."""
    parts = []
    start = 0
    for end in chain(map(re.Match.end, END.finditer(passage)), [len(passage)]):
        text = passage[start:end].strip()
        if text and (text[0].isalpha() or not RULE.fullmatch(text)):
            start = passage.index(text[0], start)
            is_finished = passage[end - 1] in ".!" and not text.endswith(("following.", "FOLLOWING."))
            parts.append(Part(text, start, start + len(text), is_finished))
        start = end
    return parts


def joined_lines(written: str) -> Iterator[tuple[str, str, bool]]:
    """Each as it is written, and on one line, and whether its layout is understood."""
    passage = LIST_ON_ONE_LINE.sub(_one_item_a_line, written)
    parts = _parts(passage)
    place = 0
    may_be_listed = False
    while place < len(parts):
        first = place
        text, start = parts[first].text, parts[first].start
        is_understood = True
        is_list = False
        if place + 1 < len(parts) and not parts[first].is_finished:
            if table := _table(passage, parts, first):
                place, text, is_understood = table
            elif _heads_a_list(passage, parts[first], parts[first + 1]):
                is_list = True
                place, text = _list(passage, parts, first)
            else:
                place, text, is_understood = _wrapped(passage, parts, first)
        # After a list with no bullets, a bare name may be one more item.
        is_doubtful = may_be_listed and is_name(text)
        may_be_listed = is_doubtful or (is_list and not BULLET.match(parts[first + 1].text))
        yield written[start : parts[place].end], text, is_understood and not is_doubtful
        place += 1


def _one_item_a_line(items: re.Match[str]) -> str:
    """Of the same length, so that a place in it is the same place in the quote."""
    return SPACE_BEFORE_A_NUMBER.sub("\n", items[0])


def _line_breaks(passage: str, part: Part, following: Part) -> int:
    return passage.count("\n", part.end, following.start)


def _table(passage: str, parts: list[Part], first: int) -> tuple[int, str, bool] | None:
    """A header and its rows: the last part, the text, and whether each column has just one answer."""
    header = cells_of(parts[first].text)
    if not _line_breaks(passage, parts[first], parts[first + 1]):
        return None
    if len(header) < 2:
        is_table = is_table_without_borders(parts[first].text, parts[first + 1].text)
        return (first + 1, parts[first].text, False) if is_table else None
    row = cells_of(parts[first + 1].text)
    if not is_header(header, row):
        return None
    has_more_rows = any(is_row_of_answers(cells_of(part.text)) for part in parts[first + 2 : first + 3])
    if has_more_rows or len(row) != len(header):
        return first, parts[first].text, False
    return first + 1, as_fields(header, row), True


def _heads_a_list(passage: str, part: Part, following: Part) -> bool:
    if ":" in following.text[:LONGEST_HEADING] or not _line_breaks(passage, part, following):
        return False
    heading = part.text
    is_short = len(heading) < SHORTEST_WRAPPED_LINE and not following.text[0].islower()
    has_bullets = bool(BULLET.match(following.text))
    is_open = heading.lower().endswith((" of", " for")) and (is_short or has_bullets)
    is_a_title = has_bullets and len(heading) < SHORTEST_WRAPPED_LINE and not BULLET.match(heading)
    is_open = is_open or (is_a_title and wants_an_object(heading))
    if not (heading.endswith(":") or is_open or ANNOUNCES_A_LIST.search(heading[-LONGEST_HEADING:])):
        return False
    return bool(GOVERNS_A_LIST.search(heading.removesuffix(" for"))) or governs(heading)


def _list(passage: str, parts: list[Part], first: int) -> tuple[int, str]:
    """A heading with the items that it governs: the last part, and the text."""
    has_bullets = bool(BULLET.match(parts[first + 1].text))
    items = [_without_bullet(parts[first + 1].text)]
    last = first + 1
    while last + 1 < len(parts):
        part, following = parts[last], parts[last + 1]
        breaks = _line_breaks(passage, part, following)
        is_next_item = has_bullets and breaks > 0 and bool(BULLET.match(following.text))
        is_next_line = breaks == 1 and not part.text.endswith(".")
        follows_its_number = not items[-1]
        if ":" in following.text[:LONGEST_HEADING] or not (is_next_item or is_next_line or follows_its_number):
            break
        items.append(_without_bullet(following.text))
        last += 1
    return last, f"{_without_bullet(parts[first].text).rstrip(':.')}: {' , '.join(filter(None, items))}"


def _wrapped(passage: str, parts: list[Part], first: int) -> tuple[int, str, bool]:
    """The lines of one sentence or field: the last part, the text, and whether it is understood."""
    lines = [parts[first].text]
    last = first
    while last + 1 < len(parts):
        part, following = parts[last], parts[last + 1]
        breaks = _line_breaks(passage, part, following)
        if not breaks or part.is_finished:
            break
        label = _without_bullet(part.text).rstrip(":?.")
        value = _without_bullet(following.text[:LONGEST_ROW]) or following.text
        if last == first and answers(label, value):
            return last + 1, f"{label} : {following.text}", not has_several_answers(value)
        line_length = part.end - passage.rfind("\n", max(0, part.end - 2 * SHORTEST_WRAPPED_LINE), part.end) - 1
        if not _runs_on(part.text, following.text[:LONGEST_HEADING], line_length, is_apart=breaks > 1):
            break
        lines.append(_without_bullet(following.text))
        last += 1
    return last, " ".join(lines), True


def _without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line


def _runs_on(line: str, following: str, line_length: int, is_apart: bool) -> bool:
    """Whether a line break is only a wrap, or lies between a form's label and its value."""
    if line.endswith((":", "?")):
        return ":" not in following and not is_apart
    if not (following[0].isalnum() or following[0] == "(") or BULLET.match(following) or ":" in following[:25]:
        return False
    if UNFINISHED.search(line[-12:]) and not line.endswith(("/A", "/a")):
        return True
    if CONTINUING.match(following):
        return True
    if DENIAL_BEGUN.fullmatch(line) and following[0].islower():
        return True
    if is_apart:  # by a blank line
        return False
    same_case = not following[0].isupper() or (line.isupper() and following.isupper())
    return same_case and line_length >= SHORTEST_WRAPPED_LINE
