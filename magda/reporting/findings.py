"""Each finding as the report gives it."""

from collections.abc import Mapping
from typing import Any

from magda.agents.screening.evidence import Evidence, Observation
from magda.agents.screening.routed import RoutedFinding
from magda.imaging.radiograph import Region
from magda.reporting.location import as_grid, locate, peak_of
from magda.reporting.report import FindingResult
from magda.tools.anatomy import AnatomyTool
from magda.tools.protocol import Measure, Pattern, Prompts, Vectors
from magda.tools.regions import within
from magda.verdicts import FindingState


def finding_results(evidence: Evidence, frames: Mapping[int, Region] | None) -> list[FindingResult]:
    """`frames` asks for heat maps, and gives each view's region by its number."""
    observed = {id(observation.finding): observation for observation in evidence.observations}
    results = []
    for finding in evidence.routed.findings:
        observation = observed.get(id(finding))
        results.append(FindingResult(**_asked(finding), **_measured(observation, frames) if observation else {}))
    return results


def peak_sides(evidence: Evidence) -> set[str]:
    """Where the maps of the findings in a disease's favour peak, whether or not that is reliable enough to state."""
    sides: set[str] = set()
    for observation in evidence.counted:
        if observation.finding in evidence.support and (heat := _heat_map(observation)) is not None:
            region = observation.view.measurements[observation.tool.info.name].region
            place = observation.view.anatomy.place_of(*peak_of(heat, region))
            if place and place.side:
                sides.add(place.side)
    return sides


def _heat_map(observation: Observation) -> Vectors | None:
    tool, view, query = observation.tool, observation.view, observation.finding.query
    if isinstance(tool, AnatomyTool):
        return None
    measurement = view.measurements[tool.info.name]
    heat = tool.heat_map(measurement, query)
    if heat is not None and isinstance(query, Pattern):
        return within(query.where, heat, measurement, view.anatomy)
    return heat


def _asked(finding: RoutedFinding) -> dict[str, Any]:
    facts = {"name": finding.name, "role": finding.role, "counted": finding.counted}
    if isinstance(finding.query, Prompts):
        return facts | {"positive": finding.query.positive, "negative": finding.query.negative}
    if isinstance(finding.query, Measure):
        return facts | {"kind": "measure", "positive": f"There is a {finding.name}.", "negative": None}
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
    if isinstance(tool, AnatomyTool):
        assert isinstance(finding.query, Measure)
        return measured | {"value": round(view.anatomy.measures[finding.query.name], 3)}
    measurement = view.measurements[tool.info.name]
    heat = _heat_map(observation) if observation.found or frames else None
    if heat is not None:
        tells_side, tells_zone = finding.query.key in tool.info.tells_side, finding.query.key in tool.info.tells_zone
        measured["location"] = locate(heat, measurement.region, view, tells_side=tells_side, tells_zone=tells_zone)
        measured["heat_map"] = as_grid(heat, measurement.region, frames[view.number], view.mirrored) if frames else None
    return measured
