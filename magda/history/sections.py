"""The headings of a report or note, and the text under them."""

import re
from typing import Literal

Sections = Literal["impression", "findings", "both", "all"]

ASKING_SECTIONS = "indications?|clinical (?:history|information|question|details)|reason for \\w+(?: \\w+)?|question"
OTHER_PEOPLE = "family (?:medical )?history|fh|fhx"
SECTION = re.compile(
    rf"\b(?:(?P<asks>{ASKING_SECTIONS})|(?P<skipped>comparisons?|technique|{OTHER_PEOPLE})|(?P<history>history)"
    r"|(?P<findings>findings?)|(?P<impression>impression|conclusion)"
    r"|assessment|plan|diagnos[ie]s|examination|exam|(?:past )?medical history|pmh) *:",
    re.I,
)


def sections_of(text: str, wanted: Sections) -> str:
    """On one line. A text with no heading at all is taken to be an impression."""
    heads = [] if wanted == "all" else list(SECTION.finditer(text))
    if not heads:
        return "" if wanted == "findings" else " ".join(text.split())
    kinds = {"findings", "impression"} if wanted == "both" else {wanted}
    ends = [*(head.start() for head in heads[1:]), len(text)]
    parts = (text[head.end() : end] for head, end in zip(heads, ends, strict=True) if head.lastgroup in kinds)
    return " ".join(" ".join(parts).split())
