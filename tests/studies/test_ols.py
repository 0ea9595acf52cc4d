import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from foldbook.core.errors import UserError
from foldbook.models.ols import LeastSquares

COLUMNS = ["estimate", "std_error", "low", "high", "p_value"]


def table_of(fit):
    return np.column_stack([fit.params, fit.bse, fit.conf_int(), fit.pvalues])


def simulated(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3)) * [1, 1e3, 1e-3] + [2000, 0, 0]
    return X, X @ [0.5, 1e-3, 200] + rng.normal(size=rows)


@pytest.mark.parametrize("rows", [6, 200])
@pytest.mark.parametrize("intercept", [True, False])
def test_table_and_prediction_intervals_equal_statsmodels(rows, intercept):
    X, y = simulated(rows)
    ours = LeastSquares(list("abc"), np.arange(rows), intercept=intercept).fit(X, y)
    theirs = sm.OLS(y, sm.add_constant(X) if intercept else X).fit()
    np.testing.assert_allclose(ours.coefficient_table_[COLUMNS], table_of(theirs), rtol=1e-5)
    upper = theirs.get_prediction().conf_int(obs=True)[:, 1]
    np.testing.assert_allclose(ours.predict(X) + 1.959964 * ours.predict_std(X), upper, rtol=1e-6)


def test_errors_are_clustered_on_subjects():
    X, y = simulated(120)
    subjects = np.arange(120) // 10 * 3
    ours = LeastSquares(list("abc"), subjects, intercept=True).fit(X, y)
    theirs = sm.OLS(y, sm.add_constant(X)).fit(cov_type="cluster", cov_kwds={"groups": subjects}, use_t=True)
    np.testing.assert_allclose(ours.coefficient_table_[COLUMNS], table_of(theirs), rtol=1e-4)


def test_constant_and_repeated_columns_get_no_coefficient():
    X, y = simulated(30)
    padded = np.column_stack([np.full(30, 0.1), X, X[:, 0] - 2 * X[:, 1]])
    table = LeastSquares(list("kabcd"), np.arange(30), intercept=True).fit(padded, y).coefficient_table_
    assert table["term"][table["estimate"].isna()].tolist() == ["k", "d"]
    np.testing.assert_allclose(table.dropna()[COLUMNS], table_of(sm.OLS(y, sm.add_constant(X)).fit()), rtol=1e-5)


def test_too_few_rows_are_refused():
    with pytest.raises(UserError, match="more rows than coefficients"):
        LeastSquares(list("abc"), np.arange(4), intercept=True).fit(*simulated(4))


def test_coefficients_are_in_the_files_own_units(plan_for):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": rng.uniform(0, 500, 60), "arm": rng.choice(["x", "z"], 60)})
    frame["y"] = 0.02 * frame["dose"] + 3 * (frame["arm"] == "z") + rng.normal(0, 0.01, 60)
    plan = plan_for("dataset.target=y", "model=ols", frame=frame)
    estimates = plan.recipe.fit(plan.data).fitted.heads[0].estimator.coefficient_table_.set_index("term")["estimate"]
    assert estimates["dose"] == pytest.approx(0.02, rel=0.01)
    assert estimates.filter(like="arm").dropna().abs().tolist() == pytest.approx([3], rel=0.01)
