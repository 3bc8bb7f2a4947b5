"""Read a part of the lungs from words."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

# A `where` holds nothing but a place, so these short forms are plain there, though not in a sentence.
SHORT_FORMS = {
    r"left (?:and|&) right|right (?:and|&) left|b/l|bilat": "bilateral",
    r"one|either": "unilateral",
    r"rml": "right middle",
    r"r|rt": "right",
    r"l|lt": "left",
    r"(upper|lower|middle|mid)": r"\1 zone",
    r"(peri|para|sub|bi) (hilar|pleural|basal|basilar|apical)": r"\1\2",
    r"hil(?:ar|a|um)": "perihilar",
    r"base": "bases",
}
LINKING_WORDS = rf"{PART}|the|in|at|on|of|sides?|sided|hemithorax|chest"


def stated_place(words: str) -> dict[str, str]:
    """The `zone` and `side` that a guideline's `where` names. Every word must be understood."""
    plain = " ".join(re.sub(r"[-_,.]", " ", words.lower()).split())
    for short, spelled_out in SHORT_FORMS.items():
        plain = re.sub(rf"\b(?:{short})\b", spelled_out, plain)
    zones = [zone for zone, pattern in ZONES.items() if re.search(rf"\b(?:{pattern})\b", plain, re.I)]
    sides = [side for side, pattern in SIDES.items() if re.search(rf"\b(?:{pattern})\b", plain, re.I)]
    if len(zones) > 1 or len(sides) > 1 or re.search(r"\b(?:and|or|to)\b", plain):
        raise ValueError("it names more than one place. Give one zone and one side at most, and a finding for each")
    understood = "|".join([*ZONES.values(), *SIDES.values(), LINKING_WORDS])
    if re.sub(rf"\b(?:{understood})\b", "", plain, flags=re.I).strip() or not (zones or sides):
        raise ValueError(
            f"it is no part of the lungs that magda knows. Give a zone ({', '.join(ZONES)}), a side "
            f"({', '.join(SIDES)}) or both, or leave it out for anywhere"
        )
    return {field: found[0] for field, found in (("zone", zones), ("side", sides)) if found}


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
