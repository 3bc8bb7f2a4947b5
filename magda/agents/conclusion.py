"""All that the agents concluded of one study, ready to be put into words."""

from collections.abc import Sequence
from dataclasses import dataclass

from magda.agents.decision import Decision
from magda.agents.history.change import Change, FilmComparison
from magda.agents.history.records import DiseaseRecord, Records
from magda.agents.refinement import LabelChoice
from magda.agents.screening.routed import RoutedDisease
from magda.agents.whole_film import WholeFilm


@dataclass(frozen=True)
class Conclusion:
    decision: Decision
    on_film: Decision  # before the history was weighed
    rests_on_ap_view: bool
    record: DiseaseRecord | None = None
    trend: Change | None = None
    comparison: FilmComparison | None = None

    @property
    def is_tipped_by_history(self) -> bool:
        return self.decision.is_present and not self.on_film.is_present


@dataclass(frozen=True)
class Interpretation:
    conclusions: Sequence[Conclusion]  # in the plan's order
    label: LabelChoice | None  # for a single-label set in which something is present
    records: Records | None
    film: WholeFilm

    @property
    def judged(self) -> list[RoutedDisease]:
        diseases = [conclusion.decision.evidence.routed for conclusion in self.conclusions]
        return [disease for disease in diseases if disease.can_be_judged]
