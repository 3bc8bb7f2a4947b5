"""Checks on what an LLM writes, so that its words never contradict what was measured."""

import re
from collections.abc import Iterable

from magda.llm.protocol import Answer

FILLER = {"a", "an", "the", "of", "in", "with", "and", "or", "to", "on", "at", "is", "are", "there", "sign", "by"}
FILLER |= {"may", "can", "be", "do", "does"}
NEGATION = re.compile(r"\b(no|not|without|neither|nor|none|absent|absence|lack\w*|cannot)\b|n't", re.I)
SAYS_SEEN = re.compile(r"\bpresence of|(?<!not )\b(seen|visible|observed|shows|confirm\w*)\b", re.I)
SAYS_UNSEEN = re.compile(
    r"\b(absen\w+|lack\w*|missing|no (signs?|evidence)|not (seen|visible|observed|detected))\b", re.I
)
# A film cannot exclude a disease, and people are never told that it did.
OVERCLAIMS = re.compile(r"\b(rul\w+ out|exclude[sd]?|absent|definite\w*|certain\w*|impossible)\b", re.I)
FAVOURS = re.compile(r"\b((more|most|very|highly|is) likely|suggests|supports|indicates)\b", re.I)
# The words in which radiologists describe what a film shows, and where.
APPEARANCES = re.compile(
    r"\b(lines?|signs?|menisc|cavit|opac|blunt|shadow|\w*lucen|dense|densit|hazy|haziness|patchy|marking|kerley"
    r"|bronchogram|silhouett|border|contour|margins?|edges?|angles?|shift|deviat|displac|elevat|flatten|widen|enlarge"
    r"|thickened|calcif|reticul|honeycomb|glass|collaps|volume|ratios?\b|fluid|air\b|gas\b|lob(?:e|ar)|apex|apic"
    r"|bas(?:es?|al|ilar)\b|\w*hil(?:a|ar|um)\b|zones?\b|left|right|bilateral|upper|lower|\w*diaphragm\b"
    r"|costophrenic|fissure|trache|ribs?\b|vessel|vascular|septal|visceral|nodes?\b"
    r"|there (?:is|are) (?!no\b|not\b)|show[sn]?\b|demonstrat|reveal|appear|visible|seen\b|noted\b|presence of)",
    re.I,
)
STUTTER = re.compile(r"\b(\w+)\s+\1\b")
DOUBTS = re.compile(r"\b(unlikely|less likely|against|not (present|likely))\b", re.I)
# An echo of the instruction, "yes/no", is no answer.
FINAL_ANSWER = re.compile(r"my answer is\W*(yes|no)\b(?!\W*(?:/|or\b))", re.I)


def final_answer(answer: Answer) -> bool | None:
    """The last yes or no of a free answer, if it has one."""
    found = FINAL_ANSWER.findall(answer.text)
    return found[-1].lower() == "yes" if found else None


def content_words(text: str) -> set[str]:
    """Word stems, roughly: enough to tell whether two phrases are about the same thing."""
    return {word[:5].rstrip("s") for word in re.findall(r"\w+", text.casefold()) if word not in FILLER}


REASONING = content_words(
    """about accounts adds against all alone also although among another answer any as asks based because been but
    case causes classifier clinical condition conclude considered consistent could decisive diagnosis diagnoses disease
    does doubt either enough evaluation even evidence explains falls favor favour film finding follows for found from
    further given good guideline had has have here high however if imply implies indicates insufficient information
    it its keep key kept less likely low meets met might more most must my needed neither no nor not nothing one only
    other own patient positive possible present probable provided reason remains required requires resemblance resembles
    rests short should since so speaks stands still strong such sufficient suggests supporting supports than that
    their therefore these they think this though thus two uncertain unlikely up us very was we weak weighed weighs
    were what which while without would yes yet i"""
)


def covers(text: str, phrase: str, share: float) -> bool:
    words = content_words(phrase)
    return len(words & content_words(text)) >= share * len(words)


def adds_denial(positive: str, finding: str) -> bool:
    return len(NEGATION.findall(positive)) > len(NEGATION.findall(finding))


def is_prompt_pair(finding: str, positive: str, negative: str) -> bool:
    """The positive prompt states this finding, and the negative one differs from it by a denial."""
    denials = len(NEGATION.findall(positive))
    return (
        all(covers(text, finding, 0.8) and not STUTTER.search(text) for text in (positive, negative))
        and len(content_words(NEGATION.sub("", f"{positive} {negative}")) - content_words(finding)) <= 1
        and not adds_denial(positive, finding)
        and abs(denials - len(NEGATION.findall(negative))) == 1
    )


def is_meaning(if_seen: str, if_not_seen: str, in_favour: bool) -> bool:
    """Each sentence keeps to the state that it was asked about."""
    return not (
        SAYS_UNSEEN.search(if_seen)
        or SAYS_SEEN.search(if_not_seen)
        or OVERCLAIMS.search(f"{if_seen} {if_not_seen}")
        or (in_favour and (DOUBTS.search(if_seen) or FAVOURS.search(if_not_seen)))
    )


def without_claims(text: str, findings: Iterable[str]) -> str:
    """Only the sentences that say nothing about a finding's state. Code states those; the LLM says what follows."""
    names = list(findings)
    return " ".join(
        sentence
        for sentence in _sentences(text)
        if not any(pattern.search(sentence) for pattern in (APPEARANCES, SAYS_SEEN, SAYS_UNSEEN, OVERCLAIMS))
        and not any(covers(sentence, name, 0.5) for name in names)
    )


def only_reasoning(text: str, diseases: Iterable[str]) -> str:
    """Only the sentences made of the diseases' names and words for weighing evidence, which can describe no sign."""
    names = re.compile("|".join(map(re.escape, sorted(diseases, key=len, reverse=True))), re.I)
    return " ".join(sentence for sentence in _sentences(text) if content_words(names.sub("", sentence)) <= REASONING)


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?;])\s+", " ".join(text.split()))
