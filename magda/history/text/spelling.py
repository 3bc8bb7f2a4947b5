"""Words that may be a disease's name, misspelt. Such a mention is never understood, but it is not silence either."""

from collections.abc import Iterable

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from magda.history.text.words import ROLES

# The letters that a name needs before one slip in it, or two, cannot well give another word
SHORTEST_FOR_ONE_SLIP = 5
SHORTEST_FOR_TWO_SLIPS = 10


class Speller:
    def __init__(self, names: Iterable[str]) -> None:
        self._by_length: dict[int, list[str]] = {}  # the names that a word of this length may stand for
        for name in sorted(names):
            if slips := _most_slips(name):
                for length in range(len(name) - slips, len(name) + slips + 1):
                    self._by_length.setdefault(length, []).append(name)

    def corrections(self, words: set[str]) -> dict[str, str]:
        """For each word that is in no list and nearly a name, that name."""
        corrections = {}
        for word in words.difference(ROLES):
            candidates = self._by_length.get(len(word), [])
            if nearest := extractOne(word, candidates, scorer=OSA.distance, score_cutoff=2):
                name, slips, _ = nearest
                if 0 < slips <= _most_slips(name):
                    corrections[word] = name
        return corrections


def _most_slips(name: str) -> int:
    if len(name) >= SHORTEST_FOR_TWO_SLIPS:
        return 2
    return 1 if len(name) >= SHORTEST_FOR_ONE_SLIP else 0
