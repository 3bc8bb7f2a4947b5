"""The guideline's rule: one decisive finding, or enough supporting ones after subtracting those against."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from magda.agents.screening.evidence import Evidence, Observation


def suffices(decisive: Any, support: Any, against: Any, needed: int) -> Any:
    """On the counts of findings in each role. Calibration passes arrays of counts."""
    return (decisive > 0) | (support - against >= needed)


def passes_limit(decisive: Any, support: Any, excess: Any) -> Any:
    """The rule for a disease that is judged against normal films. It too takes arrays."""
    return (decisive > 0) | ((support > 0) & (excess > 0))


@dataclass(frozen=True)
class Tally:
    decisive: int
    support: int
    against: int
    needed: int
    # For a disease that is judged against normal films: by how much its combined evidence passes their limit.
    excess: float | None = None

    @classmethod
    def of(cls, evidence: Evidence, found: Iterable[Observation] | None = None, shift: float = 0.0) -> Self:
        """`found` and `shift` ask what the tally would be with those findings, and with that much more evidence."""
        if found is None:
            found = (observation for observation in evidence.counted if observation.found)
        roles = [observation.finding.role for observation in found]
        counts = roles.count("decisive"), roles.count("supporting"), roles.count("against")
        excess = (evidence.ranking or 0) + shift if evidence.routed.limit else None
        return cls(*counts, evidence.routed.needed_support, excess)

    @property
    def is_met(self) -> bool:
        if self.excess is not None:
            return bool(passes_limit(self.decisive, self.support, self.excess))
        return bool(suffices(self.decisive, self.support, self.against, self.needed))

    @property
    def is_one_short(self) -> bool:
        is_counted = self.excess is None
        return is_counted and not self.is_met and self.support > 0 and self.support - self.against == self.needed - 1
