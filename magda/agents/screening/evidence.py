"""What the tools say of each routed finding in one study."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from magda.agents.screening.routed import RoutedDisease, RoutedFinding, mean_by_role
from magda.calibration.estimates import Estimate
from magda.guidelines.plan import PlannedDisease
from magda.odds import log_odds, probability_of, within_bounds
from magda.tools.anatomy import AnatomyTool
from magda.tools.answers import ask
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Measure, Pattern, Query, Tool

EDGE_OF_ZONE = {"upper": "top", "lower": "bottom"}

Pool = Callable[[Sequence[float]], float]  # from a finding's probability in each view, to the study's
Answers = dict[tuple[str, Query], list[tuple[float, MeasuredView]]]  # by the tool's name and the query


@dataclass(frozen=True)
class Observation:
    """A finding that a tool assessed."""

    finding: RoutedFinding
    tool: Tool | AnatomyTool
    probability: float
    view: MeasuredView  # the one that shows it best

    @property
    def found(self) -> bool:
        return self.probability > self.finding.threshold

    @property
    def is_cut_off(self) -> bool:
        """Whether part of the zone in which it was sought lies off the film."""
        query = self.finding.query
        return isinstance(query, Pattern) and EDGE_OF_ZONE.get(query.where.zone or "") in self.view.anatomy.cut_off

    @property
    def margin(self) -> float:
        """How far it lies above its threshold, in log-odds."""
        return log_odds(self.probability) - log_odds(self.finding.threshold)


@dataclass(frozen=True)
class Evidence:
    """All that was assessed for one disease."""

    routed: RoutedDisease
    observations: Sequence[Observation]
    estimate: Estimate | None = None  # from all tools' evidence, where labelled cases have shown how to weigh it

    @property
    def disease(self) -> PlannedDisease:
        return self.routed.planned

    @cached_property
    def counted(self) -> list[Observation]:
        return [observation for observation in self.observations if observation.finding.counted]

    @cached_property
    def support(self) -> list[RoutedFinding]:
        """The counted findings that were found, and speak for the disease."""
        found = [observation.finding for observation in self.counted if observation.found]
        return [finding for finding in found if finding.in_favour]

    @cached_property
    def mean_margin(self) -> float | None:
        """The counted findings' evidence, combined by their roles."""
        if not self.counted:
            return None
        findings = [observation.finding for observation in self.counted]
        return float(mean_by_role(findings, [observation.margin for observation in self.counted]))

    @cached_property
    def ranking(self) -> float | None:
        """In log-odds, and 0 at the threshold."""
        limit = self.routed.limit
        return self.mean_margin - limit.threshold if limit and self.mean_margin is not None else self.mean_margin

    @property
    def is_incomplete(self) -> bool:
        """Whether this film's anatomy kept a finding that could speak for the disease from being assessed."""
        assessed = {observation.finding.planned.name for observation in self.counted}
        in_favour = [finding for finding in self.routed.counted if finding.in_favour]
        off_film = sum(observation.is_cut_off for observation in self.counted if observation.finding.in_favour)
        return any(finding.planned.name not in assessed for finding in in_favour) or 2 * off_film > len(in_favour)


def gather(diseases: Sequence[RoutedDisease], views: Sequence[MeasuredView], pool: Pool = max) -> list[Evidence]:
    answers = _answers([finding for disease in diseases for finding in disease.findings], views)
    return [Evidence(disease, _observations(disease.findings, answers, pool)) for disease in diseases]


def observe(findings: Sequence[RoutedFinding], views: Sequence[MeasuredView]) -> list[Observation]:
    return _observations(findings, _answers(findings, views), max)


def _observations(findings: Sequence[RoutedFinding], answers: Answers, pool: Pool) -> list[Observation]:
    """Of those findings that a tool could assess in some view."""
    observations = []
    for finding in findings:
        if finding.tool and (by_view := answers[finding.tool.info.name, finding.query]):
            if isinstance(finding.query, Measure):  # An AP view distorts it, so any other is preferred.
                by_view = [min(by_view, key=lambda answer: answer[1].is_ap)]
            _, best_view = max(by_view, key=lambda answer: answer[0])
            pooled = pool([probability for probability, _ in by_view])
            observations.append(Observation(finding, finding.tool, within_bounds(pooled), best_view))
    return observations


def _answers(findings: Sequence[RoutedFinding], views: Sequence[MeasuredView]) -> Answers:
    """A tool gets all of its queries at once, so that new prompts are encoded as one batch."""
    tools = {finding.tool.info.name: finding.tool for finding in findings if finding.tool}
    answers: Answers = defaultdict(list)
    for name, tool in tools.items():
        queries = list(dict.fromkeys(finding.query for finding in findings if finding.tool is tool))
        for view in views:
            for query, answer in ask(tool, queries, view).items():
                answers[name, query].append((probability_of(answer), view))
    return answers
