"""Give each finding a tool and a threshold, and settle whose evidence decides each disease. No study is needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from magda.calibration.model import CalibratedDisease, Counts, Rules
from magda.calibration.thresholds import Thresholds
from magda.guidelines.model import Role, name_key
from magda.guidelines.plan import PlannedDisease, PlannedFinding
from magda.tools.protocol import Concept, Prompts, Query, Tool

ROLES_BY_STRENGTH: tuple[Role, ...] = ("decisive", "supporting", "against")


@dataclass(frozen=True)
class RoutedFinding:
    name: str
    planned: PlannedFinding  # the guideline's finding that it stands for
    query: Query
    tool: Tool | None = None  # none where no loaded tool can assess it
    threshold: float = 0.5
    validated: bool = False  # its threshold was fitted to labelled cases
    counted: bool = False  # it has a say in its disease's verdict

    @property
    def role(self) -> Role:
        return self.planned.role

    @property
    def is_resemblance(self) -> bool:
        return isinstance(self.query, Concept)

    @property
    def in_favour(self) -> bool:
        return self.role != "against"


@dataclass(frozen=True)
class RoutedDisease:
    planned: PlannedDisease
    findings: tuple[RoutedFinding, ...]
    validated_tool: Tool | None = None  # the tool that decides alone, since it is validated for this disease
    calibration: CalibratedDisease | None = None  # where one was fitted for exactly these queries and rules
    related: tuple[str, ...] = ()  # the validated diseases that refinement lets change its verdict

    @property
    def can_be_judged(self) -> bool:
        return not self.planned.failure and any(finding.counted and finding.in_favour for finding in self.findings)

    @property
    def needed_support(self) -> int:
        """The plan's figure, or all that count if that is fewer."""
        return min(self.planned.sufficient, sum(finding.counted and finding.in_favour for finding in self.findings))

    @property
    def performance(self) -> Counts | None:
        """The calibration's figures, while all that they were measured with still holds."""
        if not self.calibration or self.calibration.related != self.related:
            return None
        in_force = {finding.query.key: finding.threshold for finding in self.findings if finding.counted}
        return self.calibration.performance if in_force == self.calibration.thresholds else None

    def findings_of(self, tool: Tool) -> list[RoutedFinding]:
        return [finding for finding in self.findings if finding.tool is tool]

    def rules_for(self, tool: Tool) -> Rules:
        roles = {finding.query.key: finding.role for finding in self.findings_of(tool)}
        return Rules(roles=roles, sufficient=self.planned.sufficient)


@dataclass(frozen=True)
class Router:
    tools: Sequence[Tool]
    thresholds: Thresholds
    negation: bool  # false: score each positive prompt alone
    psi: float | None = None  # in place of each tool's own

    def route(self, diseases: Sequence[PlannedDisease]) -> list[RoutedDisease]:
        in_force = [disease.calibration for disease in self._route_each(diseases) if disease.calibration]
        routed = replace(self, thresholds=self.thresholds.restricted_to(in_force))._route_each(diseases)
        return [replace(disease, related=_related(disease, routed)) for disease in routed]

    def _route_each(self, diseases: Sequence[PlannedDisease]) -> list[RoutedDisease]:
        return [self._with_counted_findings(RoutedDisease(disease, self._findings(disease))) for disease in diseases]

    def sign(self, finding: PlannedFinding) -> RoutedFinding:
        def prompts_for(tool: Tool | None) -> Prompts:
            stand_in = tool.info.neutral_prompt if tool else None
            return Prompts(finding.positive, finding.negative if self.negation else stand_in)

        unassessed = RoutedFinding(finding.name, finding, prompts_for(None))
        return self._with_best_tool(unassessed, [(tool, prompts_for(tool)) for tool in self.tools])

    def _resemblance(self, finding: PlannedFinding, concept: str) -> RoutedFinding:
        """A classifier sees no sign, whatever the guideline calls the finding. So code names what it does measure."""
        query = Concept(concept)
        unassessed = RoutedFinding(f"a resemblance to films with {concept.replace('-', ' ')}", finding, query)
        return self._with_best_tool(unassessed, [(tool, query) for tool in self.tools])

    def _with_best_tool(self, finding: RoutedFinding, options: Sequence[tuple[Tool, Query]]) -> RoutedFinding:
        """The first that is calibrated for it, or else the first that can answer."""
        able = [(tool, query) for tool, query in options if tool.can_answer(query)]
        for tool, query in able:
            if fitted := self.thresholds.fitted(tool, query):
                return replace(finding, query=query, tool=tool, threshold=fitted, validated=True)
        if not able:
            return finding
        tool, query = able[0]
        return replace(finding, query=query, tool=tool, threshold=self.psi or self.thresholds.psi(tool))

    def _findings(self, disease: PlannedDisease) -> tuple[RoutedFinding, ...]:
        """A finding with a concept is two: the resemblance, where a tool knows the concept, and the sign."""
        signs = tuple(self.sign(finding) for finding in disease.findings)
        if disease.failure:
            return tuple(RoutedFinding(sign.name, sign.planned, sign.query) for sign in signs)
        resemblances: dict[str, RoutedFinding] = {}
        for finding in sorted(disease.findings, key=lambda finding: ROLES_BY_STRENGTH.index(finding.role)):
            if finding.concept and finding.concept not in resemblances:
                resemblances[finding.concept] = self._resemblance(finding, finding.concept)
        return (*(resemblance for resemblance in resemblances.values() if resemblance.tool), *signs)

    def _with_counted_findings(self, disease: RoutedDisease) -> RoutedDisease:
        """A validated tool that covers the disease decides it alone. Failing that, all that was assessed counts."""
        tool, calibration = self._validated_tool(disease)
        counted = disease.findings_of(tool) if tool else _one_for_each_planned(disease.findings)
        findings = tuple(replace(finding, counted=finding in counted) for finding in disease.findings)
        return replace(disease, findings=findings, validated_tool=tool, calibration=calibration)

    def _validated_tool(self, disease: RoutedDisease) -> tuple[Tool | None, CalibratedDisease | None]:
        for entry in self.thresholds.entries(disease.planned.clinical_name):
            for tool in self.tools:
                if tool.info.digest == entry.encoder_digest and entry.fits(disease.rules_for(tool)):
                    return tool, entry
        for tool in self.tools:
            findings = disease.findings_of(tool)
            if all(finding.validated for finding in findings) and _could_suffice(findings, disease.planned):
                return tool, None
        return None, None


def uncalibrated(diseases: Iterable[RoutedDisease]) -> list[str]:
    """The names of those that are judged with no calibration of their own."""
    return [disease.planned.name for disease in diseases if disease.can_be_judged and not disease.calibration]


def _could_suffice(findings: Sequence[RoutedFinding], disease: PlannedDisease) -> bool:
    roles = [finding.role for finding in findings]
    return "decisive" in roles or roles.count("supporting") >= disease.sufficient


def _one_for_each_planned(findings: Sequence[RoutedFinding]) -> list[RoutedFinding]:
    """A sign and its resemblance are one finding of the guideline, and must not support a disease twice."""
    chosen: dict[str, RoutedFinding] = {}
    for finding in sorted(findings, key=lambda finding: not finding.validated):
        if finding.tool:
            chosen.setdefault(finding.planned.name, finding)
    return list(chosen.values())


def _related(disease: RoutedDisease, diseases: Sequence[RoutedDisease]) -> tuple[str, ...]:
    can_be_explained = any(finding.counted and finding.role == "supporting" for finding in disease.findings)
    explainers = set(map(name_key, disease.planned.explained_by)) if can_be_explained else set()
    own_key = name_key(disease.planned.name)
    validated = [other.planned for other in diseases if other.validated_tool]
    related = [
        other for other in validated if name_key(other.name) in explainers or own_key in map(name_key, other.implies)
    ]
    return tuple(sorted(other.clinical_name for other in related))
