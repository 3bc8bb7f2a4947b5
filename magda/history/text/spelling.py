"""Words that may be a disease's name, misspelt. Such a mention is never understood, but it is not silence either."""

from collections.abc import Iterable

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from magda.history.text.words import ROLES

# The letters that a name needs before one slip in it, or two, cannot well give another word
SHORTEST_FOR_ONE_SLIP = 5
SHORTEST_FOR_TWO_SLIPS = 10


class Speller:
    """Make one for each patient's history: it remembers their words."""

    def __init__(self, term_words: Iterable[str]) -> None:
        self._names = sorted(word for word in term_words if len(word) >= SHORTEST_FOR_ONE_SLIP)
        self._checked = {*ROLES, *self._names}
        self._corrections: dict[str, str] = {}

    def corrected(self, words: list[str]) -> list[str] | None:
        """None if no word is nearly one of the terms'."""
        if not self._checked.issuperset(words):
            for word in set(words) - self._checked:
                self._check(word)
        if self._corrections.keys().isdisjoint(words):
            return None
        return [self._corrections.get(word, word) for word in words]

    def _check(self, word: str) -> None:
        self._checked.add(word)
        if nearest := extractOne(word, self._names, scorer=OSA.distance, score_cutoff=2):
            name, slips, _ = nearest
            if slips == 1 or len(name) >= SHORTEST_FOR_TWO_SLIPS:
                self._corrections[word] = name
