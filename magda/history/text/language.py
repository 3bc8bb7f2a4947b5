"""Tell English from other languages. Statistical detectors fail on fragments of medical Latin, so words decide."""

from typing import Literal

from magda.history.text.words import ROLES, word_lists

Language = Literal["english", "foreign", "either"]

_LISTS = word_lists("foreign.yaml")
SHARED = frozenset(_LISTS.pop("shared"))
INTERNATIONAL = frozenset(_LISTS.pop("international"))
FOREIGN = frozenset(word for words in _LISTS.values() for word in words)
MARKERS = FOREIGN | SHARED
ENGLISH = frozenset(word for word in ROLES if word.isalpha()) - INTERNATIONAL
FOREIGN_ENDINGS = ("ico", "oso", "uso", "ado", "ale", "aire", "zione", "cion", "ung", "isch", "ische", "iger")
LONGEST_WITHOUT_ENGLISH = 7
LAST_LATIN_LETTER = "\u024f"


def language_of(sentence: str, tokens: list[str]) -> Language:
    is_plain = sentence.isascii() and MARKERS.isdisjoint(tokens)
    if is_plain and not ENGLISH.isdisjoint(tokens):
        return "english"
    words = [token for token in tokens if token.isalpha()]
    english = sum(word in ENGLISH for word in words)
    foreign = sum(map(_foreignness, words))
    if foreign >= 1 and foreign > english:
        return "foreign"
    if english:
        return "english"
    unlisted = sum(len(word) > 3 and word not in INTERNATIONAL for word in set(words))
    # "Edema de base" and "Absence de pneumothorax" have half a marker, and nothing English.
    has_joining_word = any(word in SHARED and len(word) > 1 for word in words[1:-1])
    has_foreign_ending = any(len(word) > 5 and word.endswith(FOREIGN_ENDINGS) for word in words)
    has_accent = any(len(word) > 3 and not word.isascii() for word in words)
    is_foreign = has_joining_word or has_foreign_ending or has_accent or unlisted > LONGEST_WITHOUT_ENGLISH
    return "foreign" if is_foreign else "either"


def _foreignness(word: str) -> float:
    if word in FOREIGN:
        return 1
    if word in SHARED:
        return 0.5
    if len(word) == 1 or word.removeprefix("μ").isascii():  # One Greek letter is a symbol, as in "μg".
        return 0
    # English notes have accents too, in people's names.
    return 0.5 if max(word) <= LAST_LATIN_LETTER else 1
