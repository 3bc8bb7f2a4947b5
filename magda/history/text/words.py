"""A sentence as plain words, and the role of each word. The words themselves are listed in lexicon/."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

import yaml

Words = tuple[str, ...]

# A word, a number, or any one sign. A hyphen is only a space, but for "non-" and "-like".
TOKEN = re.compile(
    r"(?:non-)?[^\W\d_][^\W_]{0,40}(?:(?:'[std]|-like)\b)?"
    r"|\d+(?:[.:/]\d+)*(?:st|nd|rd|th)?"
    r"|(?<!\w)-|-(?!\w)|[^\w\s-]"
)
PLAIN_TEXT = re.compile(r"[A-Za-z ,.]*")
# Other keys than the apostrophe's, and a curly one in the wrong encoding
CONTRACTION = re.compile("(?<=n)(?:[`\xb4\u2018\u02bc]|\xe2\u20ac\u2122)(?=t)", re.I)
PUNCTUATION = {
    **dict.fromkeys(",()[]{}", "comma"),
    **dict.fromkeys(";!•·→", "stop"),
    **dict.fromkeys("-–—|", "dash"),
    ":": "colon",
    "/": "or",
    "?": "hedge",
}
DECORATION = frozenset("\u200b\ufeff\ufe0f.*\"'`“”‘")  # noqa: RUF001
SPELLED_NUMBERS = {"0"}  # which shorthand.yaml reads as a word
YEAR = re.compile(r"(?:19|20)\d\d")
# Medicine has more nouns and adjectives than any list, and none with these endings denies or doubts anything.
ENDINGS = {
    "thing": ("itis", "osis", "asis", "oma", "tomy", "pathy", "scopy", "graphy", "gram", "plasty", "emia", "megaly"),
    "quality": ("al", "ar", "ic", "ous", "ary", "ory", "oid", "ior", "form", "like"),
    "care": ("cillin", "mycin", "floxacin", "cycline", "penem", "azole"),
    "filler": ("ly",),
}
# The plural or past of these is no different, but "resolve" and "resolved" are.
INFLECTED_ROLES = {"quality", "place", "thing", "care", "change", "ask", "at"}


def word_lists(name: str) -> dict[str, list[str]]:
    lists = yaml.load((Path(__file__).parent / "lexicon" / name).read_text("utf-8"), yaml.CSafeLoader)
    return {key: [entry.strip() for entry in entries.split(",")] for key, entries in lists.items()}


ROLES = {entry: role for role, entries in word_lists("roles.yaml").items() for entry in entries} | PUNCTUATION


def tokens_of(text: str) -> list[str]:
    if PLAIN_TEXT.fullmatch(text):  # As most sentences are, and splitting is quicker.
        return text.lower().replace(",", " , ").replace(".", " . ").split()
    text = CONTRACTION.sub("'", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("œ", "oe").replace("æ", "ae")
    return TOKEN.findall(text.lower())


def _stem(token: str) -> str:
    """Singular, and in American spelling."""
    if token in ROLES or token in SPELLED_NUMBERS:
        return token
    if token[0].isdigit():
        return "calendar year" if YEAR.fullmatch(token) else "number"
    word = token.removesuffix("'s").replace("-", "")
    if len(word) <= 3 or "'" in word:
        return word
    word = word.replace("ae", "e").replace("oe", "e")
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith("sses"):
        return word[:-2]
    return word if word.endswith(("ss", "is", "us")) else word.removesuffix("s")


class Rewriter:
    """Replaces runs of words, the longest first."""

    def __init__(self, replacements: Mapping[Words, Words]) -> None:
        self._replacements = replacements
        self._first_words = {old[0] for old in replacements}
        self._single_words = {old[0] for old in replacements if len(old) == 1}
        self._first_pairs = {old[:2] for old in replacements}
        self._beginnings = {old[:length] for old in replacements for length in range(1, len(old))}

    def sources(self, words: set[str]) -> set[str]:
        """A text that has none of these has none of `words` once it is rewritten."""
        runs = [old for old, new in self._replacements.items() if not words.isdisjoint(new) and words.isdisjoint(old)]
        return words | {max(run, key=lambda word: (word not in ROLES, len(word))) for run in runs}

    def rewrite(self, words: list[str]) -> list[str]:
        if self._single_words.isdisjoint(words) and self._first_pairs.isdisjoint(pairwise(words)):
            return words
        rewritten: list[str] = []
        done = 0
        for place, word in enumerate(words):
            if word not in self._first_words or place < done:
                continue
            run: Words = (word,)
            longest = run if run in self._replacements else None
            while run in self._beginnings and place + len(run) < len(words):
                run += (words[place + len(run)],)
                if run in self._replacements:
                    longest = run
            if longest:
                rewritten += words[done:place]
                rewritten += self._replacements[longest]
                done = place + len(longest)
        return rewritten + words[done:]


def _stems(text: str) -> Words:
    return tuple(map(_stem, text.split()))


SHORTHAND = Rewriter(
    {_stems(short): _stems(plain) for plain, shorts in word_lists("shorthand.yaml").items() for short in shorts}
)
# Most words are listed ones or their plurals, which saves a call.
LISTED_STEMS = {form: _stem(form) for word in ROLES if " " not in word for form in (word, f"{word}s")}
# From here on "rule out" is one word.
SET_PHRASES = Rewriter({_stems(entry): (entry,) for entry in ROLES if " " in entry})


def plain_words(tokens: list[str]) -> list[str]:
    stems = [LISTED_STEMS.get(token) or _stem(token) for token in tokens if token not in DECORATION]
    return SET_PHRASES.rewrite(SHORTHAND.rewrite(stems))


def stems_of(tokens: set[str]) -> dict[str, str]:
    return {token: LISTED_STEMS.get(token) or _stem(token) for token in tokens}


def stems_leading_to(words: set[str]) -> set[str]:
    """A sentence needs one of these stems for any of `words` to be among its plain words."""
    return SHORTHAND.sources(SET_PHRASES.sources(words))


def role_of(word: str) -> str:
    """A key of lexicon/roles.yaml, a role of PUNCTUATION, or "unknown"."""
    if word in ROLES:
        return ROLES[word]
    for ending in ("ed", "ing"):
        root = word.removesuffix(ending)
        for base in (root, root + "e"):
            if root != word and ROLES.get(base) in INFLECTED_ROLES:
                return ROLES[base]
    if word.startswith("non") and len(word) > 3:  # "Noncalcified" is harmless, and "nonvisualized" is not.
        return "unknown" if ROLES.get(word[3:]) in {"seen", "evidence", "mean", "suggest"} else "quality"
    if word[-1].isdigit():  # "T12"
        return "quality"
    guesses = (role for role, endings in ENDINGS.items() if len(word) > 5 and word.endswith(endings))
    return next(guesses, "unknown")
