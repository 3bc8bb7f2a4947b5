"""Clinicians name a disease as they like. An opinion counts only under the name that the report gives it."""

from collections.abc import Sequence
from functools import cache

from magda.datasets.columns import columns_of
from magda.guidelines.model import Disease
from magda.guidelines.reader import built_in_disease, built_in_disease_names


def meant_by(name: str, known: Sequence[str]) -> str | None:
    """The one of `known` that `name` spells otherwise, by the built-in diseases' terms and synonyms."""
    diseases = _built_in_diseases()
    listed = [
        (names[0], disease) for names, disease in zip(columns_of(diseases, known), diseases, strict=True) if names
    ]
    matches = columns_of([disease for _, disease in listed], [name])
    meant = [spelling for (spelling, _), match in zip(listed, matches, strict=True) if match]
    return meant[0] if len(meant) == 1 else None


@cache
def _built_in_diseases() -> list[Disease]:
    return list(map(built_in_disease, built_in_disease_names()))
