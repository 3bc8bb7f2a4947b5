"""How a calibration does on cases that it was not fitted to, by the very code that will serve it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from magda.calibration.model import NEARLY_ALL, Calibration, Figures, Share
from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.errors import InputError
from magda.evaluation.calibrate.fit import Fitter
from magda.evaluation.calibrate.known import METHOD, Known, Mask
from magda.guidelines.plan import Plan
from magda.service import Magda

FOLDS = 5


@dataclass(frozen=True)
class HeldOut:
    """Each study as judged by a calibration that was fitted without its patient."""

    alarms: Mask  # (studies, the plan's diseases)
    probabilities: NDArray[np.float64]  # likewise; NaN where there is none
    looks_normal: Mask  # (studies,): it has no disease, and does not look abnormal


def hold_out(magda: Magda, plan: Plan, known: Known, fitter: Fitter) -> HeldOut:
    folds = _folds(known)
    shape = known.labels.shape
    held_out = HeldOut(np.zeros(shape, bool), np.full(shape, np.nan), np.zeros(len(folds), bool))
    for fold in np.unique(folds):
        without_fold = magda.reconfigured(magda.tools, fitter.fit(folds != fold))
        for row in np.flatnonzero(folds == fold).tolist():
            interpretation = without_fold.conclude(known.measured[row], plan)
            decisions = [conclusion.decision for conclusion in interpretation.conclusions]
            held_out.alarms[row] = [decision.is_present for decision in decisions]
            held_out.probabilities[row] = [each.estimate.probability if each.estimate else np.nan for each in decisions]
            held_out.looks_normal[row] = not (held_out.alarms[row].any() or interpretation.film.looks_abnormal)
    return held_out


def _folds(known: Known) -> NDArray[np.int_]:
    """Patients are dealt out in the order of their labels, so that a rare disease's cases are spread out."""
    positive = known.labels == POSITIVE
    by_rarity = positive[:, np.argsort(positive.sum(0), kind="stable")]
    rows = sorted(range(len(positive)), key=lambda row: (by_rarity[row].tolist(), known.patients[row]), reverse=True)
    fold_of = {
        patient: place % FOLDS for place, patient in enumerate(dict.fromkeys(known.patients[row] for row in rows))
    }
    return np.array([fold_of[patient] for patient in known.patients])


def with_figures(calibration: Calibration, magda: Magda, plan: Plan, known: Known, held_out: HeldOut) -> Calibration:
    fitted = {entry.disease: entry for entry in calibration.diseases}
    entries = {}
    for row, disease in enumerate(magda.reconfigured(magda.tools, calibration).route(plan, METHOD)):
        name = disease.planned.clinical_name
        if not disease.calibration or disease.calibration is not fitted.get(name):
            continue
        figures = figures_of(held_out.alarms[:, row], known.labels[:, row], known.source)
        if figures.specificity.value < 1 - NEARLY_ALL:
            raise InputError(
                f"At {disease.calibration.target}, {disease.planned.name} would be flagged on nearly every film. "
                "Choose a lower sensitivity for it, or check its labels."
            )
        entries[name] = disease.calibration.model_copy(update={"performance": figures, "related": disease.related})
    return Calibration(**dict(calibration) | {"diseases": list(entries.values())})


def figures_of(all_alarms: Mask, labels: NDArray[np.int_], source: str) -> Figures:
    """Of the studies whose label is known."""
    is_known = labels != UNCERTAIN
    alarms, truth = all_alarms[is_known], labels[is_known] == POSITIVE
    return Figures(
        source=source,
        cases=len(truth),
        positives=int(truth.sum()),
        sensitivity=share_of(alarms[truth]),
        specificity=share_of(~alarms[~truth]),
        alarms=share_of(alarms),
        precision=round(truth[alarms].mean(), 4) if alarms.any() else None,
    )


def share_of(outcomes: Mask) -> Share:
    low, high = binomtest(int(outcomes.sum()), len(outcomes)).proportion_ci(method="wilson")
    return Share(value=round(outcomes.mean(), 4), low=round(low, 4), high=round(high, 4))
