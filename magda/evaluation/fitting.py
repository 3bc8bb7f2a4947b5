"""Choose thresholds from labelled probabilities, with few enough free numbers to survive a handful of cases.

All of a disease's findings share one number: the share of cases that each is seen in. That gives every finding a
threshold of its own, at that quantile of its probabilities.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.special import logit
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

from magda.agents.screening.routed import ROLE_WEIGHTS
from magda.agents.tally import suffices
from magda.guidelines.model import Role

Floats = NDArray[np.float64]

# How many times its prevalence a disease may be flagged
MULTIPLES = np.geomspace(0.5, 8, 49)
# With this many positive cases, a disease's own F1 curve counts as much as the mean curve of all diseases.
SHRINKAGE_CASES = 100
MOST_STEPS = 2000
CONFIDENCE = 0.75  # At 0.9, the one hardest of twenty cases can double the alarms.


@dataclass(frozen=True)
class LabelledFindings:
    """One disease over the labelled cases."""

    probabilities: Floats  # (cases, assessed findings)
    roles: Sequence[Role]
    needed: int
    truth: NDArray[np.bool_]

    def verdicts(self, thresholds: Any) -> NDArray[np.bool_]:
        seen = self.probabilities > thresholds
        decisive, support, against = (seen[:, np.equal(self.roles, role)].sum(1) for role in ROLE_WEIGHTS)
        present: NDArray[np.bool_] = suffices(decisive, support, against, self.needed)
        return present

    def f1(self, thresholds: Any) -> float:
        flagged = self.verdicts(thresholds)
        return float(2 * (flagged & self.truth).sum() / max(1, flagged.sum() + self.truth.sum()))

    def auroc(self) -> float:
        """Of the findings' log-odds, weighted as in a disease's score."""
        weights = np.array([ROLE_WEIGHTS[role] for role in self.roles])
        return float(roc_auc_score(self.truth, logit(self.probabilities) @ weights))

    @cached_property
    def ladder(self) -> Floats:
        """Thresholds (steps, findings) from strict to lenient, each midway between two cases."""
        ordered = -np.sort(-self.probabilities, 0)
        steps = np.vstack([(ordered[:-1] + ordered[1:]) / 2, ordered[-1:] / 2])
        # A finding against counts in its top tenth only, whatever the step, so that a lenient step really is lenient.
        against = np.equal(self.roles, "against")
        steps[:, against] = np.quantile(self.probabilities[:, against], 0.9, axis=0)
        return np.asarray(steps[np.linspace(0, len(steps) - 1, min(len(steps), MOST_STEPS)).round().astype(int)])

    @cached_property
    def at_multiples(self) -> Floats:
        flagged = np.array([self.verdicts(step).sum() for step in self.ladder])
        return np.asarray(self.ladder[np.abs(flagged - MULTIPLES[:, None] * self.truth.sum()).argmin(1)])


def fit_psi(diseases: Sequence[LabelledFindings]) -> float:
    """The one threshold for all findings that gives the best macro F1."""
    everything = np.concatenate([disease.probabilities.ravel() for disease in diseases])
    candidates = np.quantile(everything, np.linspace(0.01, 0.99, 99))
    return float(max(candidates, key=lambda psi: sum(disease.f1(psi) for disease in diseases)))


def fit_for_f1(diseases: Sequence[LabelledFindings]) -> list[Floats]:
    """The peak of a raw F1 curve is mostly luck, so each is smoothed and drawn towards the mean of all."""
    curves = gaussian_filter1d(
        [[disease.f1(step) for step in disease.at_multiples] for disease in diseases], 4, mode="nearest"
    )
    weight = np.array([disease.truth.sum() / (disease.truth.sum() + SHRINKAGE_CASES) for disease in diseases])
    blended = weight[:, None] * curves + (1 - weight[:, None]) * np.average(curves, 0, weight)
    return [disease.at_multiples[best] for disease, best in zip(diseases, blended.argmax(1), strict=True)]


def fit_for_sensitivity(disease: LabelledFindings, sensitivity: float) -> Floats:
    """The strictest step that catches so many of these cases that it probably reaches `sensitivity` on new ones."""
    positives = int(disease.truth.sum())
    wanted = min(positives, binom.ppf(CONFIDENCE, positives, sensitivity) + 1)
    enough = (step for step in disease.ladder if (disease.verdicts(step) & disease.truth).sum() >= wanted)
    return np.asarray(next(enough, disease.ladder[-1]))
