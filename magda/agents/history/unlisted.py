"""The diseases that are looked for in a history even if the guideline set leaves them out."""

from collections.abc import Sequence
from functools import cache, lru_cache

from magda.guidelines.model import DiseaseFacts
from magda.guidelines.reader import built_in_disease
from magda.history.text.words import Words, plain_words, tokens_of

# Whoever reads the impression must act on these, whatever the film was taken for: one is contagious, one may be
# cancer, and the rest are the urgent built-in diseases. Misplaced tubes are urgent too, but a later report says
# "well placed" and never denies them. Tension pneumothorax is found as pneumothorax.
ALWAYS_SOUGHT = (
    "tuberculosis",
    "lung mass",
    "pneumothorax",
    "pneumomediastinum",
    "pneumoperitoneum",
    "pulmonary edema",
    "thoracic aortic injury or dissection",
)
# "Active pulmonary TB" is a name for tuberculosis.
IMPLIED_WORDS = {"pulmonary", "lung", "thoracic", "active", "acute"}


def unlisted_diseases(listed: Sequence[DiseaseFacts]) -> list[DiseaseFacts]:
    """Those that share no name with a disease of the set."""
    names = {name for disease in listed for name in _names(disease)}
    return [disease for disease in _always_sought() if names.isdisjoint(_names(disease))]


@cache
def _always_sought() -> list[DiseaseFacts]:
    # Symptoms and labs only weigh on a score, and these have none.
    return [built_in_disease(name).model_copy(update={"symptoms": (), "labs": ()}) for name in ALWAYS_SOUGHT]


def _names(disease: DiseaseFacts) -> list[Words]:
    return [_essential_words(name) for name in (disease.name, disease.clinical_name, *disease.synonyms)]


@lru_cache(4096)
def _essential_words(name: str) -> Words:
    return tuple(word for word in plain_words(tokens_of(name.replace("_", " "))) if word not in IMPLIED_WORDS)
