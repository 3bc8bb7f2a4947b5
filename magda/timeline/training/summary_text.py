"""An experiment's summary as Markdown."""

import re
from typing import Any

from magda.reporting.report import FEW_POSITIVES
from magda.timeline.training.statistics import NAMES

HEADINGS = {"auroc": "AUROC", "auprc": "AUPRC", "brier": "Brier", "log_loss": "Log-loss"}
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
        line = f"{arm}: {noted} of training stays have a note. Deaths: {died} of them, {others} of the rest."
        if notes["suspect"]:
            line += " **Having a note predicts the outcome by itself: read the controls.**"
        lines.append(line)
    parts = ["\n".join(f"- {line}" for line in lines), LEGEND, _table("Arms", ["arm"], summary["arms"])]
    if summary["comparisons"]:
        parts.append(_table("Gains, paired on common cases", ["arm", "against"], summary["comparisons"]))
    if rows := summary["slices"]:
        title = rows[0]["arm"] + (f" minus {rows[0]['against']}" if rows[0]["against"] else "")
        parts.append(_table(f"By slice: {title}", ["slice"], rows))
    return "\n\n".join([*parts, summary["disclaimer"]]) + "\n"


def _table(title: str, keys: list[str], rows: list[dict[str, Any]]) -> str:
    head = [key.title() for key in keys] + ["Cases", "Positive", "Seeds"] + [HEADINGS[name] for name in NAMES]
    table = [head, ["---"] * len(head)]
    for row in rows:
        names = [re.sub(r"[^\w +.-]", " ", row[key]) for key in keys]  # A slice's name is the site's own text.
        counts = [str(row[key]) for key in ("cases", "positives", "seeds")]
        style = "+.3f" if row["against"] else ".3f"
        figures = [_cell(row[name], style) for name in NAMES]
        table.append(names + counts + figures)
    lines = [f"| {' | '.join(cells)} |" for cells in table]
    return "\n".join([f"### {title}", "", *lines])


def _cell(figure: dict[str, Any], style: str) -> str:
    if figure["mean"] is None:
        return "-"
    text = format(figure["mean"], style)
    if figure["t_half_width"] is not None:
        text += f" ± {figure['t_half_width']:.3f}"
    low, high = figure.get("patients_interval", (None, None))
    if low is not None and high is not None:
        text += f" ({low:{style}} to {high:{style}})"
    if figure.get("p") is not None:
        text += f", p {figure['p']:.3f}"
    return text
