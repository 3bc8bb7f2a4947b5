"""Whether an examination's name shows that it is not of the chest. A knee has effusions and fractures too."""

import re

CHEST = re.compile(r"chest|thora|lung|pulm|\bcxr|\brib|cardi|heart|mediastin|trauma|whole|\bcap\b|\btap\b")
# Not the abdomen, neck, shoulder or spine: their reports often speak of the lungs.
ELSEWHERE = re.compile(
    r"\b(?:head|brain|skull|sinus(?:es)?|facial|orbits?|dental|mandible|elbow|forearm|wrist|hand|finger|thumb|pelvis"
    r"|hip|femur|knee|tibia|ankle|foot|feet|toe|extremity|breast|mammogra\w+)s?\b"
)
NEAR_THE_CHEST = re.compile(r"\babd|neck|shoulder|spine")


def is_other_body_part(examination: str) -> bool:
    """By English names. In doubt, it is not."""
    name = examination.casefold().replace("_", " ")
    return bool(ELSEWHERE.search(name)) and not CHEST.search(name) and not NEAR_THE_CHEST.search(name)
