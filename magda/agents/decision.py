"""The agents' working state: a verdict on one disease, and the typed reasons for it."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

from magda.agents.screening.evidence import Evidence
from magda.agents.tally import Tally
from magda.calibration.estimates import Estimate
from magda.guidelines.plan import PlannedDisease
from magda.verdicts import Verdict


@dataclass(frozen=True)
class Pooled:
    probability: float


@dataclass(frozen=True)
class Weighed:
    """What an LLM said follows from the findings, without any claim about them."""

    text: str


@dataclass(frozen=True)
class FreeText:
    """An LLM's whole answer, unchecked."""

    text: str


@dataclass(frozen=True)
class Failed:
    why: str


@dataclass(frozen=True)
class NotChecked:
    """No tool can assess any finding that speaks for the disease."""


Basis = Tally | Pooled | Weighed | FreeText | Failed | NotChecked


class Cause(Enum):
    """Why a verdict was changed, or kept, after the diagnosis agent gave it."""

    NOTHING_IN_FAVOUR = auto()
    TOO_LITTLE_SUPPORT = auto()
    GUIDELINE_MET = auto()
    COMBINED = auto()
    URGENT_STAYS = auto()
    EXPLAINED_AWAY = auto()
    OWN_EVIDENCE = auto()
    IMPLIED = auto()
    IMPLIED_WITHOUT_VALIDATION = auto()
    TIPPED_BY_HISTORY = auto()
    KEPT_BY_LLM = auto()
    DROPPED_BY_LLM = auto()
    REVIEWED_BY_LLM = auto()
    LLM_FAILED = auto()
    NOT_REFINED = auto()


@dataclass(frozen=True)
class Revision:
    cause: Cause
    verdict: Verdict
    other: str = ""  # the disease that caused it
    text: str = ""  # the guideline's or the LLM's reason


@dataclass(frozen=True)
class Decision:
    evidence: Evidence
    first_verdict: Verdict  # the diagnosis agent's
    basis: Basis
    log_odds: float | None  # for ranking; 0 where the findings sit on their thresholds
    revisions: tuple[Revision, ...] = ()
    estimate: Estimate | None = None  # once refinement has weighed it

    @property
    def disease(self) -> PlannedDisease:
        return self.evidence.disease

    @property
    def verdict(self) -> Verdict:
        return self.revisions[-1].verdict if self.revisions else self.first_verdict

    @property
    def is_present(self) -> bool:
        return self.verdict is Verdict.PRESENT

    @property
    def is_urgent(self) -> bool:
        return self.disease.urgency == "urgent"

    @property
    def is_validated(self) -> bool:
        return self.evidence.routed.validated_tool is not None

    def outranks(self, other: Decision) -> bool:
        """Evidence that has been validated never gives way to evidence that has not."""
        return self.is_validated and not other.is_validated

    def revised(self, cause: Cause, verdict: Verdict, other: str = "", text: str = "") -> Self:
        return replace(self, revisions=(*self.revisions, Revision(cause, verdict, other, text)))
