"""Which patients train, choose and test. It depends on the outcomes alone, so it is the same for every arm and seed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedKFold

from magda.datasets.cases import POSITIVE
from magda.errors import InputError
from magda.storage import digest
from magda.timeline.cohorts.cohort import Cohort

# With fewer patients of either outcome, a tenth of them is too few to test on.
ENOUGH, FOLDS = 200, 5


class Fold(NamedTuple):
    name: str
    train: frozenset[str]
    validation: frozenset[str]  # chooses the epoch; where empty, the last is kept
    held_out: frozenset[str]


@dataclass(frozen=True)
class Split:
    mode: str
    evaluated: str
    parts: Mapping[str, str]  # patient -> part or fold

    @property
    def digest(self) -> str:
        return digest(self.parts)

    def folds(self) -> list[Fold]:
        """The last one trains the model that is saved."""
        everyone, nobody = frozenset(self.parts), frozenset[str]()
        if self.mode == "by_patient":
            return [Fold("model", self._patients("train"), self._patients("val"), self._patients(self.evaluated))]
        folds = []
        for name in sorted(set(self.parts.values())):
            held_out = self._patients(name)
            folds.append(Fold(name, train=everyone - held_out, validation=nobody, held_out=held_out))
        return [*folds, Fold("model", train=everyone, validation=nobody, held_out=nobody)]

    def _patients(self, part: str) -> frozenset[str]:
        if patients := frozenset(patient for patient, name in self.parts.items() if name == part):
            return patients
        raise InputError(f"The {part} split is empty.")


def split_patients(cohort: Cohort, seed: int, evaluated: str | None, folds: int | None) -> Split:
    if cohort.parts:
        return Split("by_patient", evaluated or "test", cohort.parts)
    cases = [example.case for example in cohort.examples]
    patients = sorted({case.patient for case in cases})
    ever_positive = {case.patient for case in cases if POSITIVE in case.labels.values()}
    positive = np.array([patient in ever_positive for patient in patients])
    # With several labels, nearly everyone may have one of them.
    rarer = min(positive.sum(), (~positive).sum()) if len(cohort.labels) == 1 else positive.sum()
    if rarer < (folds or 2):
        raise InputError(f"Only {rarer} patients have the rarer outcome. It takes {folds or 2} or more.")
    if rarer >= ENOUGH and not folds:
        mode, names = "by_patient", ["test", "val", *["train"] * 8]
    elif evaluated:
        raise InputError("This cohort is cross-validated, so --eval-split cannot be honoured.")
    else:
        mode, evaluated = "cross_validation_by_patient", "out_of_fold"
        names = [f"fold{number + 1}" for number in range(folds or min(FOLDS, rarer))]
    drawn = StratifiedKFold(len(names), shuffle=True, random_state=seed).split(patients, positive)
    parts = {}
    for name, (_, rows) in zip(names, drawn, strict=True):
        for row in rows:
            parts[patients[row]] = name
    return Split(mode, evaluated or "test", parts)
