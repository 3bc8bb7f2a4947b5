"""Whether `probability`, `likely`, "No Finding" and `abnormal` mean what they say."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN
from magda.evaluation.metrics import Figures, Outcomes, interval, ranking, tabulate
from magda.evaluation.run import Prediction
from magda.guidelines.model import name_key
from magda.reporting.writer import NO_FINDING
from magda.verdicts import Verdict

BINS = 10
# Each figure's name in results.json, and in words
DESCRIPTIONS = {
    "calibration_error": "Expected calibration error",
    "likely_precision": '"Likely" is right',
    "likely_coverage": 'True cases that are called "likely"',
    "no_finding_of_abnormal": 'Abnormal films that get "No Finding"',
    "no_finding_of_normal": 'Normal films that get "No Finding"',
    "abnormal_auroc": 'AUROC of "abnormal"',
}


def certainty_figures(predictions: Sequence[Prediction], outcomes: Outcomes, resamples: int) -> dict[str, Any]:
    """The first three are pooled over the diseases of the macro mean. A figure that nothing defines is null."""
    is_disease = np.array([name_key(label) != name_key(NO_FINDING) for label in outcomes.labels])
    counted = outcomes.known & outcomes.in_macro & is_disease
    probabilities = np.array(
        [[each.probabilities.get(name) for name in outcomes.diseases] for each in predictions], float
    )
    likely = np.array([[name in each.likely for name in outcomes.diseases] for each in predictions])
    abnormal = np.array([each.abnormal for each in predictions])
    cleared = np.array([each.verdicts.get(NO_FINDING) is Verdict.PRESENT for each in predictions])
    abnormality = np.nan_to_num(np.array([each.abnormal_probability for each in predictions], float), nan=-1)
    has_probability = counted & ~np.isnan(probabilities)
    says_how_sure = bool(has_probability.any() or likely.any())

    def figures(rows: Any) -> Figures:
        truth, label = outcomes.truth[rows], abnormal[rows]
        with_probability, is_labelled = has_probability[rows], label != UNCERTAIN
        values = [
            calibration_error(truth[with_probability], probabilities[rows][with_probability]),
            _share(truth[counted[rows] & likely[rows]]),
            _share(likely[rows][counted[rows] & truth]) if says_how_sure else np.nan,
            _share(cleared[rows][label == POSITIVE]),
            _share(cleared[rows][label == NEGATIVE]),
            ranking(label[is_labelled] == POSITIVE, abnormality[rows][is_labelled])[0],
        ]
        return np.array([values])

    bounds = interval(figures, [each.patient for each in predictions], resamples)
    counts = {
        "probabilities": has_probability.sum(),
        "likely": (counted & likely).sum(),
        "true_cases": (counted & outcomes.truth).sum(),
        "abnormal_films": (abnormal == POSITIVE).sum(),
        "normal_films": (abnormal == NEGATIVE).sum(),
    }
    row = tabulate(["all"], figures(slice(None)), bounds, tuple(DESCRIPTIONS))["all"]
    return row | {"counts": {name: int(count) for name, count in counts.items()}}


def calibration_error(truth: NDArray[np.bool_], probabilities: NDArray[np.float64]) -> float:
    """The gap between probability and frequency in each of ten equal bins, weighted by the bin's share of cases."""
    if not len(truth):
        return np.nan
    bins = np.minimum((probabilities * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, probabilities - truth)).sum() / len(truth))


def _share(flags: NDArray[np.bool_]) -> float:
    return float(flags.mean()) if len(flags) else np.nan
