"""Cut a sentence into phrases that each name one thing at most."""

from dataclasses import dataclass, field

from magda.history.text.cues import JOINTS, settle_cues
from magda.history.text.mentions import Mention

# Inside a term, as in "large heart", these still mean what they say. Any other word there is just part of the name.
KEPT_IN_A_TERM = {"size", "large", "left", "right", "both", "hedge", "place"}
# Before a thing, these belong to it and not to the thing before.
MODIFIERS = {"size", "large", "left", "right", "both", "place", "quality", "the", "filler", "past", "hedge", "suggest"}
# These lean on the next thing, as in "consolidation suggesting pneumonia".
LEADS_ON = {"at", "of", "for", "mean", "example", "suggest", "may", "hedge", "ask", "differential", "unlikely"}


@dataclass(slots=True)
class Phrase:
    joint: str  # how it is joined to the phrase before; "link" and "run-on" have no word of their own
    lead: list[str] = field(default_factory=list)  # the roles before the thing, or all of them if it names none
    tail: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    joining_word: str = ""
    last_word: str = ""

    @property
    def names_a_disease(self) -> bool:
        return any(term.kind != "symptom" for term, _ in self.mentions)

    @property
    def is_described(self) -> bool:
        """Whether the name is a clause by itself, as "heart enlarged" and "normal heart" are."""
        return any(term.kind == "normal" or term.words[-1] == "enlarged" for term, _ in self.mentions)


def phrases_of(words: list[str], roles: list[str], mentions: list[Mention]) -> list[Phrase]:
    """Changes `roles` as it settles what each word means here."""
    named = _mark_terms(roles, mentions)
    settle_cues(words, roles, named)
    phrase = Phrase("stop")
    phrases, current = [phrase], phrase.lead
    for place, role in enumerate(roles):
        if place in named:
            if phrase.mentions:
                phrase = _split_off(phrase)
                phrases.append(phrase)
            phrase.mentions = named[place]
            if role == "hedge":  # "The heart is borderline"
                phrase.lead.append(role)
            current = phrase.tail
        elif role in JOINTS:
            if role == "colon" and phrase.joint == "colon" and not (phrase.lead or phrase.mentions):
                continue
            phrase = Phrase(role, joining_word=words[place])
            phrases.append(phrase)
            current = phrase.lead
        elif role == "deny" and phrase.mentions:
            phrase = Phrase("comma", [role])
            phrases.append(phrase)
            current = phrase.lead
        else:
            current.append(role)
            phrase.last_word = words[place]
    return _split_labels(phrases) if "colon" in roles else phrases


def _mark_terms(roles: list[str], mentions: list[Mention]) -> dict[int, list[Mention]]:
    """A term stands at its last word, so that the "not" of "heart is not enlarged" comes before it."""
    named: dict[int, list[Mention]] = {}
    inner = set()
    for mention in mentions:
        *others, last = mention.places
        named.setdefault(last, []).append(mention)
        for place in others:
            if roles[place] not in KEPT_IN_A_TERM:
                roles[place] = "quality"
            # "Free air" and "air under the diaphragm" are one mention, however far the second reaches.
            overlaps = any(earlier.term.disease == mention.term.disease for earlier in named.get(place, ()))
            if overlaps or place + len(others) >= last:
                inner.add(place)
    # A term within a longer one, as "pneumothorax" in "pneumothorax ex vacuo", is read with it.
    for place in sorted(inner.intersection(named)):
        named[min(last for last in named if last > place)] += named.pop(place)
    return named


def _split_off(phrase: Phrase) -> Phrase:
    """Give a second thing in the phrase the words that belong to it."""
    tail = phrase.tail
    start = len(tail)
    while start and tail[start - 1] in MODIFIERS:
        start -= 1
    joint = "run-on"
    leaning = [place for place, role in enumerate(tail) if role in LEADS_ON]
    if leaning and "gone" not in tail and "absent" not in tail:
        # From "may" in "opacity at the left base may represent", or else from the last preposition
        start = next((place for place in leaning if tail[place] not in {"at", "of", "for"}), leaning[-1])
        joint = "link"
    if tail[start - 1 : start] == ["not"]:
        start -= 1
    phrase.tail = tail[:start]
    return Phrase(joint, tail[start:])


def _split_labels(phrases: list[Phrase]) -> list[Phrase]:
    """In "effusion: none pneumothorax: small", one field's value runs into the next one's label."""
    split: list[Phrase] = []
    for place, phrase in enumerate(phrases):
        is_label = place + 1 < len(phrases) and phrases[place + 1].joint == "colon"
        is_value = phrase.joint == "colon" and bool(split[-1].mentions)
        if is_label and is_value and phrase.mentions and not phrase.tail:
            split += [Phrase("colon", phrase.lead), Phrase("stop", mentions=phrase.mentions)]
        else:
            split.append(phrase)
    return split
