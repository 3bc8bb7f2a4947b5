"""What a clinical text asserts about the things that it mentions, by rules in the manner of NegEx and ConText."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from magda.history.mentions import Mention, Term, Vocabulary
from magda.history.sections import SECTION

State = Literal["present", "uncertain", "absent", "past", "listed"]
LONGEST_SENTENCE = 600


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


# A line break ends a sentence, unless the text was merely wrapped there.
SENTENCE = re.compile(rf"\S(?:[^.!?\n]|\.(?=\d)|(?<=vs)\.|\?(?=\w)|\n(?= *[a-z(])){{0,{LONGEST_SENTENCE}}}[.!?]?")
CLAUSE_BREAK = re.compile(
    r";|\bwith(?= (?:bilateral|small|mild|moderate|large|stable)\b)"
    r"|\b(?:but|however|although|though|except|apart from|aside from|other than|whereas|otherwise|now|and there)\b"
    r"|,(?= *(?:there|with|the|this|stable|unchanged|persistent|mild|small|moderate)\b(?![^;]*\bor\b))"
)
# These look like denials, and are not.
NOT_A_DENIAL = _any(
    r"(?:no|not|without)(?: \w+){0,2} (?:changed?|changes|increased?|decreased?|improve\w+|progress\w+|worsen\w+)"
    r"(?= (?:in|of|to|from|since|compared)\b| *[.,]|$)",
    r"(?:partial\w*|near\w*|almost|incomplete\w*|not(?: yet)?)(?: \w+)? resol\w+",
    r"not only",
)
CANNOT_EXCLUDE = _any(r"(?:cannot|can ?not|can't|not|difficult to|unable to)(?: \w+){0,3} (?:exclud\w+|rul\w+ out)")
DENIES_WHAT_FOLLOWS = _any(
    "no(?! longer)|not|without|nor|neither|denie[sd]|never|negative for|free of|clear of|absence of",
    r"resolution of|resolved|clearing of|clearance of|removal of|ruled out for",
)
DENIES_WHAT_PRECEDES = re.compile(
    r"^(?:[^,:]{0,80}?\b(?:(?:not|no longer)(?: \w+){0,2} (?:seen|identified|visible|visuali[sz]ed|present|evident"
    r"|appreciated|demonstrated|detected|apparent)"
    r"|(?:resolved|cleared|removed|absent|excluded|ruled out)(?! \w+ \w+ \w))\b"
    r"|\W*(?:none|no|negative|nil)\W*$)"
)
HEDGES_WHAT_FOLLOWS = _any(
    r"possibl[ey]|probabl[ey]|likely|may|might|could|question\w*|query|suspect\w*|suspici\w+|concern\w*|suggest\w*",
    r"versus|vs|either|borderline|equivocal|presum\w+|favor\w*|favour\w*|consider\w*",
)
HEDGES_WHAT_PRECEDES = re.compile(
    r"^ *(?:\?|(?:or|versus|vs)\b)"
    r"|^[^,]{0,40}\b(?:possible|possibility|suspected|likely|considered|unlikely)\W*$"
)
ONLY_ASKS = _any(
    r"rule[ -]out|r/o|to exclude|(?:evaluat|assess|eval|check|screen|look|monitor|watch)\w* (?:\w+ )?(?:for|of)",
    r"if|should|in case of|risk (?:of|for)|prevent\w*|prophylaxis|vaccin\w+",
    r"(?:in)?sensitiv\w+|detect(?:ing|ion)|obscure",
)
# "The opacity may represent scarring or edema" reports an opacity, and takes no stand on either cause.
LISTS_CAUSES = re.compile(
    r"\b(?:differential|less likely)\b"
    r"|\b(?:may|might|could)\b.{0,30}\b(?:represent|reflect|indicate|due to|secondary to|compatible with)\b"
    r".*\b(?:or|versus|vs)\b"
)
RELATIVES = _any(
    r"family history|fhx?|mother|father|sister|brother|parents?|sibling|son|daughter",
    r"aunt|uncle|wife|husband|grand\w+",
)
IN_THE_PAST = re.compile(r"\b(?:history of|h/o|hx of|previous|prior|status post) (?:\w+ ){0,2}$")
KNOWN = re.compile(r"\bknown (?:\w+ ){0,3}$")
# In "no X, stable Y" or "Y is seen without X", these show that Y stands.
AFFIRMED = re.compile(r"^ (?:is|are|remains?) (?:\w+ )?(?:stable|unchanged|again)\b")


@dataclass(frozen=True)
class Statement:
    term: Term
    state: State
    quote: str


def statements(text: str, vocabulary: Vocabulary, is_report: bool) -> Iterator[Statement]:
    heads = list(SECTION.finditer(text))
    starts, ends = [0, *(head.end() for head in heads)], [*(head.start() for head in heads), len(text)]
    for head, start, end in zip([None, *heads], starts, ends, strict=True):
        # In a radiology report, the history is the referrer's question.
        asks = bool(head and (head["asks"] or (head["history"] and is_report)))
        if head and (asks or head["skipped"]):  # Such a section ends with its paragraph, whatever follows.
            paragraph = re.compile(r"\S\s*?\n *\n").search(text, start, end)
            split = paragraph.end() if paragraph else end
            if asks:
                yield from _in_section(text[start:split], vocabulary, asks=True)
            start = split
        yield from _in_section(text[start:end], vocabulary, asks=False)


def _in_section(text: str, vocabulary: Vocabulary, asks: bool) -> Iterator[Statement]:
    for sentence in SENTENCE.findall(text):
        if mentions := vocabulary.mentions(sentence):
            # Blanked, not removed, so that every position stays as it is.
            plain = "".join(letter.lower()[0] for letter in sentence) if not sentence.isascii() else sentence.lower()
            plain = NOT_A_DENIAL.sub(lambda match: "_" * len(match[0]), re.sub(r"\s", " ", plain))
            for mention in mentions:
                if state := _state(plain, mention, asks):
                    yield Statement(mention.term, state, sentence.strip())


def _state(sentence: str, mention: Mention, asks: bool) -> State | None:
    before = CLAUSE_BREAK.split(sentence[: mention.end])[-1]
    after = CLAUSE_BREAK.split(sentence[mention.end :])[0]
    lead = sentence[: mention.start]
    if RELATIVES.search(before) or re.match(r" in (?:his|her|the) (?:mother|father|family|sister|brother)", after):
        return None
    if asks:
        return "present" if KNOWN.search(lead) else None
    if CANNOT_EXCLUDE.search(before) or (CANNOT_EXCLUDE.search(after) and not DENIES_WHAT_FOLLOWS.search(before)):
        return "uncertain"
    denied = DENIES_WHAT_FOLLOWS.search(before) and not AFFIRMED.match(after)
    if mention.term.kind == "normal":
        return None if denied or HEDGES_WHAT_FOLLOWS.search(before) else "absent"
    if denied or DENIES_WHAT_PRECEDES.match(after):
        return "absent"
    if ONLY_ASKS.search(before) or re.match(r" (?:vaccin|prophyla|screen|test)", after):
        return None
    if LISTS_CAUSES.search(before + after):
        return "listed"
    if HEDGES_WHAT_FOLLOWS.search(before) or HEDGES_WHAT_PRECEDES.match(after) or lead.endswith("?"):
        return "uncertain"
    return "past" if IN_THE_PAST.search(lead) else "present"
