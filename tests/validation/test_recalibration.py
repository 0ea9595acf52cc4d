"""A new intercept and slope. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import foldbook
from foldbook.cli.dispatch import run_command

from .test_validate import TASKS, people, trained


def elsewhere(count, seed):
    return people(count, seed, strength=0.7, level=-0.7, first=10_000 * seed)


def test_line_is_a_logistic_regression_and_its_score_is_held_out():
    run, rows = trained(people(300, 0)), elsewhere(400, 1)
    updated = foldbook.validate(run, rows, recalibrate=True).recalibrated
    odds, ill = logit(run.predictor.predict(rows)[["proba_yes"]]), rows["ill"] == "yes"

    def expected(train, test):
        return LogisticRegression(C=1e9, tol=1e-8).fit(odds[train], ill[train]).predict_proba(odds[test])[:, 1]

    every, held = np.ones(400, dtype=bool), updated.predictions["fold"] == 0
    np.testing.assert_allclose(updated.predictor.predict(rows)["proba_yes"], expected(every, every), atol=1e-3)
    np.testing.assert_allclose(updated.predictions["proba_yes"][held], expected(~held, held), atol=1e-3)
    line, (stated,) = LogisticRegression(C=1e9, tol=1e-8).fit(odds, ill), updated.table("recalibration").itertuples()
    assert (stated.intercept, stated.slope) == pytest.approx((line.intercept_[0], line.coef_[0, 0]), abs=2e-3)
    both = pd.concat([people(300, 0)[:20], rows[:30], elsewhere(100, 2)])
    assert foldbook.validate(updated, both).summary["trained_on_rows"] == 50


def test_a_threshold_meets_its_goal_again_and_a_fixed_one_stays():
    def updated(setting):
        run = foldbook.train(setting, data=people(300, 0)[["marker", "ill"]], target="ill", model="glm", track=False)
        checked = foldbook.validate(run, elsewhere(1000, 1), recalibrate=True)
        assert "predictive value" in checked.html()
        return checked.recalibrated

    assert updated("postprocess.sensitivity=0.8").evaluation.value("sensitivity") == pytest.approx(0.8, abs=0.03)
    assert updated("postprocess.threshold=0.3").predictor.threshold == 0.3


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_every_task_is_calibrated_afterwards(task):
    before = foldbook.validate(trained(people(300, 0), task), elsewhere(3000, 3), recalibrate=True)
    after = foldbook.validate(before.recalibrated, elsewhere(3000, 2)).summary["metrics"]
    assert before.summary["metrics"]["calibration_slope"]["high"] < 0.8
    assert after["calibration_slope"]["value"] == pytest.approx(1, abs=0.25)
    assert after["observed_to_expected"]["value"] in (None, pytest.approx(1, abs=0.15))


@pytest.mark.slow
def test_command_saves_a_run_that_predicts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = trained(people(200, 0), track=True)
    elsewhere(300, 1).to_csv("new.csv", index=False)
    run_command(["validate", str(run.folder), "new.csv", "-o", "checked", "--recalibrate"])
    updated = foldbook.open_run("checked/recalibrated")
    assert updated.summary["recalibration_of"] == run.summary["run_id"]
    assert foldbook.predict(updated, "new.csv")["proba_yes"].mean() == pytest.approx(
        (pd.read_csv("new.csv")["ill"] == "yes").mean(), abs=1e-3
    )
    assert "Only an intercept" in updated.html()
