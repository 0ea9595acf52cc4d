"""The default forecaster, on simulated series whose true course is known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.signal import sawtooth

import foldbook
from foldbook.core.errors import UnfamiliarRowsWarning, UserError
from foldbook.data.series.steps import distance_bands
from foldbook.features.series import smoothing
from foldbook.features.series.cycles import cycles_in
from foldbook.features.series.panel import Panel
from foldbook.learners.cross_validation import cross_validate
from foldbook.tracking.served import Served

SERIES = ("dataset=series", "dataset.target=sales", "model=linear")
MONTHS = pd.date_range("2010-01-01", periods=84, freq="MS")
END = "2016-01-01"


@pytest.fixture(scope="module")
def shops():
    """Four shops of very different sizes, with one season. One opens late, one closes early, and a tenth is missing."""
    rng, steps, parts = np.random.default_rng(0), np.arange(len(MONTHS)), []
    for shop, size, first, last in [("a", 10, 0, 84), ("b", 1000, 0, 84), ("c", 200, 66, 84), ("d", 50, 0, 30)]:
        course = size * 1.003**steps * (1 + 0.3 * np.sin(steps * np.pi / 6))
        own = pd.DataFrame({"date": MONTHS, "shop": shop, "sales": course * rng.lognormal(0, 0.02, len(steps))})
        parts.append(own[first:last])
    return pd.concat(parts, ignore_index=True).sample(frac=0.9, random_state=0)


def fitted(plan):
    return pickle.loads(pickle.dumps(plan.learner.fit(plan.prepared)))


def test_each_series_has_its_own_level_and_a_young_one_borrows_the_season(plan_for, shops):
    past, future = shops[shops["date"] < END], shops[shops["date"] >= END]
    plan = plan_for(*SERIES, frame=past)
    assert plan.data.roles.keys == ("shop",)
    predictor = fitted(plan)
    found = predictor.predict(future.drop(columns="sales"))
    assert found["shop"].tolist() == future["shop"].tolist()
    errors = (found["prediction"] / future["sales"] - 1).abs().groupby(future["shop"]).mean()
    assert (errors[["a", "b"]] < 0.04).all()
    assert errors["c"] < 0.1
    with pytest.warns(UnfamiliarRowsWarning):
        new = predictor.predict(pd.DataFrame({"date": [END], "shop": ["new"]}))
    assert 10 < new["prediction"].iloc[0] < 1000 < new["high"].iloc[0]


@pytest.mark.parametrize("seed", range(6))
def test_no_value_of_a_fold_or_after_it_reaches_its_forecasts(plan_for, seed):
    rng = np.random.default_rng(seed)
    features, step = ["series", "series", "series", "series", "lags", "trend"][seed], ["h", "D", "MS"][seed % 3]
    index = pd.MultiIndex.from_product([pd.date_range("2020", periods=120, freq=step), range(1 + seed % 4)])
    frame = index.to_frame(index=False, name=["date", "shop"]).sample(frac=0.9, random_state=seed)
    frame = frame.assign(price=rng.normal(size=len(frame)), sales=rng.lognormal(size=len(frame)))
    model = ["model=linear"] if seed % 2 else ["model=lightgbm", "model.n_estimators=20"]

    def forecasts(frame):
        plan = plan_for(*SERIES[:2], *model, f"features={features}", "dataset.keep=price", "cv.folds=3", frame=frame)
        return cross_validate(plan.learner, plan.prepared, plan.folds, jobs=1).table

    before, fold = forecasts(frame), rng.integers(3)
    later = frame["date"] >= before["time"][before["fold"] == fold].min()
    # Their sign and size would change the scale, the floor and the seasons.
    after = forecasts(frame.assign(sales=frame["sales"].mask(later, rng.normal(0, 1000, len(frame)))))
    same = before["fold"] <= fold
    pd.testing.assert_frame_equal(*(each[same].filter(["row", "prediction", "std"]) for each in (before, after)))
    assert (before["truth"] != after["truth"])[before["fold"] == fold].all()


def test_two_columns_tell_series_apart_but_a_log_of_sales_is_refused(plan_for, shops):
    frame = pd.concat([shops.assign(item=1), shops.assign(item=2)])
    for more in ((), ["dataset.series=[shop,item]"], ["dataset.series=[shop,item]", "dataset.resample=quarter"]):
        assert set(plan_for(*SERIES, *more, frame=frame).data.roles.keys) == {"shop", "item"}
    with pytest.raises(UserError, match=r"dataset\.series"):
        plan_for(*SERIES, frame=frame.assign(item=np.arange(len(frame))))


@pytest.mark.parametrize("features", ["series", "lags"])
def test_newer_values_move_their_own_series(plan_for, shops, features):
    predictor = fitted(plan_for(*SERIES, f"features={features}", frame=shops[shops["date"] < END]))
    newer = shops[shops["date"].between(END, "2016-11-01") & (shops["shop"] == "b")]
    newer = newer.assign(sales=2 * newer["sales"])
    rows = pd.DataFrame({"date": "2016-12-01", "shop": ["a", "b"]})
    before, after = predictor.predict(rows), predictor.predict(rows, {"history": newer})
    change = after["prediction"] / before["prediction"]
    assert change[0] == pytest.approx(1, abs=0.15)
    assert 1.3 < change[1] < 3
    pd.testing.assert_frame_equal(predictor.updated(newer).predict(rows), after)
    pd.testing.assert_frame_equal(predictor.predict(rows), before)
    request = {"rows": rows.to_dict("records"), "history": newer.astype({"date": str}).to_dict("records")}
    assert Served(predictor).predict(request)["prediction"].tolist() == pytest.approx(after["prediction"].tolist())
    with pytest.raises(UserError, match="not later than"):
        predictor.predict(rows.assign(date="2016-06-01"), {"history": newer})
    with pytest.raises(UserError, match="need the target"):
        predictor.updated(rows)


@pytest.mark.filterwarnings("error::foldbook.core.errors.UnfamiliarRowsWarning")
def test_a_new_series_is_familiar_once_its_past_is_given(plan_for, shops):
    plan = plan_for(*SERIES, frame=shops)
    predictor, past = fitted(plan), shops[shops["shop"] == "b"].assign(shop="new")
    rows = pd.DataFrame({"date": ["2030-01-01"], "shop": "new"})
    with pytest.warns(UnfamiliarRowsWarning, match="new series.*'history'"):
        predictor.predict(rows)
    pd.testing.assert_frame_equal(predictor.predict(rows, {"history": past}), predictor.updated(past).predict(rows))
    assert plan.design.derived == ("calendar",)


def test_a_misspelt_series_among_the_newer_values_is_noticed(plan_for, shops):
    predictor = fitted(plan_for(*SERIES, frame=shops[shops["date"] < END]))
    newer = shops[shops["date"] >= END].replace({"shop": {"b": "bb"}})
    with pytest.warns(UnfamiliarRowsWarning, match="'shop' names 1 new series that no row asks for"):
        predictor.predict(pd.DataFrame({"date": ["2017-01-01"], "shop": "b"}), {"history": newer})


def test_a_model_without_a_memory_refuses_newer_values(plan_for, shops):
    with pytest.raises(UserError, match="no use for newer values"):
        fitted(plan_for(*SERIES, "features=calendar", frame=shops)).updated(shops)


@pytest.mark.parametrize("dataset", [["dataset=series"], []])
@pytest.mark.parametrize("hour", ["hour", "stunde", "time"])
def test_a_date_and_an_hour_are_one_time(plan_for, dataset, hour):
    times = pd.date_range("2024-03-01", periods=600, freq="h")
    wave = 10 + 3 * np.sin(times.hour * np.pi / 12) + np.random.default_rng(0).normal(0, 0.1, 600)
    hours = times.strftime("%H:%M") if hour == "time" else times.hour
    frame = pd.DataFrame({"day": times.strftime("%Y-%m-%d"), hour: hours, "sales": wave})
    plan = plan_for(*dataset, *SERIES[1:], frame=frame[:480])
    assert plan.data.frame["day"].tolist() == times[:480].tolist()
    found = fitted(plan).predict(frame[480:].drop(columns="sales"))
    assert (found["prediction"] - frame["sales"][480:]).std() < 0.12


def test_a_plain_table_is_forecast_and_scored_by_distance():
    walk = pd.DataFrame({"date": MONTHS, "y": 100 + np.random.default_rng(0).normal(size=84).cumsum()})
    run = foldbook.train(data=walk, target="y", model="linear", track=False)
    assert list(run.summary["per_horizon"]) == ["1", "2-3", "4-6", "7-12", "13-14"]
    table = run.evaluation.table
    second = table[table["ahead"] == 2]
    assert run.summary["per_horizon"]["1"]["mae"]["value"] == pytest.approx(
        (table["truth"] - table["prediction"])[second.index - 1].abs().mean()
    )
    found = run.predictor.predict(pd.DataFrame({"date": ["2017-01-01", "2018-12-01"]}))
    near, far = found["high"] - found["low"]
    # A random walk's error is 1 after one step, and the root of 24 after 24.
    assert 3 < near < 8
    assert 2.5 < far / near < 10


@pytest.mark.parametrize("setting", ["model=ols", "features.target=null", "cv=kfold"])
def test_a_plain_table_keeps_its_features_on_request(plan_for, setting):
    frame = pd.DataFrame({"date": MONTHS, "y": np.random.default_rng(0).normal(1, 1, 84).cumsum()})
    assert plan_for("dataset.target=y", setting, frame=frame).recipe.features.target is None


def test_a_plain_table_with_a_measurement_stays_a_regression(plan_for):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"date": MONTHS, "y": rng.normal(1, 1, 84).cumsum(), "offer": rng.integers(0, 2, 84)})
    assert plan_for("dataset.target=y", frame=frame).recipe.features.target is not None
    assert plan_for("dataset.target=y", frame=frame.assign(x=rng.normal(size=84))).recipe.features.target is None


def test_a_wandering_input_keeps_its_effect(plan_for):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=300), "price": 100 + rng.normal(0, 3, 300).cumsum()})
    frame["sales"] = 2 * frame["price"] + rng.normal(size=300)
    found = fitted(plan_for(*SERIES, "dataset.keep=price", frame=frame[:250])).predict(frame[250:])
    assert (found["prediction"] - frame["sales"][250:]).abs().mean() < 2


@pytest.mark.parametrize(
    ("shape", "length", "days", "kept"), [(np.sin, 25, 40, 1), (np.sin, 29.53, 200, 0.8), (sawtooth, 25, 200, 1)]
)
def test_a_cycle_that_no_calendar_names_is_found(plan_for, shape, length, days, kept):
    wave = shape(np.arange(days + 50) * 2 * np.pi / length + 0.01)
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=days + 50), "sales": wave})
    found = fitted(plan_for(*SERIES, frame=frame[:days].sample(frac=kept, random_state=0))).predict(frame[days:])
    assert (found["prediction"] - frame["sales"][days:]).abs().mean() < 0.1


@pytest.mark.parametrize("count", [20, 60, 300])
def test_a_wandering_or_seasonal_series_has_no_further_cycle(count):
    rng, steps = np.random.default_rng(count), np.arange(float(count))
    for _ in range(20):
        walk = rng.normal(size=count).cumsum()
        for values in (walk, walk.cumsum(), walk + np.resize(rng.normal(0, 5, 12), count)):
            assert cycles_in(Panel(steps, values[None]), [12]) == [12]


@pytest.mark.parametrize(("rows", "level"), [(6, 100), (60, 1e9)])
def test_few_values_or_a_high_level_keep_errors_and_intervals_of_the_noises_size(evaluated, rows, level):
    frame = pd.DataFrame({"date": MONTHS[:rows], "sales": level + np.random.default_rng(0).normal(size=rows)})
    found = evaluated(*SERIES, frame=frame)
    assert found.value("mae") < 10
    assert found.table["std"].median() < 5


def test_a_blend_keeps_the_standard_errors_and_takes_newer_values(plan_for, shops):
    predictor = fitted(plan_for(*SERIES[:2], "model=blend", frame=shops[shops["date"] < END]))
    rows = pd.DataFrame({"date": ["2017-01-01", "2020-01-01"], "shop": "b"})
    near, far = predictor.predict(rows)["std"]
    assert predictor.updated(shops).predict(rows)["std"][0] < near < far


def test_the_filter_agrees_with_statsmodels():
    from statsmodels.tsa.statespace.structural import UnobservedComponents

    values = np.random.default_rng(0).normal(size=60).cumsum()
    state, _ = smoothing._filtered(Panel(np.arange(60.0), values[None]), smoothing._bank())
    plain = state[0, :: len(state[0]) // len(smoothing._LEVEL_STEPS), 0]
    model = UnobservedComponents(values, "local level")
    expected = [model.filter([1, step]).filtered_state[0, -1] for step in smoothing._LEVEL_STEPS]
    np.testing.assert_allclose(plain, expected, rtol=1e-4)


@pytest.mark.parametrize("most", [1, 2, 24, 25, 9000])
def test_every_distance_has_one_of_a_few_bands(most):
    bands = distance_bands(pd.Series(np.arange(1, most + 1)))
    assert bands.notna().all()
    assert bands.iloc[0] == "1"
    assert bands.nunique() <= 7
