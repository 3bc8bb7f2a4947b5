"""Choose the history agent's weights on NIH's validation images.

python -m benchmarks.history_weights NIH_FOLDER
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from magda import Magda
from magda.agents.history import HistoryAgent, Weights
from magda.datasets import read_dataset
from magda.datasets.histories import with_histories
from magda.history.reader import read_history

if __name__ == "__main__":
    magda = Magda(encoder="compact")
    cases = [case for case in with_histories(read_dataset(Path(sys.argv[1]), "val")).cases if case.history["events"]]
    truth, histories = [list(case.labels.values()) for case in cases], [read_history(case.history) for case in cases]
    image = np.array([magda.measure(case.images, override_gate=True).views[0][1].vector for case in cases])
    diseases, results = magda.named_plan("nih").diseases, []
    print(f"{len(cases)} images alone: {roc_auc_score(truth, image):.4f}, {average_precision_score(truth, image):.4f}")
    for shape in product((0.4, 0.55, 0.7), (0.7, 0.85), (0.3, 1), (0.5, 0.75)):
        agents = (
            HistoryAgent(diseases, each, magda.tools[0].info.max_history_shift, Weights(*shape, score=1))
            for each in histories
        )
        thresholds, shifts = np.array([agent.leanings() for agent in agents]).transpose(2, 0, 1)
        for score in (4, 6, 8, 11):
            scores = image + thresholds + score * shifts
            results.append(
                (roc_auc_score(truth, scores), average_precision_score(truth, scores), Weights(*shape, score))
            )
    for auroc, auprc, weights in sorted(results, key=lambda each: -each[0] - each[1])[:12]:
        print(f"{auroc:.4f}, {auprc:.4f}: {weights}")
