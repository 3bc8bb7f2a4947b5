"""Give each finding a tool and a threshold, and settle whose evidence decides each disease. No study is needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from magda.agents.screening.names import name_of
from magda.agents.screening.normal_limits import normal_threshold, with_normal_limits
from magda.agents.screening.routed import ROLE_WEIGHTS, RoutedDisease, RoutedFinding
from magda.calibration.model import CalibratedDisease
from magda.calibration.reference import Reference
from magda.calibration.thresholds import Thresholds
from magda.guidelines.model import name_key
from magda.guidelines.plan import PlannedDisease, PlannedFinding
from magda.tools.anatomy import AnatomyTool
from magda.tools.protocol import Concept, Measure, Pattern, Prompts, Query, RegionalTool, Tool


@dataclass(frozen=True)
class Router:
    tools: Sequence[Tool]
    thresholds: Thresholds
    negation: bool  # false: score each positive prompt alone
    psi: float | None = None  # in place of each tool's own
    anatomy: AnatomyTool | None = None  # without it, no finding has a place or a measure
    references: Mapping[str, Reference] = field(default_factory=dict)  # by the tool's name

    def route(self, diseases: Sequence[PlannedDisease]) -> list[RoutedDisease]:
        self._ask_references(diseases)
        in_force = [disease.calibration for disease in self._route_each(diseases) if disease.calibration]
        routed = replace(self, thresholds=self.thresholds.restricted_to(in_force))._route_each(diseases)
        return [replace(disease, related=_related(disease, routed)) for disease in with_normal_limits(routed)]

    def sign(self, finding: PlannedFinding) -> RoutedFinding:
        queries = [(tool, self._prompts(finding, tool)) for tool in self.tools]
        able = [(tool, query) for tool, query in queries if tool.can_answer(query)]
        return self._with_best_tool(RoutedFinding(finding.name, finding, self._prompts(finding, None)), able)

    def _prompts(self, finding: PlannedFinding, tool: Tool | None) -> Prompts:
        stand_in = tool.info.neutral_prompt if tool else None
        return Prompts(finding.positive, finding.negative if self.negation else stand_in)

    def _ask_references(self, diseases: Sequence[PlannedDisease]) -> None:
        """They remember their answers, and one batch is far quicker than a query at a time."""
        for tool in self.tools:
            if reference := self.references.get(tool.info.name):
                prompts = [self._prompts(finding, tool) for disease in diseases for finding in disease.findings]
                reference.answers(filter(tool.can_answer, prompts))

    def _route_each(self, diseases: Sequence[PlannedDisease]) -> list[RoutedDisease]:
        return [self._with_deciding_evidence(RoutedDisease(disease, self._findings(disease))) for disease in diseases]

    def _findings(self, disease: PlannedDisease) -> tuple[RoutedFinding, ...]:
        """A guideline's finding is up to three: a resemblance, where a tool knows it, the sign and a measure."""
        signs = [self.sign(finding) for finding in disease.findings]
        if disease.failure:
            return tuple(RoutedFinding(sign.name, sign.planned, sign.query) for sign in signs)
        by_strength = sorted(disease.findings, key=lambda finding: -ROLE_WEIGHTS[finding.role])
        resemblances = [self._resemblance(finding, finding.concept) for finding in by_strength if finding.concept]
        measures = [self._measure(finding, finding.measure) for finding in by_strength if finding.measure]
        return (*_assessed_once(resemblances), *signs, *_assessed_once(measures))

    def _resemblance(self, finding: PlannedFinding, concept: str) -> RoutedFinding:
        query = Concept(concept)
        able = [tool for tool in self.tools if tool.can_answer(query)]
        regional: list[Tool] = [tool for tool in able if isinstance(tool, RegionalTool) and tool.can_place(query)]
        if finding.where and regional and self.anatomy:
            query, able = Pattern(concept, finding.where), regional
        return self._with_best_tool(RoutedFinding(name_of(query), finding, query), [(tool, query) for tool in able])

    def _measure(self, finding: PlannedFinding, name: str) -> RoutedFinding:
        is_above = finding.above is not None
        query = Measure(name, (finding.above if is_above else finding.below) or 0, is_above)
        return RoutedFinding(name_of(query), finding, query, self.anatomy)

    def _with_best_tool(self, finding: RoutedFinding, able: Sequence[tuple[Tool, Query]]) -> RoutedFinding:
        """The first that is calibrated for it, or else the first of all."""
        for tool, query in able:
            if fitted := self.thresholds.fitted(tool, query):
                return replace(finding, query=query, tool=tool, threshold=fitted, validated=True)
        if not able:
            return finding
        tool, query = able[0]
        reference = self.references.get(tool.info.name)
        usual = normal_threshold(reference, query) if reference and reference.covers(query) else None
        return replace(finding, query=query, tool=tool, threshold=self.psi or usual or self.thresholds.psi(tool))

    def _with_deciding_evidence(self, disease: RoutedDisease) -> RoutedDisease:
        """What labelled films have validated comes first, then what normal films give a scale, then all the rest."""
        name = disease.planned.clinical_name
        tools = [tool for tool in self.tools if self.thresholds.may_judge(tool, name)]
        distrusted = tuple(tool.info.name for tool in self.tools if tool not in tools and disease.findings_of(tool))
        disease = replace(disease, distrusted=distrusted)
        for entry in (entry for entry in self.thresholds.entries(self.tools) if entry.disease == name):
            for tool in tools:
                findings = _fitted_findings(disease, tool, entry)
                if tool.info.digest == entry.encoder_digest and entry.fits(disease.rules_for(findings)):
                    return replace(_counting(findings, disease), validated_tool=tool, calibration=entry)
        for tool in tools:
            if _is_covered_by_labels(disease, tool):
                return replace(_counting(disease.findings_of(tool), disease), validated_tool=tool)
        # A classifier's patterns have been shown to find described diseases, so they come before a CLIP model's signs.
        for tool in sorted(tools, key=lambda tool: not tool.info.supervised):
            reference = self.references.get(tool.info.name)
            if reference and (findings := self._compared_with_normal(disease, tool, reference)):
                return replace(_counting(findings, disease), reference=reference)
        findings = _one_for_each_planned(disease.trusted_findings)
        are_measures = all(isinstance(finding.query, Measure) for finding in findings)
        # A normal heart's size must not diagnose a disease whose other signs no tool can see.
        is_too_little = are_measures and not _could_suffice(findings, disease.planned)
        return _counting([] if is_too_little else findings, disease)

    def _compared_with_normal(self, disease: RoutedDisease, tool: Tool, reference: Reference) -> list[RoutedFinding]:
        """The findings that the reference knows, if they are enough to speak for the disease."""
        resemblances, measures = disease.findings_of(tool), disease.findings_of(self.anatomy)
        if not resemblances and not (disease.planned.false_alarms and _could_suffice(measures, disease.planned)):
            return []  # The guideline has given each measure its limit.
        findings = [finding for finding in (*measures, *resemblances) if reference.covers(finding.query)]
        known = len({finding.planned.name for finding in findings if finding.in_favour})
        listed = sum(finding.role != "against" for finding in disease.planned.findings)
        has_signs = any(finding.is_sign for finding in disease.trusted_findings)
        is_enough = not has_signs or 2 * known >= listed or _could_suffice(findings, disease.planned)
        return findings if known and is_enough else []


def _assessed_once(findings: Sequence[RoutedFinding]) -> list[RoutedFinding]:
    by_query: dict[Query, RoutedFinding] = {}
    for finding in findings:
        if finding.tool:
            by_query.setdefault(finding.query, finding)
    return list(by_query.values())


def _fitted_findings(disease: RoutedDisease, tool: Tool, entry: CalibratedDisease) -> list[RoutedFinding]:
    """A finding with a place that was added after the calibration has no say, and so does not void it."""
    findings = disease.findings_of(tool)
    return [finding for finding in findings if finding.query.key in entry.thresholds or not finding.planned.where]


def _is_covered_by_labels(disease: RoutedDisease, tool: Tool) -> bool:
    """Whether the guideline's author made the disease out of findings that were each fitted to labelled cases."""
    findings = disease.findings_of(tool)
    is_described = disease.planned.false_alarms or any(finding.planned.is_routed_by_agent for finding in findings)
    has_measure = any(finding.measure for finding in disease.planned.findings)
    are_validated = all(finding.validated for finding in findings)
    return are_validated and not is_described and not has_measure and _could_suffice(findings, disease.planned)


def _could_suffice(findings: Sequence[RoutedFinding], disease: PlannedDisease) -> bool:
    roles = [finding.role for finding in findings]
    return "decisive" in roles or roles.count("supporting") >= disease.sufficient


def _one_for_each_planned(findings: Sequence[RoutedFinding]) -> list[RoutedFinding]:
    """A sign and what stands for it are one finding of the guideline, and must not support a disease twice."""

    def rank(finding: RoutedFinding) -> tuple[bool, bool]:
        is_only_a_measure = isinstance(finding.query, Measure) and not finding.planned.concept
        return not finding.validated, not is_only_a_measure

    chosen: dict[str, RoutedFinding] = {}
    for finding in sorted(findings, key=rank):
        chosen.setdefault(finding.planned.name, finding)
    return list(chosen.values())


def _counting(counted: Sequence[RoutedFinding], disease: RoutedDisease) -> RoutedDisease:
    findings = tuple(replace(finding, counted=finding in counted) for finding in disease.findings)
    return replace(disease, findings=findings)


def _related(disease: RoutedDisease, diseases: Sequence[RoutedDisease]) -> tuple[str, ...]:
    has_combination = disease.calibration and disease.calibration.combination
    can_be_explained = not has_combination and any(finding.role == "supporting" for finding in disease.counted)
    explainers = set(map(name_key, disease.planned.explained_by)) if can_be_explained else set()
    own_key = name_key(disease.planned.name)
    validated = [other.planned for other in diseases if other.validated_tool]
    related = [
        other for other in validated if name_key(other.name) in explainers or own_key in map(name_key, other.implies)
    ]
    return tuple(sorted(other.clinical_name for other in related))
