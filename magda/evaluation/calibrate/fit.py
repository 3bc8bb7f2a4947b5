"""Fit each labelled disease's combination and thresholds, on any part of the known studies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from magda.agents.screening.routed import RoutedDisease
from magda.calibration.model import CalibratedDisease, CalibratedEncoder, Calibration, Combination, Term, Trial
from magda.calibration.reference import Column
from magda.calibration.thresholds import one_for_each_query
from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.evaluation.calibrate.findings import Findings, fit_psi
from magda.evaluation.calibrate.known import METHOD, Known, Mask, has_enough
from magda.evaluation.calibrate.logistic import fit_logistic
from magda.evaluation.calibrate.targets import Target, Targets
from magda.evaluation.calibrate.terms import concept_terms, findings_term, measure_term, term_values
from magda.evaluation.calibrate.trials import luck
from magda.guidelines.plan import Plan
from magda.odds import log_odds, probability_of, within_bounds
from magda.service import Magda
from magda.tools.anatomy import MEASURES
from magda.tools.compact.concepts import ANY_FINDING
from magda.tools.protocol import Concept, Tool

EARLIER_CASES = 10  # An earlier threshold counts as much as this many positive cases.
# Refinement can add an urgent disease but never remove one, so its findings alone flag only the clearer cases.
URGENT_FINDINGS_SHARE = 0.7
ABNORMAL = Target(sensitivity=0.9)
FEWEST_FOR_ABNORMAL = 10


@dataclass(frozen=True)
class _Candidate:
    """A tool that the labels, or an earlier calibration, have shown to see a disease."""

    tool: Tool
    disease: RoutedDisease  # as routed to this tool alone
    term: Term
    merit: float


@dataclass(frozen=True)
class _Disease:
    row: int
    lead: _Candidate  # whose findings give the first verdict
    findings: Findings
    own: list[Term]
    earlier: CalibratedDisease | None


class Fitter:
    def __init__(
        self, magda: Magda, plan: Plan, known: Known, encoders: Sequence[CalibratedEncoder], targets: Targets
    ) -> None:
        self._plan, self._known, self._targets = plan, known, targets
        self._encoders = {encoder.digest: encoder for encoder in encoders}
        self._earlier_abnormal = magda.thresholds.abnormal(magda.tools)
        self._diseases = list(self._labelled_diseases(magda))
        own = [term for disease in self._diseases for term in disease.own]
        trusted = [tool for tool in magda.tools if self._encoders[tool.info.digest].is_of_use]
        concepts = [term for tool in trusted for term in concept_terms(tool)]
        self._terms = {term.key: term for term in (*concepts, *map(measure_term, MEASURES), *own)}
        earlier = [self._earlier_abnormal, *(each.earlier.combination for each in self._diseases if each.earlier)]
        kept = [term for combination in filter(None, earlier) for term in combination.terms]
        self._values = term_values(magda, [*self._terms.values(), *kept], known.measured)

    def fit(self, rows: Mask) -> Calibration:
        entries = list(filter(None, (self._entry(disease, rows) for disease in self._diseases)))
        return Calibration(
            encoders=[self._with_psi(encoder, rows) for encoder in self._encoders.values()],
            guidelines=self._plan.name,
            data=f"{rows.sum():,} {self._known.source}",
            diseases=_with_shared_thresholds(entries),
            abnormal=self._abnormal(rows),
        )

    def _labelled_diseases(self, magda: Magda) -> Iterator[_Disease]:
        alone = [(tool, magda.reconfigured([tool], None).route(self._plan, METHOD)) for tool in magda.tools]
        for row, together in enumerate(magda.route(self._plan, METHOD)):
            candidates = list(filter(None, (self._candidate(tool, routed[row], row) for tool, routed in alone)))
            if not candidates:
                continue
            lead = max(candidates, key=lambda candidate: candidate.merit)
            measures = dict.fromkeys(finding.measure for finding in together.planned.findings if finding.measure)
            rising = [name for name in measures if _rises_with_disease(together, name)]
            own = [*(candidate.term for candidate in candidates), *map(measure_term, rising)]
            findings = Findings.of(lead.disease, lead.tool, self._known.measured)
            is_still_good = together.validated_tool in [candidate.tool for candidate in candidates]
            yield _Disease(row, lead, findings, own, together.calibration if is_still_good else None)

    def _candidate(self, tool: Tool, disease: RoutedDisease, row: int) -> _Candidate | None:
        trial, term = self._trial_by_labels(tool, disease), findings_term(disease, tool)
        if not (trial and term):
            return None
        if not disease.validated_tool:
            return _Candidate(tool, disease, term, trial.auroc) if trial.outcome == "passed" else None
        # It keeps the disease, unless another is better by more than luck would give.
        labels = self._known.labels[:, row]
        merit = trial.auroc + luck(labels[labels != UNCERTAIN] == POSITIVE)
        return None if trial.outcome == "failed" else _Candidate(tool, disease, term, merit)

    def _trial_by_labels(self, tool: Tool, disease: RoutedDisease) -> Trial | None:
        trials = [trial for trial in self._encoders[tool.info.digest].trials if trial.judge == "labels"]
        return next((trial for trial in trials if trial.disease == disease.planned.clinical_name), None)

    def _cases(self, disease: _Disease, rows: Mask) -> tuple[Mask, Mask]:
        """The rows that can be used, and which of those are positive."""
        labels = self._known.labels[:, disease.row]
        usable = rows & (labels != UNCERTAIN) & disease.findings.is_assessed
        return usable, labels[usable] == POSITIVE

    def _entry(self, disease: _Disease, rows: Mask) -> CalibratedDisease | None:
        usable, truth = self._cases(disease, rows)
        if not has_enough(truth, 1):
            return None
        routed, tool, earlier = disease.lead.disease, disease.lead.tool, disease.earlier
        target = self._targets.of(routed.planned)
        known_before = earlier.combination if earlier else None
        combination, scores = self._combination(disease.own, usable, truth, known_before, target)
        flagged = int((scores > log_odds(combination.threshold)).sum())
        share = URGENT_FINDINGS_SHARE if routed.planned.urgency == "urgent" else 1
        fitted = disease.findings[usable].thresholds_flagging(share * flagged)
        findings = routed.findings_of(tool)
        before = earlier.thresholds if earlier and earlier.encoder_digest == tool.info.digest else {}
        thresholds = {
            finding.query.key: _blended(within_bounds(value), before.get(finding.query.key), truth, target)
            for finding, value in zip(findings, fitted.tolist(), strict=True)
        }
        return CalibratedDisease(
            disease=routed.planned.clinical_name,
            encoder_digest=tool.info.digest,
            target=str(target),
            thresholds=thresholds,
            rules=routed.rules_for(findings),
            combination=combination,
            urgency=routed.planned.urgency,
            action=routed.planned.action,
            caveats=routed.planned.caveats,
        )

    def _abnormal(self, rows: Mask) -> Combination | None:
        usable = rows & (self._known.abnormal != UNCERTAIN)
        truth = self._known.abnormal[usable] == POSITIVE
        if not (self._diseases or self._earlier_abnormal) or not has_enough(truth, FEWEST_FOR_ABNORMAL):
            return None
        own = [term for term in self._terms.values() if term.parts[0].query == Concept(ANY_FINDING)]
        own = own or [disease.lead.term for disease in self._diseases]
        return self._combination(own, usable, truth, self._earlier_abnormal, ABNORMAL)[0]

    def _combination(
        self, own: Sequence[Term], rows: Mask, truth: Mask, earlier: Combination | None, target: Target
    ) -> tuple[Combination, Column]:
        # A term that shares a finding with the disease could turn more support into less.
        asked = {part.query for term in own for part in term.parts}
        others = [term for term in self._terms.values() if not any(part.query in asked for part in term.parts)]
        marked = [term.model_copy(update={"is_own": True}) for term in own]
        terms = {term.key: term for term in (*(earlier.terms if earlier else ()), *others, *marked)}
        values = {key: self._values[key][rows] for key in terms}
        combination, scores = fit_logistic(list(terms.values()), values, truth, earlier)
        fitted = within_bounds(probability_of(target.threshold(scores, truth)))
        threshold = _blended(fitted, earlier.threshold if earlier else None, truth, target)
        return combination.model_copy(update={"threshold": threshold}), scores

    def _with_psi(self, encoder: CalibratedEncoder, rows: Mask) -> CalibratedEncoder:
        led = [disease for disease in self._diseases if disease.lead.tool.info.digest == encoder.digest]
        cases = [(disease.findings, *self._cases(disease, rows)) for disease in led]
        labelled = [(findings[usable], truth) for findings, usable, truth in cases if has_enough(truth, 1)]
        return encoder.model_copy(update={"psi": within_bounds(fit_psi(labelled))}) if labelled else encoder


def _rises_with_disease(disease: RoutedDisease, measure: str) -> bool:
    findings = [finding for finding in disease.planned.findings if finding.measure == measure]
    return all((finding.above is not None) == (finding.role != "against") for finding in findings)


def _blended(fitted: float, earlier: float | None, truth: Mask, target: Target) -> float:
    """A few cases move an earlier threshold only a little, unless the site has chosen a point of its own."""
    if earlier is None or target.is_chosen:
        return fitted
    cases = min(int(truth.sum()), int((~truth).sum()))
    mean = np.average([log_odds(fitted), log_odds(earlier)], weights=[cases, EARLIER_CASES])
    return within_bounds(probability_of(mean))


def _with_shared_thresholds(entries: list[CalibratedDisease]) -> list[CalibratedDisease]:
    in_force = one_for_each_query(entries)
    return [
        entry.model_copy(update={"thresholds": {key: in_force[entry.encoder_digest, key] for key in entry.thresholds}})
        for entry in entries
    ]
