"""Accuracy figures for the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from magda.evaluation.certainty import DESCRIPTIONS
from magda.evaluation.metrics import NAMES
from magda.evaluation.results import FROM_REPORTS, macro_text, reader_notes, rows_of, zero_shot_text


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


def _with_interval(row: dict[str, Any], name: str) -> str:
    low, high = row.get("intervals", {}).get(name, (None, None))
    return f"{row[name]:.3f}" + ("" if low is None else f" ({low:.3f} to {high:.3f})")


def _show_readers(results: dict[str, Any]) -> None:
    if "readers" not in results:
        return
    rows = [("magda" if "encoder" in results else "this run", results), *results["readers"].items()]
    width = max(len(reader) for reader, _ in rows)
    for reader, result in rows:
        names = [name for name in ("f1", "auroc") if result["macro"][name] is not None]
        figures = [f"{name.upper()} {_with_interval(result['macro'], name)}" for name in names]
        print(f"  {reader:{width}}  macro {', '.join(figures)}")
    for note in reader_notes(results):
        print(note)


def _show_certainty(results: dict[str, Any]) -> None:
    for name, description in DESCRIPTIONS.items():
        if results["certainty"][name] is not None:
            print(f"{description}: {_with_interval(results['certainty'], name)}")


def show_results(results: dict[str, Any]) -> None:
    show_figures(rows_of(results) | {"always yes, macro": results["baselines"]["always yes"]["macro"]})
    print(macro_text(results))
    _show_readers(results)
    _show_certainty(results)
    if gains := results.get("history"):
        print("Macro gain from history:")
        show_figures({f"{name} ({row['cases']})": row["gain"] for name, row in gains.items()}, "+.3f")
    for group, accuracy in results.get("accuracy", {}).items():
        print(f"Accuracy, {group}: {'-' if accuracy is None else format(accuracy, '.4f')}")
    if "zero_shot" in results:
        print(zero_shot_text(results))
    if results["labels_from_reports"]:
        print(FROM_REPORTS)
    print("Cases:", ", ".join(f"{count} {name}" for name, count in results["cases"].items()))
    if unscored := results["labels_without_a_disease"]:
        print("Not in the guidelines, so not scored:", ", ".join(unscored))
