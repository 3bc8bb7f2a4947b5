"""A run's results, and the paired comparison of two runs."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magda.datasets.nih import GROUPS
from magda.errors import InputError
from magda.evaluation.history_gain import history_gain
from magda.evaluation.metrics import NAMES, Outcomes, interval, tabulate
from magda.evaluation.run import Prediction, read_run
from magda.reporting.report import DISCLAIMER
from magda.storage import write_atomically
from magda.tables import csv_line


def _age_band(prediction: Prediction) -> str:
    bands = ((18, "under 18"), (40, "18 to 39"), (60, "40 to 59"), (80, "60 to 79"), (float("inf"), "80 and over"))
    return next((name for end, name in bands if prediction.age is not None and prediction.age < end), "")


SLICES: dict[str, Callable[[Prediction], str]] = {
    "sex": lambda each: each.sex,
    "age": _age_band,
    "view": lambda each: each.view,
    "race": lambda each: each.race,
}


def slices(predictions: Sequence[Prediction]) -> dict[str, NDArray[np.bool_]]:
    return {
        f"{name} {value}": np.array([key(each) == value for each in predictions])
        for name, key in SLICES.items()
        for value in sorted(set(map(key, predictions)) - {""})
    }


def score(predictions: Sequence[Prediction], single_label: bool, uncertain: str, resamples: int) -> dict[str, Any]:
    outcomes = Outcomes.of(predictions, uncertain)
    bounds = interval(lambda rows: outcomes.take(rows).figures(), [each.patient for each in predictions], resamples)
    figures = tabulate(outcomes.rows, outcomes.figures(), bounds)
    answered = np.array([each.status == "ok" for each in predictions])
    undetermined = ~outcomes.flagged & ~outcomes.cleared & answered[:, None]
    for column, label in enumerate(outcomes.labels):
        figures[label] |= {
            "positives": int(outcomes.truth[:, column].sum()),
            "undetermined": int(undetermined[:, column].sum()),
        }
    statuses = Counter(each.status for each in predictions)
    commonest = np.argsort(-outcomes.truth.sum(0), kind="stable").argsort() < 5
    baselines = {"always yes": np.ones_like(commonest), "the five commonest labels": commonest}
    results = {
        "cases": {"total": len(predictions)}
        | {status: statuses[status] for status in ("ok", "refused", "missing")}
        | {"with undetermined": int(undetermined.any(1).sum())},
        "uncertain_labels": uncertain,
        "labels_without_a_disease": [label for label in predictions[0].labels if label not in outcomes.labels],
        "macro": figures.pop("macro"),
        "micro": figures.pop("micro"),
        "diseases": figures,
        "baselines": {name: _overall(outcomes.always(flagged)) for name, flagged in baselines.items()},
        "slices": {
            name: {"cases": int(chosen.sum())} | _overall(outcomes.take(chosen))
            for name, chosen in slices(predictions).items()
        },
        "disclaimer": DISCLAIMER,
    }
    if gains := history_gain(predictions, uncertain, resamples):
        results["history"] = gains
    if single_label:
        recalls = {
            group: [figures.get(label, {}).get("recall") for label in labels] for group, labels in GROUPS.items()
        }
        known = {group: [recall for recall in each if recall is not None] for group, each in recalls.items()}
        results["accuracy"] = {group: float(np.mean(each)) if each else None for group, each in known.items()}
    return results


def _overall(outcomes: Outcomes) -> dict[str, dict[str, Any]]:
    return tabulate(["macro", "micro"], outcomes.figures()[-2:])


def zero_shot_text(results: dict[str, Any]) -> str:
    if results["zero_shot"]:
        return f"Zero-shot: {results['encoder']} was not trained on disease labels."
    return (
        f"Not zero-shot: the evidence of {results['encoder']} comes from training on disease labels, at least in part."
    )


def rows_of(results: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {**results["diseases"], "macro": results["macro"], "micro": results["micro"]}


def write_results(folder: Path, results: dict[str, Any]) -> None:
    write_atomically(folder / "results.json", json.dumps(results, indent=2))
    lines = [
        ["label", "positives", "undetermined", *(f"{name}{end}" for name in NAMES for end in ("", "_low", "_high"))]
    ]
    for label, row in rows_of(results).items():
        cells = [cell for name in NAMES for cell in (row[name], *row.get("intervals", {}).get(name, (None, None)))]
        lines.append([label, row.get("positives"), row.get("undetermined"), *cells])  # type: ignore[list-item]
    write_atomically(folder / "results.csv", "".join(map(csv_line, lines)))


def compare(first: Path, second: Path, uncertain: str, resamples: int) -> dict[str, Any]:
    """The second run's figures minus the first's, on their common cases and labels, with paired intervals."""
    runs = [{each.case: each for each in read_run(folder)[1]} for folder in (first, second)]
    common = [case for case in runs[0] if case in runs[1]]
    if not common:
        raise InputError("The two runs have no case in common.")
    if any(runs[0][case].labels != runs[1][case].labels for case in common):
        raise InputError("The two runs have different labels for the same cases, so they cannot be paired.")
    shared = set.intersection(*(set(Outcomes.of(list(run.values())).labels) for run in runs))
    before, after = (
        Outcomes.of(
            [
                run[case].model_copy(update={"labels": {k: v for k, v in run[case].labels.items() if k in shared}})
                for case in common
            ],
            uncertain,
        )
        for run in runs
    )
    patients = [runs[0][case].patient for case in common]
    bounds = interval(lambda rows: after.take(rows).figures() - before.take(rows).figures(), patients, resamples)
    difference = tabulate(before.rows, after.figures() - before.figures(), bounds)
    return {"common_cases": len(common), "first": _overall(before), "second": _overall(after), "difference": difference}
