"""Accuracy from predictions. docs/evaluation.md says how unanswered cases and uncertain labels count."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from sklearn import config_context, metrics

from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.errors import InputError
from magda.evaluation.run import Prediction
from magda.guidelines.model import name_key

NAMES = ("f1", "precision", "recall", "specificity", "mcc", "auroc", "auprc")
Figures = NDArray[np.float64]  # rows: each label, then macro, then micro; columns: NAMES


@dataclass(frozen=True)
class Outcomes:
    """Arrays of (cases, labels)."""

    labels: list[str]
    known: NDArray[np.bool_]
    truth: NDArray[np.bool_]
    flagged: NDArray[np.bool_]
    cleared: NDArray[np.bool_]  # An unanswered case is neither flagged nor cleared.
    scores: NDArray[np.float64]  # -1 where there is none

    @classmethod
    def of(cls, predictions: Sequence[Prediction], uncertain: str = "ignore") -> Self:
        spelling = {name_key(name): name for name in {name for each in predictions for name in each.verdicts}}
        if not spelling:
            raise InputError(
                f"Not one case was diagnosed. The first was {predictions[0].status}: {predictions[0].detail}"
            )
        pairs = [(label, spelling[name_key(label)]) for label in predictions[0].labels if name_key(label) in spelling]
        if not pairs:
            raise InputError("No label of the data is a disease of the guidelines. See --guidelines.")
        truth = np.array([[each.labels[label] for label, _ in pairs] for each in predictions])
        verdicts = np.array([[each.verdicts.get(name, "") for _, name in pairs] for each in predictions])
        scores = np.array([[each.scores.get(name) for _, name in pairs] for each in predictions], float)
        return cls(
            [label for label, _ in pairs],
            (truth != UNCERTAIN) | (uncertain != "ignore"),
            (truth == POSITIVE) | ((truth == UNCERTAIN) & (uncertain == "positive")),
            verdicts == "present",
            verdicts == "absent",
            np.nan_to_num(scores, nan=-1),
        )

    def take(self, rows: Any) -> Self:
        return type(self)(
            self.labels, *(a[rows] for a in (self.known, self.truth, self.flagged, self.cleared, self.scores))
        )

    def always(self, flagged: NDArray[np.bool_]) -> Self:
        """The same answer for every case."""
        answers = np.broadcast_to(flagged, self.truth.shape)
        return replace(self, flagged=answers, cleared=~answers, scores=answers.astype(float))

    @property
    def rows(self) -> list[str]:
        return [*self.labels, "macro", "micro"]

    def figures(self) -> Figures:
        arrays = self.known, self.truth, self.flagged, self.cleared, self.scores
        with (
            warnings.catch_warnings(action="ignore"),
            config_context(assume_finite=True, skip_parameter_validation=True),
        ):
            each = np.array([_figures(*(a[:, column] for a in arrays)) for column in range(len(self.labels))])
            return np.vstack([each, np.nanmean(each, 0), _figures(*(a.ravel() for a in arrays))])


def _figures(known: Any, *arrays: Any) -> list[float]:
    """Undefined, and so left out of the macro mean, for a label with no positive case."""
    truth, flagged, cleared, scores = (array[known] for array in arrays)
    if not truth.any():
        return [np.nan] * len(NAMES)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, flagged, average="binary", zero_division=0
    )
    return [
        *(f1, precision, recall, cleared[~truth].mean(), metrics.matthews_corrcoef(truth, flagged)),
        *ranking(truth, scores),
    ]


def ranking(truth: Any, scores: Any) -> tuple[float, float]:
    """AUROC and AUPRC; undefined without cases of both kinds, or without any score."""
    if not truth.any() or truth.all() or scores.max() < 0:
        return np.nan, np.nan
    return metrics.roc_auc_score(truth, scores), metrics.average_precision_score(truth, scores)


def interval(
    statistic: Callable[[Any], Figures], patients: Sequence[str], resamples: int
) -> tuple[Figures, Figures] | None:
    """95% bounds of `statistic(rows)`. Patients are drawn whole, since one patient's studies resemble each other."""
    rows_of: dict[str, list[int]] = {}
    for row, patient in enumerate(patients):
        rows_of.setdefault(patient, []).append(row)
    groups = list(rows_of.values())
    if not resamples or len(groups) < 2:
        return None
    with warnings.catch_warnings(action="ignore"):
        result = stats.bootstrap(
            (np.arange(len(groups)),),
            lambda drawn: statistic([row for group in drawn for row in groups[group]]),
            n_resamples=resamples,
            vectorized=False,
            method="percentile",
            rng=0,
        )
        # A rare label can be missing from a draw, which SciPy's own bounds would not survive.
        low, high = np.nanpercentile(result.bootstrap_distribution, [2.5, 97.5], axis=-1)
    return low, high


def tabulate(
    rows: Sequence[str], figures: Figures, bounds: tuple[Figures, Figures] | None = None
) -> dict[str, dict[str, Any]]:
    def plain(value: float) -> float | None:
        return None if np.isnan(value) else round(float(value), 6)

    return {
        row: {name: plain(figures[r, c]) for c, name in enumerate(NAMES)}
        | (
            {"intervals": {name: [plain(end[r, c]) for end in bounds] for c, name in enumerate(NAMES)}}
            if bounds
            else {}
        )
        for r, row in enumerate(rows)
    }
