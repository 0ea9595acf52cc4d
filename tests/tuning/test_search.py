import json
import time

import numpy as np
import optuna
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import Ridge

from foldbook.config.composing import compose, dump
from foldbook.config.planning import plan_run
from foldbook.core.errors import UserError
from foldbook.learners.cross_validation import cross_validate
from foldbook.learners.fold_cache import FoldCache
from foldbook.learners.recipe import Recipe
from foldbook.report.page import Page
from foldbook.workflows.train import fit_plan, run_plan

pytestmark = pytest.mark.slow

ROWS = 450


def trials_of(fit):
    return fit.tables["trials.csv"].drop(columns="fit_seconds")


def studies_in(workdir):
    (journal,) = (workdir / "outputs" / ".studies").glob("*.log")
    storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(journal)))
    return {each.study_name: storage.get_all_trials(each._study_id) for each in storage.get_all_studies()}


@pytest.fixture
def fits(monkeypatch):
    """The parameters of each fit that a trial of the main search makes. Its five folds come first."""
    seen, fit = [], FoldCache.fit

    def counted(cache, recipe, place, **options):
        if place < 5:
            seen.append(recipe.model.parameters)
        return fit(cache, recipe, place, **options)

    monkeypatch.setattr(FoldCache, "fit", counted)
    return seen


def test_the_first_trial_is_the_untuned_run(tuned, planned, simulated):
    table = simulated(ROWS, classes=False)
    plan = planned(table, "model=linear", "model.penalty=1.0")
    untuned = cross_validate(plan.recipe, plan.data, plan.folds).value("rmse")
    fit = tuned(table, "tune.trials=3")
    assert trials_of(fit).loc[0, "optimistic_rmse"] == pytest.approx(untuned)
    assert fit.summary["tuning"]["untuned_rmse"] == pytest.approx(untuned)


def test_the_winner_is_saved_with_a_config_that_repeats_it(tuned, planned, simulated, workdir):
    table = simulated(ROWS, classes=False)
    fit = tuned(table, "model.penalty=1e5", "tune.trials=8", "model.space.features.select={low:2,high:6}")
    assert "Tuning beat the defaults" in fit.notes[-1]
    (workdir / "winner.yaml").write_text(dump(fit.configs["winner.yaml"]))
    again = plan_run(compose(file=workdir / "winner.yaml"), planned(table).data)
    assert isinstance(again.learner, Recipe)
    assert [finding.code for finding in again.data.findings] == ["tuned_on_these_rows"]
    repeated = again.recipe.fit(again.data).predict(table)["prediction"]
    np.testing.assert_allclose(repeated, fit.outcome.predictor.predict(table)["prediction"])


def test_defaults_that_are_not_beaten_are_kept(tuned, simulated):
    fit = tuned(simulated(ROWS, classes=False), "model.space.penalty.low=1e3", "tune.trials=5")
    assert fit.summary["tuning"]["kept_defaults"]
    assert "did not beat the defaults" in fit.notes[-1]
    assert fit.outcome.predictor.fitted.heads[0].estimator.alpha == fit.configs["winner.yaml"]["model"]["penalty"] == 1


def test_a_best_trial_that_wins_only_by_its_own_score_is_not_saved(tuned, simulated):
    summaries = (
        (fit.summary["tuning"], fit.outcome)
        for seed in range(12)
        for fit in [tuned(simulated(ROWS, seed=seed), "tune.trials=6")]
    )
    summary, outcome = next(
        (each, outcome)
        for each, outcome in summaries
        if each["optimistic_best_auc"] > each["untuned_auc"] > outcome.evaluation.value("auc")
    )
    assert summary["kept_defaults"]
    assert outcome.predictor.fitted.heads[0].estimator.C == 1


def test_pruning_saves_fits_and_keeps_the_best(tuned, simulated, fits):
    table = simulated(ROWS, classes=False)
    pruned = tuned(table, "tune.trials=30").summary["tuning"]
    count = len(fits)
    whole = tuned(table, "tune.trials=30", "tune.prune=false").summary["tuning"]
    assert (whole["pruned"], len(fits) - count) == (0, 150)
    assert count < 120
    assert pruned["optimistic_best_rmse"] == pytest.approx(whole["optimistic_best_rmse"], rel=0.002)


def assert_same_run(first, second, table):
    pd.testing.assert_frame_equal(trials_of(first), trials_of(second), check_exact=True)
    pd.testing.assert_frame_equal(first.outcome.evaluation.table, second.outcome.evaluation.table, check_exact=True)
    pd.testing.assert_frame_equal(*(each.outcome.predictor.predict(table) for each in (first, second)))


@pytest.mark.parametrize("model", [("model=linear",), ("model=lightgbm", "model.n_estimators=10")])
def test_a_search_is_the_same_on_2_and_16_cores(planned, simulated, model):
    table, settings = simulated(100, classes=False), (*model, "tune=optuna", "tune.trials=16", "cv.folds=2")
    assert_same_run(*(fit_plan(planned(table, *settings, f"jobs={jobs}")) for jobs in (2, 16)), table)


def test_a_torn_journal_resumes_to_the_same_trials_without_repeating_any(tuned, simulated, workdir, fits, monkeypatch):
    table = simulated(ROWS, classes=False)
    whole = tuned(table, "tune.trials=18")
    (journal,) = (workdir / "outputs" / ".studies").glob("*.log")
    lines = journal.read_text().splitlines()
    main = {each._trial_id: each for each in next(iter(studies_in(workdir).values()))}
    entries = list(map(json.loads, lines))
    ends = [place for place, entry in enumerate(entries) if "state" in entry and entry.get("trial_id") in main]
    journal.write_text("\n".join([*lines[: ends[11]], lines[ends[11]][:40]]))
    kept = {main[entries[place]["trial_id"]].params["model.penalty"] for place in ends[:11]}
    # The process that had begun the other trials is this one, so it would be waited for.
    monkeypatch.setattr("foldbook.learners.tuning.workers.Workers.is_alive", lambda *_: False)
    fits.clear()
    resumed = tuned(table, "tune.trials=18")
    assert resumed.summary["tuning"]["resumed"] == 11
    checks, new = fits[:2], fits[2:]
    assert {each["penalty"] for each in checks} < kept
    assert new and not kept & {each["penalty"] for each in new}
    assert_same_run(resumed, whole, table)
    assert tuned(table, "tune.trials=20").summary["tuning"]["resumed"] == 18


def test_a_changed_space_or_table_starts_a_new_study(tuned, simulated):
    table = simulated(ROWS, classes=False)
    edited = table.assign(x3=table["x3"].mask(table.index == 7, 0.0))
    runs = [(table,), (table,), (table, "model.space.penalty.high=5.0"), (edited,)]
    assert [tuned(*each, "tune.trials=2").summary["tuning"]["resumed"] for each in runs] == [0, 2, 0, 0]


@pytest.mark.parametrize("changed", [lambda penalty: penalty == 1, lambda penalty: penalty != 1])
def test_trials_that_now_score_differently_are_kept_but_not_resumed(tuned, simulated, workdir, monkeypatch, changed):
    table = simulated(60, classes=False)
    tuned(table, "tune.trials=3")
    earlier = studies_in(workdir)
    monkeypatch.setattr("foldbook.models.linear.Ridge", lambda alpha: Ridge(alpha * (1 + changed(alpha))))
    assert [tuned(table, "tune.trials=3").summary["tuning"]["resumed"] for _ in range(2)] == [0, 3]
    assert {name: studies_in(workdir)[name] for name in earlier} == earlier


def test_a_time_limit_ends_a_search_and_its_config_repeats_it(tuned, planned, simulated, workdir, monkeypatch):
    now, monotonic, fit = [0.0], time.monotonic, FoldCache.fit

    def slow(*arguments, **options):
        now[0] += 100
        return fit(*arguments, **options)

    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + now[0])
    monkeypatch.setattr(FoldCache, "fit", slow)
    table, settings = simulated(100, classes=False), ("tune.timeout=9000", "tune.prune=false", "cv.folds=3")
    first = tuned(table, *settings)
    assert 2 <= first.summary["tuning"]["trials"] <= 8
    spent = now[0]
    assert_same_run(tuned(table, *settings), first, table)
    assert now[0] <= spent + 500, "the time counts across runs"
    (workdir / "config.yaml").write_text(dump(first.configs["config.yaml"]))
    again = plan_run(compose(["jobs=16"], file=workdir / "config.yaml"), planned(table).data)
    assert_same_run(fit_plan(again), first, table)


def test_a_recorded_runs_config_repeats_it_on_other_cores(workdir, simulated):
    simulated(80, classes=False).to_csv("my.csv", index=False)
    settings = ["dataset.path=my.csv", "dataset.target=y", "model=svm", "tune=optuna", "tune.trials=14", "cv.folds=2"]
    first = run_plan(plan_run(compose([*settings, "jobs=16"])))
    again = run_plan(plan_run(compose(["jobs=2", "output_dir=again"], file=first.folder / "config.yaml")))
    assert again.summary["tuning"] == first.summary["tuning"]
    assert (again.folder / "predictions.csv").read_bytes() == (first.folder / "predictions.csv").read_bytes()


def test_failed_trials_are_recorded_and_the_search_goes_on(tuned, simulated):
    fit = tuned(simulated(ROWS), "model.space.penalty.choices=[-1.0,0.5,2.0]")
    failed = trials_of(fit).query("state == 'failed'")
    assert list(failed["model.penalty"]) == ["-1"] and "model.penalty must be" in failed["error"].iloc[0]
    assert [finding.code for finding in fit.findings] == ["failed_trials"]
    assert "tried all of its space" in fit.notes[0]


def test_if_all_trials_fail_the_cause_is_shown_and_nothing_is_remembered(tuned, simulated, workdir):
    opened = []
    for _ in range(2):
        with pytest.raises(UserError, match=r"All 2 trials but the defaults failed.*no setting 'model.penality'"):
            tuned(simulated(ROWS), "model.space.penality.choices=[1,2]", "tune.trials=3")
        opened.append([len(trials) for name, trials in studies_in(workdir).items() if " " not in name])
    assert opened == [[3], [3, 3]], "the second run tries again, in a study of its own"


@pytest.mark.parametrize(
    "setting", ["tune.trials=0", "tune.timeout=soon", "tune.nested=3", "tune.direction=minimize", "tune.trails=5"]
)
def test_faulty_settings_are_refused_before_any_fit(planned, simulated, setting):
    with pytest.raises(UserError, match=setting.partition("=")[0]):
        planned(simulated(), "tune=optuna", setting)


def test_a_model_without_a_space_trains_as_it_is(planned, simulated):
    fit = fit_plan(planned(simulated(), "model=dummy", "tune=optuna"))
    assert not fit.summary
    assert "nothing to tune" in fit.notes[0]


def test_the_page_has_history_importance_and_slices(tuned, simulated):
    fit = tuned(simulated(ROWS), "tune.trials=8", "model.space.features.select.choices=[null,2,3]")
    page = Page("A search", fit.sections)
    assert set(page.plots) == {
        "Search history",
        "Parameter importance",
        "Slice: model.penalty",
        "Slice: features.select",
    }
    assert page.html().count("<svg") == 4
    assert yaml.safe_load(json.dumps(fit.summary))["tuning"]["trials"] == 8


@pytest.mark.parametrize("model", ["lightgbm", "catboost", "forest", "svm", "mlp"])
def test_each_kind_of_model_can_be_tuned(planned, simulated, workdir, model):
    fit = fit_plan(
        planned(simulated(ROWS), f"model={model}", "tune=optuna", "tune.trials=3", "tune.prune=false", "cv.folds=2")
    )
    assert fit.summary["tuning"]["complete"] == 3
    assert fit.outcome.evaluation.value("auc") > 0.9
