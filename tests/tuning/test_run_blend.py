"""`foldbook blend`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import foldbook
from foldbook.cli.dispatch import run_command
from foldbook.core.errors import UserError
from foldbook.learners.blending.shrinkage import shrunk_weights
from foldbook.learners.blending.weights import blend_weights
from foldbook.learners.cross_validation import cross_validate


def simulated(task="regression", seed=0, rows=90):
    """Each of `a` and `b` holds half of the signal."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["a", "b"])
    latent = frame["a"] + frame["b"] + 0.3 * rng.normal(size=rows)
    gappy = (latent + frame["a"]).mask(frame.index % 5 == 0)
    columns = {
        "regression": {"y": latent},
        "binary": {"y": np.where(latent > 0, "yes", "no")},
        "multiclass": {"y": pd.qcut(latent, 3, ["low", "mid", "top"]).astype(str)},
        "targets": {"y": latent, "z": gappy},
        "labels": {"y": 1 * (latent > 0), "z": (1 * (gappy > 0)).mask(gappy.isna())},
        "survival": {"y": rng.exponential(np.exp(-latent)), "died": rng.random(rows) < 0.8},
    }
    return frame.assign(**columns[task])


def halves(frame, *settings, **keywords):
    keywords = {"target": "y", "model": "linear", "track": False, "jobs": 1} | keywords
    settings = ("model.penalty=1", *settings)
    return [foldbook.train(*settings, data=frame, drop=[column], **keywords) for column in "ba"]


@pytest.fixture(scope="module")
def pair():
    return halves(simulated(), "cv.folds=3")


@pytest.mark.parametrize(
    ("task", "roles", "column"),
    [
        ("binary", {}, "proba_yes"),
        ("multiclass", {}, "proba_mid"),
        ("targets", {"target": ["y", "z"]}, "prediction"),
        ("labels", {"target": ["y", "z"], "task": "multilabel"}, "proba_1"),
        ("survival", {"event": "died", "horizons": [0.5, 1]}, "prediction"),
    ],
)
def test_it_is_a_weighted_mean_in_each_fold_and_for_new_rows(task, roles, column):
    runs = halves(simulated(task), "cv.folds=2", **roles)
    blend, fresh = foldbook.blend(runs, track=False), simulated(task, seed=1, rows=6)
    first, second = (run.predictions[column] for run in runs)
    shares = (blend.predictions[column] - second) / (first - second)
    for _, own in shares.groupby(blend.predictions["fold"]):
        assert 0.2 < own.median() < 0.8
        assert own.to_numpy() == pytest.approx(own.median(), abs=1e-3)
    wanted = blend.table("blend")["weight"] @ np.array([run.predictor.predict(fresh)[column] for run in runs])
    assert blend.predictor.predict(fresh)[column].to_numpy() == pytest.approx(wanted)


def test_a_folds_own_truth_does_not_move_its_weights(pair):
    """The runs keep their predictions, so only the blend could learn of the change."""
    plan = foldbook.blend(pair, track=False).trained.plan
    frame = plan.data.frame.copy()
    frame.loc[plan.folds.folds[0].test, "y"] = 3 * frame["a"]
    before, after = (
        cross_validate(plan.learner, each, plan.folds).table for each in (plan.data, replace(plan.data, frame=frame))
    )
    moved = ~np.isclose(before["prediction"], after["prediction"])
    assert set(before["fold"][moved]) == {1, 2}


def test_weights_do_not_follow_chance_but_drop_a_harmful_run(pair):
    rng, task = np.random.default_rng(0), pair[0].evaluation.task
    y = rng.normal(size=(100, 1))
    alike = 0.3 * rng.normal(size=(6, 100, 1))
    assert np.ptp(blend_weights(alike, y, task, units=100)) > 0.05
    assert shrunk_weights(alike, y, task, units=100) == pytest.approx([1 / 6] * 6)
    assert shrunk_weights(np.r_[alike, alike[:1] + 50], y, task, units=100) == pytest.approx([1 / 6] * 6 + [0])
    assert shrunk_weights(np.r_[alike, alike[:1] + y], y, task, units=100)[-1] > 0.9


def test_in_time_order_only_the_first_fold_has_equal_weights():
    frame = simulated().assign(day=pd.date_range("2020-01-01", periods=90))
    runs = foldbook.grid("cv=forward", model=["ols", "dummy"], data=frame, target="y", time="day", track=False)
    table = foldbook.blend(runs, track=False).predictions
    equal = np.isclose(table["prediction"], sum(run.predictions["prediction"] for run in runs) / 2)
    assert (equal == (table["fold"] == 0)).all()


def test_a_holdout_learns_its_weights_but_no_row_from_its_own_truth():
    runs = foldbook.grid("cv=holdout", model=["ols", "dummy"], data=simulated(rows=200), target="y", track=False)
    blend = foldbook.blend(runs, track=False)
    assert blend.evaluation.value("rmse") < 1.3 * runs[0].evaluation.value("rmse")
    plan, before = blend.trained.plan, blend.predictions["prediction"].to_numpy()
    frame = plan.data.frame.copy()
    own = np.abs(before).argmax()
    frame.loc[blend.predictions["row"][own], "y"] = -50 * before[own]
    after = cross_validate(plan.learner, replace(plan.data, frame=frame), plan.folds).table["prediction"].to_numpy()
    assert after[own] == before[own]
    assert (after != before).mean() > 0.5


@pytest.mark.slow
def test_reopened_runs_take_their_python_objects_again(workdir):
    def hits(truth, called):
        return float(np.mean(truth == called))

    frame, splitter = simulated("binary"), KFold(2)
    runs = [run.folder for run in halves(frame, cv=splitter, metric=hits, track=True)]
    with pytest.raises(UserError, match="trained on a DataFrame"):
        foldbook.blend(runs)
    with pytest.raises(UserError, match="given their folds in Python"):
        foldbook.blend(runs, data=frame)
    blend = foldbook.open_run(foldbook.blend(runs, data=frame, cv=splitter).folder)
    assert blend.summary["primary"] == "hits"
    assert blend.evaluation.value("hits") == pytest.approx(blend.summary["metrics"]["accuracy"]["value"])


def test_a_threshold_is_chosen_again_for_the_mean():
    blend = foldbook.blend(halves(simulated("binary"), "cv.folds=3", "postprocess.sensitivity=0.9"), track=False)
    table = blend.predictions
    assert table["threshold"].nunique() == 3
    assert 0.9 <= (table["proba_yes"][table["truth"] == "yes"] > blend.predictor.threshold).mean() < 0.95


def test_runs_may_derive_different_columns_under_one_name(workdir):
    (workdir / "own_blocks.py").write_text(
        "def side(frame, *, column):\n    return frame[column].rename('side') ** 3\n"
    )
    block = "features.derive.side={{_target_:own_blocks.side,column:{}}}".format
    runs = [
        foldbook.train(block(each), "features.columns=[]", data=simulated(), target="y", model="ols", track=False)
        for each in "ab"
    ]
    blend, fresh = foldbook.blend(runs, track=False), simulated(seed=1, rows=4)
    wanted = blend.table("blend")["weight"] @ np.array([run.predictor.predict(fresh)["prediction"] for run in runs])
    assert len(blend.summary["blend"]) == 2
    assert blend.predictor.predict(fresh)["prediction"].to_numpy() == pytest.approx(wanted)
    assert foldbook.explain(blend, fresh)["total"].to_numpy() == pytest.approx(wanted)


@pytest.mark.slow
def test_a_row_that_one_run_cannot_read_gets_a_reason():
    smiles = [f"{'C' * (1 + each % 11)}{'ONS'[each % 3]}C1{'C' * (2 + each % 7)}1" for each in range(40)]
    frame = simulated(rows=40).assign(smiles=smiles, y=lambda rows: rows["a"] + rows["smiles"].str.len() / 4)
    shared = {"data": frame, "target": "y", "smiles": "smiles", "model": "linear", "track": False}
    own = (["features.columns=[a]"], ["features.columns=[smiles]", "features=ecfp"])
    runs = [foldbook.train(*each, "model.penalty=1", "cv=kfold", "cv.folds=2", **shared) for each in own]
    table = foldbook.blend(runs, track=False).predictor.predict(frame[:2].assign(smiles=[smiles[0], "no molecule"]))
    assert table["prediction"].isna().tolist() == table["reason"].notna().tolist() == [False, True]


def test_runs_that_do_not_belong_together_are_refused(pair):
    def refusal(frame, *settings, **roles):
        keywords = {"target": "y", "model": "linear", "track": False, "cv": 3} | roles
        with pytest.raises(UserError) as caught:
            foldbook.blend([pair[0], foldbook.train(*settings, data=frame, **keywords)], track=False)
        return str(caught.value)

    assert "different folds" in refusal(simulated(), "seed=1")
    assert "different rows" in refusal(simulated()[:80])
    assert "different rows" in refusal(simulated(seed=1).assign(y=simulated()["y"]))
    assert "different targets" in refusal(simulated(), target="b")
    assert "read the column 'a' differently" in refusal(simulated(), categories=["a"])
    with pytest.raises(UserError, match="at least two different runs"):
        foldbook.blend([pair[0], pair[0]], track=False)


def test_a_warning_of_tuning_carries_over(pair):
    (tuned, _) = halves(simulated(), "cv.folds=3", f"tuned_on='{pair[0].summary['data_hash']}'")
    findings = foldbook.blend([pair[1], tuned], track=False).summary["findings"]
    assert findings[0]["code"] == "tuned_on_these_rows"


def test_the_methods_describe_each_run_that_has_a_weight(pair):
    tuned = foldbook.train(
        "cv.folds=3", "tune=optuna", "tune.trials=3", data=simulated(), target="y", model="svm", track=False, jobs=1
    )
    assert "The run &#39;linear on table #2&#39; was made as follows. The model was ridge regression" in (
        foldbook.blend(pair, track=False).html()
    )
    page = foldbook.blend([pair[0], tuned], track=False).html()
    assert "support vector regression" in page
    assert "tuned in 3 trials" in page
    assert "The saved model is that one run" in page
    assert "ridge regression" not in page


@pytest.mark.slow
def test_the_command_makes_a_run_like_any_other(workdir):
    import mlflow.pyfunc

    simulated().to_csv("old.csv", index=False)
    fresh = simulated(seed=1)
    for column in "ab":
        foldbook.train(data="old.csv", target="y", drop=[column], model="ols", output_dir=column)
    run_command(["blend", "a", "b", "-o", "both"])
    run = foldbook.open_run("both")
    members = [foldbook.open_run(each) for each in "ab"]
    assert run.summary["blend_of"] == [each.summary["run_id"] for each in members]
    assert run.table("blend")["member"].tolist() == ["ols on old in a", "ols on old in b"]
    assert mlflow.get_run(run.summary["run_id"]).data.metrics["rmse"] == run.summary["metrics"]["rmse"]["value"]
    assert foldbook.compare(["a", "both", "b"]).to_frame()["name"][0] == "blend on old"
    wanted = run.table("blend")["weight"] @ np.array([each.predictor.predict(fresh)["prediction"] for each in members])
    served = mlflow.pyfunc.load_model("both/model").predict(fresh[["a", "b"]])
    assert served["prediction"].to_numpy() == pytest.approx(wanted)
    assert (served["low"] < wanted).all()
    assert foldbook.explain("both", fresh)["total"].to_numpy() == pytest.approx(wanted)
    error = foldbook.validate("both", fresh).summary["metrics"]["rmse"]["value"]
    assert error == pytest.approx(np.sqrt(np.mean(np.square(wanted - fresh["y"]))))
    assert len(foldbook.blend(["both", "a"], track=False).table("blend")) == 2
    with pytest.raises(UserError, match="To make it again: foldbook blend"):
        foldbook.train("both/config.yaml", track=False)
    with pytest.raises(UserError, match="would replace"):
        run_command(["blend", "a", "b", "-o", "a"])

    (workdir / "old.csv").rename("moved.csv")
    fresh.to_csv("old.csv", index=False)
    with pytest.raises(UserError, match="no longer gives the rows"):
        run_command(["blend", "a", "b"])
    again = foldbook.blend(["a", "b"], data="moved.csv", track=False)
    assert again.summary["metrics"] == run.summary["metrics"]
