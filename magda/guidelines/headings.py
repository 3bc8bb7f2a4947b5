"""Tell a heading that names a disease from one that names a part of its description."""

import re
from enum import Enum

from magda.guidelines.model import name_key


def _words(text: str) -> set[str]:
    return set(text.split())


FILM_WORDS = _words("""
    appearance appearances criteria cxr feature features film films finding findings imaging look looks radiograph
    radiographic radiographs radiography radiologic radiological radiology ray rays see seen sign signs xray
""")
OTHER_WORDS = _words("""
    about aetiology affected against background cause causes classification clinical complication complications course
    ct ddx definition description diagnoses diagnosis differential differentials epidemiology etiology examination
    factors follow gets history introduction investigations lab laboratory management mimics mri note notes outcome
    overview pathology pathophysiology pitfalls presentation prevention prognosis reading references risk sources
    staging steps summary symptoms tests therapy treatment ultrasound
""")
FILLER_WORDS = _words("""
    a additional and are at characteristic chest classic common diagnostic early expect for frontal further how in is
    it key late like main next of on other plain s the to typical up what who will x you
""")
TITLE = re.compile(r"\b(guid\w+|protocols?|handbook|manual|checklist|diseases|conditions|diagnoses|our)\b", re.I)
DISEASE_NAME = re.compile(r"(osis|asis|itis|oma|ia|ema|thorax|disease|syndrome|failure|cancer|effusion)\b", re.I)


class Label(Enum):
    FINDINGS = "what the film shows"
    DESCRIPTION = "the disease in general"
    ASIDE = "something else, such as its treatment"


def label_of(heading: str, disease: str) -> Label | None:
    """None where the heading has a word of its own, and so may name another disease."""
    words = {word for word in name_key(heading).split() if not word.isdigit()} - FILLER_WORDS
    words -= set(name_key(disease).split()) - FILM_WORDS - OTHER_WORDS
    if not words or not words <= FILM_WORDS | OTHER_WORDS:
        return None
    if words & {"ray", "rays", "xray", "cxr", "film", "radiograph", "radiographic"} or words <= FILM_WORDS:
        return Label.FINDINGS
    general = {"about", "background", "definition", "description", "diagnosis", "introduction", "overview", "summary"}
    return Label.DESCRIPTION if words <= general | {"note", "notes"} else Label.ASIDE
