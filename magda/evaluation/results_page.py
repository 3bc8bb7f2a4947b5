"""A run's results as one self-contained HTML page."""

import base64
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve, roc_curve

from magda.datasets import Dataset
from magda.errors import InputError
from magda.evaluation.certainty import DESCRIPTIONS
from magda.evaluation.metrics import NAMES, Outcomes
from magda.evaluation.results import FROM_REPORTS, macro_text, reader_notes, rows_of
from magda.evaluation.run import Prediction
from magda.imaging.reader import read_radiograph
from magda.reporting.views import jpeg_url
from magda.storage import write_atomically

WORST = 8
MOST_LISTED = 200  # of each disease's misses, and of its false alarms


def write_page(
    folder: Path, config: dict[str, Any], results: dict[str, Any], predictions: Sequence[Prediction], dataset: Dataset
) -> None:
    outcomes = Outcomes.of(predictions, results["uncertain_labels"])
    missed = outcomes.truth & ~outcomes.flagged
    wrongly_flagged = outcomes.known & ~outcomes.truth & outcomes.flagged
    files = {case.id: case.images for case in dataset.cases}

    def worst(wrong: Any, sign: int) -> list[dict[str, Any]]:
        cells = sorted(
            np.argwhere(wrong & outcomes.known & (outcomes.scores >= 0)).tolist(),
            key=lambda cell: sign * outcomes.scores[*cell],
        )
        return [
            {
                "case": case,
                "label": outcomes.labels[column],
                "score": outcomes.scores[row, column],
                "picture": _picture(files[case]),
            }
            for row, column in cells[:WORST]
            for case in [predictions[row].case]
        ]

    page = Environment(loader=PackageLoader(__package__, ""), autoescape=True).get_template("results.html")
    html = page.render(
        config=config,
        results=results,
        rows=rows_of(results),
        names=NAMES,
        macro_text=macro_text(results),
        reader_notes=reader_notes(results),
        from_reports=FROM_REPORTS,
        certainty=DESCRIPTIONS,
        misses=_by_disease(missed, 1, outcomes, predictions),
        false_alarms=_by_disease(wrongly_flagged, -1, outcomes, predictions),
        curves=_curves(outcomes),
        worst={
            "Worst misses": worst(missed, 1),
            "Worst false alarms": worst(wrongly_flagged, -1),
        },
        unanswered=[each for each in predictions if each.status != "ok"],
    )
    write_atomically(folder / "results.html", html)


def _by_disease(
    wrong: NDArray[np.bool_], sign: int, outcomes: Outcomes, predictions: Sequence[Prediction]
) -> dict[str, list[tuple[str, float | None]]]:
    """For each label, the wrong cases and their scores: the lowest first, or with a `sign` of -1 the highest."""
    listed = {}
    for column, label in enumerate(outcomes.labels):
        scores = outcomes.scores[:, column]
        rows: list[int] = sorted(np.flatnonzero(wrong[:, column]).tolist(), key=(sign * scores).__getitem__)
        listed[label] = [
            (predictions[row].case, scores[row] if scores[row] >= 0 else None) for row in rows[:MOST_LISTED]
        ]
    return listed


def _picture(images: Sequence[Path]) -> str:
    try:
        return jpeg_url(read_radiograph(images[0].read_bytes()), 320)
    except InputError, OSError, IndexError:
        return ""


def _curves(outcomes: Outcomes) -> str:
    figure = Figure((11, 4.6), layout="constrained")
    roc, recall = figure.subplots(1, 2)
    for column, label in enumerate(outcomes.labels):
        truth, scores = (array[outcomes.known[:, column], column] for array in (outcomes.truth, outcomes.scores))
        if truth.any() and not truth.all() and scores.max() >= 0:
            style = {"linestyle": ("-", "--", ":")[column // 10 % 3], "linewidth": 1.2, "color": f"C{column}"}
            roc.plot(*roc_curve(truth, scores)[:2], label=label.replace("$", r"\$"), **style)
            recall.plot(*precision_recall_curve(truth, scores)[1::-1], **style)
    roc.set(xlabel="1 - specificity", ylabel="Sensitivity", title="ROC")
    recall.set(xlabel="Recall", ylabel="Precision", title="Precision and recall")
    if roc.lines:
        figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(data := BytesIO(), format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(data.getvalue()).decode()}"
