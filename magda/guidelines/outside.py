"""Tell whether a disease shows mainly outside the lungs, pleura and heart, where no concept or measure looks."""

import re
from dataclasses import dataclass
from enum import Enum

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
# What follows these words is a cause or a consequence, and no sign.
CAUSE = re.compile(
    r"\b(spread\w*|disseminat\w+|caused by|causes (are|include)|due to|results? from"
    r"|follows?|after|risk|complicates)\b",
    re.I,
)
IS_A_CAUSE = re.compile(r"\b(is|are) (an? |the )?(\w+ ){0,2}causes?\b", re.I)
# In such a sentence, the mere name of an organ tells of the disease and not of the film.
GENERAL = re.compile(
    r"\b(disease|disorder|condition|illness|affect\w*|involv\w+|infect\w+|patients?|people|swollen|swelling|tender\w*"
    r"|stenosis|regurgitation)\b",
    re.I,
)
# Phrases that name another organ as a landmark, as moved by the lung or pleura, or as normal.
ABOUT_THE_LUNGS = re.compile(
    r"\b(lungs?|lobes?|zones?|apex|apices|hil(a|ar|um)|normal|intact|midline|is central)\b"
    r"|^\W*(behind|below|above|beneath|near|at)\b"
    r"|(\b(\d+|six|seven|eight|nine|ten|eleven)|\b(anterior|posterior)) ribs (are |is )?(visible|seen|above)"
    r"|(mediastin|trache).*(shift|deviat|push|pull|displac)|(shift|deviat|push|pull|displac).*(mediastin|trache)",
    re.I,
)
HILUM_OR_NODES = re.compile(r"\b(hilar|nodal|paratracheal)\b", re.I)
FROM_NODES = re.compile(r"\b(from|by|due to) (\w+ ){0,3}(nodes|(lymph)?adenopathy)\b", re.I)


class Topic(Enum):
    FILM = "what the film shows"
    DISEASE = "the disease in general"
    PATIENT = "symptoms, examination or causes"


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
    return [next(iter(_signs_in(spell_out(name), Topic.FILM)), FilmSign(name, False, False)) for name in names]


def _described_signs(text: str) -> list[FilmSign]:
    signs: list[FilmSign] = []
    for sentence in clauses.sentences(text):
        topic = _topic(sentence)
        for statement in clauses.statements(sentence):
            signs += _signs_in(statement, topic)
    return signs


def _topic(sentence: str) -> Topic:
    if FILM.search(sentence):
        return Topic.FILM
    if any(cue.search(sentence) for cue in (CLINICAL, EXAMINATION, IS_A_CAUSE)):
        return Topic.PATIENT
    return Topic.DISEASE if GENERAL.search(sentence) else Topic.FILM


def _signs_in(statement: str, topic: Topic) -> list[FilmSign]:
    """The signs that speak for the disease, in the statement's order."""
    matches = find_signs(statement)
    cause = CAUSE.search(statement)
    film = FILM.search(statement, cause.end()) if cause else None
    causes = range(cause.end(), film.start() if film else len(statement)) if cause else range(0)
    found: list[tuple[int, str, bool]] = []
    for match in matches:
        words = statement[match.start : match.end]
        is_nodal = HILUM_OR_NODES.search(words) or FROM_NODES.search(statement, match.end, match.end + clauses.REACH)
        is_outside = match.sign.outside_lungs and not is_nodal
        is_background = is_outside and (topic is Topic.PATIENT or match.start in causes)
        if _is_expected(stance_of_sign(statement, match)) and not is_background:
            found.append((match.start, words, is_outside))
    if topic is Topic.FILM:
        found += [
            (start, words, True) for start, words in _phrases_on_other_parts(statement, matches) if start not in causes
        ]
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
            phrases.append((part.start(), words[: clauses.REACH]))
    return phrases


def _is_expected(stance: Stance) -> bool:
    return stance in (Stance.USUAL, Stance.OCCASIONAL)
