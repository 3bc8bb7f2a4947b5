"""One disease's conclusion as the report gives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from magda.agents.conclusion import Conclusion
from magda.agents.decision import Decision, NotChecked
from magda.agents.diagnosis import PlanDiagnosis
from magda.agents.history.change import Change, FilmComparison, is_on_other_side
from magda.agents.history.records import DiseaseRecord
from magda.agents.method import Method
from magda.agents.refinement import LabelChoice
from magda.calibration.model import Figures
from magda.guidelines.model import name_key
from magda.imaging.radiograph import Region
from magda.odds import within_bounds
from magda.reporting.findings import finding_results, peak_sides
from magda.reporting.measurements import RATIO, measurements_of
from magda.reporting.reasoning import Quote, diagnosis_text, refinement_text
from magda.reporting.report import (
    VERDICT_WORDS,
    Clue,
    Comparison,
    Diagnosis,
    FindingResult,
    HistoryNote,
    Performance,
    SecondOpinion,
)
from magda.reporting.score import score_of
from magda.tools.measured import MeasuredView
from magda.tools.protocol import Measure, Pattern
from magda.verdicts import FindingState, Verdict

VISIBLE_CHANGE = 0.005  # in a score that is shown with two decimals


@dataclass(frozen=True)
class DiagnosisWriter:
    method: Method
    label: LabelChoice | None
    views: Sequence[MeasuredView]
    opinions: Mapping[str, SecondOpinion]  # by the key of a disease's name
    heat_map_frames: Mapping[int, Region] | None
    quote: Quote

    def write(self, conclusion: Conclusion) -> Diagnosis:
        decision, disease = conclusion.decision, conclusion.decision.disease
        limit = decision.evidence.routed.limit
        findings = finding_results(decision.evidence, self.heat_map_frames)
        return Diagnosis(
            name=disease.name,
            verdict=decision.verdict,
            certainty=_certainty(decision),
            probability=within_bounds(decision.estimate.probability) if decision.estimate else None,
            checked=decision.is_present or not isinstance(decision.basis, NotChecked),
            tipped_by_history=conclusion.is_tipped_by_history,
            score=self._score(decision),
            urgency=disease.urgency,
            action=disease.action,
            findings=findings,
            reasoning=diagnosis_text(decision, findings, self.quote),
            refinement=refinement_text(decision, self.label, self.quote),
            caveats=self._caveats(conclusion),
            history=self._history_note(conclusion, conclusion.record, findings) if conclusion.record else None,
            comparison=self._comparison(conclusion.comparison) if conclusion.comparison else None,
            second_opinion=self.opinions.get(name_key(disease.name))
            or self.opinions.get(name_key(disease.clinical_name)),
            codes=disease.codes,
            performance=self._performance(decision),
            false_alarms=round(limit.flagged / limit.films, 4) if limit else None,
        )

    @property
    def _is_child(self) -> bool:
        return any(view.is_child for view in self.views)

    def _score(self, decision: Decision) -> float | None:
        return score_of(decision, follows_verdict=not self.method.as_published)

    def _caveats(self, conclusion: Conclusion) -> list[str]:
        stated = conclusion.decision.disease.caveats
        caveats = stated.applying_to(is_ap=conclusion.rests_on_ap_view, is_child=self._is_child)
        caveats += _measurement_caveats(conclusion.decision)
        if (estimate := conclusion.decision.estimate) and estimate.unmeasured:
            names = " and ".join(term.name for term in estimate.unmeasured)
            caveats.append(f"The probability lacks {names}, which could not be measured on this film.")
        if missed := _decisive_signs_left_out(conclusion.decision):
            caveats.append(f"Not assessed, though enough on its own for this diagnosis: {'; '.join(missed)}.")
        return caveats

    def _performance(self, decision: Decision) -> Performance | None:
        """What was measured holds only for the rule that it was measured with."""
        figures = decision.evidence.routed.performance
        if figures is None or decision.estimate is None or not isinstance(self.method.diagnosis, PlanDiagnosis):
            return None
        if decision.estimate.unmeasured:
            return None
        return Performance(
            sensitivity=figures.sensitivity.value,
            sensitivity_interval=(figures.sensitivity.low, figures.sensitivity.high),
            specificity=figures.specificity.value,
            precision=figures.precision,
            positives=figures.positives,
            cases=figures.cases,
            source=figures.source,
            caution=" ".join(filter(None, [_worse_in_a_test(decision, figures), self._unlike_the_cases()])) or None,
        )

    def _unlike_the_cases(self) -> str | None:
        kinds = {
            "a child": self._is_child,
            "an AP film": any(view.is_ap for view in self.views),
            "several views": len(self.views) > 1,
        }
        named = " or ".join(kind for kind, applies in kinds.items() if applies)
        return f"That may not hold for {named}." if named else None

    def _history_note(
        self, conclusion: Conclusion, record: DiseaseRecord, findings: list[FindingResult]
    ) -> HistoryNote:
        latest, trend = record.latest, conclusion.trend
        other_side = trend is Change.PERSISTING and is_on_other_side(record, _sides_shown(findings))
        if other_side:
            is_on_prior_film = conclusion.comparison and conclusion.comparison.prior.is_present
            trend = None if is_on_prior_film or record.may_lack_a_report else Change.NEW
        elif trend is Change.PERSISTING and is_on_other_side(record, peak_sides(conclusion.decision.evidence)):
            trend = None  # The map is too unreliable to state its side, but it does put "persisting" in doubt.
        clues = [Clue(quote=clue.quote, time=str(clue.time)) for clue in record.clues]
        clues += [Clue(quote=clue.quote, time=str(clue.time), understood=False) for clue in record.unclear]
        return HistoryNote.model_validate(
            {
                "state": latest.state if latest else "not_mentioned",
                "quote": latest.quote if latest else None,
                "time": str(latest.time) if latest else None,
                "active": bool(latest and latest.active),
                "other_side": other_side,
                "trend": trend.value if trend else None,
                "clues": clues,
                "effect": self._history_effect(conclusion),
                "score_without_history": self._score(conclusion.on_film),
                "verdict_without_history": conclusion.on_film.verdict,
            }
        )

    def _history_effect(self, conclusion: Conclusion) -> str:
        effects = []
        if conclusion.is_tipped_by_history:
            effects.append(f"Without history the verdict would be: {VERDICT_WORDS[conclusion.on_film.verdict]}.")
        before, after = self._score(conclusion.on_film), self._score(conclusion.decision)
        if before is not None and after is not None and abs(after - before) >= VISIBLE_CHANGE:
            effects.append(f"History moved the score from {before:.2f} to {after:.2f}.")
        return " ".join(effects) or "History changed nothing."

    def _comparison(self, comparison: FilmComparison) -> Comparison:
        return Comparison.model_validate(
            {
                "change": comparison.change.value,
                "prior_verdict": comparison.prior.verdict,
                "prior_score": self._score(comparison.prior),
                "progression": comparison.progression,
            }
        )


def _worse_in_a_test(decision: Decision, figures: Figures) -> str | None:
    entry = decision.evidence.routed.calibration
    worst = min(entry.tests if entry else (), key=lambda test: test.sensitivity.value, default=None)
    if worst is None or worst.sensitivity.value >= figures.sensitivity.low:
        return None
    return f"On {worst.cases:,} {worst.source}, it found only {worst.sensitivity.value:.0%} of {worst.positives}."


def _certainty(decision: Decision) -> Literal["likely", "possible"] | None:
    if not decision.is_present:
        return None
    return "likely" if decision.estimate and decision.estimate.is_likely else "possible"


def _sides_shown(findings: list[FindingResult]) -> set[str]:
    found = [finding for finding in findings if finding.state is FindingState.PRESENT]
    in_favour = [finding for finding in found if finding.counted and finding.role != "against"]
    return {finding.location.side for finding in in_favour if finding.location and finding.location.side}


def _measurement_caveats(decision: Decision) -> list[str]:
    caveats = []
    for observation in decision.evidence.counted:
        query = observation.finding.query
        if isinstance(query, Measure) and query.name == RATIO:
            caveats += measurements_of([observation.view]).caveats
        if isinstance(query, Pattern) and observation.found and query.where.side in ("left", "right", "both"):
            caveats.append("A pattern can be found on the wrong side: check the side on the film.")
    return list(dict.fromkeys(caveats))


def _decisive_signs_left_out(decision: Decision) -> list[str]:
    """Where a disease was not detected by tools that know only a part of it, and were not validated on the whole."""
    routed = decision.evidence.routed
    if decision.verdict is not Verdict.ABSENT or routed.calibration:
        return []
    assessed = {finding.planned.name for finding in routed.findings if finding.tool}
    decisive = [finding.name for finding in routed.planned.findings if finding.role == "decisive"]
    return [name for name in decisive if name not in assessed]
