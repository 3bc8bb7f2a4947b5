"""The test that every tool must pass, ours included."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from magda.errors import SetupError
from magda.imaging.phantom import phantom, reframed_phantom
from magda.imaging.radiograph import Radiograph
from magda.tools.protocol import Concept, Measurement, Query, Tool

TOLERANCE = 1e-3  # in log-odds


def check_tool(tool: Tool, queries: Sequence[Query]) -> None:
    """Raise a `MagdaError` that names the first rule that the tool breaks. `queries` are some that it answers."""
    _require(isinstance(tool, Tool), "have `info`, `can_answer`, `measure`, `answer` and `heat_map`")
    info = tool.info
    _require(all((info.name, info.model, info.digest)), "give a name, a model and a digest")
    _require(0 < info.threshold < 1, "have a threshold between 0 and 1")
    _require(bool(queries) and all(map(tool.can_answer, queries)), "accept the queries that it is tested with")
    _require(not tool.can_answer(Concept("a-label-that-no-tool-has")), "decline a concept that it does not know")

    films = [phantom(0), reframed_phantom(1), reframed_phantom(2)]  # Only the first is square.
    measurements = [tool.measure(film) for film in films]
    for measurement in measurements:
        _check_measurement(measurement)
        _check_answers(tool, measurement, queries)
    answers = [tool.answer(measurement, queries) for measurement in measurements]
    _require(np.ptp(answers, axis=0).any(), "give different answers for different films")
    _check_repeatable(tool, films, queries, answers)

    # The last film measured is another, so an answer from anything but the measurement would show.
    first = measurements[0]
    tool.measure(films[-1])
    copied = replace(first, vector=first.vector.copy(), grid=None if first.grid is None else first.grid.copy())
    _require(_agree(tool.answer(copied, queries), answers[0]), "answer from the measurement alone")


def _check_measurement(measurement: Measurement) -> None:
    _require(type(measurement) is Measurement, "return a plain `Measurement`")
    _require(_is_finite(measurement.vector, dimensions=1), "measure a vector of finite numbers")
    _require(measurement.grid is None or _is_finite(measurement.grid, dimensions=3), "measure a 3-D grid, or none")
    left, top, right, bottom = measurement.region
    _require(0 <= left < right <= 1 and 0 <= top < bottom <= 1, "give its region as fractions of the film")


def _check_answers(tool: Tool, measurement: Measurement, queries: Sequence[Query]) -> None:
    together = np.asarray(tool.answer(measurement, queries))
    _require(_is_finite(together, dimensions=1) and len(together) == len(queries), "give a finite log-odds a query")
    alone = [tool.answer(measurement, [query])[0] for query in queries]
    _require(_agree(alone, together.tolist()), "answer a query the same whatever else it is asked")
    for query in queries:
        heat = tool.heat_map(measurement, query)
        _require(heat is None or _is_finite(heat, dimensions=2), "give a 2-D heat map of finite numbers, or none")


def _check_repeatable(
    tool: Tool, films: list[Radiograph], queries: Sequence[Query], expected: list[Sequence[float]]
) -> None:
    with ThreadPoolExecutor(len(films)) as pool:
        again = list(pool.map(lambda film: tool.answer(tool.measure(film), queries), films))
    _require(all(map(_agree, again, expected, strict=True)), "give the same answers again, also from several threads")


def _is_finite(values: object, dimensions: int) -> bool:
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiu":
        return False
    return values.ndim == dimensions and values.size > 0 and bool(np.isfinite(values).all())


def _agree(first: Sequence[float], second: Sequence[float]) -> bool:
    return np.allclose(first, second, atol=TOLERANCE)


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise SetupError(f"A tool must {rule}.")
