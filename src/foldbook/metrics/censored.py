"""Metrics of the risk of an event by a horizon, with weights that make up for censored rows.

A competing event counts as no event. Influences include that of estimating the weights.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from foldbook.core.arrays import Floats, Ints
from foldbook.metrics.concordance import ordered_pairs
from foldbook.metrics.estimate import Estimate, Undefined, mean_of
from foldbook.survival.censoring import Known, at_horizon

_EDGE = 1e-9


def _censored(known: Known, estimate: Estimate) -> Estimate:
    if not known.is_complete:
        raise Undefined("no scored row was followed to the horizon")
    return replace(estimate, influence=known.influence(estimate.influence))


def _mean(known: Known, values: Floats) -> Estimate:
    if not known.weights.any():
        raise Undefined("no scored row was followed to the horizon")
    return _censored(known, mean_of(values, known.weights))


def _require_both(known: Known) -> None:
    if not known.weights[known.is_case].any():
        raise Undefined("no scored row had the event by the horizon")
    if not known.weights[~known.is_case].any():
        raise Undefined("no scored row was free of the event at the horizon")


def observed_risk(known: Known) -> Estimate:
    """It equals the Aalen-Johansen estimate."""
    return _mean(known, known.is_case.astype(float))


def auc(known: Known, risk: Floats, *, fold: Ints | None = None) -> Estimate:
    """The cumulative, dynamic AUC: those with the event by the horizon against all others, within folds."""
    _require_both(known)
    cases, controls = known.weights * known.is_case, known.weights * ~known.is_case
    return _censored(known, ordered_pairs((~known.is_case).astype(int), risk, cases, controls, fold))


def brier(known: Known, risk: Floats) -> Estimate:
    return _mean(known, np.square(known.is_case - risk))


def integrated_brier(
    time: Floats, event: Ints, risks: Floats, horizons: Sequence[float] | Floats, *, weights: Floats | None = None
) -> Estimate:
    """The mean Brier score from time 0, where it is 0, to the last horizon, by the trapezoid rule."""
    order = np.argsort(horizons)
    times = np.asarray(horizons, dtype=float)[order]
    shares = (np.r_[times[1:], times[-1]] - np.r_[0, times[:-1]]) / (2 * times[-1])
    each = [brier(at_horizon(time, event, horizons[at], weights=weights), risks[:, at]) for at in order]
    return Estimate(float(shares @ [one.value for one in each]), shares @ np.array([one.influence for one in each]))


def observed_to_expected(known: Known, risk: Floats) -> Estimate:
    observed, expected = observed_risk(known), mean_of(risk, known.case_weights)
    if not expected.value > 0:
        raise Undefined("every predicted risk is 0")
    value = observed.value / expected.value
    return Estimate(value, (observed.influence - value * expected.influence) / expected.value)


def calibration_slope(known: Known, risk: Floats) -> Estimate:
    """Of the log odds of the event on those predicted. Below 1, the risks are too extreme."""
    odds = _log_odds(risk)
    if np.ptp(odds) < _EDGE:
        raise Undefined("every predicted risk is the same")
    return _first_coefficient(known, np.column_stack([odds - odds.mean(), np.ones(len(odds))]), 0 * odds)


def calibration_intercept(known: Known, risk: Floats) -> Estimate:
    """What must be added to the predicted log odds, with the slope held at 1. Above 0, the risks are too low."""
    return _first_coefficient(known, np.ones((len(risk), 1)), _log_odds(risk))


def _log_odds(risk: Floats) -> Floats:
    return np.asarray(logit(np.clip(risk, _EDGE, 1 - _EDGE)))


def _first_coefficient(known: Known, X: Floats, offset: Floats) -> Estimate:
    """Of a weighted logistic regression."""
    _require_both(known)
    coef = np.zeros(X.shape[1])
    for _ in range(100):
        fitted = expit(X @ coef + offset)
        information = (X.T * (known.weights * fitted * (1 - fitted))) @ X
        shifts = X * (known.weights * (known.is_case - fitted))[:, None] @ np.linalg.pinv(information)
        step = shifts.sum(axis=0)
        if (reach := np.abs(X @ step).max()) < 1e-10 and np.linalg.cond(information) < 1e12:
            return _censored(known, Estimate(float(coef[0]), shifts[:, 0]))
        # From far off, a full Newton step can overshoot.
        coef += step / max(1, np.abs(X @ step).mean() / 2) if reach else 0
    raise Undefined("the risks separate the rows with the event from the others")
