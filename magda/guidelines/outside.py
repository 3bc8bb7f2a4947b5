"""Tell whether a disease shows mainly outside the lungs, pleura and heart, where no concept or measure looks."""

import re
from dataclasses import dataclass

from magda.guidelines import clauses
from magda.guidelines.clauses import Stance
from magda.guidelines.draft import Draft
from magda.guidelines.lexicon import CLINICAL, EXAMINATION, FILM, OTHER_BODY_PART, SignMatch, find_signs
from magda.guidelines.mentions import stance_of_sign
from magda.guidelines.shorthand import spell_out

PHRASE = re.compile(r"(?:(?! and | with )[^,:()])+", re.I)
CHARACTERISTIC = re.compile(
    r"\b(characteristic|hallmark|pathognomonic|(key|main|cardinal|classic|defining|diagnostic) (sign|finding|feature))",
    re.I,
)
# Sentences that name an organ to tell of the disease, and not of the film.
BACKGROUND = re.compile(
    r"\b(spread\w*|disseminat\w+|affect\w*|involv\w+|infect\w+|caused by|causes (are|include)|due to|results? from"
    r"|follows?|after|risk|patients?|people|swollen|swelling|tender\w*|stenosis|regurgitation)\b",
    re.I,
)
# Phrases that name another organ as a landmark, as moved by the lung or pleura, or as normal.
ABOUT_THE_LUNGS = re.compile(
    r"\b(lungs?|lobes?|zones?|apex|apices|hil(a|ar|um)|normal|intact)\b|^\W*(behind|below|above|beneath|near|at)\b"
    r"|(\b(\d+|six|seven|eight|nine|ten|eleven)|\b(anterior|posterior)) ribs (are |is )?(visible|seen|above)"
    r"|(mediastin|trache).*(shift|deviat|push|pull|displac)|(shift|deviat|push|pull|displac).*(mediastin|trache)",
    re.I,
)
HILUM_OR_NODES = re.compile(r"\b(hilar|nodal|paratracheal)\b", re.I)


@dataclass(frozen=True)
class FilmSign:
    words: str
    is_outside: bool
    is_characteristic: bool


def why_outside(draft: Draft) -> str | None:
    """None where the disease's main signs lie in the lungs, the pleura or the heart."""
    signs = _listed_signs(draft) if draft.source.findings else _described_signs(draft.text)
    leading = [*signs[:1], *(sign for sign in signs if sign.is_characteristic)]
    for sign in leading:
        if sign.is_outside:
            return f'the leading sign ("{sign.words}") lies outside the lungs, pleura and heart'
    if 2 * sum(sign.is_outside for sign in signs) > len(signs):
        return "most of the disease's signs lie outside the lungs, pleura and heart"
    return None


def _listed_signs(draft: Draft) -> list[FilmSign]:
    names = [finding["name"] for finding in draft.findings if finding["role"] != "against"]
    # A listed finding that names no other organ is taken to lie in the lungs.
    return [
        next(iter(_signs_in(spell_out(name), tells_of_the_film=True)), FilmSign(name, False, False)) for name in names
    ]


def _described_signs(text: str) -> list[FilmSign]:
    signs: list[FilmSign] = []
    for sentence in clauses.sentences(text):
        is_background = any(cue.search(sentence) for cue in (BACKGROUND, CLINICAL, EXAMINATION))
        tells_of_the_film = bool(FILM.search(sentence)) or not is_background
        for statement in clauses.statements(sentence):
            signs += _signs_in(statement, tells_of_the_film)
    return signs


def _signs_in(statement: str, tells_of_the_film: bool) -> list[FilmSign]:
    """The signs that speak for the disease, in the statement's order."""
    matches = find_signs(statement)
    found: list[tuple[int, str, bool]] = []
    for match in matches:
        words = statement[match.start : match.end]
        is_outside = match.sign.outside_lungs and not HILUM_OR_NODES.search(words)
        if _is_expected(stance_of_sign(statement, match)) and (tells_of_the_film or not is_outside):
            found.append((match.start, words, is_outside))
    if tells_of_the_film:
        found += [(start, words, True) for start, words in _phrases_on_other_parts(statement, matches)]
    is_characteristic = bool(CHARACTERISTIC.search(statement))
    return [
        FilmSign(words, is_outside, is_characteristic and row == 0)
        for row, (_, words, is_outside) in enumerate(sorted(found))
    ]


def _phrases_on_other_parts(statement: str, matches: list[SignMatch]) -> list[tuple[int, str]]:
    """The signs that the lexicon does not know, but that name a part of the body, each with its start."""
    phrases = []
    for phrase in PHRASE.finditer(statement):
        part = OTHER_BODY_PART.search(statement, phrase.start(), phrase.end())
        if not part or ABOUT_THE_LUNGS.search(phrase[0][: clauses.REACH]):
            continue
        has_a_known_sign = any(match.start < phrase.end() and phrase.start() < match.end for match in matches)
        before, after = clauses.around(statement, part.start(), part.end())
        if not has_a_known_sign and _is_expected(clauses.stance(before, part[0], after)):
            words = re.sub(r"^(and|with) ", "", phrase[0].strip(" ."))
            phrases.append((phrase.start(), words[: clauses.REACH]))
    return phrases


def _is_expected(stance: Stance) -> bool:
    return stance in (Stance.USUAL, Stance.OCCASIONAL)
