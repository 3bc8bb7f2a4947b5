"""Sentences that clear the chest as a whole, and name no disease."""

import re

CHEST = (
    r"(?:lungs|lung (?:fields?|zones)|cxr|chest(?: (?:x.?rays?|radiographs?|films?))?)"
    r"(?! (?:wall|pain|tube|drain))"
)
LINKS = r"(?:is|are|was|were|remains?|appears?|both|otherwise|grossly|essentially|well|expanded|inflated|aerated|and)"
NORMAL = r"(?:clear|normal|unremarkable)"
ORGANS = r"(?:cardio.?pulmonary|cardiac|pulmonary|(?:intra|cardio)?thoracic|chest|lung|radiographic|or|and)"
NORMAL_CHEST = re.compile(
    rf"\b{CHEST}:? (?:{LINKS} ){{0,6}}(?:{NORMAL}|within normal limits)\b"
    rf"|(?<!not )(?<!not a )\b(?:{NORMAL}|negative) {CHEST}\b"
    rf"|\b(?:no|without) (?:evidence of )?(?:acute|active) (?:{ORGANS} ){{0,3}}"
    r"(?:disease|process|abnormalit(?:y|ies)|findings?|pathology)\b(?! (?:in|of|within) (?!the (?:chest|lung|thorax)))",
    re.I,
)


def calls_the_chest_normal(sentence: str) -> bool:
    return bool(NORMAL_CHEST.search(sentence))
