"""Faults that recur in tools of this kind, followed through to the fits."""

import html

import numpy as np
import pandas as pd
import pytest

import foldbook
from foldbook.learners.cross_validation import cross_validate
from foldbook.models.lightgbm import LightGBM


def noise(rows, **columns):
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=rows)} | columns)


@pytest.mark.parametrize("cv", ["auto", "holdout"])
@pytest.mark.parametrize("y", [np.arange(100) % 2, np.arange(100.0) ** 0.5])
def test_early_stopping_keeps_each_patient_on_one_side(planned, monkeypatch, cv, y):
    patients, seen, stop_early = np.repeat(np.arange(20), 5), [], LightGBM._stop_early

    def watched(booster, X, y, weights, splits):
        seen.extend((set(X[train, 1]), set(X[test, 1])) for train, test in splits)
        return stop_early(booster, X, y, weights, splits)

    monkeypatch.setattr(LightGBM, "_stop_early", watched)
    plan = planned(noise(100, height=150.5 + patients, patient_id=patients, y=y), "model=lightgbm", f"cv={cv}")
    cross_validate(plan.recipe, plan.data, plan.folds, jobs=1)
    assert len(seen) == 3 * len(plan.folds)
    for at, (train, held) in enumerate(seen):
        scored = set(150.5 + patients[plan.folds.folds[at // 3].test])
        assert len(train) + len(held) + len(scored) == len(train | held | scored) == 20


def test_three_repeats_of_five_grouped_folds_are_fifteen_different_fits(planned):
    plan = planned(noise(2000, patient_id=np.arange(2000) // 2, y=np.arange(2000.0)), "model=dummy", "cv.repeats=3")
    fits = []
    table = cross_validate(plan.recipe, plan.data, plan.folds, jobs=1, notify=fits.append).table
    assert len(fits) == 15
    assert len({tuple(rows["row"]) for _, rows in table.groupby(["repeat", "fold"])}) == 15


@pytest.mark.parametrize("sizes", [(103, 17), (118, 2), (60, 58, 2)])
def test_uneven_classes_give_one_row_for_each_row_and_repeat(planned, sizes):
    plan = planned(noise(120, y=np.repeat([*"abc"[: len(sizes)]], sizes)), "cv.repeats=2", "model.n_estimators=5")
    table = cross_validate(plan.recipe, plan.data, plan.folds, jobs=1).table
    assert list(zip(table["repeat"], table["row"], strict=True)) == list(np.ndindex(2, 120))
    assert table.notna().all(axis=None)


def test_awkward_names_and_a_chosen_rare_class_reach_the_outputs(workdir, capsys):
    names = ["Dx:CIN", "a b", "a_b", "年齢", "${x}", "<b>"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 6)).round(3), columns=names)
    frame.assign(y=np.where(frame.sum(axis=1).rank(method="first") > 103, 1, 2)).to_csv("my.csv", index=False)
    settings = ["dataset.path=my.csv", "dataset.target=y", "dataset.positive=1", "cv.repeats=2", "model=linear"]
    run = foldbook.train(*settings)
    assert "The positive class is '1' (17 of 120 rows)" in capsys.readouterr().out
    table = pd.read_csv(run.folder / "predictions.csv")
    assert list(zip(table["repeat"], table["row"], strict=True)) == list(np.ndindex(2, 120))
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    assert all(html.escape(name) in page for name in names)
