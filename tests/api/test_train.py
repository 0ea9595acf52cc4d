"""`train` with Python objects, against scikit-learn's own cross-validation."""

import html
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    PredefinedSplit,
    RepeatedKFold,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import foldbook

train = partial(foldbook.train, track=False, jobs=1)


def pipeline(last):
    columns = make_column_transformer(
        (StandardScaler(), ["age", "dose"]),
        (OneHotEncoder(), make_column_selector(dtype_include=["category", "bool"])),
    )
    return make_pipeline(columns, last)


@pytest.fixture(scope="module")
def classes(table):
    return {"data": table.drop(columns="score"), "target": "y"}


@pytest.fixture(scope="module")
def numbers(table):
    return {"data": table.drop(columns="y"), "target": "score"}


def test_importing_loads_no_library():
    script = "import sys, foldbook; assert not {'numpy', 'yaml', 'foldbook.core'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_untracked_run_leaves_no_trace(classes, workdir, capfd, monkeypatch):
    monkeypatch.setattr(subprocess.Popen, "__init__", None)
    run = train(**classes, model="linear")
    rows = classes["data"].iloc[7:10]
    assert run.predictor.predict(rows).index.equals(rows.index)
    assert "AUC" in run._repr_html_() and "untracked" in repr(run)
    assert "<b>south" not in html.unescape(run._repr_html_())
    assert (run.folder, list(workdir.iterdir()), capfd.readouterr()) == (None, [], ("", ""))


def test_a_pipeline_and_a_splitter_give_scikit_learns_predictions(classes):
    model, cv, frame = pipeline(LogisticRegression()), StratifiedKFold(4), classes["data"]
    run = train(**classes, model=model, cv=cv)
    expected = cross_val_predict(model, frame.drop(columns="y"), frame["y"], cv=cv, method="predict_proba")
    np.testing.assert_allclose(run.predictions["proba_ill"], expected[:, 0], atol=1e-9)
    assert not hasattr(model[-1], "coef_")
    assert "StratifiedKFold(n_splits=4" in run.html()
    assert run.predictor.predict(frame.head(2).astype({"ward": "str"}))["prediction"].notna().all()


def test_a_pipeline_without_probabilities_is_calibrated(classes):
    assert train(**classes, model=pipeline(LinearSVC()), cv=2).summary["metrics"]["auc"]["value"] > 0.75


def test_an_estimator_gets_encoded_features_and_takes_settings(numbers):
    given = train("model.alpha=50", **numbers, model=Ridge())
    named = train("model._target_=sklearn.linear_model.Ridge", "model.alpha=50", **numbers)
    pd.testing.assert_frame_equal(given.predictions, named.predictions)
    assert given.summary["name"] == "Ridge on table"


def test_folds_never_split_subjects(numbers):
    frame = numbers["data"].assign(patient=np.tile(np.arange(30), 4))
    options = {"data": frame, "target": "score", "model": "dummy"}
    with pytest.raises(foldbook.UserError, match="one 'patient' on both sides"):
        train(**options, cv=KFold(3))
    folds = train(**options, cv=GroupKFold(3)).predictions["fold"]
    for number, (_, test) in enumerate(GroupKFold(3).split(frame, groups=frame["patient"])):
        assert set(folds[test]) == {number}
    with pytest.raises(foldbook.UserError, match="group="):
        train(**numbers, model="dummy", cv=GroupKFold(3))


def test_no_fold_trains_on_a_copy_of_a_scored_row(numbers):
    frame = pd.concat([numbers["data"], numbers["data"].head(6)])
    run = train(data=frame, target="score", model="dummy", cv=KFold(2))
    assert run.predictions["prediction"][0] == pytest.approx(frame["score"].iloc[63:120].mean())


def test_positions_count_the_rows_that_have_no_target(numbers):
    frame = numbers["data"].assign(score=numbers["data"]["score"].mask(np.arange(120) < 5))
    split = PredefinedSplit(np.arange(120) % 3)
    for cv in (split, split.split()):
        table = train(data=frame, target="score", model="dummy", cv=cv).predictions
        assert (table["fold"] == table["row"] % 3).all() and len(table) == 115


def test_a_repeated_splitter_gives_repeats(numbers):
    cv = train(**numbers, model="dummy", cv=RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)).summary["cv"]
    assert (cv["folds"], cv["repeats"]) == (3, 2)


def missed(truth, prediction):
    return np.mean((truth == "ill") & (prediction == "well"))


def brier(truth, probability):
    return np.mean((truth - probability) ** 2)


@pytest.mark.parametrize(
    ("metric", "name", "higher", "expected"),
    [
        (missed, "missed", False, lambda rows: missed(rows["truth"], rows["prediction"])),
        (brier, "own_brier", False, lambda rows: metrics.brier_score_loss(rows["truth"] == "ill", rows["proba_ill"])),
        (
            metrics.make_scorer(
                metrics.brier_score_loss, response_method="predict_proba", greater_is_better=False, pos_label="ill"
            ),
            "neg_brier_score_loss",
            True,
            lambda rows: -metrics.brier_score_loss(rows["truth"] == "ill", rows["proba_ill"]),
        ),
    ],
)
def test_a_metric_sees_the_users_labels(classes, metric, name, higher, expected):
    run = train(data=classes["data"].head(40), target="y", model=LogisticRegression(), metric=metric, cv=2)
    score = run.summary["metrics"][run.summary["primary"]]
    assert (run.summary["primary"], run.evaluation.task.metrics[name].higher_is_better) == (name, higher)
    assert score["low"] < score["value"] == pytest.approx(expected(run.predictions))


def test_a_function_of_probabilities_is_not_turned_round_by_the_order_of_the_labels(classes):
    options = {"data": classes["data"].head(30), "target": "y", "positive": "ill", "model": GaussianNB(), "cv": 2}
    run = train(**options, metric=metrics.log_loss)
    assert run.evaluation.value("own_log_loss") == pytest.approx(run.evaluation.value("log_loss"))
    run = train(**options, metric=lambda truth, guess: np.mean(truth == (guess > 0.1)))
    rows = run.predictions
    assert run.evaluation.value("metric") == np.mean((rows["truth"] == "ill") == (rows["proba_ill"] > 0.1))
    with pytest.raises(foldbook.UserError, match="1 for 'ill'"):
        train(**options, metric=lambda truth, proba: np.mean(((truth == "ill") - proba) ** 2))


def test_a_scorer_of_three_classes(numbers):
    frame = numbers["data"].head(24).assign(score=lambda rows: pd.qcut(rows["score"], 3, ["low", "mid", "high"]))
    run = train(data=frame, target="score", model="dummy", metric=metrics.get_scorer("neg_log_loss"), cv=2)
    assert run.evaluation.value("neg_log_loss") == pytest.approx(-run.evaluation.value("log_loss"))


def test_runs_are_ranked_by_one_function_though_two_share_a_name(numbers):
    worst = train(**numbers, model="dummy", metric=lambda truth, guess: np.abs(truth - guess).mean())
    best = train(**numbers, model="ols", metric=lambda truth, guess: 99 * np.abs(truth - guess).max())
    board = foldbook.compare([worst, best]).to_frame()
    assert board["value"].tolist() == pytest.approx([best.evaluation.value("mae"), worst.evaluation.value("mae")])


@pytest.mark.parametrize(
    ("settings", "keywords", "message"),
    [
        (["model=linear"], {"model": Ridge()}, "no effect beside"),
        (["model=linear"], {"model": "ols"}, "given twice"),
        (["cv.folds=3"], {"cv": KFold()}, "no effect beside"),
        ([], {"model": Ridge}, r"Write Ridge\(\)"),
        ([], {"model": LogisticRegression()}, "LogisticRegression does not do regression"),
        ([], {"metric": lambda truth, guess: 1.0}, "which way"),
        ([], {"metric": metrics.make_scorer(metrics.max_error)}, "greater_is_better=False"),
        (["features=tfidf"], {"model": make_pipeline(Ridge())}, "own encoding"),
        ([], {"model": make_pipeline(Ridge()), "cv": 2}, "got the columns 'age'"),
        ([], {"output_dir": "run"}, "track=False"),
        ([], {"grup": "ward"}, "Did you mean 'group'"),
    ],
)
def test_mistakes_are_named(numbers, settings, keywords, message):
    with pytest.raises(foldbook.UserError, match=message):
        train(*settings, **numbers, **keywords)


@pytest.mark.slow
def test_a_tracked_run_with_objects_is_reopened_and_compared(classes, workdir):
    class DefinedInANotebook(LogisticRegression):
        pass

    options = {**classes, "cv": StratifiedKFold(3), "metric": lambda truth, guess: np.mean(truth != guess)}
    run = foldbook.train(**options, model=pipeline(DefinedInANotebook()))
    reopened, other = foldbook.open_run(run.summary["run_id"]), train(**options, model="dummy")
    assert type(reopened) is type(other) and reopened == run
    rows = classes["data"]
    pd.testing.assert_frame_equal(foldbook.predict(reopened, rows), foldbook.predict(run, rows))
    assert reopened.predictor.task.own_metric is None
    board = foldbook.compare([other, run.folder]).to_frame()
    assert board["value"][0] == pytest.approx(1 - run.evaluation.value("accuracy")) and board["p_value"][1] < 0.05
    subprocess.run([sys.executable, "-m", "foldbook", "compare", run.folder], check=True)
    with pytest.raises(foldbook.UserError, match="Pass it again"):
        foldbook.blocks(reopened, data=rows, metric="auc", block="age")


@pytest.mark.slow
def test_an_estimator_is_tuned_for_a_function(numbers):
    space = "model.space.alpha={low:0.1,high:1000,log:true}"
    run = train("tune=optuna", "tune.trials=4", space, **numbers, model=Ridge(), metric=metrics.max_error, cv=KFold(2))
    assert len(run.table("trials")) == 4 and "max_error" in run.html()
