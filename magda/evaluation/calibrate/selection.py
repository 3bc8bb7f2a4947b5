"""Clinicians judge the alarms and skip the rest. A fit to such labels would see no miss, and raise thresholds."""

from dataclasses import replace

import numpy as np
from scipy.stats import fisher_exact

from magda.datasets.cases import UNCERTAIN
from magda.evaluation.calibrate.known import Known, Mask
from magda.guidelines.plan import Plan
from magda.service import Magda

SIGNIFICANCE = 0.01


def alarms_of(magda: Magda, plan: Plan, known: Known) -> Mask:
    """(studies, the plan's diseases)."""
    concluded = (magda.conclude(study, plan).conclusions for study in known.measured)
    return np.array([[conclusion.decision.is_present for conclusion in study] for study in concluded])


def without_selection(magda: Magda, plan: Plan, known: Known) -> Known:
    """Drops labels of flagged studies at random, until those are labelled no more often than the others."""
    is_labelled = known.labels != UNCERTAIN
    if not (is_labelled.any(0) & ~is_labelled.all(0)).any():
        return known
    labels, thinned, random = known.labels.copy(), [], np.random.default_rng(0)
    for column, flagged in enumerate(alarms_of(magda, plan, known).T):
        of_flagged, of_others = is_labelled[flagged, column], is_labelled[~flagged, column]
        counts = [[group.sum(), (~group).sum()] for group in (of_flagged, of_others)]
        if fisher_exact(counts, alternative="greater").pvalue < SIGNIFICANCE:
            kept = round(of_others.mean() * flagged.sum())
            rows = random.permutation(np.flatnonzero(flagged & is_labelled[:, column]))
            labels[rows[kept:], column] = UNCERTAIN
            thinned.append(plan.diseases[column].name)
    return replace(known, labels=labels, thinned=thinned)
