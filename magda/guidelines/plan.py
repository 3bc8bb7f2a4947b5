"""A guideline set with all that the agents can settle before they see an image."""

import re
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from magda.errors import InputError, SetupError, explain
from magda.guidelines.lexicon import CONCEPTS
from magda.guidelines.model import DiseaseFacts, FindingFacts, GuidelineSet, Role, SetFacts, name_key
from magda.guidelines.safe_yaml import dump_yaml, load_yaml
from magda.storage import decode_text, digest

LONGEST_AUTHOR = 500  # as for any `Sentence`


class PlannedFinding(FindingFacts):
    role: Role
    positive: str
    negative: str
    means: str = ""
    absence: str = ""
    measured: str = ""  # `what_is_measured`, for those who read the plan
    written_by_llm: tuple[str, ...] = ()
    written_by_rule: tuple[str, ...] = ()  # by magda's code; the fields in neither list are the guideline's

    @property
    def is_routed_by_agent(self) -> bool:
        return "concept" in (*self.written_by_llm, *self.written_by_rule)


class PlannedDisease(DiseaseFacts):
    findings: tuple[PlannedFinding, ...]
    sufficient: int = Field(ge=1)
    explained_by: dict[str, str] = {}  # other disease -> why it accounts for the findings that the two share
    failure: str | None = None  # set where the LLM let us down; such a plan is never stored
    left_out: tuple[str, ...] = ()  # what compiling did not use, and why


class Plan(SetFacts):
    llm: str | None
    guidelines_digest: str
    diseases: tuple[PlannedDisease, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        for disease in self.diseases:
            for other in (*disease.implies, *disease.explained_by):
                if name_key(other) not in self._rows:
                    raise ValueError(f"'{disease.name}' refers to '{other}', which is not in the plan")
        return self

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name_key(disease.name): row for row, disease in enumerate(self.diseases)}

    def row_of(self, name: str) -> int:
        return self._rows[name_key(name)]

    @cached_property
    def digest(self) -> str:
        return digest(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def failures(self) -> list[str]:
        return [f"{disease.name}: {disease.failure}" for disease in self.diseases if disease.failure]

    def as_yaml(self) -> str:
        return dump_yaml({"format": self.format} | self.model_dump(mode="json", exclude_defaults=True))

    def as_guidelines(self) -> str:
        """Guidelines that state all that the plan does, so that only what someone then adds needs the LLM."""
        diseases = []
        for disease in self.diseases:
            fields = disease.model_dump(
                mode="json", exclude_defaults=True, exclude={"explained_by", "failure", "left_out"}
            )
            fields["findings"] = [_as_stated(finding) for finding in disease.findings]
            explains = {other.name: why for other in self.diseases if (why := other.explained_by.get(disease.name))}
            diseases.append(fields | {"explains": explains})
        facts = {"format": self.format, "name": f"{self.name} (edited)", "single_label": self.single_label}
        return dump_yaml(facts | {"author": self._author_of_copy(), "diseases": diseases})

    def _author_of_copy(self) -> str:
        """Whoever reviewed the original has not seen the changes."""
        original = f" The original: {self.author}" if self.author else ""
        return shorten(f"An edited copy, not clinically reviewed.{original}", LONGEST_AUTHOR)


def _as_stated(finding: PlannedFinding) -> dict[str, Any]:
    hidden = {"measured", "written_by_llm", "written_by_rule"}
    return finding.model_dump(mode="json", exclude_defaults=True, exclude=hidden) | {"written_for": finding.name}


def what_is_measured(finding: FindingFacts) -> str:
    queries = []
    if finding.concept:
        place = finding.where.model_dump(exclude_none=True) if finding.where else {}
        parts = "".join(f", {part}: {value}" for part, value in place.items())
        tool = "compact" if finding.concept in CONCEPTS else "a classifier that knows it, which compact does not"
        queries.append(f"the pattern of {finding.concept.replace('-', ' ')}{parts} ({tool})")
    if finding.measure:
        limit = f"above {finding.above:g}" if finding.above is not None else f"below {finding.below:g}"
        queries.append(f"{finding.measure.replace('-', ' ')} {limit} (anatomy)")
    return "; ".join([*queries, "its prompts (a CLIP model)"]) if queries else "only its prompts (a CLIP model)"


def naive_prompts(finding: str, disease: str) -> tuple[str, str]:
    """Xplainer's template, with no regard for grammar."""
    bare = re.sub(r"^an? ", "", finding, flags=re.I)
    return f"There are {bare} indicating {disease}", f"There are no {bare} indicating {disease}"


def guidelines_digest(guidelines: GuidelineSet) -> str:
    return digest(guidelines.model_dump(mode="json", exclude_defaults=True))


def read_plan(path: Path) -> Plan:
    try:
        return Plan.model_validate(load_yaml(decode_text(path.read_bytes(), "It")))
    except OSError as error:
        raise SetupError(f"The plan {path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        raise SetupError(f"{path} is not a plan that this magda can read: {explain(error)}") from None
    except InputError as error:
        raise SetupError(f"{path} is not a plan that this magda can read. {error}") from None
