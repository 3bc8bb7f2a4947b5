"""Split a report or note into sentences, through its headings, wrapped lines, forms and lists."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

# What the text under a heading is. "asked" is the referrer's question, and "skipped" is not about this chest.
Section = Literal["body", "asked", "past", "skipped"]


class Sentence(NamedTuple):
    quote: str
    text: str
    section: Section
    is_whole: bool


LONGEST_SENTENCE = 1000
LONGEST_HEADING = 40
SHORTEST_WRAPPED_LINE = 30

_HEADINGS = {
    "asked": "indication, indications, clinical history, clinical information, clinical info, clinical question, "
    "clinical details, clinical data, question, query, request, referral, reason, reason for exam, "
    "reason for examination, reason for study, reason for request, reason for referral, reason for imaging",
    "history": "history, hx, clinical",
    "past": "medical history, pmh, pmhx, past history, background, surgical history",
    "skipped": "family history, family medical history, family hx, fh, fhx",
    "technical": "comparison, comparisons, technique",
    "body": "finding, findings, impression, conclusion, conclusions, report, opinion, comment, summary, assessment, "
    "plan, diagnosis, diagnoses, examination, exam, imp, result, results, interpretation",
}
HEADINGS = {heading: kind for kind, headings in _HEADINGS.items() for heading in headings.split(", ")}
SECTIONS: dict[str, Section] = {"asked": "asked", "past": "past", "skipped": "skipped", "technical": "skipped"}
HEADING_END = re.compile(r"[:\n]")
# After these, "diagnosis:" and "history:" are not headings.
QUALIFIERS = {"differential", "negative", "no", "social", "smoking"}
PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n|\n(?=[A-Za-z][A-Za-z /]{1,30}:)")
LINE_END = re.compile(r"[.?][ \t\r]{0,80}\n|\n[ \t\r]*\n")

# A full stop after one of these ends nothing.
ABBREVIATIONS = "pl|pulm|rt|lt|r|l|mod|sm|lg|bilat|sig|evid|approx|vs|poss|prob|susp|dr|e.g|i.e"
END = re.compile(
    r"\.(?<!\.\.\.)(?![.\d,/])(?<!\be\.)(?<!\bi\.)"
    + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in ABBREVIATIONS.split("|"))
    + r"(?! (?-i:or|for|of)\b)"
    # "Left effusion. This has resolved."
    + r"(?! (?:(?:this|it|these|they) (?:has|have|is|are) )?(?:(?:now|since) )?(?:resolved|cleared|gone)\.)"
    # A question mark may come before its word, or have an answer.
    + r"|\?(?<=\w\?)(?!\w)(?![\s:-]{0,4}(?:yes\b|none\b|(?:no|nil|absent|present|negative|not seen)\b(?! [a-z])))|!|\n",
    re.I,
)
BULLET = re.compile(r"(?:[-*•·–]+|\d{1,2}[.)](?!\d))(?!ve\b)[ \t]*")
UNFINISHED = re.compile(
    r"(?:,|\b(?:or|and|nor|of|for|the|an?|with|without|is|are|has|have|be|to|any|(?:is|are) no))$", re.I
)
CONTINUING = re.compile(r"(?:or|and|nor|of|is|are|has|have|was|were|cannot)\b")
# "No evidence of:" governs every line of the list under it.
GOVERNS_A_LIST = re.compile(
    r"\b(?:no|not|negatives?|absent|without|excluded?|out|denies|risks?|complications|differentials?|ddx|if|for)\b",
    re.I,
)


def sentences_of(text: str, is_report: bool) -> Iterator[Sentence]:
    for section, passage in _passages(text, is_report):
        # Beside lines that start with a plus, a minus is no bullet.
        has_signs = passage.lstrip().startswith("+") or "\n+" in passage
        for quote, plain in _sentences(passage):
            if has_signs and plain.startswith("-"):
                plain = f"no {plain[1:]}"
            if len(quote) <= LONGEST_SENTENCE:
                yield Sentence(quote, plain, section, True)
                continue
            for start in range(0, len(quote), LONGEST_SENTENCE):
                piece = quote[start : start + LONGEST_SENTENCE]
                yield Sentence(piece, piece, section, False)


def _headings(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind of each, and where it starts and ends. One without a colon has a line to itself."""
    start = 0
    for end in HEADING_END.finditer(text):
        label_start = max(start, end.start() - LONGEST_HEADING)
        before = text[label_start : end.start()].rstrip(" \t\r*")
        words = before.lower().replace("*", " ").split()
        if end[0] == ":":
            candidates = [words[-3:], words[-2:], words[-1:]]
        else:
            candidates = [words] if label_start == 0 or text[label_start - 1] == "\n" else []
        start = end.end()
        for candidate in candidates:
            if (heading := " ".join(candidate)) in HEADINGS:
                if QUALIFIERS.isdisjoint(words[-len(candidate) - 1 : -len(candidate)]):
                    yield HEADINGS[heading], label_start + max(len(before) - len(heading), 0), start
                break


def _passages(text: str, is_report: bool) -> Iterator[tuple[Section, str]]:
    kind, start = "body", 0
    for next_kind, end, next_start in chain(_headings(text), [("", len(text), len(text))]):
        passage = text[start:end].strip()
        if kind == "history":  # In a radiology report, the history is the referrer's question.
            kind = "asked" if is_report else "body"
        if kind != "body":
            # Such a section ends with its paragraph, and sooner if the report itself has no heading.
            if kind == "technical":  # Findings often follow "Comparison: none" with no heading of their own.
                ending = END.search(passage)
            elif next_kind:
                ending = PARAGRAPH_END.search(passage)
            else:
                ending = LINE_END.search(passage) or PARAGRAPH_END.search(passage)
                if kind == "asked" and not ending:  # The report must be somewhere.
                    ending = END.search(passage)
            split = ending.end() if ending else len(passage)
            yield SECTIONS[kind], passage[:split]
            passage = passage[split:]
        if passage:
            yield "body", passage
        kind, start = next_kind, next_start


def _sentences(passage: str) -> Iterator[tuple[str, str]]:
    """Each as it is written, and on one line."""
    parts: list[str] = []
    first = start = 0
    in_list = False
    for end in chain(map(re.Match.end, END.finditer(passage)), [len(passage)]):
        part = passage[start:end].strip()
        ends_line = passage[end - 1 : end] == "\n"
        if not parts:
            first = start
        parts.append(part)
        if ends_line and part:
            following = passage[end : end + LONGEST_HEADING].partition("\n")[0].strip()
            in_list = in_list or (part.endswith(":") and bool(GOVERNS_A_LIST.search(part)))
            if in_list and following and ":" not in following:
                parts[-1] = _without_bullet(part) + ("" if part.endswith(":") else " ,")
                start = end
                continue
            line_length = end - 1 - passage.rfind("\n", max(0, end - 2 * SHORTEST_WRAPPED_LINE), end - 1) - 1
            if following and _runs_on(part, following, line_length):
                start = end
                continue
        if quote := passage[first:end].strip():
            parts[-1] = _without_bullet(part) if len(parts) > 1 else part
            yield quote, " ".join(parts)
        parts, start, in_list = [], end, False


def _without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line


def _runs_on(line: str, following: str, line_length: int) -> bool:
    """Whether a line break is only a wrap, or lies between a form's label and its value."""
    if line.endswith((":", "?")):
        return ":" not in following
    if not (following[0].isalnum() or following[0] == "(") or BULLET.match(following) or ":" in following[:25]:
        return False
    if UNFINISHED.search(line[-12:]) and not line.endswith(("/A", "/a")):
        return True
    if CONTINUING.match(following):
        return True
    same_case = not following[0].isupper() or (line.isupper() and following.isupper())
    return same_case and line_length >= SHORTEST_WRAPPED_LINE
