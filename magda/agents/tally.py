"""The guideline's rule: one decisive finding, or enough supporting ones after subtracting those against."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from magda.agents.screening.evidence import Evidence, Observation


def suffices(decisive: Any, support: Any, against: Any, needed: int) -> Any:
    """On the counts of findings in each role. Calibration passes arrays of counts."""
    return (decisive > 0) | (support - against >= needed)


@dataclass(frozen=True)
class Tally:
    decisive: int
    support: int
    against: int
    needed: int

    @classmethod
    def of(cls, evidence: Evidence, found: Iterable[Observation] | None = None) -> Self:
        """`found` asks what the tally would be if those were the findings."""
        if found is None:
            found = (observation for observation in evidence.counted if observation.found)
        roles = [observation.finding.role for observation in found]
        counts = roles.count("decisive"), roles.count("supporting"), roles.count("against")
        return cls(*counts, evidence.routed.needed_support)

    @property
    def is_met(self) -> bool:
        return bool(suffices(self.decisive, self.support, self.against, self.needed))

    @property
    def is_one_short(self) -> bool:
        return not self.is_met and self.support > 0 and self.support - self.against == self.needed - 1
