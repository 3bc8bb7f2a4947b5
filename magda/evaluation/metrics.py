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
    diseases: list[str]  # the labels, as the predictions spell them
    in_macro: NDArray[np.bool_]  # for each label. It is settled on all the cases, so every resample has the same.
    known: NDArray[np.bool_]
    truth: NDArray[np.bool_]
    flagged: NDArray[np.bool_]
    cleared: NDArray[np.bool_]  # An unanswered case is neither flagged nor cleared.
    scores: NDArray[np.float64]  # -1 where there is none

    @classmethod
    def of(cls, predictions: Sequence[Prediction], uncertain: str = "ignore", min_positives: int = 0) -> Self:
        diagnosed = {name for prediction in predictions for name in prediction.verdicts}
        spelling = {name_key(name): name for name in diagnosed}
        if not spelling:
            raise InputError(
                f"Not one case was diagnosed. The first was {predictions[0].status}: {predictions[0].detail}"
            )
        labels = [label for label in predictions[0].labels if name_key(label) in spelling]
        if not labels:
            raise InputError("No label of the data is a disease of the guidelines. See --guidelines.")
        diseases = [spelling[name_key(label)] for label in labels]
        truth = np.array([[prediction.labels[label] for label in labels] for prediction in predictions])
        verdicts = np.array([[prediction.verdicts.get(name, "") for name in diseases] for prediction in predictions])
        scores = np.array([[prediction.scores.get(name) for name in diseases] for prediction in predictions], float)
        positive = (truth == POSITIVE) | ((truth == UNCERTAIN) & (uncertain == "positive"))
        return cls(
            labels=labels,
            diseases=diseases,
            in_macro=positive.sum(0) >= min_positives,
            known=(truth != UNCERTAIN) | (uncertain != "ignore"),
            truth=positive,
            flagged=verdicts == "present",
            cleared=verdicts == "absent",
            scores=np.nan_to_num(scores, nan=-1),
        )

    def take(self, rows: Any) -> Self:
        return replace(
            self,
            known=self.known[rows],
            truth=self.truth[rows],
            flagged=self.flagged[rows],
            cleared=self.cleared[rows],
            scores=self.scores[rows],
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
            by_label = []
            for column in range(len(self.labels)):
                by_label.append(_figures(*(array[:, column] for array in arrays)))
            macro = np.nanmean(np.array(by_label)[self.in_macro], 0)
            micro = _figures(*(array.ravel() for array in arrays))
            return np.vstack([*by_label, macro, micro])


def _figures(known: Any, truth: Any, flagged: Any, cleared: Any, scores: Any) -> list[float]:
    """Undefined, and so left out of the macro mean, for a label with no positive case."""
    truth, flagged, cleared, scores = truth[known], flagged[known], cleared[known], scores[known]
    if not truth.any():
        return [np.nan] * len(NAMES)
    # From the counts, since scikit-learn's checks of its input would take most of a bootstrap's time.
    hits, alarms, positives = (truth & flagged).sum(), flagged.sum(), truth.sum()
    precision, recall, f1 = hits / max(alarms, 1), hits / positives, 2 * hits / (alarms + positives)
    specificity = cleared[~truth].mean()
    mcc = np.nan_to_num(np.corrcoef(truth, flagged)[0, 1])
    auroc, auprc = ranking(truth, scores)
    return [f1, precision, recall, specificity, mcc, auroc, auprc]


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
    rows: Sequence[str], figures: Figures, bounds: tuple[Figures, Figures] | None = None, names: Sequence[str] = NAMES
) -> dict[str, dict[str, Any]]:
    def plain(value: float) -> float | None:
        return None if np.isnan(value) else round(float(value), 6)

    table = {}
    for row, row_name in enumerate(rows):
        cells: dict[str, Any] = {name: plain(figures[row, column]) for column, name in enumerate(names)}
        if bounds:
            low, high = bounds
            cells["intervals"] = {
                name: [plain(low[row, column]), plain(high[row, column])] for column, name in enumerate(names)
            }
        table[row_name] = cells
    return table
