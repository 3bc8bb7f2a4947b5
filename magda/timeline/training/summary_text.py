"""An experiment's summary as Markdown."""

import re
from typing import Any

from magda.reporting.report import FEW_POSITIVES
from magda.timeline.training.statistics import NAMES

HEADS = ("AUROC", "AUPRC", "Brier", "Log-loss")
LEGEND = (
    "A figure is the mean over seeds ± its 95% t interval, which speaks of the seeds alone. In brackets is the 95% "
    "interval from resampling patients. p is from a one-tailed Wilcoxon rank-sum test over seeds."
)


def as_markdown(summary: dict[str, Any]) -> str:
    lines = [f"Split: {summary['split_mode']}; scored on: {summary['eval_split']}."]
    if (positives := summary["arms"][0]["positives"]) < FEW_POSITIVES:
        lines.append(f"**Only {positives} positive cases were scored: far too few for conclusions.**")
    lines += [f"Left out: {count} {why}." for why, count in summary["left_out"].items()]
    for arm, notes in summary["note_availability"].items():
        shares = [notes[key] for key in ("share_with_note", "mortality_with_note", "mortality_without_note")]
        noted, died, others = ("-" if share is None else f"{share:.1%}" for share in shares)
        warning = " **Having a note predicts the outcome by itself: read the controls.**" * notes["suspect"]
        lines.append(
            f"{arm}: {noted} of training stays have a note. Deaths: {died} of them, {others} of the rest.{warning}"
        )
    parts = ["\n".join(f"- {line}" for line in lines), LEGEND, _table("Arms", ["arm"], summary["arms"])]
    if summary["comparisons"]:
        parts.append(_table("Gains, paired on common cases", ["arm", "against"], summary["comparisons"]))
    if rows := summary["slices"]:
        title = rows[0]["arm"] + (f" minus {rows[0]['against']}" if rows[0]["against"] else "")
        parts.append(_table(f"By slice: {title}", ["slice"], rows))
    return "\n\n".join([*parts, summary["disclaimer"]]) + "\n"


def _table(title: str, keys: list[str], rows: list[dict[str, Any]]) -> str:
    head = [*map(str.title, keys), "Cases", "Positive", "Seeds", *HEADS]
    body = [
        [
            *(re.sub(r"[^\w +.-]", " ", row[key]) for key in keys),  # A slice's name is the site's own text.
            *(str(row[key]) for key in ("cases", "positives", "seeds")),
            *(_cell(row[name], "+.3f" if row["against"] else ".3f") for name in NAMES),
        ]
        for row in rows
    ]
    return "\n".join([f"### {title}", "", *(f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *body))])


def _cell(figure: dict[str, Any], style: str) -> str:
    if figure["mean"] is None:
        return "-"
    text = format(figure["mean"], style)
    if figure["t_half_width"] is not None:
        text += f" ± {figure['t_half_width']:.3f}"
    if None not in (bounds := figure.get("patients_interval", [None])):
        text += f" ({bounds[0]:{style}} to {bounds[1]:{style}})"
    return text if figure.get("p") is None else f"{text}, p {figure['p']:.3f}"
