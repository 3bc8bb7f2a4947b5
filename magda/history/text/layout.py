"""Split a report or note into sentences, each in the section that its heading gives it."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

from magda.history.text.forms import TICK, has_ticks_in_columns
from magda.history.text.lines import END, LONGEST_HEADING, joined_lines

# What the text under a heading is. "asked" is the referrer's question, and "skipped" is not about this chest.
Section = Literal["body", "asked", "past", "skipped"]


class Sentence(NamedTuple):
    quote: str
    text: str
    section: Section
    is_understood: bool  # False if what denies it may lie outside it
    follows_a_heading: bool
    corrects: bool = False  # This and the next are set by context.py.
    is_of_an_echo: bool = False


LONGEST_SENTENCE = 1000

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
QUALIFIERS = {"differential", "negative", "no", "social", "smoking", "following"}
PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n|\n(?=[A-Za-z][A-Za-z /]{1,30}:)")
LINE_END = re.compile(r"[.?][ \t\r]{0,80}\n|\n[ \t\r]*\n")


def sentences_of(text: str, is_report: bool) -> Iterator[Sentence]:
    for section, passage, has_heading in _passages(text, is_report):
        # Beside lines that start with a plus, a minus is no bullet.
        has_signs = passage.lstrip().startswith("+") or "\n+" in passage
        has_columns = "\n" in passage and has_ticks_in_columns(passage)
        for quote, plain, is_understood in joined_lines(passage):
            if has_columns and TICK.search(plain):
                is_understood = False
            if has_signs and plain.startswith("-"):
                plain = f"no {plain[1:]}"
            if len(quote) <= LONGEST_SENTENCE:
                yield Sentence(quote, plain, section, is_understood, has_heading)
                continue
            for start in range(0, len(quote), LONGEST_SENTENCE):
                piece = quote[start : start + LONGEST_SENTENCE]
                yield Sentence(piece, piece, section, False, has_heading)


def _headings(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind of each, and where it starts and ends. One without a colon has a line to itself."""
    start = 0
    for end in HEADING_END.finditer(text):
        label_start = max(start, end.start() - LONGEST_HEADING)
        if end[0] == "\n" and (label_start > start or text[end.start() - 1] == "."):  # An ordinary line
            start = end.end()
            continue
        if end[0] == ":" and label_start == start and (kind := HEADINGS.get(text[start : end.start()].lower())):
            yield kind, start, end.end()  # The usual case: nothing else stands before the colon.
            start = end.end()
            continue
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


def _passages(text: str, is_report: bool) -> Iterator[tuple[Section, str, bool]]:
    """Each with its section, and whether any heading comes before it."""
    kind, start = "body", 0
    for next_kind, end, next_start in chain(_headings(text), [("", len(text), len(text))]):
        passage = text[start:end].strip()
        if kind == "history":  # In a radiology report, the history is the referrer's question.
            kind = "asked" if is_report else "body"
        if kind != "body" and passage:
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
            yield SECTIONS[kind], passage[:split], True
            passage = passage[split:]
        if passage:
            yield "body", passage, start > 0
        kind, start = next_kind, next_start
