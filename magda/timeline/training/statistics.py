"""Figures over seeds and patients."""

import warnings
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from sklearn import config_context, metrics

from magda.datasets.cases import POSITIVE
from magda.evaluation.metrics import Outcomes, interval, ranking
from magda.evaluation.run import Prediction
from magda.reporting.report import TestMetrics
from magda.timeline.cohorts.cohort import Example

NAMES = ("auroc", "auprc", "brier", "log_loss")
BETTER = {"auroc": "greater", "auprc": "greater", "brier": "less", "log_loss": "less"}
RESAMPLES = 200
SUSPECT_RATIO = 1.5
Seeds = Sequence[Outcomes]  # one arm's runs, on the same cases


def macro(outcomes: Outcomes) -> NDArray[np.float64]:
    """Each of NAMES, averaged over the labels that have cases of both kinds."""
    by_label = []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for truth, scores, known in zip(outcomes.truth.T, outcomes.scores.T, outcomes.known.T, strict=True):
            truth, scores = truth[known], scores[known]
            if truth.any() and not truth.all():
                losses = metrics.brier_score_loss(truth, scores), metrics.log_loss(truth, scores)
                by_label.append([*ranking(truth, scores), *losses])
    return np.mean(by_label, 0) if by_label else np.full(len(NAMES), np.nan)


def over_seeds(values: NDArray[np.float64]) -> dict[str, dict[str, Any]]:
    """`values` is (seeds, NAMES). The interval is Student's, at 95%, and speaks of the seeds alone."""
    seeds = len(values)
    half: Any = stats.t.ppf(0.975, seeds - 1) * stats.sem(values) if seeds > 1 else np.full(len(NAMES), np.nan)
    return {
        name: {"mean": _json_number(values[:, column].mean()), "t_half_width": _json_number(half[column])}
        for column, name in enumerate(NAMES)
    }


def describe(
    runs: Seeds, patients: Sequence[str], baseline: Seeds | None, bootstrap: bool
) -> dict[str, dict[str, Any]]:
    """An arm's figures or, with a baseline on the same cases and seeds, its paired gain."""
    ours = np.array([macro(run) for run in runs])
    theirs = np.array([macro(run) for run in baseline]) if baseline else np.zeros_like(ours)
    figures = over_seeds(ours - theirs)
    draws = count()

    def drawn(rows: Any) -> NDArray[np.float64]:
        seed = next(draws) % len(runs)  # The seeds take turns, so that the interval holds their spread too.
        drawn_figures = macro(runs[seed].take(rows))
        return drawn_figures - macro(baseline[seed].take(rows)) if baseline else drawn_figures

    bounds = interval(drawn, patients, RESAMPLES if bootstrap else 0)
    for column, name in enumerate(NAMES):
        if bounds:
            figures[name]["patients_interval"] = [_json_number(end[column]) for end in bounds]
        if baseline and len(runs) > 1 and figures[name]["mean"] is not None:
            figures[name]["p"] = rank_sum_p(ours[:, column], theirs[:, column], BETTER[name])
    return figures


def rank_sum_p(ours: Any, theirs: Any, better: Any) -> float | None:
    """Wilcoxon's rank-sum test, by permutation: with few seeds and ties, the usual approximation overstates."""
    method = stats.PermutationMethod(rng=0)
    return _json_number(stats.mannwhitneyu(ours, theirs, alternative=better, method=method).pvalue)


def trials_of(predictions: Sequence[Prediction]) -> dict[str, TestMetrics]:
    outcomes = Outcomes.of(predictions)
    trials = {}
    for column, label in enumerate(outcomes.labels):
        truth, scores, known = outcomes.truth[:, column], outcomes.scores[:, column], outcomes.known[:, column]
        auroc, auprc = map(_json_number, ranking(truth[known], scores[known]))
        trials[label] = TestMetrics(cases=int(known.sum()), positives=int(truth.sum()), auroc=auroc, auprc=auprc)
    return trials


def note_availability(train: Sequence[Example]) -> dict[str, Any]:
    """If stays with a note end in death more often, or less, a model can gain from notes without reading them."""
    noted = np.array([any(event.modality == "text" for event in example.timeline) for example in train])
    died = np.array([POSITIVE in example.case.labels.values() for example in train])
    with warnings.catch_warnings(action="ignore"):
        with_note, without = died[noted].mean(), died[~noted].mean()
        ratio = with_note / without
    return {
        "share_with_note": _json_number(noted.mean()),
        "mortality_with_note": _json_number(with_note),
        "mortality_without_note": _json_number(without),
        "ratio": _json_number(ratio),
        "suspect": bool(ratio > SUSPECT_RATIO or ratio < 1 / SUSPECT_RATIO),
    }


def _json_number(value: float) -> float | None:
    return round(float(value), 6) if np.isfinite(value) else None
