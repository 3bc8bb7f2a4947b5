"""A plan's findings and diseases, once each finding has its tool and its threshold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from magda.calibration.model import CalibratedDisease, Figures, Rules
from magda.calibration.reference import Reference
from magda.guidelines.model import Role
from magda.guidelines.plan import PlannedDisease, PlannedFinding
from magda.tools.anatomy import AnatomyTool
from magda.tools.protocol import Prompts, Query, Tool

# In a disease's combined evidence. The strongest role comes first.
ROLE_WEIGHTS: dict[Role, int] = {"decisive": 3, "supporting": 1, "against": -1}


@dataclass(frozen=True)
class RoutedFinding:
    name: str
    planned: PlannedFinding  # the guideline's finding that it stands for
    query: Query
    tool: Tool | AnatomyTool | None = None  # none where no loaded tool can assess it
    threshold: float = 0.5
    validated: bool = False  # its threshold was fitted to labelled cases
    counted: bool = False  # it has a say in its disease's verdict
    spread: float = 1.0  # of its log-odds among normal films, where its disease is judged against those

    @property
    def role(self) -> Role:
        return self.planned.role

    @property
    def is_sign(self) -> bool:
        """Whether it is the guideline's own finding, and not a resemblance or a measure that stands for it."""
        return isinstance(self.query, Prompts)

    @property
    def in_favour(self) -> bool:
        return self.role != "against"


def mean_by_role(findings: Sequence[RoutedFinding], margins: Iterable[Any]) -> Any:
    """The findings' combined evidence. Each margin is a number, or an array of one for each film."""
    weights = [ROLE_WEIGHTS[finding.role] for finding in findings]
    in_spreads = [margin / finding.spread for finding, margin in zip(findings, margins, strict=True)]
    return sum(weight * margin for weight, margin in zip(weights, in_spreads, strict=True)) / sum(map(abs, weights))


@dataclass(frozen=True)
class NormalLimit:
    """For a disease's combined evidence."""

    threshold: float
    flagged: int  # of the reference's normal films, by the disease's whole rule
    films: int


@dataclass(frozen=True)
class RoutedDisease:
    planned: PlannedDisease
    findings: tuple[RoutedFinding, ...]
    validated_tool: Tool | None = None  # the tool that decides alone, since it is validated for this disease
    calibration: CalibratedDisease | None = None  # where one was fitted for exactly these queries and rules
    related: tuple[str, ...] = ()  # the validated diseases that refinement lets change its verdict
    reference: Reference | None = None  # where it is judged against normal films, for want of labelled ones
    limit: NormalLimit | None = None
    distrusted: tuple[str, ...] = ()  # the tools that calibration has ruled out for it

    @property
    def counted(self) -> list[RoutedFinding]:
        return [finding for finding in self.findings if finding.counted]

    @property
    def trusted_findings(self) -> list[RoutedFinding]:
        return [finding for finding in self.findings if finding.tool and finding.tool.info.name not in self.distrusted]

    @property
    def can_be_judged(self) -> bool:
        return not self.planned.failure and any(finding.in_favour for finding in self.counted)

    @property
    def is_calibrated(self) -> bool:
        return bool(self.calibration and not self.calibration.flags_nearly_all)

    @property
    def needed_support(self) -> int:
        """The plan's figure, or all that count if that is fewer."""
        return min(self.planned.sufficient, sum(finding.in_favour for finding in self.counted))

    @property
    def performance(self) -> Figures | None:
        """The calibration's figures, while all that they were measured with still holds."""
        if not self.calibration or self.calibration.related != self.related:
            return None
        in_force = {finding.query.key: finding.threshold for finding in self.counted}
        return self.calibration.performance if in_force == self.calibration.thresholds else None

    def findings_of(self, tool: Tool | AnatomyTool | None) -> list[RoutedFinding]:
        return [finding for finding in self.findings if tool and finding.tool is tool]

    def rules_for(self, findings: Iterable[RoutedFinding]) -> Rules:
        roles = {finding.query.key: finding.role for finding in findings}
        return Rules(roles=roles, sufficient=self.planned.sufficient)


def uncalibrated(diseases: Iterable[RoutedDisease], accept_validated_findings: bool = False) -> list[str]:
    """The names of those that are judged at an unknown rate of false alarms.

    A disease may be made of findings that were each fitted to labels, though it never was itself.
    """
    judged = [disease for disease in diseases if disease.can_be_judged]
    lacking = [disease for disease in judged if not (disease.is_calibrated or disease.limit)]
    if accept_validated_findings:
        lacking = [disease for disease in lacking if disease.calibration or not disease.validated_tool]
    return [disease.planned.name for disease in lacking]
