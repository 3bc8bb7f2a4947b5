"""Ask a tool, or the anatomy, about a view that has been measured."""

import math
from collections.abc import Sequence

from magda.errors import SetupError
from magda.tools.anatomy import AnatomyTool
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Measure, Pattern, Query, RegionalTool, Tool
from magda.tools.regions import measure_log_odds, pattern_log_odds


def ask(tool: Tool | AnatomyTool, queries: Sequence[Query], view: MeasuredView) -> dict[Query, float]:
    """The log-odds of each query, other than those that this film's anatomy leaves unanswered."""
    answers = {query: answer for query, answer in _log_odds(tool, queries, view).items() if answer is not None}
    if not all(map(math.isfinite, answers.values())):
        raise SetupError(f"{tool.info.name} gave values that are not numbers. Check its weights with `magda doctor`.")
    return answers


def _log_odds(tool: Tool | AnatomyTool, queries: Sequence[Query], view: MeasuredView) -> dict[Query, float | None]:
    if isinstance(tool, AnatomyTool):
        measures = [query for query in queries if isinstance(query, Measure)]
        return {query: measure_log_odds(query, view.anatomy.measures) for query in measures}
    measurement = view.measurements[tool.info.name]
    answers: dict[Query, float | None] = {}
    if whole := [query for query in queries if not isinstance(query, Pattern)]:
        answers.update(zip(whole, tool.answer(measurement, whole), strict=True))
    if patterns := [query for query in queries if isinstance(query, Pattern)]:
        assert isinstance(tool, RegionalTool)
        answers.update(zip(patterns, pattern_log_odds(tool, measurement, view.anatomy, patterns), strict=True))
    return answers
