"""Whether a site's films look, to the tools, like the reference's normal films, and like its own earlier ones.

Each output of a film is stored as its percentile among the reference's films. So the audit needs no model, and films
like the reference's have a mean of 50.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field, computed_field

from magda.calibration.reference import Column, Reference
from magda.reporting.report import FrozenModel
from magda.storage import digest
from magda.tools.compact.concepts import ALL_OUTPUTS
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Concept, Tool

FEWEST_FILMS = 30
NAMED_OUTPUTS = 3
# A difference must be of both sizes. By chance, one output in a thousand passes the second.
SMALLEST_SHIFT = 10
STANDARD_ERRORS = 3.3
# Of percentiles that are spread evenly
STANDARD_DEVIATION = 100 / math.sqrt(12)


class Ranks(NamedTuple):
    reference: str  # a digest
    films: int  # in the reference
    percentiles: dict[str, int]  # by the output's name


class Ranker:
    def __init__(self, tools: Sequence[Tool], references: Mapping[str, Reference]) -> None:
        """Of the tools that have a reference, it uses the one with the most outputs. A CLIP model has none."""
        known = [tool for tool in tools if tool.info.name in references]
        self._tool = max(known, key=lambda tool: len(_outputs(tool)), default=None)
        if self._tool:
            reference = references[self._tool.info.name]
            self._concepts, self._films = _outputs(self._tool), len(reference.measurements)
            answers = reference.answers(self._concepts)
            columns = {concept.name: answers[concept] for concept in self._concepts} | reference.measures
            self._columns = {name: np.sort(column[~np.isnan(column)]) for name, column in columns.items()}
            # From what was stored, and not from the answers, whose last digits differ between machines.
            vectors = [measurement.vector.tobytes().hex() for measurement in reference.measurements]
            self._digest = digest([self._tool.info.digest, vectors])[:16]

    def ranks(self, view: MeasuredView) -> Ranks | None:
        if not self._tool or self._tool.info.name not in view.measurements:
            return None
        measurement = view.measurements[self._tool.info.name]
        answers = self._tool.answer(measurement, self._concepts) if self._concepts else []
        outputs = {concept.name: answer for concept, answer in zip(self._concepts, answers, strict=True)}
        percentiles = {
            name: _percentile(self._columns[name], value)
            for name, value in {**outputs, **view.anatomy.measures}.items()
            if len(self._columns.get(name, ()))
        }
        return Ranks(self._digest, self._films, percentiles)


def _outputs(tool: Tool) -> list[Concept]:
    return [concept for concept in map(Concept, ALL_OUTPUTS) if tool.can_answer(concept)]


def _percentile(ascending: Column, value: float) -> int:
    below, up_to = ascending.searchsorted(value, "left"), ascending.searchsorted(value, "right")
    return round(50 * int(below + up_to) / len(ascending))


class Drift(FrozenModel):
    month: str
    reference: str = Field(description="Changes with the weights and the normal films; only like is compared.")
    films: int
    mean_percentiles: dict[str, float] = Field(description="Of each output among the reference's normal films.")
    unlike_reference: list[str] | None = Field(description="The outputs that differ from 50; null with too few films.")
    first_month: str | None = Field(description="The first earlier month with enough films.")
    unlike_first_month: list[str] | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        if self.unlike_reference is None:
            return f"{self.films} films are too few to tell; it takes {FEWEST_FILMS}."
        sentences = [self._sentence(self.unlike_reference, "the reference")]
        if self.unlike_first_month is not None:
            sentences.append(self._sentence(self.unlike_first_month, f"those of {self.first_month}"))
        return " ".join(sentences)

    def _sentence(self, outputs: list[str], others: str) -> str:
        if not outputs:
            return f"The {self.films} films are like {others}."
        more = f" and {len(outputs) - NAMED_OUTPUTS} more" if len(outputs) > NAMED_OUTPUTS else ""
        return f"The {self.films} films differ from {others} in {', '.join(outputs[:NAMED_OUTPUTS])}{more}."


def drift_by_month(stored: Mapping[tuple[str, str, int], Sequence[str]]) -> Iterator[Drift]:
    """From each film's percentiles as JSON, by month, reference and that reference's size."""
    first_months: dict[str, Drift] = {}
    for (month, reference, reference_films), films in sorted(stored.items()):
        means, is_enough = _means(films), len(films) >= FEWEST_FILMS
        first = first_months.get(reference) if is_enough else None
        normal = dict.fromkeys(means, 50.0)
        drift = Drift(
            month=month,
            reference=reference,
            films=len(films),
            mean_percentiles=means,
            unlike_reference=_differing(means, len(films), normal, reference_films) if is_enough else None,
            first_month=first.month if first else None,
            unlike_first_month=_differing(means, len(films), first.mean_percentiles, first.films) if first else None,
        )
        if is_enough:
            first_months.setdefault(reference, drift)
        yield drift


def _means(films: Sequence[str]) -> dict[str, float]:
    parsed = json.loads(f"[{','.join(films)}]")
    names = sorted(set().union(*parsed))
    return {name: round(float(np.mean([film[name] for film in parsed if name in film])), 1) for name in names}


def _differing(means: Mapping[str, float], films: int, others: Mapping[str, float], other_films: int) -> list[str]:
    """The farthest first."""
    by_chance = STANDARD_ERRORS * STANDARD_DEVIATION * math.sqrt(1 / films + 1 / other_films)
    shifts = {name: abs(mean - others[name]) for name, mean in means.items() if name in others}
    beyond = [name for name, shift in shifts.items() if shift > max(SMALLEST_SHIFT, by_chance)]
    return sorted(beyond, key=shifts.__getitem__, reverse=True)
