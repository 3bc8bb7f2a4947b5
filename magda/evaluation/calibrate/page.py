"""A page of what each disease's sensitivity costs in false alarms."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from sklearn.metrics import roc_curve

from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.evaluation.calibrate import Outcome
from magda.evaluation.calibrate.figures import figures_of
from magda.evaluation.calibrate.known import has_enough
from magda.guidelines.plan import Plan
from magda.reporting.report import DISCLAIMER

SENSITIVITIES = (0.5, 0.7, 0.8, 0.9, 0.95)


def trade_off_page(outcome: Outcome, plan: Plan, summary: Sequence[str]) -> str:
    template = Environment(loader=PackageLoader(__package__, ""), autoescape=True).get_template("page.html")
    return template.render(plan=plan, diseases=list(_diseases(outcome, plan)), summary=summary, disclaimer=DISCLAIMER)


def _diseases(outcome: Outcome, plan: Plan) -> Iterator[dict[str, Any]]:
    entries = {entry.disease: entry for entry in outcome.calibration.diseases}
    for row, disease in enumerate(plan.diseases):
        labels, probabilities = outcome.known.labels[:, row], outcome.held_out.probabilities[:, row]
        usable = (labels != UNCERTAIN) & ~np.isnan(probabilities)
        truth, probabilities = labels[usable] == POSITIVE, probabilities[usable]
        if disease.clinical_name not in entries or not has_enough(truth, 1):
            continue
        false_alarms, sensitivities, thresholds = roc_curve(truth, probabilities, drop_intermediate=False)
        steps = dict.fromkeys(np.searchsorted(sensitivities, SENSITIVITIES).tolist())
        yield {
            "name": disease.name,
            "entry": entries[disease.clinical_name],
            "curve": " ".join(
                dict.fromkeys(
                    f"{100 * x:.0f},{100 - 100 * y:.0f}" for x, y in zip(false_alarms, sensitivities, strict=True)
                )
            ),
            "points": [figures_of(probabilities >= thresholds[step], truth.astype(int), "") for step in steps],
        }
