"""Find out which tools are any good: by the labels or, with none, by agreement with a tool that is validated."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from magda.calibration.model import CalibratedEncoder, Term, Trial
from magda.calibration.reference import Column
from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.evaluation.calibrate.known import METHOD, Known, Mask, has_enough
from magda.evaluation.calibrate.terms import findings_term, term_values
from magda.guidelines.catalogue import built_in_plans
from magda.guidelines.plan import Plan, read_plan
from magda.service import Magda
from magda.tools.protocol import Tool

# A model that is blind to disease still tells bedside films from others, which earns it more than 0.5.
USEFUL_AUROC = 0.65
SIGNIFICANCE = 0.05
FEWEST_TO_FAIL = 10  # cases of each kind
TRUSTED_SHARE = 1 / 3  # of its trials must be passed, since among many a few pass by luck
CHECKED_SET = "nih"  # Its diseases are tried too, since the chosen set may have few that can be checked.


class _Truth(NamedTuple):
    judge: str
    labels: Column


def try_tools(magda: Magda, plan: Plan, known: Known) -> list[CalibratedEncoder]:
    plans = [read_plan(built_in_plans()[CHECKED_SET]), plan]
    by_labels = {
        disease.clinical_name: _Truth("labels", labels)
        for disease, labels in zip(plan.diseases, known.labels.T, strict=True)
        if has_enough(labels[labels != UNCERTAIN] == POSITIVE)
    }
    validated = _validated_tools(magda)
    by_tools = dict(_verdicts(magda, validated, plans, known)) if len(validated) < len(magda.tools) else {}
    encoders = []
    for tool in magda.tools:
        truths = by_labels if tool in validated else by_tools | by_labels
        terms = {name: term for name, term in _terms(magda, tool, plans) if name in truths}
        values = term_values(magda, terms.values(), known.measured)
        tried = (_trial(name, values[term.key], truths[name], tool in validated) for name, term in terms.items())
        trials = tuple(filter(None, tried))
        passed = sum(trial.outcome == "passed" for trial in trials)
        cannot_be_tried = not (trials or validated)
        encoder = CalibratedEncoder(
            name=tool.info.name,
            digest=tool.info.digest,
            psi=magda.thresholds.psi(tool),
            view="lungs" if magda.follows_lungs(tool) else "usual",
            trials=trials,
            is_trusted=tool in validated or cannot_be_tried or passed >= max(1, TRUSTED_SHARE * len(trials)),
        )
        encoders.append(encoder)
    return encoders


def _validated_tools(magda: Magda) -> list[Tool]:
    digests = {entry.encoder_digest for entry in magda.thresholds.entries(magda.tools)}
    return [tool for tool in magda.tools if tool.info.digest in digests]


def _verdicts(magda: Magda, tools: list[Tool], plans: list[Plan], known: Known) -> Iterator[tuple[str, _Truth]]:
    if not tools:
        return
    judge = magda.reconfigured(tools, None)
    for plan in plans:
        decided = [judge.conclude(study, plan).conclusions for study in known.measured]
        for row, disease in enumerate(judge.route(plan, METHOD)):
            if disease.calibration and disease.validated_tool:
                verdicts = np.array([conclusions[row].decision.is_present for conclusions in decided], float)
                yield disease.planned.clinical_name, _Truth(disease.validated_tool.info.name, verdicts)


def _terms(magda: Magda, tool: Tool, plans: list[Plan]) -> Iterator[tuple[str, Term]]:
    alone = magda.reconfigured([tool], None)
    for plan in plans:
        for disease in alone.route(plan, METHOD):
            if term := findings_term(disease, tool):
                yield disease.planned.clinical_name, term


def _trial(disease: str, scores: Column, truth: _Truth, is_validated: bool) -> Trial | None:
    is_known = (truth.labels != UNCERTAIN) & ~np.isnan(scores)
    scores, positive = scores[is_known], truth.labels[is_known] == POSITIVE
    if not has_enough(positive):
        return None
    test = mannwhitneyu(scores[positive], scores[~positive], alternative="greater")
    auroc = test.statistic / (positive.sum() * (~positive).sum())
    # A tool that was validated elsewhere keeps the benefit of the doubt.
    doubt = luck(positive) if is_validated else 0
    outcome: Literal["passed", "failed", "unclear"] = "unclear"
    if auroc >= USEFUL_AUROC and test.pvalue <= SIGNIFICANCE:
        outcome = "passed"
    elif auroc + doubt < USEFUL_AUROC and has_enough(positive, FEWEST_TO_FAIL):
        outcome = "failed"
    return Trial(disease=disease, judge=truth.judge, auroc=round(auroc, 3), positives=positive.sum(), outcome=outcome)


def luck(positive: Mask) -> float:
    """Twice the largest standard error of an AUROC."""
    return float(1 / np.sqrt(min(positive.sum(), (~positive).sum())))
