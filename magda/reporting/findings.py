"""Each finding as the report gives it."""

from collections.abc import Mapping
from typing import Any

from magda.agents.screening.evidence import Evidence, Observation
from magda.agents.screening.routing import RoutedFinding
from magda.imaging.radiograph import Region
from magda.reporting.location import as_grid, locate
from magda.reporting.report import FindingResult
from magda.tools.protocol import Prompts
from magda.verdicts import FindingState


def finding_results(evidence: Evidence, frames: Mapping[int, Region] | None) -> list[FindingResult]:
    """`frames` asks for heat maps, and gives each view's region by its number."""
    observations = iter(evidence.observations)
    return [
        FindingResult(**_asked(finding), **_measured(next(observations), frames) if finding.tool else {})
        for finding in evidence.routed.findings
    ]


def _asked(finding: RoutedFinding) -> dict[str, Any]:
    facts = {"name": finding.name, "role": finding.role, "counted": finding.counted}
    if isinstance(finding.query, Prompts):
        return facts | {"positive": finding.query.positive, "negative": finding.query.negative}
    return facts | {
        "kind": "resemblance",
        "concept": finding.query.name,
        "positive": f"There is {finding.name}.",
        "negative": f"There is no {finding.name.removeprefix('a ')}.",
    }


def _measured(observation: Observation, frames: Mapping[int, Region] | None) -> dict[str, Any]:
    finding, view, tool = observation.finding, observation.view, observation.tool
    measured: dict[str, Any] = {
        "tool": tool.info.name,
        "probability": observation.probability,
        "threshold": finding.threshold,
        "validated": finding.validated,
        "state": FindingState.PRESENT if observation.found else FindingState.ABSENT,
        "view": view.number,
    }
    measurement = view.measurements[tool.info.name]
    heat = tool.heat_map(measurement, finding.query) if observation.found or frames else None
    if heat is not None:
        tells_side, tells_zone = finding.query.key in tool.info.tells_side, finding.query.key in tool.info.tells_zone
        measured["location"] = locate(heat, measurement.region, view, tells_side=tells_side, tells_zone=tells_zone)
        measured["heat_map"] = as_grid(heat, measurement.region, frames[view.number], view.mirrored) if frames else None
    return measured
