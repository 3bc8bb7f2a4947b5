"""Fit a calibration to a site's labelled cases, and measure what it then achieves on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from magda.agents.method import METHODS
from magda.agents.screening.evidence import observe
from magda.agents.screening.routed import RoutedDisease, RoutedFinding
from magda.calibration.model import CalibratedDisease, CalibratedEncoder, Calibration, Counts
from magda.calibration.thresholds import one_for_each_query
from magda.datasets import Case, Dataset
from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.errors import InputError
from magda.evaluation.fitting import LabelledFindings, fit_for_f1, fit_for_sensitivity, fit_psi
from magda.evaluation.runner import check_labels, is_missing
from magda.guidelines.model import name_key
from magda.guidelines.plan import Plan, PlannedDisease
from magda.odds import within_bounds
from magda.parallel import in_parallel
from magda.service import Magda
from magda.tools.measured import MeasuredStudy
from magda.tools.protocol import Pattern, Tool

METHOD = METHODS["compiled"]
FEWEST_CASES = 3  # of each kind, positive and negative


@dataclass(frozen=True)
class Targets:
    sensitivity: float | None  # none asks for the best F1
    urgent_sensitivity: float

    def of(self, disease: PlannedDisease) -> float | None:
        if disease.urgency == "urgent":
            return max(self.urgent_sensitivity, self.sensitivity or 0)
        return self.sensitivity


@dataclass(frozen=True)
class LabelledStudies:
    measured: Sequence[MeasuredStudy]
    labels: NDArray[np.int_]  # (studies, the plan's diseases)


@dataclass(frozen=True)
class Candidate:
    """One tool's thresholds for one disease."""

    entry: CalibratedDisease
    findings: LabelledFindings
    is_validated: bool  # by the thresholds that ship with the tool


def calibrate(magda: Magda, plan: Plan, dataset: Dataset, targets: Targets) -> tuple[Calibration, int]:
    """Also returns how many cases were missing or refused."""
    if "test" in dataset.split:
        raise InputError("Thresholds must not be fitted on a test split. Choose --split val.")
    check_labels(dataset, plan)
    studies = _measure(magda, plan, dataset)
    encoders: list[CalibratedEncoder] = []
    candidates: dict[int, list[Candidate]] = {}
    for tool in magda.tools:
        if of_tool := _fit_tool(magda.reconfigured([tool], None).route(plan, METHOD), tool, studies, targets):
            psi = fit_psi([candidate.findings for candidate in of_tool.values()])
            view: Literal["usual", "lungs"] = "lungs" if magda.follows_lungs(tool) else "usual"
            encoders.append(
                CalibratedEncoder(name=tool.info.name, digest=tool.info.digest, psi=within_bounds(psi), view=view)
            )
        for row, candidate in of_tool.items():
            candidates.setdefault(row, []).append(candidate)
    if not candidates:
        raise InputError(
            f"No assessable disease has {FEWEST_CASES} positive and {FEWEST_CASES} negative cases. Add more."
        )
    calibration = Calibration(
        encoders=encoders,
        guidelines=plan.name,
        data=f"{len(studies.measured)} cases ({dataset.kind}, {dataset.split})",
        diseases=_with_shared_thresholds([_best(candidates[row]).entry for row in sorted(candidates)]),
    )
    return _with_performance(calibration, magda, plan, studies), len(dataset.cases) - len(studies.measured)


def _measure(magda: Magda, plan: Plan, dataset: Dataset) -> LabelledStudies:
    findings = [finding for disease in magda.route(plan, METHOD) for finding in disease.findings]
    placing = {finding.tool.info.name for finding in findings if finding.tool and isinstance(finding.query, Pattern)}

    def attempt(case: Case) -> MeasuredStudy | None:
        try:
            return None if is_missing(case) else _without_grids(magda.measure(case.images).measured, placing)
        except InputError:
            return None

    results = in_parallel(attempt, dataset.cases, magda.settings.workers)
    measured = tqdm(results, total=len(dataset.cases), unit=" cases", disable=None)
    read = [(case, study) for study, case in zip(measured, dataset.cases, strict=True) if study]
    if not read:
        raise InputError("Not one case could be read. Run `magda evaluate` on them to see why.")
    spelled = {name_key(label): label for label in dataset.labels}
    columns = [spelled.get(name_key(disease.name), "") for disease in plan.diseases]
    labels = [[case.labels.get(column, UNCERTAIN) for column in columns] for case, _ in read]
    return LabelledStudies([study for _, study in read], np.array(labels))


def _without_grids(study: MeasuredStudy, placing: set[str]) -> MeasuredStudy:
    """They would fill the memory, and only the tools that assess findings with a place need them."""
    views = []
    for view in study.views:
        measurements = {
            name: measurement if name in placing else replace(measurement, grid=None)
            for name, measurement in view.measurements.items()
        }
        views.append(replace(view, measurements=measurements))
    return MeasuredStudy(views)


def _fit_tool(
    diseases: list[RoutedDisease], tool: Tool, studies: LabelledStudies, targets: Targets
) -> dict[int, Candidate]:
    """By the row of each disease that the tool can assess, and that has enough cases."""
    labelled = {}
    for row, disease in enumerate(diseases):
        probabilities = _probabilities(disease.findings_of(tool), studies.measured)
        known = (studies.labels[:, row] != UNCERTAIN) & ~np.isnan(probabilities).any(1)
        truth = studies.labels[known, row] == POSITIVE
        roles = [finding.role for finding in disease.findings_of(tool)]
        in_favour = len(roles) - roles.count("against")
        if in_favour and min(truth.sum(), (~truth).sum()) >= FEWEST_CASES:
            needed = min(disease.planned.sufficient, in_favour)
            labelled[row] = LabelledFindings(probabilities[known], roles, needed, truth)
    if not labelled:
        return {}
    candidates = {}
    for (row, findings), best_f1 in zip(labelled.items(), fit_for_f1(list(labelled.values())), strict=True):
        disease = diseases[row]
        sensitivity = targets.of(disease.planned)
        thresholds = fit_for_sensitivity(findings, sensitivity) if sensitivity else best_f1
        keys = [finding.query.key for finding in disease.findings_of(tool)]
        entry = CalibratedDisease(
            disease=disease.planned.clinical_name,
            encoder_digest=tool.info.digest,
            target=f"sensitivity {sensitivity:.0%}" if sensitivity else "best F1",
            thresholds=dict(zip(keys, map(within_bounds, thresholds.tolist()), strict=True)),
            rules=disease.rules_for(disease.findings_of(tool)),
        )
        candidates[row] = Candidate(entry, findings, disease.validated_tool is not None)
    return candidates


def _probabilities(findings: list[RoutedFinding], studies: Sequence[MeasuredStudy]) -> NDArray[np.float64]:
    """As (studies, findings). A study's row is NaN if its lungs could not be outlined for a finding with a place."""
    probabilities = np.full((len(studies), len(findings)), np.nan)
    for row, study in enumerate(studies):
        observations = observe(findings, study.views)
        if len(observations) == len(findings):
            probabilities[row] = [observation.probability for observation in observations]
    return probabilities


def _best(candidates: list[Candidate]) -> Candidate:
    """A tool that is validated already keeps the disease, unless another is better by more than luck would give."""

    def merit(candidate: Candidate) -> float:
        truth = candidate.findings.truth
        luck = 1 / np.sqrt(min(truth.sum(), (~truth).sum()))  # twice the largest standard error of an AUROC
        return float(candidate.findings.auroc() + (luck if candidate.is_validated else 0))

    return max(candidates, key=merit)


def _with_shared_thresholds(entries: list[CalibratedDisease]) -> list[CalibratedDisease]:
    in_force = one_for_each_query(entries)
    return [
        entry.model_copy(update={"thresholds": {key: in_force[entry.encoder_digest, key] for key in entry.thresholds}})
        for entry in entries
    ]


def _with_performance(calibration: Calibration, magda: Magda, plan: Plan, studies: LabelledStudies) -> Calibration:
    """By the very code that will serve it."""
    calibrated = magda.reconfigured(magda.tools, calibration)
    alarms = np.array([calibrated.present_diseases(study, plan) for study in studies.measured])
    entries = []
    for row, disease in enumerate(calibrated.route(plan, METHOD)):
        if disease.calibration not in calibration.diseases:
            continue
        assert disease.calibration
        known = studies.labels[:, row] != UNCERTAIN
        truth, flagged = studies.labels[known, row] == POSITIVE, alarms[known, row]
        counts = Counts(
            sensitivity=round(flagged[truth].mean(), 4),
            precision=round(truth[flagged].mean(), 4) if flagged.any() else None,
            positives=int(truth.sum()),
            cases=len(truth),
        )
        entries.append(disease.calibration.model_copy(update={"performance": counts, "related": disease.related}))
    return Calibration.model_validate(calibration.model_dump() | {"diseases": entries})
