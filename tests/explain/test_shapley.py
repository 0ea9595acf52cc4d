"""Contributions on simulated rows, against their definition."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from foldbook.evaluation import shapley
from foldbook.evaluation.effects import effects
from foldbook.evaluation.explanation import explanation
from foldbook.predictors.made_up import made_up_rows, spread_over


@pytest.fixture
def explained(planned):
    def explain(frame, *settings, **roles):
        plan = planned(frame, *settings, **roles)
        predictor, rows = plan.learner.fit(plan.prepared), frame[:6]
        background = made_up_rows(predictor.schema, plan.data)
        modelling = predictor.schema.modelling_rows(rows, {})
        exact = shapley.contributions(predictor, modelling, background).exact
        return explanation(predictor, modelling, background), predictor.predict(rows), exact

    return explain


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
@pytest.mark.parametrize(
    ("model", "exact"), [("linear", True), ("lightgbm", True), ("catboost model.iterations=20", True), ("svm", False)]
)
def test_contributions_of_the_users_columns_add_up_to_the_prediction(explained, mixed_table, task, model, exact):
    frame = mixed_table(task)
    table, predicted, was_exact = explained(frame, *f"model={model}".split(), keep="town")
    assert was_exact == exact
    parts = table.drop(columns=["row", "class", "total"], errors="ignore")
    assert set(parts) == {"base", *frame} - {"y"}
    assert parts.sum(axis=1).to_numpy() == pytest.approx(table["total"].to_numpy())
    assert parts.drop(columns="base").abs().mean().idxmax() == "dose"
    total = table["total"].to_numpy().reshape(6, -1)
    back = {"regression": total, "binary": expit(total), "multiclass": softmax(total, axis=1)}[task]
    wanted = predicted[["prediction"]] if task == "regression" else predicted.filter(like="proba_")
    assert back == pytest.approx(wanted.to_numpy()[:, -back.shape[1] :], abs=1e-5)


def numbers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 3)), columns=["a", "b", "total"])
    return frame.assign(y=2 * frame["a"] - frame["b"] * frame["total"] + 0.1 * rng.normal(size=150))


def test_a_linear_models_contribution_is_its_slope_times_the_distance_from_the_mean(explained):
    frame = numbers()
    table, _, _ = explained(frame, "model=ols")
    inputs = frame.drop(columns="y")
    slopes = np.linalg.lstsq(inputs - inputs.mean(), frame["y"])[0]
    wanted = ((inputs - inputs.mean()) * slopes)[:6]
    assert table[["a", "b", "input_total"]].to_numpy() == pytest.approx(wanted.to_numpy(), abs=0.05)


def test_sampled_values_are_near_those_of_all_subsets(planned):
    plan = planned(numbers(), "model=gp")
    predictor, names = plan.learner.fit(plan.prepared), ["a", "b", "total"]
    background, row = made_up_rows(predictor.schema, plan.data), plan.data.frame[:1]
    starts = spread_over(background, 16)

    def worth(known):
        return predictor.fitted.predict(starts.assign(**row.iloc[0][list(known)])).values.mean()

    def by_definition(name):
        subsets = [each for size in range(3) for each in itertools.combinations(set(names) - {name}, size)]
        return sum((worth([*each, name]) - worth(each)) / (3 * math.comb(2, len(each))) for each in subsets)

    found = shapley.contributions(predictor, row, background).values[0, :, 0]
    assert found == pytest.approx([by_definition(name) for name in names], abs=0.02)


def test_a_blends_values_for_many_rows_are_near_the_sampled_ones(planned):
    frame = numbers().assign(ward=["east", "west", None] * 50)
    frame = frame.assign(y=frame["y"] + 2 * (frame["ward"] == "east"), b=frame["b"].mask(frame.index % 9 == 0))
    plan = planned(frame, "model=blend")
    predictor = plan.learner.fit(plan.prepared)
    background, rows = made_up_rows(predictor.schema, plan.data), plan.data.frame
    few, many = (shapley.contributions(predictor, pd.concat([rows] * times), background) for times in (1, 6))
    assert many.base + many.values.sum(axis=1) == pytest.approx(np.tile(few.base + few.values.sum(axis=1), (6, 1)))
    assert 0 < np.std(many.values[:150] - few.values) < 0.15 * np.std(few.values)


def test_a_rounded_prediction_is_still_the_total(explained):
    table, predicted, exact = explained(numbers(), "model=lightgbm", "postprocess.round=true")
    assert not exact
    assert table["total"].to_numpy() == pytest.approx(predicted["prediction"].to_numpy())


def test_an_effect_follows_the_true_slope_and_shows_no_lone_label(planned):
    frame = numbers().assign(ward=["east", "west"] * 74 + ["Lone Ward", "west"])
    plan = planned(frame, "model=linear")
    table = effects(plan.learner.fit(plan.prepared), plan.data, ["a", "ward"])
    own = table[table["column"] == "a"]
    assert np.polyfit(own["value"].astype(float), own["prediction"], 1)[0] == pytest.approx(2, abs=0.2)
    assert table.loc[table["column"] == "ward", "value"].tolist() == ["east", "west"]
