"""The methods' sentences on a regression and on a decision threshold."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from foldbook.core.errors import some
from foldbook.evaluation.result import Result
from foldbook.models.glm.newton import PRIOR_SD
from foldbook.models.glm.proportionality import ALL_COLUMNS
from foldbook.report.numbers import p_value

_REGRESSIONS = {
    "identity": "least-squares regression",
    "log": "Poisson regression",
    "logit": "logistic regression",
    "cumulative logit": "proportional-odds regression",
    "log hazard": "Cox regression with Efron's method for ties",
}
_GOALS = {
    "sensitivity": "an expected sensitivity of {:g}",
    "specificity": "an expected specificity of {:g}",
    "cost": "the least cost, with a missed case counting as {:g} false alarms",
}


def regression_name(estimator: Any) -> str | None:
    """For foldbook's own regressions and elastic nets."""
    if not hasattr(estimator, "selects_") and not hasattr(estimator, "design_"):
        return None
    name = _REGRESSIONS[estimator.link_]
    if estimator.link_ == "logit" and len(estimator.intercept_) > 1:
        name = f"multinomial {name}"
    if hasattr(estimator, "design_"):
        return name
    penalty = {0: "ridge", 1: "lasso"}.get(estimator.l1_ratio_, "elastic-net")
    return f"{penalty}-penalised {name}"


def regression_sentences(estimator: Any) -> Iterator[str]:
    """Of `model=glm`, and on the assumption of any Cox regression."""
    if regression_name(estimator) and estimator.link_ == "log hazard":
        yield _proportional_hazards(getattr(estimator, "proportionality_", None))
    if not hasattr(estimator, "design_"):
        return
    tests = estimator.column_tests_
    if curved := tests["column"][tests["terms"] != "all"].tolist():
        yield f"Restricted cubic splines, with knots at quantiles, were used for {some(curved, most=20)}."
    by = f", and columns were tested by {tests['test'].iloc[0].replace(' ', '-')} tests" if len(tests) else ""
    yield f"Coefficients have Wald intervals{by}. {estimator.coefficient_note_}"
    if estimator.separated_:
        yield (
            f"Because of separation, terms of {some(estimator.separated_, most=20)} were given a normal prior on the "
            f"log ratio (SD {PRIOR_SD} for a level, or for two standard deviations of a number)."
        )


def _proportional_hazards(tests: pd.DataFrame | None) -> str:
    if tests is None or tests.empty:
        return "Proportional hazards were assumed, and not tested."
    by_column = tests["ph_p_value"].drop(ALL_COLUMNS)
    low, overall = by_column.index[by_column < 0.05], p_value(tests["ph_p_value"][ALL_COLUMNS])
    return (
        "Proportional hazards were tested by score tests on the Schoenfeld residuals, with time on the Kaplan-Meier "
        f"scale (global p {overall.replace('<', '< ') if '<' in overall else f'= {overall}'}); "
        f"p was below 0.05 for {some(low, most=20) or 'no single column'}."
    )


def threshold_sentences(result: Result) -> Iterator[str]:
    if (threshold := result.outcome.predictor.threshold) is None:
        return
    yield f"The final model classifies a risk above {threshold:.3g} as positive."
    for name, goal in _GOALS.items():
        if value := getattr(result.design.postprocess, name):
            yield f"The threshold was chosen for {goal.format(value)}, in each fold from its training rows only."
