import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from foldbook.core.errors import UserError
from foldbook.evaluation.settings import ReportSettings
from foldbook.report.methods import methods
from foldbook.report.model_section import model_section
from foldbook.report.page import Page
from foldbook.report.statement import Statement
from foldbook.workflows.train import checked_result, fit_plan


@pytest.fixture
def run(planned):
    def result(frame, *settings, **roles):
        plan = planned(frame, "jobs=1", *settings, **roles)
        return checked_result(plan, fit_plan(plan), ReportSettings())

    return result


def test_the_table_has_the_columns_of_ols_and_the_chosen_reference(run, clinic):
    table = run(clinic("binary"), "model=glm", "model.reference.ward=West").coefficients.set_index("term")
    assert {"estimate", "std_error", "low", "high", "p_value", "output", "odds_ratio"} <= set(table)
    assert table.index[0] == "intercept"
    assert table.index[table["note"] == "reference"].tolist() == ["ward = west"]
    assert table.loc["age [years]", "low"] < 0.08 < table.loc["age [years]", "high"]


def test_reading_the_nomogram_gives_the_prediction(run, clinic):
    result = run(clinic("binary").drop(columns=["born", "noise"]), "model=glm")
    (plot,) = Statement(result).nomograms()
    points = plot.data.set_index(["ruler", "value"])["points"]
    risks = points["P(yes)"].sort_values()
    for age, ward in [("50", "west"), ("70", "north"), ("missing", "missing")]:
        total = points["age [years]", age] + points["ward", ward]
        row = pd.DataFrame({"age [years]": [pd.to_numeric(age, errors="coerce")], "ward": [ward]})
        risk = result.outcome.predictor.tabulate(row)["proba_yes"].item()
        assert np.interp(total, risks, logit(risks.index.astype(float))) == pytest.approx(logit(risk), abs=0.01)


@pytest.mark.slow
def test_a_columns_share_counts_the_folds_whose_lasso_kept_it(run, planned):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 20))).add_prefix("x")
    frame["y"] = (2 * frame["x0"] - 2 * frame["x1"] + rng.logistic(size=150) > 0).astype(int)
    shares = Statement(run(frame, "model=linear", "model.penalty=l1")).selection.set_index("column")["share"]
    assert shares[["x0", "x1"]].tolist() == [1, 1]
    plan = planned(frame, "model=linear", "model.penalty=l1")
    fits = (plan.recipe.fit(plan.data.take(fold.train)).fitted.heads[0].estimator for fold in plan.folds)
    recounted = np.mean([fit.coef_[0] != 0 for fit in fits], axis=0)
    assert shares[frame.columns[:-1]].tolist() == pytest.approx(recounted)
    assert recounted.min() < 0.5


def test_separation_is_a_finding_with_a_remedy_and_keeps_a_wide_interval(run, clinic):
    frame = clinic("binary").assign(patient_id=np.arange(200) // 2)
    result = run(frame.assign(y=frame["y"].mask(frame["ward"] == "west", "yes")), "model=glm")
    (finding,) = (each for each in result.findings if each.code == "separation")
    assert finding.columns == ("ward",)
    assert "model=linear" in finding.message
    assert result.coefficients.set_index("term").loc["ward = west", "std_error"] > 0.8
    assert "ward = west (shrunk)" in Page("", [model_section(result)]).html()


def test_a_level_of_one_subject_gets_no_tiny_error_and_no_name(run, clinic):
    frame = clinic("regression").assign(patient_id=np.arange(200) // 2)
    frame.loc[:1, "ward"] = "Mrs Smith's room"
    result = run(frame, "model=glm")
    own = result.coefficients[result.coefficients["term"].str.contains("as in row")]
    assert own["std_error"].item() > 0.5 * result.scores["rmse"].value
    page = Page("", [model_section(result)]).html()
    assert "Nomogram" in page
    assert "Equation" in page
    assert "Smith" not in page


def test_the_methods_say_what_ran(run, clinic):
    settings = ["model=glm", "model.splines=[born]", "features.impute=true", "postprocess.threshold=0.2"]
    text = methods(run(clinic("binary"), *settings))
    for part in ("was logistic regression.", "splines, with knots at quantiles, were used for 'born'", "above 0.2"):
        assert part in text
    assert "imputation by regression" in text
    assert "lasso-penalised least" in methods(
        run(clinic("regression"), "model=linear", "model.penalty=2", "model.l1_ratio=1")
    )


def test_a_saved_model_has_its_tests_but_not_the_training_rows(run, clinic):
    estimator = run(clinic("binary", 1000), "model=glm").outcome.predictor.fitted.heads[0].estimator
    assert len(saved := pickle.dumps(estimator)) < 8000
    assert len(pickle.loads(saved).column_tests_) == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["model=glm", "model.reference.ward=wets"], "Choose from 'north'"),
        (["model=glm", "model.reference.born=1960"], "not a category"),
        (["model=glm", "model.splines=[ward]"], "not a number"),
        (["model=glm", "model.splines=[bron]"], "born"),
        (["model=glm", "model.knots=3"], "needs model.splines"),
        (["model=linear", "model.penalty=l3"], "l1"),
        (["model=linear", "model.penalty=-1"], "at least 0"),
        (["model=linear", "model.penalty=l1", "model.l1_ratio=0.5"], "contradicts"),
    ],
)
def test_refusals(run, clinic, settings, message):
    with pytest.raises(UserError, match=message):
        run(clinic("binary"), *settings)
