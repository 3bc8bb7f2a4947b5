"""Find where a sentence names a guideline's terms."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from magda.history.text.words import ROLES, Words, plain_words, tokens_of

# "sign" is a name for the disease only where a film is described, as heart failure is for edema.
Kind = Literal["disease", "sign", "normal", "symptom", "lookalike"]

# "The heart is mildly enlarged" has the words of "heart enlarged", in order, with few others between.
LONGEST_GAP = 5
# These start another thing, so that a term does not reach across them.
BREAKS = {"stop", "comma", "and", "or", "versus", "with", "cause", "deny", "normal", "thing", "care", "for", "at"}
# "The heart, mediastinum and lungs are normal" does say that the heart is.
BREAKS_OF_NORMAL = {"stop", "with", "cause", "deny", "change", "large"}
# "Fluid in the pleural space" is "pleural fluid", by one of these.
TURNS = {"of", "at", "is", "are"}
# What reports call the diseases that guidelines know by the first name
OTHER_NAMES: dict[str, list[tuple[Kind, str]]] = {
    "pulmonary edema": [("sign", "heart failure")],
    "lung nodule": [("disease", "coin lesion")],
    "pneumoperitoneum": [
        ("disease", f"{gas} under {dome}") for gas in ("air", "gas") for dome in ("diaphragm", "hemidiaphragm")
    ],
    "cardiomegaly": [
        ("disease", "heart size increased"),
        ("disease", "increased heart size"),
        ("disease", "increase in heart size"),
        ("normal", "heart unremarkable"),
        ("normal", "cardiomediastinal unremarkable"),
    ],
}


class Term(NamedTuple):
    disease: int
    kind: Kind
    words: Words


class Mention(NamedTuple):
    term: Term
    places: tuple[int, ...]  # of the term's words in the sentence, in order


class Vocabulary:
    def __init__(self, phrases: Iterable[tuple[int, Kind, str]]) -> None:
        terms: dict[Term, None] = {}
        for disease, kind, phrase in phrases:
            others = OTHER_NAMES.get(phrase.lower().replace("oe", "e"), []) if kind == "disease" else []
            for name_kind, name in [(kind, phrase), *others]:
                if words := tuple(plain_words(tokens_of(name))):
                    terms[Term(disease, name_kind, words)] = None
        # By first word: each term, the words still wanted, and whether they are turned round
        self._starting: dict[str, list[tuple[Term, Words, bool]]] = {}
        for term in terms:
            self._starting.setdefault(term.words[0], []).append((term, term.words[1:], False))
            if len(term.words) == 2 and term._replace(words=term.words[::-1]) not in terms:
                self._starting.setdefault(term.words[1], []).append((term, term.words[:1], True))

        self._by_key: dict[str, list[frozenset[str]]] = {}
        for term in terms:
            if term.kind != "lookalike":
                self._by_key.setdefault(_key(term.words), []).append(frozenset(term.words))
        self._keys = frozenset(self._by_key)
        self._single_words = {term.words[0] for term in terms if len(term.words) == 1}
        self.words_of_names = {word for term in terms if term.kind == "disease" for word in term.words}

    def may_occur(self, words: list[str]) -> bool:
        """Whether the sentence has all the words of any term."""
        if not (keys := self._keys.intersection(words)):
            return False
        if not keys.isdisjoint(self._single_words):
            return True
        present = set(words)
        return any(needed <= present for key in keys for needed in self._by_key[key])

    def mentions(self, words: list[str], roles: list[str]) -> list[Mention]:
        found = []
        present = set(words)
        hidden: set[tuple[int, int]] = set()
        for first, word in enumerate(words):
            if word not in self._starting:
                continue
            for term, wanted, is_turned in self._starting[word]:
                if wanted and wanted[-1] not in present:
                    continue
                if not (places := _places(term, wanted, is_turned, words, roles, first) if wanted else (first,)):
                    continue
                if term.kind == "lookalike":
                    hidden.update((term.disease, place) for place in places)
                else:
                    found.append(Mention(term, places))
        if not hidden:
            return found
        # "Pericardial effusion" is no mention of "effusion", though "pleural effusion" beside it would be.
        return [mention for mention in found if (mention.term.disease, mention.places[0]) not in hidden]


def _key(words: Words) -> str:
    """A word without which the term cannot occur: not "lung" or "chest" if possible, which most sentences have."""
    return next((word for word in words if ROLES.get(word) in {"thing", None}), words[0])


def _places(
    term: Term, wanted: Words, is_turned: bool, words: list[str], roles: list[str], first: int
) -> tuple[int, ...] | None:
    places = [first]
    for word in wanted:
        start = places[-1] + 1
        ahead = words[start : start + 1 + LONGEST_GAP * (2 if term.kind == "normal" else 1)]
        if word not in ahead:
            return None
        place = start + ahead.index(word)
        if not _is_bridged(term, is_turned, roles[start:place]):
            return None
        places.append(place)
    return tuple(places)


def _is_bridged(term: Term, is_turned: bool, gap: list[str]) -> bool:
    if is_turned:
        return not TURNS.isdisjoint(gap[:2]) and BREAKS.intersection(gap) <= {"at"} and gap.count("at") < 2
    if not gap:
        return True
    if term.kind == "lookalike":
        return False
    if term.kind == "normal":
        # A verb before a joint has said something else of it: "the heart is stable and the lungs are normal".
        joints = [place for place, role in enumerate(gap) if role in {"comma", "and"}]
        has_spoken = bool(joints) and not {"is", "colon", "remain", "size"}.isdisjoint(gap[: joints[-1]])
        return BREAKS_OF_NORMAL.isdisjoint(gap) and not has_spoken
    shares_its_noun = gap[0] in {"and", "or"} and gap[1:] in (["elsewhere"], ["quality"])
    return shares_its_noun or BREAKS.isdisjoint(gap)
