"""Spell out the shorthand of clinical notes, so that the rules of wording need know only plain words."""

import re

SHORTHAND = {
    "+/-": "with or without",
    "±": "with or without",
    "b/l": "bilateral",
    "bilat": "bilateral",
    "d/d": "differential diagnosis",
    "ddx": "differential diagnosis",
    "effn": "effusion",
    "neg": "negative",
    "nl": "normal",
    "poss": "possible",
    "ptx": "pneumothorax",
    "pulm": "pulmonary",
    "unilat": "unilateral",
    "w/": "with",
    "w/o": "without",
}
# A full stop before a small letter belongs to the abbreviation, and ends no sentence.
ABBREVIATION = re.compile(
    rf"(?<![\w/])({'|'.join(map(re.escape, SHORTHAND))})(?![\w/])(?:\.(?= (?-i:[a-z])))?", re.I | re.A
)


def spell_out(text: str) -> str:
    return ABBREVIATION.sub(lambda match: SHORTHAND[match[1].lower()], text)
