"""What holds for a recipe, a search and a blend alike."""

import numpy as np
import pandas as pd
import pytest

from foldbook.config.planning import evaluate
from foldbook.learners.cross_validation import cross_validate
from foldbook.screening.acquisition import Strategy
from foldbook.screening.goal import Goal
from foldbook.screening.replay import Campaign, replay
from foldbook.workflows.blocks import choose_blocks, run_block_tests
from foldbook.workflows.train import fit_plan

LEARNERS = {
    "recipe": ["model=linear"],
    "tuned": ["model=linear", "model.penalty=1e5", "tune=optuna", "tune.trials=3", "model.space.penalty.high=10.0"],
    "blend": ["model=blend", "model.portfolio.boosted_gp=null"],
}


@pytest.fixture(params=LEARNERS.values(), ids=LEARNERS)
def settings(request):
    return [*request.param, "cv.folds=2", "jobs=1"]


def test_it_fits_a_data_set_and_predicts_new_rows(planned, simulated, settings):
    plan, fresh = planned(simulated(classes=False), *settings), simulated(500, classes=False, seed=1)
    errors = plan.learner.fit(plan.data).predict(fresh)["prediction"] - fresh["y"]
    # The noise has a deviation of 1, and the target of 3.
    assert np.sqrt(np.mean(errors**2)) < 1.3


def test_it_fits_rows_that_are_too_few_to_split(planned, simulated, settings):
    plan = planned(table := simulated(classes=False), *settings)
    assert plan.learner.with_seed(3).fit(plan.data.take(np.arange(1))).predict(table[:1])["prediction"].notna().all()


def test_it_is_scored_alike_with_or_without_a_final_fit_and_leaves_no_trace(
    planned, simulated, settings, workdir, capfd
):
    plan = planned(simulated(), *settings)
    alone = cross_validate(plan.learner, plan.data, plan.folds, jobs=1)
    pd.testing.assert_frame_equal(fit_plan(plan).outcome.evaluation.table, alone.table)
    assert capfd.readouterr() == ("", "")
    assert not list(workdir.iterdir())


def test_untracked_scoring_takes_it(settings):
    assert evaluate("dataset=diabetes", *settings).value("r2") > 0.4


def test_a_replay_takes_it(planned, simulated, settings):
    plan, campaign = planned(simulated(200, classes=False), *settings), Campaign(start=30, batch=20, rounds=1, seeds=1)
    played = replay(plan.learner, plan.data, campaign, strategy=Strategy(), goal=Goal.of([plan.data.task]))
    assert played.table["found"].iloc[-1] == 1


def test_the_block_test_takes_it(planned, simulated, settings):
    plan = planned(simulated(60, columns=3, classes=False), *settings)
    assert run_block_tests(plan, choose_blocks(plan, ["x0"]))["x0"].helps
