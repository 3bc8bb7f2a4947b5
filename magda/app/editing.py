"""Add a disease to the text of a guideline set, for someone who knows no YAML."""

import re
from collections.abc import Mapping
from textwrap import indent
from typing import Any

from pydantic import ValidationError

from magda.errors import InputError, explain
from magda.guidelines.draft import Draft
from magda.guidelines.model import Disease, GuidelineSet, name_key
from magda.guidelines.reader import read_guidelines
from magda.guidelines.safe_yaml import dump_yaml

NEW_SET = {"name": "your own", "author": "Written in magda's editor; not clinically reviewed."}
FIRST_ITEM = re.compile(r"^( *)- ", re.M)
BULLET = re.compile(r"^ *[-*•] +(.*)", re.M)


def with_disease(text: str, stated: Mapping[str, str]) -> str:
    """The text stays as it was written, with its comments, wherever the disease can simply follow it."""
    disease = _disease(stated)
    if not text.strip():
        return dump_yaml(NEW_SET | {"diseases": [_fields(disease)]})
    guidelines = read_guidelines(text.encode())
    if name_key(disease.name) in {name_key(other.name) for other in guidelines.diseases}:
        raise InputError(f"These guidelines already have '{disease.name}'. Give it another name, or start afresh.")
    for ending in (_as_item(disease, text), f"\n# {disease.name}\n\n{disease.description}\n"):
        longer = f"{text.rstrip()}\n{ending}"
        if _diseases_in(longer) == (*guidelines.diseases, disease):
            return longer
    return _written_anew(guidelines, disease)


def _disease(stated: Mapping[str, str]) -> Disease:
    fields = {name: value for name, value in stated.items() if value.strip()}
    if not {"name", "description"} <= fields.keys():
        raise InputError("A disease needs a name and a description.")
    # A description is kept as one line, in which the items of a list would run together.
    fields["description"] = BULLET.sub(lambda item: item[1].rstrip(".;, \r") + ".", fields["description"])
    try:
        return Disease.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"The disease cannot be added: {explain(error)}.") from None


def _fields(disease: Disease) -> dict[str, Any]:
    fields = disease.model_dump(mode="json", exclude_defaults=True)
    if disease.asides:  # YAML cannot mark what stood under a heading such as Treatment.
        fields["description"] = Draft(disease, disease.name, [], None).text
    return fields


def _as_item(disease: Disease, text: str) -> str:
    first = FIRST_ITEM.search(text)
    return indent(dump_yaml([_fields(disease)]), first[1] if first else "")


def _diseases_in(text: str) -> tuple[Disease, ...]:
    try:
        return read_guidelines(text.encode()).diseases
    except InputError:
        return ()


def _written_anew(guidelines: GuidelineSet, disease: Disease) -> str:
    facts = guidelines.model_dump(mode="json", exclude_defaults=True, exclude={"diseases"})
    return dump_yaml(facts | {"diseases": [_fields(each) for each in (*guidelines.diseases, disease)]})
