"""Choose the history agent's weights on NIH's validation images.

python -m benchmarks.history_weights NIH_FOLDER
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from magda import Magda
from magda.agents.history.records import Weights, read_records
from magda.datasets import read_dataset
from magda.datasets.histories import with_histories
from magda.history.reader import read_history
from magda.tools import Concept
from magda.tools.compact.concepts import CONCEPTS

SCORE_SHIFTS = (5, 7, 9, 12)
WEIGHTS = [Weights(*values) for values in product((0.4, 0.55, 0.7), (0.7, 0.85), (0.3, 1), (0.5, 0.75))]


def film_log_odds(magda, case):
    (tool,) = magda.tools
    view = magda.measure(case.images, override_gate=True).measured.views[0]
    return tool.answer(view.measurements[tool.info.name], [Concept(name) for name in CONCEPTS])


def strengths(diseases, history, weights):
    return [record.strength for record in read_records(diseases, history, weights).diseases]


if __name__ == "__main__":
    magda = Magda(encoder="compact")
    plan = magda.named_plan("nih")
    diseases = [plan.diseases[plan.row_of(label)] for label in CONCEPTS.values()]
    dataset = with_histories(read_dataset(Path(sys.argv[1]), "val"))
    cases = [case for case in dataset.cases if case.history["events"]]
    truth = [[case.labels[label] for label in CONCEPTS.values()] for case in cases]
    histories = [read_history(case.history) for case in cases]
    film = np.array([film_log_odds(magda, case) for case in cases])
    print(f"{len(cases)} images alone: {roc_auc_score(truth, film):.4f}, {average_precision_score(truth, film):.4f}")

    results = []
    max_shift = magda.tools[0].info.max_history_shift
    for weights in WEIGHTS:
        shifts = max_shift * np.array([strengths(diseases, history, weights) for history in histories])
        for score_shift in SCORE_SHIFTS:
            scores = film + score_shift * shifts
            results.append((roc_auc_score(truth, scores), average_precision_score(truth, scores), weights, score_shift))
    results.sort(key=lambda result: result[0] + result[1], reverse=True)
    for auroc, auprc, weights, score_shift in results[:12]:
        print(f"{auroc:.4f}, {auprc:.4f}: {weights}, SCORE_SHIFT {score_shift}")
