"""The boosters' defaults, on simulated tables."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score

from foldbook.data.building import build_dataset
from foldbook.features.spec import Features
from foldbook.learners.recipe import Recipe
from foldbook.models.lightgbm import _scale
from foldbook.models.spec import Model


def interaction(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 8))
    return pd.DataFrame(x).add_prefix("x").assign(y=2 * x[:, 0] * x[:, 1] + rng.normal(size=rows))


def fitted(table, name="lightgbm", **parameters):
    recipe = Recipe(Features(), Model(f"foldbook.models.{name}.{name}", parameters))
    return recipe.fit(build_dataset(table, target="y", group="none")).fitted


def test_lightgbm_finds_an_interaction_in_few_rows_as_its_library_does():
    behind = []
    for seed in range(4):
        table = interaction(1240, seed).assign(y=lambda rows: 1 * (rows["y"] > 0))
        train, (new, truth) = table[:240], (table[240:].drop(columns="y"), table["y"][240:])
        library = LGBMClassifier(verbose=-1, n_jobs=1).fit(train.drop(columns="y"), train["y"])
        theirs, ours = library.predict_proba(new), fitted(train).predict(new).proba
        behind.append(roc_auc_score(truth, theirs[:, 1]) - roc_auc_score(truth, ours[:, 1]))
    assert np.mean(behind) < 0.025


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_damped_trees_give_the_scores_that_damping_judged(classes):
    table = interaction(100, 0)
    table["y"] = pd.qcut(table["y"], classes, labels=list("abc")[:classes]).astype(str) if classes else table["y"]
    booster = fitted(table, patience=None, n_estimators=5).heads[0].estimator.booster
    X, centre = table.drop(columns="y").to_numpy(), np.arange(1.0, 4)[: booster.num_model_per_iteration()]
    before = booster.predict(X, raw_score=True)
    _scale(booster, 0.4, centre)
    np.testing.assert_allclose(booster.predict(X, raw_score=True), centre + 0.4 * (before - centre))


@pytest.mark.parametrize("name", ["lightgbm", "catboost"])
def test_the_defaults_do_not_jump_at_2000_rows(name):
    fits = (fitted(interaction(rows, 0), name, patience=None, n_estimators=1) for rows in (1999, 2001))
    fewer, more = (each.heads[0].estimator.parameters for each in fits)
    for parameter, value in fewer.items():
        assert more[parameter] == (value if isinstance(value, str) else pytest.approx(value, rel=0.03))
