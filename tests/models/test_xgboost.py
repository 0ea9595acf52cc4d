import pickle

import numpy as np
import pandas as pd
import pytest

import foldbook
from foldbook.core.errors import UserError
from foldbook.runs.requirements import needs_of

xgboost = pytest.importorskip("xgboost")
QUICK = ("model=xgboost", "model.learning_rate=0.4", "model.patience=4")


def simulated(task, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"dose": rng.normal(size=200), "ward": rng.choice([*"abc"], 200)})
    latent = frame["dose"] + (frame["ward"] == "b") + 0.3 * rng.normal(size=200)
    y = {
        "regression": latent + 1e9,
        "count": rng.poisson(np.exp(latent)),
        "binary": latent > 0,
        "survival": rng.exponential(np.exp(-2 * latent)),
    }.get(task, pd.qcut(latent, 3, labels=False))
    frame = frame.assign(dose=frame["dose"].mask(frame.index % 13 == 0), y=y)
    return frame.assign(died=frame.index % 4 > 0) if task == "survival" else frame


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression", "count", "ordinal", "survival"])
def test_it_learns_each_task_and_is_stored_in_its_own_format(planned, task):
    roles = {"event": "died", "horizons": [0.5]} if task == "survival" else {"task": task}
    plan = planned(simulated(task), *QUICK, **roles)
    predictor, rows = plan.recipe.fit(plan.prepared), pd.DataFrame({"dose": [-1.5, 1.5], "ward": ["new", "b"]})
    low, high = predictor.predict(rows)["prediction"]
    assert high > low + (2 if task in ("regression", "count") else 0.5) or (task == "binary" and high > low)
    saved = pickle.dumps(predictor)
    assert b"xgboost.core" not in saved
    pd.testing.assert_frame_equal(pickle.loads(saved).predict(rows), predictor.predict(rows))
    assert any(each.startswith("xgboost") for each in needs_of(predictor)[0])


def test_fixed_rounds_give_what_the_library_gives(planned):
    frame = simulated("binary")[["dose", "y"]].assign(size=np.arange(200) % 3 + 1.0)
    settings = {"n_estimators": 7, "learning_rate": 0.2, "max_depth": 2, "subsample": 1, "reg_alpha": 0.5}
    own = (f"model.{name}={value}" for name, value in settings.items())
    plan = planned(frame, "model=xgboost", "model.patience=null", *own, weight="size")
    theirs = xgboost.XGBClassifier(**settings, n_jobs=1).fit(
        frame[["dose"]], frame["y"], sample_weight=frame["size"] / 1.995
    )
    found = plan.recipe.fit(plan.prepared).predict(frame)["proba_True"].to_numpy()
    assert found == pytest.approx(theirs.predict_proba(frame[["dose"]])[:, 1], abs=1e-5)


def test_constraints_name_columns_and_misspelt_settings_are_refused(planned):
    frame = simulated("count")
    rules = "model.monotone_constraints={dose:-1}", "model.interaction_constraints=[[dose],[ward]]"
    plan = planned(frame, *QUICK, *rules)
    predictor = plan.recipe.fit(plan.prepared)
    predicted = predictor.predict(pd.DataFrame({"dose": [-1, 0, 1], "ward": "a"}))["prediction"]
    assert predicted.is_monotonic_decreasing
    with pytest.raises(UserError, match="max_depth"):
        planned(frame, "model=xgboost", "model.max_dept=3")


def test_it_is_tuned_and_explained_exactly():
    from foldbook.evaluation.shapley import contributions

    frame, search = simulated("multiclass"), ("tune=optuna", "tune.trials=2", "cv=holdout")
    run = foldbook.train("model=xgboost", "model.n_estimators=4", *search, data=frame, target="y", track=False)
    assert "max_depth" in " ".join(run.table("trials").columns)
    assert contributions(run.predictor, frame[:5], run.usual_rows).exact
