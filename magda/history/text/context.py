"""What the rest of a text says of a sentence: that it corrects the report, or that it describes an echocardiogram."""

import re
from collections.abc import Iterator

from magda.history.text.layout import Sentence, sentences_of
from magda.history.text.words import plain_words, role_of, tokens_of

CORRECTION = re.compile(
    r"\b(?:addend(?:um|a|ed)|erratum|corrigendum|amendment|(?:amended|corrected|revised) (?:report|impression|findings)"
    r"|correction(?= ?[:,-]|\.?$| to\b)|(?:up)?on (?:further |second )?review(?! of)|in retrospect)\b",
    re.I,
)
ECHO_NAME = r"(?:echo(?:cardiogra\w+)?|tte|(?-i:TEE|TOE))\b"
ECHO_HEADING = re.compile(rf"\W*(?:(?:trans\w+|bedside|repeat|focused|stress|2d) )?{ECHO_NAME}", re.I)
OF_AN_ECHO = re.compile(rf"\b(?:{ECHO_NAME}|tamponade|(?:lv)?ef\b|ejection fraction)", re.I)
OF_A_FILM = re.compile(r"\b(?:cxr|x.?ray|radiograph|film|ct)\b", re.I)
# Most texts have none of these, which is far quicker to see than the patterns above.
CORRECTION_HINTS = ("addend", "erratum", "corrigendum", "amend", "correct", "revised", "review", "retrospect")
ECHO_HINTS = ("echo", "tamponade", "ejection")
ECHO_INITIALS = re.compile(r"ef\b|t(?<!\wt)[teo]e\b")


def sentences_in_context(text: str, is_report: bool) -> Iterator[Sentence]:
    """Corrections come last, wherever they stand."""
    sentences = sentences_of(text, is_report)
    lowered = text.lower()
    if any(hint in lowered for hint in ECHO_HINTS) or ECHO_INITIALS.search(lowered):
        sentences = _mark_echoes(sentences)
    if any(hint in lowered for hint in CORRECTION_HINTS):
        sentences = iter(sorted(_mark_corrections(sentences), key=lambda sentence: sentence.corrects))
    return sentences


def takes_back(sentence: Sentence) -> bool:
    """As "the pneumothorax is a skin fold" may, and "pneumothorax flagged to the ward" does not."""
    roles = map(role_of, plain_words(tokens_of(sentence.text)))
    return not {"unlikely", "not", "deny", "absent", "excluded", "gone"}.isdisjoint(roles)


def _mark_echoes(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    is_under_a_heading = False
    for sentence in sentences:
        if OF_A_FILM.search(sentence.text):
            is_under_a_heading = False
            yield sentence
            continue
        if sentence.section == "body" and ECHO_HEADING.match(sentence.text):
            is_under_a_heading = True
        yield sentence._replace(is_of_an_echo=is_under_a_heading or bool(OF_AN_ECHO.search(sentence.text)))


def _mark_corrections(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """One runs to the end of the text. If it stands above the report, it ends at the report's first heading."""
    corrects = is_above = False
    for sentence in sentences:
        if CORRECTION.search(sentence.text):
            corrects, is_above = True, not sentence.follows_a_heading
        elif is_above and sentence.follows_a_heading:
            corrects = False
        yield sentence._replace(corrects=corrects)
