"""Thresholds for a disease's findings, with few enough free numbers to survive a handful of cases.

All of its findings share one number: the share of cases that each is seen in. That gives every finding a threshold
of its own, at that quantile of its probabilities.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from magda.agents.screening.evidence import observe
from magda.agents.screening.routed import ROLE_WEIGHTS, RoutedDisease
from magda.agents.tally import suffices
from magda.evaluation.calibrate.known import Mask
from magda.guidelines.model import Role
from magda.tools.measured import MeasuredStudy
from magda.tools.protocol import Tool

Floats = NDArray[np.float64]

MOST_STEPS = 500


@dataclass(frozen=True)
class Findings:
    """One tool's, for one disease."""

    probabilities: Floats  # (cases, findings); a row is NaN if a finding's place could not be outlined
    roles: Sequence[Role]
    needed: int

    @classmethod
    def of(cls, disease: RoutedDisease, tool: Tool, studies: Sequence[MeasuredStudy]) -> Self:
        findings = disease.findings_of(tool)
        probabilities = np.full((len(studies), len(findings)), np.nan)
        for row, study in enumerate(studies):
            observations = observe(findings, study.views)
            if len(observations) == len(findings):
                probabilities[row] = [observation.probability for observation in observations]
        needed = min(disease.planned.sufficient, sum(finding.in_favour for finding in findings))
        return cls(probabilities, [finding.role for finding in findings], needed)

    @property
    def is_assessed(self) -> Mask:
        return np.asarray(~np.isnan(self.probabilities).any(1))

    def __getitem__(self, rows: Mask) -> Self:
        return type(self)(self.probabilities[rows], self.roles, self.needed)

    def verdicts(self, thresholds: Any) -> Mask:
        seen = self.probabilities > thresholds
        decisive, support, against = (seen[:, np.equal(self.roles, role)].sum(1) for role in ROLE_WEIGHTS)
        present: Mask = suffices(decisive, support, against, self.needed)
        return present

    def thresholds_flagging(self, cases: float) -> Floats:
        """Those at which the guideline's rule flags about this many."""
        return np.asarray(min(self._ladder(), key=lambda step: abs(self.verdicts(step).sum() - cases)))

    def _ladder(self) -> Floats:
        """Thresholds (steps, findings) from strict to lenient, each midway between two cases."""
        ordered = -np.sort(-self.probabilities, 0)
        steps = (ordered[:-1] + ordered[1:]) / 2
        # A finding against counts in its top tenth only, whatever the step, so that a lenient step really is lenient.
        against = np.equal(self.roles, "against")
        steps[:, against] = np.quantile(self.probabilities[:, against], 0.9, axis=0)
        return np.asarray(steps[np.linspace(0, len(steps) - 1, min(len(steps), MOST_STEPS)).round().astype(int)])


def fit_psi(diseases: Sequence[tuple[Findings, Mask]]) -> float:
    """The one threshold for all findings that gives the best macro F1."""

    def f1(flagged: Mask, truth: Mask) -> float:
        return float(2 * (flagged & truth).sum() / max(1, int(flagged.sum() + truth.sum())))

    everything = np.concatenate([findings.probabilities.ravel() for findings, _ in diseases])
    candidates = np.quantile(everything, np.linspace(0.01, 0.99, 99))
    return float(max(candidates, key=lambda psi: sum(f1(each.verdicts(psi), truth) for each, truth in diseases)))
