import numpy as np
import pandas as pd
import pytest

import foldbook
from foldbook.cli.dispatch import run_command
from foldbook.config.composing import compose
from foldbook.config.planning import plan_run
from foldbook.data.cohort.building import build_cohort
from foldbook.learners.cross_validation import cross_validate

ROLES = {"target": "y", "group": "who", "time": "day"}
COHORT = ("dataset=cohort", "dataset.group=who", "dataset.time=day", "dataset.horizons=[100]", "jobs=1")


def cohort(subjects=40, seed=0):
    """A skewed level that wanders and falls towards 0, seen about every 100 days."""
    rng, who = np.random.default_rng(seed), np.repeat(range(subjects), 5)
    days = np.tile(np.arange(5) * 100, subjects) + rng.integers(-9, 10, len(who))
    logs = rng.normal(2, 1, subjects)[who] + rng.normal(0, 0.1, (subjects, 5)).cumsum(axis=1).ravel()
    return pd.DataFrame(
        {"who": who, "day": days, "x": rng.normal(size=len(who)), "y": (np.exp(logs) - days / 80).clip(0)}
    )


def fitted(visits, *settings, **roles):
    data = build_cohort(visits, horizons=100, **ROLES, **roles)
    plan = plan_run(compose(["dataset=cohort", "jobs=1", *settings]), data)
    return plan.learner.fit(plan.prepared)


def trained(visits, folder, *settings):
    visits.to_csv(file := folder / "visits.csv", index=False)
    return foldbook.train(*COHORT, f"dataset.path={file}", "dataset.target=y", "cv.folds=2", *settings, track=False)


def on_new_subjects(predictor, visits):
    """The forecast, the last value and the next visit's value."""
    table = visits.assign(forecast=predictor.predict(visits)["prediction"], truth=visits.groupby("who")["y"].shift(-1))
    return table.dropna(subset="truth")[["forecast", "y", "truth"]].to_numpy().T


def test_the_tolerance_follows_the_spacing():
    visits = cohort()
    data = build_cohort(visits, horizons=[0, 100, 300], **ROLES)
    assert data.reshape.tolerance[0] == 0
    assert all(12 <= each <= 18 for each in data.reshape.tolerance[1:])
    assert (data.frame["horizon"] == 100).sum() >= 0.95 * 160
    assert any("gives" in note for note in build_cohort(visits, horizons=100, tolerance=0, **ROLES).notes)
    assert build_cohort(visits, horizons=[300, 100], tolerance=[30, 5], **ROLES).reshape.within == {100: 5, 300: 30}
    with pytest.raises(foldbook.UserError, match="usual time between visits is 10"):
        build_cohort(visits, horizons=30, **ROLES)


def test_visits_on_a_schedule_are_matched_exactly():
    visits = cohort().assign(day=np.tile([0, 3, 6, 12, 24], 40))
    assert build_cohort(visits, horizons=[6, 12], **ROLES).reshape.tolerance == (0, 0)


ERRORS = {
    "rmse": lambda guess, truth: np.square(guess - truth),
    "mae": lambda guess, truth: np.abs(guess - truth),
    "smape": lambda guess, truth: np.abs(guess - truth) / (guess + truth + 1e-12),
    "rmsle": lambda guess, truth: np.square(np.log1p(guess) - np.log1p(truth)),
}


@pytest.mark.parametrize("metric", ERRORS)
def test_the_default_beats_the_last_value_and_is_never_negative(metric):
    forecast, last, truth = on_new_subjects(fitted(cohort(), f"metric={metric}", "model=linear"), cohort(300, seed=1))
    assert ERRORS[metric](forecast, truth).mean() < ERRORS[metric](last, truth).mean()
    assert forecast.min() == 0


def held_out(visits, metric):
    data = build_cohort(visits, horizons=[0, 100], tolerance=20, fold="fold", **ROLES)
    plan = plan_run(compose(["dataset=cohort", f"metric={metric}", "model=linear"]), data)
    table = cross_validate(plan.learner, plan.prepared, plan.folds, jobs=1).table
    return table.join(visits[["who", "day"]], on="row").set_index(["who", "day", "horizon"])["prediction"]


@pytest.mark.parametrize(("seed", "metric"), list(enumerate(ERRORS)))
def test_a_held_out_forecast_uses_only_the_subjects_earlier_values(seed, metric):
    rng, visits = np.random.default_rng(seed), cohort(seed=seed)
    visits = visits.assign(fold=visits["who"] % 2).sample(frac=1, random_state=rng).reset_index(drop=True)
    origins = visits[visits["fold"] == 0].groupby("who")["day"].agg(lambda days: rng.choice(sorted(days)[:-1]))
    since = visits["day"] - visits["who"].map(origins)
    changed = visits.assign(
        y=visits["y"].mask(since >= 0, visits["y"] + 5), x=visits["x"].mask(since > 0, -visits["x"])
    )
    moved = (held_out(changed, metric) - held_out(visits, metric)).abs().reset_index()
    since = moved["day"] - moved["who"].map(origins)
    assert moved["prediction"][(since < 0) | (since == 0) & (moved["horizon"] == 0)].max() < 1e-9
    assert moved["prediction"][(since == 0) & (moved["horizon"] > 0)].min() > 1


def test_a_value_that_seldom_changes_is_carried_forward_under_mae():
    rng = np.random.default_rng(0)
    steps = (rng.random((40, 5)) < 0.15).cumsum(axis=1) + rng.integers(0, 4, (40, 1))
    visits = cohort().assign(y=steps.ravel() / 2)
    forecast, last, _ = on_new_subjects(fitted(visits, "metric=mae", "model=linear", task="regression"), visits)
    np.testing.assert_array_equal(forecast, last)


def test_other_columns_still_count():
    visits = cohort(60)
    visits["y"] = 3 * visits.groupby("who")["x"].shift(fill_value=0) + visits["who"] % 7
    forecast, _, truth = on_new_subjects(fitted(visits[:200], "model=linear"), visits[200:])
    assert forecast.min() < 0
    assert np.std(forecast - truth) < 0.5 * np.std(truth)


def test_the_default_suits_the_time_to_an_event():
    visits = cohort().assign(y=lambda d: 450 + d["who"], died=lambda d: d["who"] % 2)
    predictor = fitted(visits, "model=linear", event="died")
    assert len(predictor.predict(visits.drop(columns=["y", "died"]))) == len(visits)


def test_classes_use_their_past_too():
    visits = cohort().assign(y=lambda d: np.where(d["who"] % 2, "ill", "well"))
    assert (fitted(visits, "model=linear").predict(visits)["prediction"] == visits["y"]).all()


@pytest.mark.parametrize("model", ["ols", pytest.param("gp", marks=pytest.mark.slow)])
def test_no_interval_of_a_small_cohort_goes_below_zero(model, tmp_path):
    visits = cohort(12)
    run = trained(visits, tmp_path, f"model={model}")
    table = run.predictor.predict(visits)
    assert table["low"].min() == 0
    assert table["prediction"].min() >= 0 and run.predictions["prediction"].min() >= 0


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return trained(cohort(), tmp_path_factory.mktemp("cohort"), "model=linear")


def test_a_model_says_what_it_needs(run):
    assert "'who', 'day', 'x'" in run.predictor.schema.needs and "earlier values of 'y'" in run.predictor.schema.needs
    with pytest.raises(foldbook.UserError, match=r"earlier values of 'y'.*features=visits"):
        run.predictor.predict(cohort().drop(columns="y"))
    with pytest.warns(foldbook.UnfamiliarRowsWarning, match="No row has an earlier value of 'y'"):
        run.predictor.predict(cohort().assign(y=np.nan))


def test_a_subject_is_plotted_with_the_forecasts_that_predict_gives(run):
    visits = cohort(seed=1)
    own, drawn = visits[visits["who"] == 7], foldbook.plot_subject(run, visits, "7").data
    np.testing.assert_array_equal(drawn.dropna(subset="observed")[["time", "observed"]], own[["day", "y"]])
    expected = run.predictor.predict(own).assign(time=own["day"] + 100)[["time", "prediction", "low", "high"]]
    np.testing.assert_allclose(drawn.dropna(subset="prediction")[expected.columns], expected)
    with pytest.raises(foldbook.UserError, match="No row has '99'"):
        foldbook.plot_subject(run, visits, 99)
    with pytest.raises(foldbook.UserError, match="40 subjects"):
        foldbook.plot_subject(run, visits)


def test_the_report_shows_held_out_forecasts_of_subjects(run):
    drawn = run.plots()["A typical subject"].data.dropna(subset="prediction")
    assert len(drawn) and drawn["prediction"].isin(run.predictions["prediction"]).all()
    assert (drawn["low"] <= drawn["prediction"]).all() and (drawn["prediction"] < drawn["high"]).all()


@pytest.mark.slow
def test_the_command_plots_a_saved_model_with_dates(workdir):
    visits = cohort()
    visits.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(visits["day"], "D")).to_csv("v.csv", index=False)
    foldbook.train(*COHORT, "dataset.path=v.csv", "dataset.target=y", "model=linear", "output_dir=run")
    run_command(["plot", "run", "v.csv", "--subject", "3"])
    assert (workdir / "v_3.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(foldbook.UserError, match="exists"):
        run_command(["plot", "run", "v.csv", "--subject", "3"])
