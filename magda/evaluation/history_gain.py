"""What history adds, paired: the same cases with it and without it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from magda.evaluation.metrics import Outcomes, interval, tabulate
from magda.evaluation.run import Prediction, WithoutHistory

MACRO_ROW = -2  # of Outcomes.figures()
GROUPS: dict[str, Callable[[WithoutHistory], bool]] = {
    "any report": lambda _: True,
    "1 report": lambda earlier: earlier.reports == 1,
    "2 to 5 reports": lambda earlier: 2 <= earlier.reports <= 5,
    "6 or more reports": lambda earlier: earlier.reports >= 6,
    "latest within 30 days": lambda earlier: earlier.days <= 30,
    "latest over 30 days ago": lambda earlier: earlier.days > 30,
}


def history_gain(predictions: Sequence[Prediction], uncertain: str, resamples: int) -> dict[str, Any]:
    with_history = [(prediction, prediction.earlier) for prediction in predictions if prediction.earlier]
    gains = {}
    for name, belongs in GROUPS.items():
        chosen = [(prediction, earlier) for prediction, earlier in with_history if belongs(earlier)]
        if chosen:
            gains[name] = _gain(chosen, uncertain, resamples if name == "any report" else 0)
    return gains


def _gain(cases: list[tuple[Prediction, WithoutHistory]], uncertain: str, resamples: int) -> dict[str, Any]:
    predictions = [prediction for prediction, _ in cases]
    after = Outcomes.of(predictions, uncertain)
    before = Outcomes.of([_without_history(prediction, earlier) for prediction, earlier in cases], uncertain)

    def macro_gain(rows: Any) -> Any:
        gain = after.take(rows).figures() - before.take(rows).figures()
        return gain[[MACRO_ROW]]

    bounds = interval(macro_gain, [prediction.patient for prediction in predictions], resamples)
    unmentioned = np.array([[label in earlier.unmentioned for label in after.labels] for _, earlier in cases])
    new = after.truth & unmentioned
    new_disease: dict[str, float] = {"positives": int(new.sum())}
    if new.any():
        new_disease["sensitivity_without"] = float(before.flagged[new].mean())
        new_disease["sensitivity_with"] = float(after.flagged[new].mean())
    macro_figures = np.stack([before.figures()[MACRO_ROW], after.figures()[MACRO_ROW]])
    return {
        "cases": len(cases),
        **tabulate(["without", "with"], macro_figures),
        **tabulate(["gain"], macro_gain(slice(None)), bounds),
        "new_disease": new_disease,
    }


def _without_history(prediction: Prediction, earlier: WithoutHistory) -> Prediction:
    scores = prediction.scores | earlier.scores
    verdicts = prediction.verdicts | earlier.verdicts
    return prediction.model_copy(update={"scores": scores, "verdicts": verdicts})
