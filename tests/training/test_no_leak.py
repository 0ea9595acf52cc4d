from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from foldbook.config.composing import compose
from foldbook.config.planning import plan_run
from foldbook.learners.cross_validation import cross_validate
from foldbook.learners.recipe import Recipe

MODELS = ["dummy", "linear", "ols", "glm", "forest", "svm", "mlp", "lightgbm", "catboost", "gp", "xgboost"]


def change_from_scrambling(learner, plan):
    """How far one fold's predictions move when its own targets are shuffled."""
    fold = plan.folds.folds[0]
    folds = replace(plan.folds, folds=[fold])
    frame = plan.data.frame.copy()
    frame.iloc[fold.test, frame.columns.get_loc("y")] = np.random.default_rng(0).permutation(frame["y"].iloc[fold.test])
    tables = [
        cross_validate(learner, data, folds, jobs=1).table.filter(regex="^proba_|^prediction|^std").select_dtypes(float)
        for data in (plan.data, replace(plan.data, frame=frame, source=frame))
    ]
    assert tables[0].size
    return (tables[0] - tables[1]).abs().to_numpy().max()


@pytest.mark.parametrize("task", ["binary", "regression"])
@pytest.mark.parametrize("model", MODELS)
def test_a_folds_own_targets_do_not_reach_its_predictions(planned, mixed_table, model, task):
    if (model, task) == ("ols", "binary"):
        pytest.skip("least squares is for regression")
    plan = planned(mixed_table(task), f"model={model}", "features.select=20")
    assert change_from_scrambling(plan.recipe, plan) == 0


@dataclass
class Leaky:
    """Encodes a category by its mean target before splitting."""

    recipe: Recipe

    def prepare(self, data):
        means = data.frame.groupby("town")["y"].transform("mean")
        return replace(data, frame=data.frame.assign(noise=means))

    def fit(self, data, *, threads=1):
        return self.recipe.fit(data)


def test_the_same_check_catches_a_planted_leak(planned, mixed_table):
    plan = planned(mixed_table("regression"), "model=linear")
    assert change_from_scrambling(Leaky(plan.recipe), plan) > 0.5


def test_selecting_among_noise_finds_nothing(planned):
    values = []
    for seed in range(4):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(100, 5000))).add_prefix("gene")
        plan = planned(frame.assign(y=np.arange(100) % 2), "model=linear", "model.penalty=1", "features.select=20")
        values.append(cross_validate(plan.recipe, plan.data, plan.folds, jobs=1).value("auc"))
    assert np.mean(values) == pytest.approx(0.5, abs=0.1)


def r2(*settings):
    plan = plan_run(compose(settings))
    return cross_validate(plan.recipe, plan.data, plan.folds).value("r2")


def test_the_default_score_on_real_visits_is_for_new_patients(study_file):
    file = study_file("parkinsons_telemonitoring/parkinsons_updrs.data")
    settings = [
        f"dataset.path={file}",
        "dataset.target=total_UPDRS",
        "dataset.drop=motor_UPDRS",
        "model.n_estimators=200",
    ]
    assert r2(*settings) < 0.1
    assert r2(*settings, "dataset.group=none") > 0.8


def test_copied_wines_do_not_raise_the_default_score(study_file):
    file = study_file("wine_quality/winequality-white.csv")
    settings = [f"dataset.path={file}", "dataset.target=quality", "model=forest", "model.n_estimators=30"]
    assert r2(*settings) < r2(*settings, "dataset.copies=split") - 0.08
