"""Accuracy figures for the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from magda.evaluation.metrics import NAMES
from magda.evaluation.results import rows_of, zero_shot_text


def show_figures(rows: dict[str, dict[str, Any]], style: str = ".4f") -> None:
    def cell(value: float | None) -> str:
        return "-" if value is None else format(value, style)

    table = Table(
        Column("", overflow="fold"),
        *(Column(name[:6], no_wrap=True) for name in NAMES),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
    )
    for label, row in rows.items():
        table.add_row(label, *(cell(row[name]) for name in NAMES))
        if label in {"macro", "micro"} and "intervals" in row:
            for end, word in enumerate(("  95% from", "  to")):
                table.add_row(word, *(cell(row["intervals"][name][end]) for name in NAMES), style="dim")
    Console(markup=False, emoji=False).print(table)


def show_results(results: dict[str, Any]) -> None:
    show_figures(rows_of(results) | {"always yes, macro": results["baselines"]["always yes"]["macro"]})
    if gains := results.get("history"):
        print("Macro gain from history:")
        show_figures({f"{name} ({row['cases']})": row["gain"] for name, row in gains.items()}, "+.3f")
    for group, accuracy in results.get("accuracy", {}).items():
        print(f"Accuracy, {group}: {'-' if accuracy is None else format(accuracy, '.4f')}")
    if "zero_shot" in results:
        print(zero_shot_text(results))
    print("Cases:", ", ".join(f"{count} {name}" for name, count in results["cases"].items()))
    if unscored := results["labels_without_a_disease"]:
        print("Not in the guidelines, so not scored:", ", ".join(unscored))
