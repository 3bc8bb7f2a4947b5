"""The baseline that a network has to beat: a logistic regression for each label, on the same frozen vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

from magda.datasets.cases import UNCERTAIN
from magda.timeline.cohorts.cohort import Example
from magda.timeline.model.batches import Lookup
from magda.timeline.training.learner import labels_of

# One is chosen for all labels by validation loss; without validation patients, the first.
STRENGTHS = (3e-3, 1e-3, 1e-2)


def logistic_probabilities(
    train: Sequence[Example], validation: Sequence[Example], held_out: Sequence[Example], lookup: Lookup
) -> NDArray[np.float64]:
    everyone = [*train, *validation, *held_out]
    table = _features(everyone, lookup)
    scaler = StandardScaler().fit(table[: len(train)])
    table = scaler.transform(table)
    labels = labels_of(everyone)

    def fitted(strength: float) -> NDArray[np.float64]:
        columns = []
        for truth in labels[: len(train)].T:
            known = np.flatnonzero(truth != UNCERTAIN)
            if len(set(truth[known])) < 2:
                columns.append(np.full(len(table), float(truth[known].any())))
            else:
                model = LogisticRegression(alpha=1 / strength, max_iter=500).fit(table[known], truth[known])
                columns.append(model.predict_proba(table)[:, 1])
        return np.column_stack(columns)

    def loss(probabilities: NDArray[np.float64]) -> float:
        rows = slice(len(train), len(train) + len(validation))
        known = labels[rows] != UNCERTAIN
        return float(log_loss(labels[rows][known], probabilities[rows][known], labels=[0, 1]))

    best = min(map(fitted, STRENGTHS), key=loss) if validation else fitted(STRENGTHS[0])
    return best[len(train) + len(validation) :]


def _features(examples: Sequence[Example], lookup: Lookup) -> NDArray[np.float32]:
    """The image; the latest report, the mean of all reports and whether there is one."""
    columns = []
    for modality in ("image", "text"):
        found = [[lookup(event) for event in example.timeline if event.modality == modality] for example in examples]
        first_vector = next((vectors[0] for vectors in found if vectors), None)
        if first_vector is None:
            continue
        filled = [vectors or [np.zeros_like(first_vector)] for vectors in found]
        columns.append(np.stack([vectors[-1] for vectors in filled]))
        if modality == "text":
            columns.append(np.stack([np.mean(vectors, 0) for vectors in filled]))
            columns.append(np.array([[bool(vectors)] for vectors in found], np.float32))
    return np.hstack(columns)
