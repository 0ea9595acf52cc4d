"""Keeping the features that go most with the target, judged on training rows alone."""

from typing import Any

import numpy as np
from scipy import sparse

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset


def strongest(values: Any, data: Dataset, count: int) -> Ints:
    """The positions of the `count` columns with the highest correlation with any target or class."""
    outcomes, _ = data.outcomes()
    strength = np.max([_squared_correlations(values, outcome) for outcome in outcomes.T], axis=0)
    return np.sort(np.argsort(-strength, kind="stable")[:count])


def _squared_correlations(values: Any, outcome: Floats) -> Floats:
    """Each column against the outcome, over the rows where both are known."""
    from sklearn.feature_selection import r_regression

    known = ~np.isnan(outcome)
    values = values[known]
    if known.sum() < 2:
        return np.zeros(values.shape[1])
    if sparse.issparse(values):
        values.data = np.nan_to_num(values.data)
    else:
        # At the column's mean, a missing value adds nothing to the covariance.
        gaps = np.isnan(values)
        means = np.nansum(values, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
        values = np.where(gaps, 0, values - means)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.square(r_regression(values, outcome[known])))
