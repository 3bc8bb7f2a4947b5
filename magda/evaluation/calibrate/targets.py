"""The operating point that a site wants for each disease, and the threshold that gives it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from scipy.stats import binom

from magda.calibration.reference import Column, cut_off
from magda.errors import InputError
from magda.evaluation.calibrate.known import Mask
from magda.guidelines.model import name_key
from magda.guidelines.plan import Plan, PlannedDisease

CONFIDENCE = 0.75  # At 0.9, the one hardest of twenty cases can double the alarms.
URGENT_SENSITIVITY = 0.8


@dataclass(frozen=True)
class Target:
    """With neither number, the best F1."""

    sensitivity: float | None = None
    alarms: float | None = None  # in 100 films
    is_chosen: bool = False  # by the site, and not by default

    def __str__(self) -> str:
        if self.alarms:
            return f"{self.alarms:g} alarms in 100 films"
        return f"sensitivity {self.sensitivity:.0%}" if self.sensitivity else "best F1"

    def threshold(self, log_odds: Column, truth: Mask) -> float:
        if self.alarms:
            return cut_off(log_odds, int(self.alarms / 100 * len(log_odds)))
        if self.sensitivity:
            # It catches so many of these cases that it probably reaches the sensitivity on new ones.
            positives = np.sort(log_odds[truth])[::-1]
            wanted = min(len(positives), int(binom.ppf(CONFIDENCE, len(positives), self.sensitivity)) + 1)
            return cut_off(log_odds, int((log_odds >= positives[wanted - 1]).sum()))
        # The peak of a counted F1 is mostly luck. The F1 that the probabilities promise is smooth.
        expected = np.sort(expit(log_odds))[::-1].cumsum()
        f1 = 2 * expected / (np.arange(1, len(expected) + 1) + expected[-1])
        return cut_off(log_odds, int(f1.argmax()) + 1)


@dataclass(frozen=True)
class Targets:
    sensitivity: float | None = None  # for every disease
    urgent_sensitivity: float | None = None
    by_disease: Sequence[tuple[str, Target]] = ()  # by its name or its clinical term

    def chosen_for(self, disease: PlannedDisease) -> Target | None:
        return next((target for name, target in self.by_disease if _is_named(disease, name)), None)

    def of(self, disease: PlannedDisease) -> Target:
        if chosen := self.chosen_for(disease):
            return chosen
        if disease.urgency != "urgent":
            return Target(self.sensitivity, is_chosen=bool(self.sensitivity))
        sensitivity = max(self.urgent_sensitivity or URGENT_SENSITIVITY, self.sensitivity or 0)
        return Target(sensitivity, is_chosen=bool(self.sensitivity or self.urgent_sensitivity))

    def check(self, plan: Plan) -> None:
        for disease in plan.diseases:
            if sum(_is_named(disease, name) for name, _ in self.by_disease) > 1:
                raise InputError(f"{disease.name} is given two operating points. Choose one.")
        for name, _ in self.by_disease:
            if not any(_is_named(disease, name) for disease in plan.diseases):
                names = ", ".join(disease.name for disease in plan.diseases)
                raise InputError(f"'{name[:80]}' is not a disease of {plan.name}. Choose from: {names}.")


def _is_named(disease: PlannedDisease, name: str) -> bool:
    return name_key(name) in map(name_key, (disease.name, disease.clinical_name))
