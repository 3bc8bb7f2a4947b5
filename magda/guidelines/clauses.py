"""Split a description into clauses, and tell what a clause says of a sign in it."""

import re
from bisect import bisect_right
from enum import Enum
from functools import lru_cache
from itertools import pairwise

from magda.guidelines.lexicon import find_signs


class Stance(Enum):
    """The values complete the sentence "It was left out, since ..."."""

    USUAL = "the text expects it"
    OCCASIONAL = "the text expects it in some cases"
    AGAINST = "the text counts it against the disease"
    DENIED = "the text denies it"
    RARE = "the text calls it rare"
    COMPLICATION = "the text calls it a complication"
    COMPARISON = "the text names it only for comparison"
    APPARENT = "the text says that it only seems so"
    NORMAL = "the text gives it as the normal state"
    CLINICAL = "it is not seen on a film"

    @property
    def is_finding(self) -> bool:
        return self in (Stance.USUAL, Stance.OCCASIONAL, Stance.AGAINST)


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+")
CONTRAST = re.compile(r";\s*|,?\s+(?:but|whereas|while|although|though|however)\b,?\s*", re.I)
VERB = _any_of(
    r"is|are|was|were|may|can|should|would|has|have|do|does|shows?|appears?|occurs?|develops?|suggests?|argues?"
    r"|speaks?|points?|makes?|gives?|produces?|causes?|leaves?|includes?|contains?|reveals?|demonstrates?|remains?"
)
DENIAL = _any_of(
    r"no|(?<!with or )without|(?:not|never)(?! (?:only|always|uncommon\w*|infrequent\w*|unusual))|neither|nor"
    r"|absen(?:t|ce of)|lack(?:s|ing)?|free of|negative for"
)
ENDS_A_CUE = re.compile(r"\b(with|there|just|only|instead|and (?:an?|the|shows?|has))\b|, and\b|[:)]", re.I)
IS = r"(?:is|are|remains?) (?:\w+ly |very |quite |often |almost )?"
IS_ABSENT = _any_of(
    rf"{IS}(?:absent|lacking|(?:not|never) (?:\w+ly )?(?:seen|present|found|expected|typical|an? (?:\w+ )?feature"
    r"|features))|(?:does|do) not occur"
)
IS_RARE = _any_of(rf"{IS}(?:rare|uncommon|unusual|atypical|exceptional|infrequent|rarely|seldom)")
RARELY = re.compile(r"\b(?:rarely|seldom|exceptionally|in rare cases)\b,?", re.I)
CONTRARY = _any_of(
    r"(?:argu\w+|speaks?|counts?|weighs?|tells?|is|are|evidence|findings|features|signs) (?:\w+ly )?against|^against"
    r"|(?:suggest|indicat|point|prompt|rais|favou?r|consider|impl[yi]|mean|think)\w* (?:\w+ ){0,4}"
    r"(?:(?:another|alternative|different|other) (?:diagnos[ie]s|causes?|diseases?|conditions?)|something else|instead)"
    r"|points? (?:away|elsewhere)|makes? (?:\w+ ){1,3}(?:unlikely|less likely)|casts? doubt|rules? it out"
)
IS_COMPLICATION = _any_of(rf"(?:{IS}|may be )(?:an? )?(?:\w+ )?complications?|(?:may|can) complicate")
COMPLICATES = _any_of(r"complications?|complicated by|ruptur\w+")
COMPARES = _any_of(
    r"unlike|mimic\w*|mistaken for|confused with|rather than|instead of|as opposed to|in contrast (?:to|with)"
    r"|(?:distinguish|differentiat)\w+ (?:\w+ ){0,2}from|differentials?"
)
# These hold through a whole list, whatever joins its items.
LISTS_OTHER_DISEASES = re.compile(
    r"^\W*(?:the )?(?:differentials?(?: diagnos[ie]s)?|mimics) ?(?::|includes?\b|is\b|are\b)", re.I
)
LISTS_DENIALS = re.compile(
    r"\b(?:negative for|(?:not seen|absent|negatives?):)(?:(?!\b(?:positive|with|shows?)\b)[^:])*$", re.I
)
IS_MIMIC = _any_of(
    r"(?:mimic|simulate|imitate|resemble|looks? like|(?:mistaken for|confused with))s? (?:it|this|the (?:disease|sign))"
    r"|(?:is|are) (?:an? |the )?(?:\w+ )?(?:mimics?|pitfalls?)"
)
ONLY_SEEMS = _any_of(
    r"(?:may|can) (?:look|seem) \w+ (?:because|owing|due)|falsely|spurious\w*|art[ei]factual\w*"
    r"|(?:because of|owing to|due to) (?:\w+ ){0,2}(?:rotation|projection|magnification|technique)"
)
SOMETIMES = _any_of(
    r"may|can|might|possibl[ey]|sometimes|occasional\w*|(?:an?|one|two)[- ](?:thirds?|quarter|fifth)"
    r"|(?:about|in|than) half"
    r"|minority|some (?:cases|patients)|in some|less (?:often|common\w*)|with or without|associated|accompan\w+"
    r"|(?:in|up to) (?:\w+ ){0,2}(?:\d+[-–])?(?:[1-5]?\d)(?= ?%)"
)
AFTERTHOUGHT = re.compile(r", with\b|with or without|\band, |(?:,|\band) (?:sometimes|occasionally|less)\b", re.I)
HALLMARK = _any_of(r"pathognomonic|(?:is|are) diagnostic")
REACH = 200  # characters within which a word can bear on a sign


def sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(text) if sentence.strip()]


def statements(sentence: str) -> list[str]:
    """The parts of a sentence that share no place."""
    if LISTS_OTHER_DISEASES.match(sentence):
        return [sentence]
    return [part for part in CONTRAST.split(sentence) if part.strip()]


def around(statement: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after some words, within their clause."""
    bounds = [*_clause_starts(statement), len(statement)]
    return statement[bounds[bisect_right(bounds, start) - 1] : start], statement[
        end : bounds[bisect_right(bounds, end - 1)]
    ]


@lru_cache(1)  # Each sign of a statement asks in turn.
def _clause_starts(statement: str) -> list[int]:
    """A new clause starts at the last "and" or comma before a verb that has a subject of its own."""
    starts = [0]
    for earlier, later in pairwise(VERB.finditer(statement)):
        between = statement[earlier.end() : later.start()]
        for joint in (", and ", " in which ", " and ", ", "):
            _, found, subject = between.rpartition(joint)
            if found and re.sub(r"\b(which|that|this|they|these|\w+ly|often)\b", "", subject).strip():
                starts.append(later.start() - len(subject))
                break
    return starts


def stance(before: str, words: str, after: str) -> Stance:
    """What a clause says of the sign that `words` name, given the rest of the clause."""
    if LISTS_OTHER_DISEASES.match(before):
        return Stance.COMPARISON
    before, after = before[-REACH:], after[:REACH]
    denied = bool(DENIAL.search(words) or IS_ABSENT.search(after) or _reaches(DENIAL, before, after))
    denied = denied or bool(LISTS_DENIALS.search(before))
    names_another_disease = CONTRARY.search(before) and re.search(r"\b(such as|like|for example)\b", before)
    own_predicate = AFTERTHOUGHT.split(after)[0]
    if names_another_disease or _reaches(COMPARES, before, after) or IS_MIMIC.search(own_predicate):
        return Stance.COMPARISON
    if ONLY_SEEMS.search(words + own_predicate):
        return Stance.APPARENT
    if CONTRARY.search(after) or CONTRARY.search(before):
        # Where its absence speaks against the disease, the sign speaks for it.
        return Stance.USUAL if denied and not IS_ABSENT.search(after) else Stance.AGAINST
    if denied:
        return Stance.DENIED
    if COMPLICATES.search(before) or IS_COMPLICATION.search(after):
        return Stance.COMPLICATION
    if IS_RARE.search(after) or RARELY.search(words) or _reaches(RARELY, before, after):
        return Stance.RARE
    return Stance.OCCASIONAL if SOMETIMES.search(f"{before} {own_predicate}") else Stance.USUAL


def _reaches(cue: re.Pattern[str], before: str, after: str) -> bool:
    """A cue such as "no" holds up to the next comma, or through a list that ends with "or"."""
    cues = list(cue.finditer(before))
    if not cues:
        return False
    between = before[cues[-1].end() :]
    if ENDS_A_CUE.search(between):
        return False
    first_item, comma, rest = between.partition(",")
    if not comma:
        return True
    return bool(find_signs(first_item) and re.search(r"\bn?or\b", rest + after) and not VERB.search(rest))
