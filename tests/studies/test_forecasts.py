import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foldbook.core.dataset import Roles
from foldbook.core.errors import UserError
from foldbook.core.matrix import Inputs
from foldbook.data.building import build_dataset
from foldbook.evaluation.baselines import strongest_baseline
from foldbook.features.series.calendar import Holidays
from foldbook.features.series.lags import Lags
from foldbook.features.series.trend import DampedTrend
from foldbook.learners.cross_validation import cross_validate

SERIES = ("dataset=series", "dataset.target=sales", "cv=forward")
QUICK = ("model.n_estimators=30", "model.patience=null")


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 400), st.integers(0, 100))
def test_no_lag_is_newer_than_the_horizon_or_the_training_rows(horizon, seed):
    days = pd.date_range("2018-01-01", periods=1200)
    # Each value is its own day's number, so a lag shows where it came from.
    frame = pd.DataFrame({"day": days, "y": np.arange(1200.0)})
    known = frame[:800].sample(frac=0.9, random_state=seed)
    lags = Lags(horizon=horizon, seasons=(1, 7, 364), windows=(28,))
    lags.fit_transform(build_dataset(known, target="y", time="day"), ["day"], Inputs(), 0)
    values = lags.transform(frame).values
    assert not (values > np.minimum(np.arange(1200) - horizon, 799)[:, None]).any()
    ages = (np.arange(1200)[:, None] - values[:, :3])[800:]
    assert (np.nan_to_num(ages) % [1, 7, 364] == 0).all()
    assert np.isfinite(ages).mean() > 0.95


def test_trees_follow_a_trend_only_with_the_target_scale(evaluated, sales):
    with_trend, without = (
        evaluated(*SERIES, *QUICK, "cv.period=year", "cv.folds=1", *more, frame=sales).value("smape")
        for more in ((), ["features=calendar"])
    )
    assert with_trend < 1.5
    assert without > 10


@pytest.mark.parametrize(
    ("step", "rows"), [("D", 5), ("D", 40), ("D", 800), ("h", 900), ("W", 30), ("MS", 50), ("YS", 12), ("B", 300)]
)
@pytest.mark.parametrize("origin", [-5, 0, 100])
def test_the_trend_is_undone_exactly_at_any_step(step, rows, origin):
    days = pd.date_range("2001-01-01", periods=rows + 3, freq=step)
    frame = pd.DataFrame({"day": days, "y": origin + np.arange(rows + 3) * 1.5})
    data, trend = build_dataset(frame[:rows], target="y", time="day"), DampedTrend()
    np.testing.assert_allclose(trend.inverse(data.frame, trend.fit_transform(data)), data.y, atol=1e-8)
    assert (trend.inverse(frame[rows:], np.zeros((3, 1))) > data.y.mean()).all()


@pytest.mark.parametrize(("step", "rows", "cycle"), [("D", 450, 365), ("D", 640, 365), ("YS", 43, 10)])
def test_a_cycle_is_not_taken_for_a_trend(step, rows, cycle):
    days = pd.date_range("1950-01-01", periods=rows + cycle, freq=step)
    frame = pd.DataFrame({"day": days, "y": 10 * np.sin(2 * np.pi * np.arange(len(days)) / cycle)})
    trend = DampedTrend()
    trend.fit_transform(build_dataset(frame[:rows], target="y", time="day"))
    level = trend.inverse(frame[rows:], np.zeros((cycle, 1)))
    assert np.abs(level).max() < (1 if step == "D" else 12)


def test_the_seasonal_baseline_is_the_same_weekday_a_year_earlier(plan_for, sales):
    frame = sales.assign(visits=sales["sales"][::-1].to_numpy())
    options = ("dataset.target=[sales,visits]", "baseline=seasonal_naive", "metric=smape", "cv.period=year")
    plan = plan_for("dataset=series", "cv=forward", "cv.folds=1", *options, frame=frame)
    constant = cross_validate(plan.baseline, plan.data, plan.folds, jobs=1)
    table = strongest_baseline(plan.design, plan.data, plan.folds, constant).evaluation.table
    for target, rows in table.groupby("target"):
        earlier = rows["row"] - np.where(np.arange(365) < 364, 364, 728)
        np.testing.assert_allclose(rows["prediction"], frame[target][earlier])


def test_a_saved_model_forecasts_from_dates_alone_in_either_form(plan_for, sales):
    days = sales.pop("day").dt
    frame = sales.assign(year=days.year, month=days.month, day=days.day)
    plan = plan_for(*SERIES, *QUICK, "features.derive.holidays.country=JP", frame=frame)
    predictor = pickle.loads(pickle.dumps(plan.recipe.fit(plan.data)))
    by_parts = predictor.predict(pd.DataFrame({"year": 2022, "month": 1, "day": [7, 8]}))["prediction"]
    by_date = predictor.predict(pd.DataFrame({"date": ["2022-01-07", "2022-01-08"]}))["prediction"]
    assert by_parts.tolist() == by_date.tolist() == pytest.approx([208, 125], rel=0.02)


def test_holidays_and_the_days_around_them():
    frame = pd.DataFrame({"day": pd.to_datetime(["2014-11-26", "2014-11-27", "2014-08-05", "2014-12-31", None])})
    found = Holidays(country="US")(frame, frame, None, Roles({}, time="day"))
    assert found["holiday distance"].tolist() == [-1, 0, 5, -1, 5]
    assert found["holiday nearby"].str[:5].tolist() == ["Thank", "Thank", "none", "New Y", "none"]
    for country, message in [("XX", "ISO code"), ("MAY", "ISO code"), ("DE-XX", "no region")]:
        with pytest.raises(UserError, match=message):
            Holidays(country=country)(frame, frame, None, Roles({}, time="day"))


@pytest.mark.parametrize(
    ("step", "settings"), [(Lags, {"seasons": 7}), (Lags, {"horizon": 0}), (DampedTrend, {"half_life": "long"})]
)
def test_lengths_that_are_not_days_are_refused(step, settings):
    with pytest.raises(UserError, match="of days"):
        step(**settings)


def test_series_features_without_dates_are_refused(plan_for):
    with pytest.raises(UserError, match="need a column of dates"):
        plan_for("dataset=diabetes", "features=series")
