from dataclasses import replace

import numpy as np
import pytest

import foldbook
from foldbook.config.composing import compose
from foldbook.core.errors import UserError
from foldbook.learners.blending.shrinkage import portfolio_weights
from foldbook.learners.blending.weights import blend_weights
from foldbook.learners.cross_validation import cross_validate
from foldbook.learners.fold_cache import FoldCache
from foldbook.report.methods import methods
from foldbook.tasks.binary import Binary
from foldbook.tasks.regression import Regression
from foldbook.workflows.train import fit_plan

QUANTITY = Regression(("y",))
SLOW_MEMBERS = ("boosted_gp", "mlp", "catboost", "extra_trees", "lightgbm_random")


@pytest.fixture
def blended(planned):
    """A portfolio of the linear model and LightGBM, with time to spare."""

    def fit(frame, *settings, **roles):
        without = [f"model.portfolio.{name}=null" for name in (*SLOW_MEMBERS, "lightgbm.vary")]
        return fit_plan(planned(frame, "model=auto", "model.budget=600", *without, *settings, **roles))

    return fit


def test_independent_errors_are_weighted_by_their_precision():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(20_000, 1))
    predicted = np.array([truth + spread * rng.normal(size=truth.shape) for spread in (1, 2, 50)])
    np.testing.assert_allclose(blend_weights(predicted, truth, QUANTITY, units=20_000), [0.8, 0.2, 0], atol=0.02)


def test_weights_for_classes_recover_the_mixture_that_made_them():
    rng = np.random.default_rng(0)
    risks = rng.random((2, 20_000))
    truth = (rng.random(20_000) < [0.7, 0.3] @ risks).astype(float)[:, None]
    weights = blend_weights(np.stack([1 - risks, risks], axis=2), truth, Binary(("y",), (0, 1)), units=20_000)
    np.testing.assert_allclose(weights, [0.7, 0.3], atol=0.03)


def test_a_perfect_member_takes_all_the_weight_beside_a_wild_one():
    truth = np.arange(10.0)[:, None]
    assert list(blend_weights(np.array([truth * 1e9, truth]), truth, QUANTITY, units=10)) == [0, 1]


def test_among_many_members_the_weights_follow_a_real_gain_and_not_chance():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(100, 1))
    alike = 0.03 * rng.normal(size=(30, 100, 1))
    assert portfolio_weights(alike, truth, QUANTITY, units=100) == pytest.approx([0.1] * 10 + [0] * 20)
    assert portfolio_weights(np.r_[alike, alike[:1] + truth], truth, QUANTITY, units=100)[-1] > 0.9


def test_the_blend_beats_each_member_where_each_sees_a_part(blended, simulated):
    table, fresh = (simulated(rows, classes=False, columns=12, seed=rows) for rows in (400, 2000))
    for each in (table, fresh):
        each["y"] += each.loc[:, "x3":"x11"].sum(axis=1) + 3 * (each["x2"].abs() > 0.7)
    fit = blended(table)
    members = fit.tables["blend.csv"]
    reported = fit.outcome.evaluation.value("rmse")
    assert members["weight"].sum() == pytest.approx(1) and (members["weight"] > 0).all()
    assert reported < members["rmse"].min()
    predicted = fit.outcome.predictor.predict(fresh)
    assert np.sqrt(np.mean((predicted["prediction"] - fresh["y"]) ** 2)) == pytest.approx(reported, rel=0.15)
    assert fresh["y"].between(predicted["low"], predicted["high"]).mean() > 0.9


def test_a_lone_member_scores_as_it_does_by_itself_on_grouped_folds(blended, planned, simulated):
    table = simulated().assign(patient=np.arange(120) // 4)
    fit = blended(table, "model.portfolio.lightgbm=null", group="patient")
    alone = planned(table, "model=linear", group="patient")
    expected = cross_validate(alone.recipe, alone.data, alone.folds).table
    np.testing.assert_allclose(fit.outcome.evaluation.table["proba_1"], expected["proba_1"])


@pytest.mark.parametrize("cv", [("cv=forward", "cv.folds=2"), ("cv=holdout",)])
def test_later_rows_cannot_change_earlier_predictions_but_reach_the_final_model(blended, simulated, cv):
    table = simulated(200, classes=False).assign(day=np.arange(200))
    before = blended(table, *cv, time="day").outcome
    table.loc[190:, "y"] += 100
    after = blended(table, *cv, time="day").outcome
    np.testing.assert_allclose(after.evaluation.table["prediction"], before.evaluation.table["prediction"])
    assert (
        after.predictor.predict(table)["prediction"].mean() > before.predictor.predict(table)["prediction"].mean() + 2
    )


def test_other_repeats_never_weigh_a_fold_because_they_score_the_same_rows(blended, simulated):
    once, twice = (blended(simulated(), "cv.folds=2", f"cv.repeats={count}").outcome.evaluation for count in (1, 2))
    np.testing.assert_allclose(twice.by("repeat")[0].table["proba_1"], once.table["proba_1"])


def test_a_blend_reads_the_columns_that_any_of_its_models_selected(blended, simulated):
    table = simulated(columns=20)
    assert blended(table, "features.select=4").outcome.predictor.predict(table)["prediction"].notna().all()


def test_the_methods_name_only_the_members_that_have_a_weight(simulated):
    settings = ["model.portfolio.boosted_gp=null", "model.portfolio.lightgbm.num_leaves=-3"]
    run = foldbook.train("model=blend", *settings, data=simulated(), target="y", track=False)
    text = methods(run.trained.result)
    assert "('linear')" in text and "lightgbm" not in text


def test_a_failing_member_is_reported_and_left_out(blended, simulated):
    fit = blended(simulated(), "model.portfolio.lightgbm.num_leaves=-3")
    assert fit.summary["blend"] == {"linear": 1.0}
    assert [finding.code for finding in fit.findings] == ["failed_member"]
    with pytest.raises(UserError, match="No member"):
        blended(simulated(), "model.portfolio.lightgbm.num_leaves=-3", "model.portfolio.linear=null")


def test_a_member_whose_pilot_is_slow_is_skipped(blended, simulated, monkeypatch):
    fit = FoldCache.fit

    def slow_neighbours(cache, recipe, *arguments, **options):
        done = fit(cache, recipe, *arguments, **options)
        return replace(done, seconds=500) if "KNeighbors" in recipe.model.target else done

    monkeypatch.setattr(FoldCache, "fit", slow_neighbours)
    neighbours = "model.portfolio.lightgbm=null", "model.portfolio.knn.model=sklearn.neighbors.KNeighborsClassifier"
    members = blended(simulated(), *neighbours, "jobs=1").tables["blend.csv"]
    assert list(members["note"]) == ["", "skipped: too slow for the budget"]


def test_a_member_whose_time_is_all_fixed_costs_learns_from_every_row(blended, simulated, monkeypatch):
    fit = FoldCache.fit
    monkeypatch.setattr(FoldCache, "fit", lambda *arguments, **options: replace(fit(*arguments, **options), seconds=2))
    members = blended(simulated(5000), "model.portfolio.lightgbm=null", "jobs=1").tables["blend.csv"]
    assert list(members["note"]) == [""]


def test_a_budget_too_small_for_anything_still_gives_a_model_and_says_so(planned, simulated):
    fit = fit_plan(planned(simulated(), "model=auto", "model.budget=0.001"))
    assert fit.summary["blend"] == {"linear": 1.0}
    assert "took longer than" in fit.notes[-1]


@pytest.mark.parametrize("model", ["lightgbm", "catboost"])
def test_a_booster_stops_adding_rounds_when_its_seconds_are_up(planned, simulated, model):
    plan = planned(simulated(), f"model={model}", "model.patience=null", "model.seconds=1e-9")
    booster = plan.recipe.fit(plan.data).fitted.heads[0].estimator.booster
    assert (booster.num_trees() if model == "lightgbm" else booster.tree_count_) == 1


@pytest.mark.parametrize("setting", ["model.budget=0", "model.budget=1m", "model.budgte=5"])
def test_a_faulty_budget_is_refused(planned, simulated, setting):
    with pytest.raises(UserError, match=r"model\.budget|Did you mean 'budget'"):
        planned(simulated(), "model=auto", setting)


@pytest.mark.slow
def test_the_whole_portfolio_takes_every_kind_of_column(planned, mixed_table):
    table = mixed_table("multiclass", rows=60)
    fit = fit_plan(planned(table, "model=auto", "model.budget=1000000", "cv.folds=2"))
    portfolio = list(compose(["model=auto"])["model"]["portfolio"])
    assert not fit.tables["blend.csv"].set_index("member")["note"][portfolio].any()
    assert fit.outcome.predictor.predict(table)["prediction"].notna().all()
