"""A run's learning curves, as numbers and as a picture."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from magda.storage import write_atomically


def write_curves(folder: Path, folds: dict[str, list[dict[str, Any]]], chosen_by: str) -> None:
    write_atomically(folder / "metrics_history.json", json.dumps(folds, indent=2))
    titles = {"train_loss": "Training loss"}
    if folds["model"][0]["validation"] is not None:
        titles["validation"] = f"Validation {chosen_by.upper()}"
    figure = Figure((5 * len(titles), 3.6), layout="tight")
    panels = figure.subplots(1, len(titles), squeeze=False)[0]
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        for name, epochs in folds.items():
            axes.plot([record["epoch"] for record in epochs], [record[key] for record in epochs], ".-", label=name)
        axes.set(xlabel="Epoch", title=title)
        if len(folds) > 1:
            axes.legend(frameon=False)
    picture = BytesIO()
    figure.savefig(picture, format="svg")
    write_atomically(folder / "curves.svg", picture.getvalue())
