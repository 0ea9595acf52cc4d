"""What every model must do."""

import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

from foldbook.core.errors import UserError
from foldbook.learners.cross_validation import cross_validate

MODELS = ["linear", "forest", "svm", "mlp", "lightgbm", "catboost"]


def evaluate(plan, jobs=1):
    return cross_validate(plan.recipe, plan.data, plan.folds, jobs=jobs)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("model", [*MODELS, "glm"])
def test_it_learns_from_mixed_columns_and_survives_a_pickle(planned, mixed_table, model, task):
    plan = planned(mixed_table(task, rows=200), f"model={model}")
    predictor = plan.recipe.fit(plan.data)
    fresh = mixed_table(task, seed=1)
    fresh.loc[:9, "ward"] = "never seen"
    predicted = predictor.predict(fresh)
    pd.testing.assert_frame_equal(predicted, pickle.loads(pickle.dumps(predictor)).predict(fresh))
    if task == "regression":
        assert np.corrcoef(predicted["prediction"], fresh["y"])[0, 1] > 0.6
    else:
        assert (predicted["prediction"] == fresh["y"]).mean() > 0.15 + 1 / fresh["y"].nunique()
        assert predicted.filter(like="proba_").sum(axis=1).to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("model", MODELS)
def test_the_numbers_do_not_depend_on_the_cores(planned, mixed_table, model):
    plan = planned(mixed_table(rows=60)[["dose", "ward", "y"]], f"model={model}", "cv.folds=2")
    pd.testing.assert_frame_equal(evaluate(plan).table, evaluate(plan, jobs=4).table)


@pytest.mark.slow
@pytest.mark.parametrize("y", [[1.0, 2.5, 2.0, 4.5, 5.0, 7.5], [*"aaaabb"], [*"aaabbc"], [*"aaaaab"]])
@pytest.mark.parametrize("model", ["dummy", *MODELS])
def test_tiny_tables_and_rare_classes_give_one_row_each(planned, model, y):
    frame = pd.DataFrame({"x": [0.1, 0.3, np.nan, 0.9, 1.4, 1.5], "same": 1, "empty": np.nan, "y": y})
    table = evaluate(planned(frame, f"model={model}", "cv=kfold", "cv.folds=2")).table
    assert list(table["row"]) == list(range(6))
    assert table.notna().all(axis=None)


@pytest.mark.parametrize("model", MODELS)
def test_molar_units_do_as_well_as_any(planned, mixed_table, model):
    frame = mixed_table("regression")[["dose", "y"]] * 1e-10
    assert evaluate(planned(frame, f"model={model}", "cv=holdout")).value("r2") > 0.4


@pytest.mark.parametrize("model", ["linear", "lightgbm"])
def test_a_category_with_many_levels_is_used(planned, model):
    rng = np.random.default_rng(0)
    level = rng.integers(0, 500, 4000)
    frame = pd.DataFrame({"town": [f"town {each}" for each in level], "y": rng.normal(size=500)[level]})
    frame["y"] += 0.3 * rng.normal(size=4000)
    assert evaluate(planned(frame, f"model={model}")).value("r2") > 0.75


@pytest.mark.parametrize("settings", [["model=linear"], ["model=catboost", "model.joint=true"]])
def test_missing_targets_are_masked(planned, mixed_table, settings):
    frame = mixed_table("regression")[["dose", "noise", "y"]].assign(z=lambda rows: 100 + 10 * rows["noise"])
    frame.loc[::3, "z"] = np.nan
    evaluation = evaluate(planned(frame, *settings, target=["y", "z"]))
    assert evaluation.table["target"].value_counts().to_dict() == {"y": 120, "z": 80}
    per_target = [part.value("r2") for part in evaluation.by("target").values()]
    assert min(per_target) > 0.6
    assert evaluation.value("r2") == pytest.approx(np.mean(per_target))


@pytest.mark.parametrize("name", ["neighbors.KNeighborsClassifier", "svm.LinearSVC", "tree.DecisionTreeClassifier"])
def test_any_scikit_learn_estimator_plugs_in(planned, mixed_table, name):
    plan = planned(mixed_table()[["dose", "ward", "y"]], f"model._target_=sklearn.{name}")
    assert evaluate(plan).value("auc") > 0.7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["model=lightgbm", "model.num_leavs=8"], "Did you mean 'num_leaves'"),
        (["model=catboost", "model.dept=3"], "Did you mean 'depth'"),
        (["model=forest", "model.max_dept=3"], "Did you mean 'max_depth'"),
        (["model=linear", "model.penality=3"], "Did you mean 'penalty'"),
        (["model._target_=sklearn.svm.SVC", "model.kernal=rbf"], "Did you mean 'kernel'"),
        (["model._target_=sklearn.svm.SVR"], "does not do binary"),
        (["model._target_=sklearn.svm.Nothing"], "cannot load"),
        (["metric=rmse"], "does not apply"),
        (["features=ecfp"], "dataset.smiles"),
    ],
)
def test_mistakes_are_refused_before_fitting(planned, mixed_table, settings, message):
    with pytest.raises(UserError, match=message):
        planned(mixed_table(), *settings)


def test_flags_that_outgrow_the_memory_are_refused_and_the_named_model_works(planned, monkeypatch):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice([*"abcdefghijklmnopqrst"], (500, 10))).assign(y=rng.normal(size=500))
    linear, lightgbm = (planned(table, f"model={model}") for model in ("linear", "lightgbm"))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=1e6))
    with pytest.raises(UserError, match=r"500 rows of 200 features needs .* model=lightgbm"):
        linear.recipe.fit(linear.data)
    assert len(lightgbm.recipe.fit(lightgbm.data).predict(table)) == 500


def test_a_weak_signal_in_many_rows_is_learned(planned):
    """All that it can gain is a thousandth of the loss."""
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, 200_000)
    plan = planned(pd.DataFrame({"x": x, "y": rng.random(len(x)) < 0.48 + 0.04 * x}), "model=lightgbm")
    risks = plan.recipe.fit(plan.data).predict(pd.DataFrame({"x": [0, 1]})).iloc[:, -1]
    assert list(risks) == pytest.approx([0.48, 0.52], abs=0.008)


@pytest.mark.parametrize("model", ["lightgbm", "catboost"])
def test_a_small_spread_around_a_large_level_is_learned(planned, model):
    x = np.random.default_rng(0).normal(size=200)
    assert evaluate(planned(pd.DataFrame({"x": x, "y": 1.7e9 + x}), f"model={model}", "cv.folds=2")).value("r2") > 0.8
