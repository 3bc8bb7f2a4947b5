"""The screening agent: which of a guideline's findings does the study show?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from magda.agents.location import as_grid, locate
from magda.agents.method import Method
from magda.agents.plan import Plan, PlannedDisease, PlannedFinding
from magda.calibration import Calibration
from magda.imaging.study import StudyImage
from magda.odds import log_odds, probability_of, within_bounds
from magda.reporting.report import FindingResult, Performance
from magda.tools.clip_tool import ClipTool, Measurement
from magda.tools.encoder import Embedding, Probe


class Leaning(NamedTuple):
    """How far a patient's history favours a disease, in log-odds."""

    threshold: float = 0.0
    score: float = 0.0


NEUTRAL = Leaning()


@dataclass(frozen=True)
class Screened:
    disease: PlannedDisease
    findings: list[FindingResult]
    failure: str | None = None
    calibrated: bool = False
    performance: Performance | None = None
    leaning: Leaning = NEUTRAL

    @property
    def assessed(self) -> list[FindingResult]:
        return [finding for finding in self.findings if finding.state != "unassessed"]

    @property
    def can_be_judged(self) -> bool:
        return not self.failure and any(finding.role != "against" for finding in self.assessed)


def naive_prompts(finding: str, disease: str) -> tuple[str, str]:
    """Xplainer's template, with no regard for grammar."""
    bare = re.sub(r"^an? ", "", finding, flags=re.I)
    return f"There are {bare} indicating {disease}", f"There are no {bare} indicating {disease}"


def by_name_alone(plan: Plan) -> Plan:
    """Each disease as its own only finding."""
    diseases = []
    for disease in plan.diseases:
        name, concept = disease.clinical_name, next((each.concept for each in disease.findings if each.concept), None)
        prompts = {"positive": f"There is {name}.", "negative": f"There is no {name}."}
        finding = PlannedFinding(name=name, role="decisive", concept=concept, **prompts)
        diseases.append(disease.model_copy(update={"findings": (finding,)}))
    return Plan.model_validate(plan.model_dump() | {"diseases": diseases})


@dataclass(frozen=True)
class Screening:
    """One study under one plan."""

    tool: ClipTool
    plan: Plan
    method: Method
    calibration: Calibration | None
    views: Sequence[tuple[StudyImage, Embedding]] = ()
    heat_maps: bool = False

    def probe(self, positive: str, negative: str, concept: str | None) -> Probe:
        # As in the paper, a single-label set is prompted without negation.
        paired = self.method.negation and not self.plan.single_label
        return Probe(positive, negative if paired else self.tool.encoder.facts.neutral, concept)

    def probes(self, disease: PlannedDisease) -> list[Probe]:
        naive = self.method.prompts == "naive"
        return [
            self.probe(
                *naive_prompts(each.name, disease.clinical_name) if naive else (each.positive, each.negative),
                each.concept,
            )
            for each in disease.findings
        ]

    def keys(self, probes: Sequence[Probe]) -> list[str]:
        return [key for probe in probes if (key := self.tool.encoder.key(probe))]

    def screen(self) -> list[Screened]:
        probes = [self.probes(disease) for disease in self.plan.diseases]
        self.tool.prepare([probe for each in probes for probe in each])  # New prompts are encoded as one batch.
        return [self.screened(disease, each) for disease, each in zip(self.plan.diseases, probes, strict=True)]

    def again(self, earlier: Screened, leaning: Leaning = NEUTRAL) -> Screened:
        """The very same prompts, on these views or with a history."""
        probes = [Probe(each.positive, each.negative, each.concept) for each in earlier.findings]
        return self.screened(earlier.disease, probes, earlier.failure, leaning)

    def screened(
        self, disease: PlannedDisease, probes: Sequence[Probe], failure: str | None = None, leaning: Leaning = NEUTRAL
    ) -> Screened:
        if failure := failure or disease.failure:
            pairs = zip(disease.findings, probes, strict=True)
            return Screened(disease, [_unassessed(finding, probe) for finding, probe in pairs], failure)
        entry = self.calibration.entry(disease.clinical_name, self.keys(probes)) if self.calibration else None
        results = self.results(disease.findings, probes, entry.thresholds if entry else {}, leaning)
        # What was measured holds only for the verdict rules that it was measured with.
        same_rules = self.calibration and self.calibration.single_label == self.plan.single_label
        measured = entry.performance if entry and same_rules and self.method.diagnosis == "plan" else None
        return Screened(disease, results, calibrated=entry is not None, performance=measured, leaning=leaning)

    def results(
        self,
        findings: Sequence[PlannedFinding],
        probes: Sequence[Probe],
        thresholds: dict[str, float],
        leaning: Leaning = NEUTRAL,
    ) -> list[FindingResult]:
        embeddings = [embedding for _, embedding in self.views]
        measurements = self.tool.measure(embeddings, probes, average=self.method.diagnosis == "pooled")
        return [
            self._result(finding, probe, measured, self._threshold(probe, thresholds), leaning)
            if measured
            else _unassessed(finding, probe)
            for finding, probe, measured in zip(findings, probes, measurements, strict=True)
        ]

    def _threshold(self, probe: Probe, own: dict[str, float]) -> float:
        key = str(self.tool.encoder.key(probe))
        if self.calibration and (fitted := own.get(key) or self.calibration.by_question.get(key)):
            return fitted
        if self.method.diagnosis == "pooled":
            return 0.5  # Xplainer has no psi.
        return self.calibration.psi if self.calibration else self.tool.encoder.facts.threshold

    def _result(
        self, finding: PlannedFinding, probe: Probe, measured: Measurement, threshold: float, leaning: Leaning
    ) -> FindingResult:
        probability = within_bounds(measured.probability)
        if leaning.threshold and finding.role != "against":
            threshold = within_bounds(probability_of(log_odds(threshold) - leaning.threshold))
        film, embedding = self.views[measured.view]
        present = probability > threshold
        heat = self.tool.heat_map(embedding, measured.axis) if present or self.heat_maps else None
        return FindingResult(
            name=finding.name,
            role=finding.role,
            **probe._asdict(),
            probability=probability,
            threshold=threshold,
            state="present" if present else "absent",
            view=film.number,
            location=None if heat is None else locate(heat, embedding.region, film.radiograph),
            heat_map=as_grid(heat) if heat is not None and self.heat_maps else None,
        )


def _unassessed(finding: PlannedFinding, probe: Probe) -> FindingResult:
    return FindingResult(name=finding.name, role=finding.role, **probe._asdict())
