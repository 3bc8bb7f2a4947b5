"""Fit a logistic model that moves away from what was known before only as far as the cases demand."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from magda.calibration.estimates import MOST_SPREADS
from magda.calibration.model import Combination, Term
from magda.calibration.reference import Column
from magda.evaluation.calibrate.known import Mask

# How firmly each number is held to its earlier value, or else to zero: the precision of a normal prior.
OWN_HOLD, OTHER_HOLD = 2.0, 32.0
NEW_INTERCEPT_HOLD, KNOWN_HOLD = 0.01, 4.0
DIGITS = 4


def fit_logistic(
    terms: Sequence[Term], values: Mapping[str, Column], truth: Mask, earlier: Combination | None
) -> tuple[Combination, Column]:
    """Also returns each case's log-odds. The threshold is yet to be chosen."""
    before = {term.key: term for term in earlier.terms} if earlier else {}
    usable = [term for term in terms if term.key in before or _varies(values[term.key])]
    scaled = [_scaled(term, values[term.key], before.get(term.key)) for term in usable]
    columns = [np.ones(len(truth)), *(_in_spreads(term, values[term.key]) for term in scaled)]
    inputs = np.column_stack(columns)
    start = np.array([earlier.intercept if earlier else 0, *(term.weight for term in scaled)])
    holds = np.array([KNOWN_HOLD if earlier else NEW_INTERCEPT_HOLD, *(_hold(term, before) for term in scaled)])

    def loss_and_gradient(weights: Column) -> tuple[float, Column]:
        log_odds, moved = inputs @ weights, weights - start
        loss = np.logaddexp(0, log_odds).sum() - log_odds[truth].sum() + holds @ moved**2 / 2
        return loss, inputs.T @ (expit(log_odds) - truth) + holds * moved

    # More of a disease's own evidence must never make it less probable.
    bounds = [(-np.inf, np.inf), *((0 if term.is_own else -np.inf, np.inf) for term in scaled)]
    weights = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x.round(DIGITS)
    fitted = (
        term.model_copy(update={"weight": float(weight)}) for term, weight in zip(scaled, weights[1:], strict=True)
    )
    return Combination(intercept=weights[0], terms=tuple(fitted), threshold=0.5), inputs @ weights


def _varies(values: Column) -> bool:
    measured = values[~np.isnan(values)]
    return len(measured) > 1 and round(float(measured.std()), DIGITS) > 0


def _scaled(term: Term, values: Column, earlier: Term | None) -> Term:
    """An earlier weight means something only on its own scale."""
    if earlier:
        return earlier
    scale = {"centre": np.nanmean(values), "spread": np.nanstd(values)}
    return term.model_copy(update={name: round(float(value), DIGITS) for name, value in scale.items()})


def _in_spreads(term: Term, values: Column) -> Column:
    return np.nan_to_num((values - term.centre) / term.spread).clip(-MOST_SPREADS, MOST_SPREADS)


def _hold(term: Term, before: Mapping[str, Term]) -> float:
    if not term.is_own:
        return OTHER_HOLD
    return KNOWN_HOLD if term.key in before else OWN_HOLD
