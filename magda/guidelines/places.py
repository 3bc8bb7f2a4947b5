"""Read a part of the lungs from words."""

import re

from magda.guidelines.model import Side, Zone

PART = r"(?:lobes?|zones?|lungs?|fields?|parts?|thirds?|hal(?:f|ves)|portions?|regions?|predominan\w+)"
WITH_MIDDLE = r"(?:[- ](?:and|or|to)[- ]mid(?:dle)?)?"
ZONES: dict[Zone, str] = {
    "upper": rf"upper{WITH_MIDDLE}[- ]{PART}|(?:bi|sub)?apical(?:ly)?|apico\w+|apex|apices|tops? of (?:the|both|one)"
    r"|(?:infra|sub)-?clavicular|[RL]UL|(?:near|at|towards?) the tops?(?! of)",
    "lower": rf"(?:mid(?:dle)?[- ](?:and|or|to)[- ])?lower{WITH_MIDDLE}[- ]{PART}|(?:bi-?)?bas(?:al(?:ly)?|ilar)|bases"
    r"|(?:lung|left|right|the|one) base|bottoms? of (?:the|both|one)|[RL]LL"
    r"|(?:near|at|towards?) the bottoms?(?! of)",
    "middle": rf"mid(?:dle)?[- ]?{PART}|lingular?",
    "perihilar": r"p(?:eri|ara)-?hilar|central(?:ly)?(?! (?:nervous|venous))"
    r"|(?:around|from|near) (?:the |both |each )?hil(?:a|um)",
    "peripheral": r"peripher(?:al(?:ly)?|y)(?! blood)|sub-?pleural",
}
SIDES: dict[Side, str] = {
    "both": r"bilateral(?:ly)?|both|(?<!a)symmetric(?:al)?(?:ly)?|bi-?bas\w+|biapical",
    "one": r"unilateral(?:ly)?|one(?:[- ]sided?| lung| or)",
    "left": r"left|L[UL]L",
    "right": r"right|R[UML]L",
}
EVERYWHERE = re.compile(r"\b(diffuse(ly)?|throughout|widespread|any(where| lobe| zone)|all (lobes|zones))\b", re.I)
# Places that are named although the sign is not there, or is there less often.
ELSEWHERE = re.compile(
    r"\b(spar(e[sd]?|ing)|not|rather than|more than|except|less (often|commonly)( in)?)\b[^,;]{0,40}"
    r"|\b(\w+ ){1,2}(sparing|(is|are) (\w+ )?(spared|clear|normal))"
    r"|\b(superior|apical) segments? of (the |a )?lower lobes?|\b(upper (and|or) lower|lower (and|or) upper) \w+"
    r"|,[^,;]{0,60}\b(less (often|commonly|frequently)( \w+ed)?|(rarely|seldom) \w+ed|being spared)(?= ?([,;.)]|$))"
    r"|\b(trachea|mediastinum) (\w+ ){0,2}central"
    r"|\bthan (in|at) [^,;]{0,40}|\b(more|larger|worse|greater) on the \w+",
    re.I,
)
LEVEL = r"(?:upper|middle|lower)"
COMPARED_LEVELS = re.compile(
    rf"(?P<less>\bless \w+ (?:in )?(?:the )?)?\b(?P<first>{LEVEL})(?: {PART})? "
    r"(?:rather |more (?:\w+ )?)?than (?:in )?(?:the )?"
    rf"(?P<second>{LEVEL}) {PART}",
    re.I,
)


def _usual_places(words: str) -> str:
    """The words, less the places that they name only for contrast."""
    words = COMPARED_LEVELS.sub(lambda match: f"{match['second' if match['less'] else 'first']} zones", words)
    return ELSEWHERE.sub(" ", words)


def zone_in(words: str) -> Zone | None:
    """The first that is named, since a textbook starts with the usual one."""
    words = _usual_places(words)
    starts = {}
    for zone, pattern in ZONES.items():
        if match := re.search(rf"\b(?:{pattern})\b", words, re.I):
            starts[zone] = match.start()
    return min(starts, key=lambda zone: starts[zone], default=None)


def side_in(words: str) -> Side | None:
    """None where the words allow several, as "one or both lungs" does."""
    words = _usual_places(words)
    sides = [side for side, pattern in SIDES.items() if re.search(rf"\b(?:{pattern})\b", words, re.I)]
    return sides[0] if len(sides) == 1 else None
