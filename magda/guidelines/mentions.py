"""Find the signs that a text mentions, each with its place and with what the text says of it."""

import re
from dataclasses import dataclass, replace

from magda.guidelines import clauses
from magda.guidelines.clauses import Stance
from magda.guidelines.lexicon import (
    BEDSIDE,
    CLINICAL,
    EXAMINATION,
    FILM,
    RATIO_LIMIT,
    Sign,
    SignMatch,
    find_signs,
    ratio_limit,
)
from magda.guidelines.model import Side, Zone
from magda.guidelines.places import EVERYWHERE, side_in, zone_in
from magda.guidelines.shorthand import spell_out

ADJECTIVE = re.compile(
    r"\w+(al|ar|ic|ous|ed|ive|oid|ary|ent)|\w+(-\w+)+|small|large|tiny|fine|coarse|dense|thin|thick|patchy|hazy|fluffy"
    r"|streaky|diffuse|multiple|widespread|cavitating|eggshell|upper|lower|middle|mid|left|right|lobe|zone|lung|rib"
    r"|airspace|round|soft|tissue|tension",
    re.I,
)
NOT_DESCRIPTIVE = re.compile(
    r"reveal(ed)?|showed|caused|produced|demonstrated|called|appear|clear|typical|classic(al)?|characteristic|usual"
    r"|give|have|leave|involve|associated|occasional|additional|eventual|frequent|absent|present|represent|x-ray",
    re.I,
)
NORM = re.compile(r"\b(normal(ly)?|healthy|should be)\b", re.I)
MOST_ADJECTIVES = 6
COORDINATED = re.compile(r",? ?(and|or|and/or|with)? ?(an? )?", re.I)
ZONE_WORDS: dict[Zone, str] = {
    "upper": "in the upper zones",
    "middle": "in the middle zones",
    "lower": "in the lower zones",
    "perihilar": "around the hila",
    "peripheral": "at the periphery of the lungs",
}


@dataclass(frozen=True)
class Mention:
    sign: Sign
    words: str
    stance: Stance
    sentence: str
    zone: Zone | None = None
    side: Side | None = None
    takes_zone: bool = False  # from elsewhere in the text
    is_alternative: bool = False  # it follows another sign after "or"
    is_decisive: bool = False

    @property
    def limit(self) -> dict[str, float]:
        return ratio_limit(self.words) if self.sign is RATIO_LIMIT else {}

    @property
    def name(self) -> str:
        """A noun phrase that holds the zone, wherever the text gave it."""
        for direction, value in self.limit.items():
            return f"a cardiothoracic ratio {direction} {value:g}"
        if self.zone and zone_in(self.words) != self.zone:
            on_one_side = self.side in ("left", "right") and not side_in(self.words)
            return f"{self.words} {ZONE_WORDS[self.zone]}" + (f" on the {self.side}" if on_one_side else "")
        return self.words


def find_mentions(text: str) -> list[Mention]:
    mentions: list[Mention] = []
    general_zone = None  # from a statement such as "It favours the apices", which names no sign
    for sentence in clauses.sentences(spell_out(text)):
        for statement in clauses.statements(sentence):
            found = _mentions_in(statement, sentence)
            if not found and not EXAMINATION.search(statement):
                general_zone = general_zone or zone_in(statement)
            mentions += found
    return [
        replace(mention, zone=general_zone) if mention.takes_zone and not mention.zone else mention
        for mention in mentions
    ]


def _mentions_in(statement: str, sentence: str) -> list[Mention]:
    matches = find_signs(statement)
    if not matches:
        return []
    previous_ends = [0, *(match.end for match in matches[:-1])]
    starts = [_phrase_start(statement, end, match.start) for end, match in zip(previous_ends, matches, strict=True)]
    # Gap n lies before phrase n, and the last one after the last phrase.
    gaps = [statement[end:start] for end, start in zip(previous_ends, starts, strict=True)]
    gaps.append(statement[matches[-1].end :])
    phrases = [statement[start : match.end] for start, match in zip(starts, matches, strict=True)]
    zones = _zones(matches, phrases, gaps)

    mentions: list[Mention] = []
    for row, match in enumerate(matches):
        sign, phrase = match.sign, phrases[row]
        if row and sign is matches[row - 1].sign and gaps[row].strip() == "(":
            continue  # another word for the same sign
        _, after = clauses.around(statement, match.start, match.end)
        own_words = f"{phrase} {re.split(r', and |, with | and | with ', gaps[row + 1])[0]}"
        takes_zone = sign.has_zone and not sign.outside_lungs and not EVERYWHERE.search(own_words)
        side = side_in(own_words)
        if row and gaps[row].strip() == "or" and sign.has_zone and mentions[-1].side == "both":
            side = side or "both"
        mentions.append(
            Mention(
                sign=sign,
                words=sign.name or _as_noun_phrase(phrase),
                stance=stance_of_sign(statement, match),
                sentence=sentence,
                zone=zones[row] if takes_zone or (sign.has_zone and zone_in(phrase)) else None,
                side=side if sign.has_side else None,
                takes_zone=takes_zone,
                is_alternative=bool(row and re.search(r"\bor\b", gaps[row])),
                is_decisive=bool(clauses.HALLMARK.search(after[: clauses.REACH])),
            )
        )
    return mentions


def stance_of_sign(statement: str, match: SignMatch) -> Stance:
    sign, words = match.sign, statement[match.start : match.end]
    before, after = clauses.around(statement, match.start, match.end)
    context = f"{before[-clauses.REACH :]} {after[: clauses.REACH]}"
    if sign is BEDSIDE or (sign.also_clinical and CLINICAL.search(context) and not FILM.search(context)):
        return Stance.CLINICAL
    if sign is RATIO_LIMIT and "below" in ratio_limit(words) and NORM.search(f"{context} {words}"):
        return Stance.NORMAL
    return clauses.stance(before, words, after)


def _phrase_start(statement: str, earliest: int, start: int) -> int:
    """Where the adjectives before a sign begin."""
    words = list(re.finditer(r"\S+", statement[earliest:start]))
    for word in reversed(words[-MOST_ADJECTIVES:]):
        bare = word[0].removesuffix(",")
        ends_another_phrase = word[0].endswith(",") and bare.lower() in ("lobe", "zone", "lung", "left", "right")
        if not ADJECTIVE.fullmatch(bare) or NOT_DESCRIPTIVE.fullmatch(bare) or ends_another_phrase:
            break
        start = earliest + word.start()
    return start


def _zones(matches: list[SignMatch], phrases: list[str], gaps: list[str]) -> list[Zone | None]:
    """A sign's own zone; else that of the sign it is joined to; else the next in the statement; else the last."""
    following: list[Zone | None] = [None] * (len(phrases) + 1)
    for row in reversed(range(len(phrases))):
        later_is_shared = row + 1 < len(phrases) and matches[row + 1].sign.has_zone
        may_follow = matches[row].sign.has_zone
        following[row] = (zone_in(gaps[row + 1]) if may_follow else None) or (
            following[row + 1] if later_is_shared and ", and " not in gaps[row + 1] else None
        )
    zones: list[Zone | None] = []
    last = zone_in(gaps[0])
    for row, phrase in enumerate(phrases):
        joined = zones[-1] if row and COORDINATED.fullmatch(gaps[row]) else None
        zone = zone_in(phrase) or zone_in(gaps[row + 1]) or joined or following[row] or last
        zones.append(zone if matches[row].sign.has_zone else None)
        if matches[row].sign.has_zone:
            last = zone_in(gaps[row + 1]) or last
    return zones


def _as_noun_phrase(phrase: str) -> str:
    if re.search(r"(glass|reticular|nodular|miliary|fibrotic|fibrous)$", phrase, re.I):
        phrase += " opacities"
    phrase = re.sub(r"(kerley(?:[- ][abc])?)(?:'?s)?$", r"\1 lines", phrase, flags=re.I)
    keeps_its_capital = phrase[:2].isupper() or phrase.startswith("Kerley")
    return phrase if keeps_its_capital else phrase[0].lower() + phrase[1:]
