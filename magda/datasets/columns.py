"""Which of a table's label columns is which disease."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from magda.guidelines.model import DiseaseFacts, name_key
from magda.history.text.words import plain_words, tokens_of

ABNORMAL = "Abnormal"
ABNORMAL_NAMES = (ABNORMAL, "abnormality", "any abnormality", "any finding")
NORMAL_NAMES = ("normal", "no finding", "no abnormality")


def is_among(column: str, names: Iterable[str]) -> bool:
    """Whatever the case, spacing, plural or British spelling. Every word counts, so similar wording is no match."""
    return any(_spellings(column) & _spellings(name) for name in names)


def is_own_name(column: str, disease: DiseaseFacts) -> bool:
    """A synonym may be narrower than its disease, as a hemothorax is one kind of effusion."""
    return is_among(column, (disease.name, disease.clinical_name))


def columns_of(diseases: Sequence[DiseaseFacts], columns: Iterable[str]) -> list[list[str]]:
    """For each disease. A column that is one disease's name is not also another's synonym."""
    tests: list[Callable[[str, DiseaseFacts], bool]] = [
        lambda column, disease: name_key(column) == name_key(disease.name),
        is_own_name,
        lambda column, disease: is_among(column, disease.synonyms),
    ]
    matched: list[list[str]] = [[] for _ in diseases]
    for column in columns:
        for matches in tests:
            rows = [row for row, disease in enumerate(diseases) if matches(column, disease)]
            for row in rows:
                matched[row].append(column)
            if rows:
                break
    return matched


@lru_cache(4096)
def _spellings(name: str) -> set[str]:
    key = name_key(name)
    return {key.replace(" ", ""), "".join(plain_words(tokens_of(key)))} - {""}
