"""Censored metrics against slow, obvious versions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from foldbook.metrics import censored
from foldbook.metrics.concordance import concordance
from foldbook.metrics.estimate import Undefined
from foldbook.survival.censoring import at_horizon
from foldbook.survival.curves import default_horizons, incidence

rng = np.random.default_rng(0)
RISK = rng.uniform(0.05, 0.9, 60).round(1) + 0.02
TIME, EVENT = np.ceil(rng.exponential(3 / RISK)), rng.choice([0, 1, 1, 2], 60)
FOLD, WEIGHTS = np.arange(60) % 3, rng.uniform(0.5, 2, 60)

METRICS = {
    "concordance": lambda weights: concordance(TIME, EVENT, RISK, fold=FOLD, weights=weights),
    "auc": lambda weights: censored.auc(at_horizon(TIME, EVENT, 6, weights=weights), RISK, fold=FOLD),
    "integrated": lambda weights: censored.integrated_brier(
        TIME, EVENT, np.c_[RISK, RISK / 2], [8, 3], weights=weights
    ),
} | {
    name: lambda weights, name=name: getattr(censored, name)(at_horizon(TIME, EVENT, 6, weights=weights), RISK)
    for name in ("brier", "observed_to_expected", "calibration_slope", "calibration_intercept")
}


@pytest.mark.parametrize("name", METRICS)
def test_influence_is_the_derivative_by_a_rows_weight(name):
    found = METRICS[name](WEIGHTS)
    nudged = [METRICS[name](WEIGHTS * (1 + 1e-6 * row)).value for row in np.eye(60)[:25]]
    assert_allclose(found.influence[:25], (np.array(nudged) - found.value) / 1e-6, atol=1e-6)


def test_concordance_counts_the_pairs():
    later = (TIME[None] > TIME[:, None]) | ((TIME[None] == TIME[:, None]) & (EVENT == 0)) | (EVENT == 2)
    pairs = (later & (EVENT == 1)[:, None] & (FOLD[None] == FOLD[:, None])) * np.outer(WEIGHTS, WEIGHTS)
    right = (np.sign(RISK[:, None] - RISK) + 1) / 2
    assert_allclose(METRICS["concordance"](WEIGHTS).value, (pairs * right).sum() / pairs.sum())


def test_a_risk_that_differs_only_between_folds_ranks_nothing():
    assert concordance(TIME, EVENT, FOLD / 3, fold=FOLD).value == pytest.approx(0.5)
    assert censored.auc(at_horizon(TIME, EVENT, 6), FOLD / 3, fold=FOLD).value == pytest.approx(0.5)


@pytest.mark.parametrize("time", [TIME, np.minimum(TIME, 6)], ids=["followed on", "ends at the horizon"])
def test_without_censoring_the_metrics_are_those_of_classes(time):
    case = TIME <= 6
    known = at_horizon(time, case.astype(int), 6)
    assert_allclose(censored.auc(known, RISK).value, roc_auc_score(case, RISK))
    assert_allclose(censored.brier(known, RISK).value, np.mean((case - RISK) ** 2))
    assert_allclose(censored.observed_to_expected(known, RISK).value, case.sum() / RISK.sum())
    slope = LogisticRegression(C=np.inf, tol=1e-10).fit(logit(RISK)[:, None], case).coef_[0, 0]
    assert_allclose(censored.calibration_slope(known, RISK).value, slope, rtol=1e-5)
    shift = censored.calibration_intercept(known, RISK).value
    assert_allclose(np.sum(1 / (1 + np.exp(-logit(RISK) - shift))), case.sum())


def test_the_integrated_brier_score_is_the_area_under_the_scores():
    scores = [censored.brier(at_horizon(TIME, EVENT, at), risk).value for at, risk in ((3, RISK / 2), (8, RISK))]
    assert_allclose(METRICS["integrated"](None).value, np.trapezoid([0, *scores], [0, 3, 8]) / 8)


def test_what_does_not_exist_is_not_given_a_value():
    time, event, risk = np.arange(1.0, 7), np.array([0, 1, 1, 0, 0, 0]), np.linspace(0.9, 0.1, 6)
    for compute in (
        lambda: censored.brier(at_horizon(time, event, 7), risk),
        lambda: censored.auc(at_horizon(time, event, 1.5), risk),
        lambda: censored.calibration_slope(at_horizon(time, event, 3.5), risk),
        lambda: concordance(time, 0 * event, risk),
        lambda: concordance(0 * time, 1 + 0 * event, risk),
    ):
        with pytest.raises(Undefined):
            compute()


@pytest.mark.parametrize("unit", [1e-3, 1, 365.25])
@pytest.mark.parametrize("end", [0.3, 2, np.inf])
def test_default_horizons_have_events_before_them_and_rows_after(unit, end):
    time = np.random.default_rng(1).exponential(size=200)
    time, event = np.minimum(time, end) * unit, (time < end).astype(int)
    horizons, curve = default_horizons(time, event), incidence(time, event)
    assert len(horizons) == 3 and (curve.at(horizons) > 0).all() and (curve.at_risk(horizons) >= 20).all()
