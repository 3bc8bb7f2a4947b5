"""What every cohort's reader gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from magda.datasets import Case
from magda.errors import InputError
from magda.timeline.model.events import Timeline

DEATH = "death"


@dataclass(frozen=True)
class Example:
    case: Case  # a study or a stay: whose it is, and its labels
    timeline: Timeline


@dataclass(frozen=True)
class Cohort:
    kind: str
    roots: tuple[Path, ...]
    examples: list[Example]
    labs: Mapping[str, str] = field(default_factory=dict)  # name -> unit
    parts: Mapping[str, str] = field(default_factory=dict)  # patient -> train, val or test, where the data says
    left_out: Mapping[str, int] = field(default_factory=dict)  # reason -> count

    def __post_init__(self) -> None:
        if not self.examples:
            reasons = "".join(f" Left out: {count} {why}." for why, count in self.left_out.items() if count)
            raise InputError(f"{self.roots[0]} has no case to learn from.{reasons}")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.examples[0].case.labels)
