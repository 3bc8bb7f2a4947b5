"""Fit a calibration to a site's labelled cases, and measure what it then achieves on them."""

from dataclasses import replace

import numpy as np
from tqdm import tqdm

from magda.agents.diagnosis import diagnose, needed_support
from magda.agents.method import METHODS
from magda.agents.plan import Plan
from magda.agents.refinement import refine
from magda.agents.screening import Screened, Screening
from magda.calibration import CalibratedDisease, Calibration
from magda.datasets import Case, Dataset
from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.errors import InputError
from magda.evaluation.journal import in_parallel
from magda.evaluation.runner import check_labels, is_missing
from magda.evaluation.thresholds import LabelledFindings, fit_for_f1, fit_for_sensitivity, fit_psi
from magda.guidelines.model import name_key
from magda.llm.session import AnswerCache, LLMSession
from magda.odds import within_bounds
from magda.pipeline import Magda
from magda.reporting.report import Performance

METHOD = METHODS["compiled"]
FEWEST_CASES = 3  # of each kind, positive and negative


def calibrate(
    magda: Magda, plan: Plan, dataset: Dataset, sensitivity: float | None, urgent_sensitivity: float
) -> tuple[Calibration, int]:
    """Also returns how many cases were missing or refused."""
    if "test" in dataset.split:
        raise InputError("Thresholds must not be fitted on a test split. Choose --split val.")
    check_labels(dataset, plan)
    cases, screened = _screen(magda, plan, dataset)
    spelled = {name_key(label): label for label in dataset.labels}
    labels = np.array(
        [[case.labels.get(spelled.get(name_key(each.name), ""), UNCERTAIN) for each in plan.diseases] for case in cases]
    )
    evidence = {}
    for column, example in enumerate(screened[0]):
        known = labels[:, column] != UNCERTAIN
        truth = labels[known, column] == POSITIVE
        if example.can_be_judged and min(truth.sum(), (~truth).sum()) >= FEWEST_CASES:
            probabilities = np.array([[finding.probability for finding in each[column].assessed] for each in screened])
            roles = [finding.role for finding in example.assessed]
            evidence[column] = LabelledFindings(probabilities[known], roles, needed_support(example), truth)
    if not evidence:
        raise InputError(
            f"No assessable disease has {FEWEST_CASES} positive and {FEWEST_CASES} negative cases. Add more."
        )

    fitted, targets = dict(zip(evidence, fit_for_f1(list(evidence.values())), strict=True)), {}
    for column, each in evidence.items():
        target = max(urgent_sensitivity, sensitivity or 0) if plan.diseases[column].urgency == "urgent" else sensitivity
        targets[column] = f"sensitivity {target:.0%}" if target else "best F1"
        fitted[column] = fit_for_sensitivity(each, target) if target else fitted[column]
    thresholds = {column: [within_bounds(float(value)) for value in values] for column, values in fitted.items()}
    psi = within_bounds(fit_psi(list(evidence.values())))

    flagged = np.array([_final_verdicts(magda, plan, each, thresholds, psi) for each in screened])
    screening, diseases = Screening(magda.tool, plan, METHOD, None), []
    for column, each in evidence.items():
        disease, alarms = plan.diseases[column], flagged[labels[:, column] != UNCERTAIN, column]
        performance = Performance(
            sensitivity=round(alarms[each.truth].mean(), 4),
            precision=round(each.truth[alarms].mean(), 4) if alarms.any() else None,
            positives=int(each.truth.sum()),
            cases=len(each.truth),
        )
        by_key = dict(zip(screening.keys(screening.probes(disease)), thresholds[column], strict=True))
        diseases.append(
            CalibratedDisease(
                disease=disease.clinical_name, target=targets[column], thresholds=by_key, performance=performance
            )
        )
    calibration = Calibration(
        encoder=magda.encoder.facts.name,
        encoder_digest=magda.encoder.facts.digest,
        guidelines=plan.name,
        single_label=plan.single_label,
        data=f"{len(cases)} cases ({dataset.kind}, {dataset.split})",
        psi=psi,
        diseases=diseases,
    )
    return calibration, len(dataset.cases) - len(cases)


def _screen(magda: Magda, plan: Plan, dataset: Dataset) -> tuple[list[Case], list[list[Screened]]]:
    def attempt(case: Case) -> list[Screened] | None:
        try:
            return (
                None
                if is_missing(case)
                else Screening(magda.tool, plan, METHOD, None, magda.look(case.images).views).screen()
            )
        except InputError:
            return None

    results = tqdm(in_parallel(attempt, dataset.cases, magda.settings.workers), total=len(dataset.cases), unit=" cases")
    read = [(case, each) for each, case in zip(results, dataset.cases, strict=True) if each]
    if not read:
        raise InputError("Not one case could be read. Run `magda evaluate` on them to see why.")
    return [case for case, _ in read], [each for _, each in read]


def _final_verdicts(
    magda: Magda, plan: Plan, screened: list[Screened], thresholds: dict[int, list[float]], psi: float
) -> list[bool]:
    """What both agents would have said of one case under the new thresholds."""
    again = []
    for column, each in enumerate(screened):
        pairs = zip(each.assessed, thresholds.get(column) or [psi] * len(each.assessed), strict=True)
        changed = {
            finding.name: finding.model_copy(
                update={"threshold": t, "state": "present" if (finding.probability or 0) > t else "absent"}
            )
            for finding, t in pairs
        }
        again.append(replace(each, findings=[changed.get(finding.name, finding) for finding in each.findings]))
    session = LLMSession(magda.llm, AnswerCache())
    return [each.verdict == "present" for each in refine(plan, diagnose(again, METHOD, session), METHOD, session)]
