"""What the calibrations say of a film, whatever the guideline set: that it is abnormal, and what else is likely."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from magda.agents.decision import Decision
from magda.agents.screening.evidence import Evidence
from magda.calibration.estimates import Estimate, Estimator, estimate
from magda.calibration.model import CalibratedDisease
from magda.calibration.thresholds import Thresholds
from magda.guidelines.model import name_key
from magda.tools.anatomy import AnatomyTool
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Tool


@dataclass(frozen=True)
class Incidental:
    entry: CalibratedDisease
    probability: float
    caveats: Sequence[str]


@dataclass(frozen=True)
class WholeFilm:
    abnormal: Estimate | None = None
    incidental: Sequence[Incidental] = ()  # likely, and outside the chosen set

    @property
    def looks_abnormal(self) -> bool:
        return bool(self.incidental or (self.abnormal and self.abnormal.margin > 0))


class FilmWeigher:
    def __init__(self, thresholds: Thresholds, tools: Sequence[Tool], anatomy: AnatomyTool) -> None:
        entries = list(thresholds.entries(tools))
        self._abnormal = thresholds.abnormal(tools)
        self._entries = {entry.disease: entry for entry in reversed(entries) if entry.combination}
        combinations = [self._abnormal, *(entry.combination for entry in entries)]
        terms = [term for combination in filter(None, combinations) for term in combination.terms]
        self._estimator = Estimator(terms, tools, anatomy)

    def with_estimates(self, evidence: Sequence[Evidence], views: Sequence[MeasuredView]) -> list[Evidence]:
        if not self._entries:
            return list(evidence)
        values = list(map(self._estimator.values, views))
        weighed = []
        for disease in evidence:
            entry = disease.routed.calibration
            combination = entry.combination if entry else None
            weighed.append(replace(disease, estimate=estimate(combination, values)) if combination else disease)
        return weighed

    def whole_film(self, decisions: Sequence[Decision], views: Sequence[MeasuredView]) -> WholeFilm:
        values = list(map(self._estimator.values, views))
        is_ap = any(view.is_ap for view in views)
        is_child = any(view.is_child for view in views)
        incidental = []
        for entry in self._entries.values():
            if entry.combination and not any(_covers(decision, entry) for decision in decisions):
                weighed = estimate(entry.combination, values)
                if weighed.is_likely:
                    caveats = entry.caveats.applying_to(is_ap=is_ap, is_child=is_child)
                    incidental.append(Incidental(entry, weighed.probability, caveats))
        incidental.sort(key=lambda each: -each.probability)
        return WholeFilm(estimate(self._abnormal, values) if self._abnormal else None, incidental)


def _covers(decision: Decision, entry: CalibratedDisease) -> bool:
    """Whether the report says as much already. Weaker evidence under the same name must not hide it."""
    if name_key(entry.disease) == name_key(decision.disease.clinical_name):
        return decision.is_present or decision.estimate is not None
    found = {finding.query.key for finding in decision.evidence.support}
    return bool(decision.estimate and decision.estimate.is_likely) and entry.thresholds.keys() <= found
