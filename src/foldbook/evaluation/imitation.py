"""Shapley values of a slow model for many rows, from trees that imitate it.

Sampling orders takes hundreds of predictions for each row. The trees need a fixed number, and their own values are
exact. They learn from what Shapley values are defined on: real rows in which some columns have typical values.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats
from foldbook.models.lightgbm_library import lgb

EXAMPLES = 25_000
_ROUNDS = 500
# The examples have no noise, so the trees need no caution.
_TREES = {"num_leaves": 8, "learning_rate": 0.35, "cat_smooth": 1, "cat_l2": 1, "min_data_per_group": 10}
_REPEATABLE = {"deterministic": True, "force_col_wise": True, "verbose": -1}


def imitated(
    scores: Callable[[pd.DataFrame], Floats], rows: pd.DataFrame, background: pd.DataFrame
) -> tuple[Floats, Floats]:
    """The values, as rows by columns by outputs, and the base. Together they add up to each row's scores."""
    rng = np.random.default_rng(0)
    both, shape = pd.concat([background, rows], ignore_index=True), (EXAMPLES, rows.shape[1])
    is_real = rng.random(shape) < rng.random((EXAMPLES, 1))
    real = len(background) + rng.integers(len(rows), size=(EXAMPLES, 1))
    drawn = np.where(is_real, real, rng.integers(len(background), size=shape))
    answers = scores(pd.DataFrame({name: both[name].array.take(own) for name, own in zip(both, drawn.T, strict=True)}))

    # Trees need only the order of a column's values.
    codes = np.column_stack([pd.factorize(values, sort=True)[0] for _, values in both.items()]).astype(float)
    codes[codes < 0] = np.nan
    labels = [place for place, dtype in enumerate(both.dtypes) if dtype.kind not in "iufbM"]
    parts, totals = [], scores(rows.reset_index(drop=True))
    for taught, wanted in zip(answers.T, totals.T, strict=True):
        centre, unit = taught.mean(), taught.std() or 1
        examples = lgb.Dataset(
            np.take_along_axis(codes, drawn, 0), (taught - centre) / unit, categorical_feature=labels
        )
        trees = lgb.train(_TREES | _REPEATABLE, examples, _ROUNDS)
        found = unit * trees.predict(codes[len(background) :], pred_contrib=True)
        # What the imitation misses goes to the columns in proportion to their contributions.
        missed, sizes = wanted - centre - found.sum(axis=1), np.abs(found[:, :-1]) + 1e-300
        parts.append(found[:, :-1] + missed[:, None] * sizes / sizes.sum(axis=1, keepdims=True))
    values = np.stack(parts, axis=-1)
    return values, totals - values.sum(axis=1)
