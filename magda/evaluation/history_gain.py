"""What history adds, paired: the same cases with it and without it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from magda.evaluation.metrics import Outcomes, interval, tabulate
from magda.evaluation.run import Prediction, WithoutHistory

GROUPS: dict[str, Callable[[WithoutHistory], bool]] = {
    "any report": lambda _: True,
    "1 report": lambda earlier: earlier.reports == 1,
    "2 to 5 reports": lambda earlier: 2 <= earlier.reports <= 5,
    "6 or more reports": lambda earlier: earlier.reports >= 6,
    "latest within 30 days": lambda earlier: earlier.days <= 30,
    "latest over 30 days ago": lambda earlier: earlier.days > 30,
}


def history_gain(predictions: Sequence[Prediction], uncertain: str, resamples: int) -> dict[str, Any]:
    gains = {}
    for name, belongs in GROUPS.items():
        if chosen := [(each, each.earlier) for each in predictions if each.earlier and belongs(each.earlier)]:
            gains[name] = _gain(chosen, uncertain, resamples if name == "any report" else 0)
    return gains


def _gain(cases: list[tuple[Prediction, WithoutHistory]], uncertain: str, resamples: int) -> dict[str, Any]:
    after = Outcomes.of([each for each, _ in cases], uncertain)
    alone = [
        each.model_copy(update={"scores": each.scores | earlier.scores, "verdicts": each.verdicts | earlier.verdicts})
        for each, earlier in cases
    ]
    before = Outcomes.of(alone, uncertain)

    def macro_gain(rows: Any) -> Any:
        return (after.take(rows).figures() - before.take(rows).figures())[-2:-1]

    bounds = interval(macro_gain, [each.patient for each, _ in cases], resamples)
    new = after.truth & np.array([[label in earlier.unmentioned for label in after.labels] for _, earlier in cases])
    return {
        "cases": len(cases),
        **tabulate(["without", "with"], np.stack([before.figures()[-2], after.figures()[-2]])),
        **tabulate(["gain"], macro_gain(slice(None)), bounds),
        "new_disease": {"positives": int(new.sum())}
        | {
            name: float(each.flagged[new].mean())
            for name, each in (("sensitivity_without", before), ("sensitivity_with", after))
            if new.any()
        },
    }
