"""What the tools say of each routed finding in one study."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from magda.agents.screening.routing import RoutedDisease, RoutedFinding
from magda.errors import SetupError
from magda.guidelines.plan import PlannedDisease
from magda.odds import log_odds, probability_of, within_bounds
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Query, Tool

Pool = Callable[[Sequence[float]], float]  # from a finding's probability in each view, to the study's


@dataclass(frozen=True)
class Observation:
    """A finding that a tool assessed."""

    finding: RoutedFinding
    tool: Tool
    probability: float
    view: MeasuredView  # the one that shows it best

    @property
    def found(self) -> bool:
        return self.probability > self.finding.threshold

    @property
    def margin(self) -> float:
        """How far it lies above its threshold, in log-odds."""
        return log_odds(self.probability) - log_odds(self.finding.threshold)


@dataclass(frozen=True)
class Evidence:
    """All that was assessed for one disease."""

    routed: RoutedDisease
    observations: Sequence[Observation]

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


def gather(diseases: Sequence[RoutedDisease], views: Sequence[MeasuredView], pool: Pool = max) -> list[Evidence]:
    findings = [finding for disease in diseases for finding in disease.findings]
    observations = iter(observe(findings, views, pool))
    evidence = []
    for disease in diseases:
        assessed = [next(observations) for finding in disease.findings if finding.tool]
        evidence.append(Evidence(disease, assessed))
    return evidence


def observe(findings: Sequence[RoutedFinding], views: Sequence[MeasuredView], pool: Pool = max) -> list[Observation]:
    """Of those findings that have a tool."""
    by_view = _probabilities(findings, views)
    observations = []
    for finding in findings:
        if finding.tool:
            probabilities = by_view[finding.tool.info.name, finding.query]
            best_view = views[probabilities.index(max(probabilities))]
            observations.append(Observation(finding, finding.tool, within_bounds(pool(probabilities)), best_view))
    return observations


def _probabilities(
    findings: Sequence[RoutedFinding], views: Sequence[MeasuredView]
) -> dict[tuple[str, Query], list[float]]:
    """In each view. A tool gets all of its queries at once, so that new prompts are encoded as one batch."""
    tools = {finding.tool.info.name: finding.tool for finding in findings if finding.tool}
    probabilities = defaultdict(list)
    for name, tool in tools.items():
        queries = list(dict.fromkeys(finding.query for finding in findings if finding.tool is tool))
        for view in views:
            for query, answer in zip(queries, tool.answer(view.measurements[name], queries), strict=True):
                if not math.isfinite(answer):
                    raise SetupError(f"{name} gave values that are not numbers. Check its weights with `magda doctor`.")
                probabilities[name, query].append(probability_of(answer))
    return probabilities
