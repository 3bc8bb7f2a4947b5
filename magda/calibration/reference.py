"""What one tool and the anatomy answer on normal films, to any query, with no need for the images."""

import math
from collections.abc import Iterable, Mapping, Sequence
from threading import Lock

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from magda.calibration.model import Calibration, NormalFilms
from magda.tools.protocol import Measure, Measurement, Pattern, Query, Tool
from magda.tools.regions import measure_log_odds

FEWEST_FILMS = 20  # With fewer, 5% of them is no film at all.
KEPT_QUERIES = 4096

Column = NDArray[np.float64]  # a value for each film; NaN where it could not be taken


class Reference:
    def __init__(self, tool: Tool, sources: Sequence[NormalFilms]) -> None:
        self._tool = tool
        own = [source.tools[tool.info.digest] for source in sources]
        vectors = [_unpacked(each.vectors).reshape(source.count, -1) for source, each in zip(sources, own, strict=True)]
        self.measurements = [Measurement(vector) for vector in np.concatenate(vectors)]
        self.measures = _joined([source.measures for source in sources])
        self._patterns = _joined([each.patterns for each in own])
        self._answered: LRUCache[Query, Column] = LRUCache(KEPT_QUERIES)
        self._lock = Lock()

    def covers(self, query: Query) -> bool:
        if isinstance(query, Measure):
            return query.name in self.measures
        return query.key in self._patterns if isinstance(query, Pattern) else self._tool.can_answer(query)

    def log_odds(self, query: Query) -> Column:
        if isinstance(query, Measure):
            return np.array([measure_log_odds(query, {query.name: value}) for value in self.measures[query.name]])
        return self._patterns[query.key] if isinstance(query, Pattern) else self.answers([query])[query]

    def answers(self, queries: Iterable[Query]) -> dict[Query, Column]:
        """To queries of the whole film. Asking many at once is far quicker."""
        with self._lock:
            known = {query: self._answered.get(query) for query in queries}
            answers = {query: column for query, column in known.items() if column is not None}
            if new := [query for query in known if query not in answers]:
                by_film = np.array([self._tool.answer(measurement, new) for measurement in self.measurements])
                answers |= zip(new, by_film.T, strict=True)
                self._answered.update(answers)
        return answers


def references_for(tools: Sequence[Tool], calibrations: Sequence[Calibration]) -> dict[str, Reference]:
    """By the tool's name. A site's films join those that ship, so that a few move the thresholds only a little."""
    stored = [calibration.normal_films for calibration in calibrations if calibration.normal_films]
    references = {}
    for tool in tools:
        sources = [films for films in stored if tool.info.digest in films.tools]
        if sum(films.count for films in sources) >= FEWEST_FILMS:
            references[tool.info.name] = Reference(tool, sources)
    return references


def cut_off(values: Column, films: int) -> float:
    """A threshold that this many of the values exceed, or fewer. It lies halfway to the next, for the widest margin."""
    descending = np.sort(values[~np.isnan(values)])[::-1]
    if films <= 0 or len(descending) < 2:
        return float(descending.max(initial=-math.inf)) + 1e-3
    films = min(films, len(descending) - 1)
    return float(descending[films - 1] + descending[films]) / 2


def packed(values: object) -> bytes:
    return np.asarray(values, "<f4").tobytes()


def _unpacked(data: bytes) -> NDArray[np.float32]:
    return np.frombuffer(data, "<f4")


def _joined(sources: Sequence[Mapping[str, bytes]]) -> dict[str, Column]:
    """The columns that every source has."""
    keys = [key for key in sources[0] if all(key in source for source in sources)]
    return {key: _unpacked(b"".join(source[key] for source in sources)).astype(np.float64) for key in keys}
