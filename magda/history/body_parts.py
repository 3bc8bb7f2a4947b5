"""Whether an examination's name shows that it is not of the chest. A knee has effusions and fractures too."""

import re

CHEST = re.compile(r"chest|th?[oó]ra|lung|pulm|\bcxr|\brib|cardi|heart|mediastin|trauma|whole|\b(?:[ct]ap|ctpa|ch)\b")
# Their reports often speak of the lungs.
NEAR_THE_CHEST = re.compile(r"\babd|neck|shoulder|spine")
SMALL_PARTS = re.compile(
    r"\b(?:sinus(?:es)?|facial|orbit|dental|mandible|elbow|forearm|wrist|hand|finger|thumb"
    r"|hip|femur|knee|tibia|fibula|ankle|foot|feet|toe|extremity|mammogra\w+)s?\b"
)
# These are often scanned with the chest, which a word that is not known here may stand for.
LARGE_PARTS = re.compile(r"\b(?:head|brain|skull|pelvis|breast)s?\b")
TECHNIQUE = re.compile(
    r"\b(?:xr|x|ray|xray|cr|dx|dr|cta?|mr[ia]?|mg|us|ultrasound|radiograph[sy]?|scan|angio\w*|doppler|of|the|or"
    r"|left|right|lt|rt|l|r|both|bilat\w*|ap|pa|lat|lateral|oblique|views?|\d+(?:v|vws?)?|min|more|portable|standing"
    r"|with|without|w|wo|o|non|iv|contrast|con|plain|routine|limited|complete|screening|diagnostic|stroke|protocol)\b"
)
JOINERS = re.compile(r"[+&/\\,;]|\b(?:and|plus|to|through|thru|y|e|et|und|en)\b")


def is_other_body_part(examination: str) -> bool:
    """By English names. In doubt, it is not: each examination that the name lists must be known to lie elsewhere."""
    name = examination.casefold().replace("_", " ")
    if CHEST.search(name) or NEAR_THE_CHEST.search(name):
        return False
    names_a_part = bool(SMALL_PARTS.search(name) or LARGE_PARTS.search(name))
    return names_a_part and not any(map(_may_be_of_the_chest, JOINERS.split(name)))


def _may_be_of_the_chest(piece: str) -> bool:
    unknown = TECHNIQUE.sub("", LARGE_PARTS.sub("", piece))
    return not SMALL_PARTS.search(piece) and any(map(str.isalpha, unknown))
