"""Choose the normal films among the known ones, and keep what any later guideline could ask of them."""

from collections.abc import Sequence
from itertools import product
from typing import get_args

import numpy as np

from magda.calibration.model import NormalFilms, ToolsNormals
from magda.calibration.reference import FEWEST_FILMS, packed
from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN
from magda.evaluation.calibrate.known import Known
from magda.guidelines.model import SIDES, ZONES, Where
from magda.service import Magda
from magda.tools.anatomy import MEASURES
from magda.tools.compact.concepts import CONCEPTS
from magda.tools.measured import MeasuredStudy, MeasuredView
from magda.tools.protocol import Concept, Pattern, RegionalTool, Tool
from magda.tools.regions import pattern_log_odds

MOST_FILMS = 300


def normal_rows(magda: Magda, known: Known) -> list[int]:
    """Those that are labelled normal. Where nothing says whether a film is, those that look so."""
    rows = []
    for row, study in enumerate(known.measured):
        is_open = known.abnormal[row] == UNCERTAIN and POSITIVE not in known.labels[row]
        if known.abnormal[row] == NEGATIVE or (is_open and magda.looks_normal(study)):
            rows.append(row)
    return rows


def normal_films(tools: Sequence[Tool], studies: Sequence[MeasuredStudy]) -> NormalFilms | None:
    regional = [tool.info.name for tool in tools if isinstance(tool, RegionalTool)]
    views = [study.views[0] for study in studies]
    with_maps = [view for view in views if all(view.measurements[name].grid is not None for name in regional)]
    views = [view for view in with_maps if view.anatomy.plausible][:MOST_FILMS]
    if len(views) < FEWEST_FILMS:
        return None
    return NormalFilms(
        count=len(views),
        tools={tool.info.digest: _of_tool(tool, views) for tool in tools},
        measures={name: packed([view.anatomy.measures.get(name) for view in views]) for name in MEASURES},
    )


def _of_tool(tool: Tool, views: Sequence[MeasuredView]) -> ToolsNormals:
    measurements = [view.measurements[tool.info.name] for view in views]
    vectors = packed([measurement.vector for measurement in measurements])
    if not isinstance(tool, RegionalTool):
        return ToolsNormals(vectors=vectors)
    concepts = [concept for concept in map(Concept, CONCEPTS) if tool.can_answer(concept) and tool.can_place(concept)]
    parts = product([None, *get_args(ZONES)], [None, *get_args(SIDES)])
    places = [Where(zone=zone, side=side) for zone, side in parts if zone or side]
    patterns = [Pattern(concept.name, place) for concept in concepts for place in places]
    by_film = [
        pattern_log_odds(tool, measurement, view.anatomy, patterns)
        for measurement, view in zip(measurements, views, strict=True)
    ]
    columns = np.array(by_film, np.float32).T
    return ToolsNormals(vectors=vectors, patterns={each.key: packed(columns[row]) for row, each in enumerate(patterns)})
