"""A disease on its way into the plan."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from magda.guidelines.mentions import Mention
from magda.guidelines.model import Disease, name_key
from magda.guidelines.shorthand import spell_out
from magda.llm import Answer

DraftFinding = dict[str, Any]  # the fields of a `PlannedFinding` that are settled so far


@dataclass
class Draft:
    source: Disease
    name: str
    findings: list[DraftFinding]
    sufficient: int | None
    explained_by: dict[str, str] = field(default_factory=dict)
    failure: str | None = None
    left_out: list[str] = field(default_factory=list)
    mentions: dict[str, Mention] = field(default_factory=dict)  # of the findings that code took from prose, by name
    optional: set[str] = field(default_factory=set)  # the names of findings that a diagnosis must not depend on
    to_route_again: set[str] = field(default_factory=set)  # the names of findings that lost a concept by renaming

    @property
    def clinical_name(self) -> str:
        return self.source.term or self.name

    @cached_property
    def text(self) -> str:
        """The description, less what stood under headings such as Treatment."""
        text = self.source.description
        for aside in self.source.asides:
            if aside.text:
                text = "".join(text.rsplit(aside.text, 1))
        return spell_out(text.strip())

    def keys(self, *roles: str) -> set[str]:
        return {name_key(finding["name"]) for finding in self.findings if finding.get("role") in roles}

    def accepts(self, answer: Answer) -> bool:
        self.failure = self.failure or answer.failure
        return not answer.failure

    def leave_out(self, words: str, reason: str) -> None:
        self.left_out.append(f'"{words}": {reason}.')


def fill(finding: DraftFinding, author: str, **written: object) -> None:
    """Add the fields that the finding lacks, and record whether the `llm` or a `rule` wrote them."""
    for name, value in written.items():
        if name not in finding and value is not None:
            finding[name] = " ".join(value.split()) if isinstance(value, str) else value
            finding.setdefault(f"written_by_{author}", []).append(name)


def erase(finding: DraftFinding, *names: str) -> None:
    for name in names:
        finding.pop(name, None)
    for authors in finding.keys() & {"written_by_llm", "written_by_rule"}:
        finding[authors] = [name for name in finding[authors] if name not in names]
