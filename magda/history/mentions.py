"""Find where a text names a guideline's terms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

WORD = re.compile(r"[^\W_]+")
# "The heart is mildly enlarged" has the words of "heart enlarged", in order, with few others between.
LONGEST_GAP = 5
# Words that start another thing, so that a term does not reach across them
BREAKS = {"and", "with", "without", "but", "or", "normal", "no"}

Kind = Literal["disease", "normal", "symptom", "lookalike"]


@dataclass(frozen=True)
class Term:
    disease: int
    kind: Kind
    words: tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    term: Term
    start: int
    end: int


@lru_cache(20_000)
def stem(word: str) -> str:
    """Singular, and American spelling."""
    word = word.lower().replace("ae", "e").replace("oe", "e")
    if word.endswith("ies"):
        return word[:-3] + "y"
    return (
        word[:-2]
        if word.endswith("sses")
        else word[:-1]
        if word.endswith("s") and word[-2:] not in {"ss", "is"}
        else word
    )


def stems(text: str) -> list[str]:
    return [stem(word[:40]) for word in WORD.findall(text)]


class Vocabulary:
    def __init__(self, terms: Iterable[tuple[int, Kind, str]]) -> None:
        self._starting: dict[str, list[Term]] = defaultdict(list)
        for disease, kind, phrase in terms:
            if (words := tuple(stems(phrase))) and (term := Term(disease, kind, words)) not in self._starting[words[0]]:
                self._starting[words[0]].append(term)

    def mentions(self, sentence: str) -> list[Mention]:
        words = stems(sentence)
        found = [
            (term, first, last)
            for first, word in enumerate(words)
            if word in self._starting
            for term in self._starting[word]
            for last in _completions(term, words, first)
        ]
        if not found:
            return []
        places = [match.span() for match in WORD.finditer(sentence)]
        # "Pericardial effusion" is no mention of "effusion", though "pleural effusion" beside it would be.
        hidden = {
            (term.disease, place)
            for term, first, last in found
            if term.kind == "lookalike"
            for place in range(first, last + 1)
        }
        return [
            Mention(term, places[first][0], places[last][1])
            for term, first, last in found
            if term.kind != "lookalike" and (term.disease, first) not in hidden
        ]


def _completions(term: Term, words: list[str], first: int) -> Iterator[int]:
    """Where the term ends, if it does."""
    place = first
    for wanted in term.words[1:]:
        ahead = words[place + 1 : place + 2 + LONGEST_GAP * (term.kind != "lookalike")]
        if wanted not in ahead:
            return
        step = ahead.index(wanted)
        if term.kind != "normal" and BREAKS.intersection(ahead[:step]):
            return
        place += step + 1
    yield place
