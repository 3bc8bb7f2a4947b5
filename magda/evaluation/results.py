"""A run's results, and the paired comparison of two runs."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magda.datasets.nih import GROUPS
from magda.errors import InputError
from magda.evaluation.certainty import certainty_figures
from magda.evaluation.history_gain import history_gain
from magda.evaluation.metrics import NAMES, Outcomes, interval, tabulate
from magda.evaluation.run import Prediction, read_run
from magda.reporting.report import DISCLAIMER
from magda.storage import write_atomically
from magda.tables import csv_line


def _age_band(prediction: Prediction) -> str:
    bands = ((18, "under 18"), (40, "18 to 39"), (60, "40 to 59"), (80, "60 to 79"), (float("inf"), "80 and over"))
    return next((name for end, name in bands if prediction.age is not None and prediction.age < end), "")


FROM_REPORTS = "Labels were machine-read from the reports, so the figures include that reading's errors."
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


def score(
    predictions: Sequence[Prediction],
    single_label: bool,
    uncertain: str,
    resamples: int,
    min_positives: int = 0,
    readers: Mapping[str, Sequence[Prediction]] | None = None,
) -> dict[str, Any]:
    outcomes = Outcomes.of(predictions, uncertain, min_positives)
    if not outcomes.in_macro.any():
        raise InputError(
            f"No disease has {min_positives} positive cases; the most is {outcomes.truth.sum(0).max()}. "
            "Lower --min-positives."
        )
    figures = _with_intervals(outcomes, predictions, resamples)
    answered = np.array([each.status == "ok" for each in predictions])
    undetermined = ~outcomes.flagged & ~outcomes.cleared & answered[:, None]
    for column, label in enumerate(outcomes.labels):
        figures[label] |= {
            "positives": int(outcomes.truth[:, column].sum()),
            "undetermined": int(undetermined[:, column].sum()),
            "misses": int((outcomes.truth & ~outcomes.flagged)[:, column].sum()),
            "false_alarms": int((outcomes.known & ~outcomes.truth & outcomes.flagged)[:, column].sum()),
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
        "min_positives": min_positives,
        "labels_in_macro": _labels_in_macro(outcomes),
        "macro": figures.pop("macro"),
        "micro": figures.pop("micro"),
        "diseases": figures,
        "certainty": certainty_figures(predictions, outcomes, resamples),
        "baselines": {name: _overall(outcomes.always(flagged)) for name, flagged in baselines.items()},
        "slices": {
            name: {"cases": int(chosen.sum())} | _overall(outcomes.take(chosen))
            for name, chosen in slices(predictions).items()
        },
        "disclaimer": DISCLAIMER,
    }
    if readers:
        results["readers"] = {
            name: _score_reader(_only(readings, outcomes.labels), uncertain, resamples, min_positives)
            for name, readings in readers.items()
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


def _score_reader(readings: Sequence[Prediction], uncertain: str, resamples: int, min_positives: int) -> dict[str, Any]:
    """The cases are the run's, in its order, so the bootstrap draws the same patients."""
    outcomes = Outcomes.of(readings, uncertain, min_positives)
    figures = _with_intervals(outcomes, readings, resamples)
    return {
        "cases_not_read": sum(reading.status != "ok" for reading in readings),
        "labels_in_macro": _labels_in_macro(outcomes),
        "macro": figures.pop("macro"),
        "micro": figures.pop("micro"),
        "diseases": figures,
        "certainty": certainty_figures(readings, outcomes, resamples),
    }


def _with_intervals(outcomes: Outcomes, predictions: Sequence[Prediction], resamples: int) -> dict[str, dict[str, Any]]:
    bounds = interval(lambda rows: outcomes.take(rows).figures(), [each.patient for each in predictions], resamples)
    return tabulate(outcomes.rows, outcomes.figures(), bounds)


def _labels_in_macro(outcomes: Outcomes) -> list[str]:
    counts = outcomes.in_macro & outcomes.truth.any(0)
    return [label for label, is_counted in zip(outcomes.labels, counts, strict=True) if is_counted]


def _only(predictions: Sequence[Prediction], labels: Collection[str]) -> list[Prediction]:
    return [each.model_copy(update={"labels": {name: each.labels[name] for name in labels}}) for each in predictions]


def macro_text(results: dict[str, Any]) -> str:
    count, fewest = len(results["labels_in_macro"]), results["min_positives"]
    enough = f"{fewest} positives or more" if fewest > 1 else "a positive case"
    return f"The macro mean is over the labels with {enough}: {count} of {len(results['diseases'])}."


def reader_notes(results: dict[str, Any]) -> list[str]:
    """Where a reader's figures do not compare with the run's."""
    notes = []
    for name, reader in results.get("readers", {}).items():
        if lacking := [label for label in results["labels_in_macro"] if label not in reader["labels_in_macro"]]:
            notes.append(f"{name} has no column for {', '.join(lacking)}, so its mean is over fewer labels.")
        if reader["cases_not_read"]:
            notes.append(f"{name} did not read {reader['cases_not_read']} of the cases, which never count as right.")
    return notes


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
    scored = [Outcomes.of(list(run.values())).labels for run in runs]
    shared = [label for label in scored[0] if label in scored[1]]
    earlier, later = (_only([run[case] for case in common], shared) for run in runs)
    if not shared or any(one.labels != other.labels for one, other in zip(earlier, later, strict=True)):
        raise InputError("The two runs have different labels for the same cases, so they cannot be paired.")
    before, after = Outcomes.of(earlier, uncertain), Outcomes.of(later, uncertain)
    patients = [runs[0][case].patient for case in common]
    bounds = interval(lambda rows: after.take(rows).figures() - before.take(rows).figures(), patients, resamples)
    difference = tabulate(before.rows, after.figures() - before.figures(), bounds)
    return {"common_cases": len(common), "first": _overall(before), "second": _overall(after), "difference": difference}
