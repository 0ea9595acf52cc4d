"""The forecast that repeats the past."""

from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats
from foldbook.models.context import Context, takes


@takes(missing=True, unscaled=True, tasks=("regression",))
def first_lag(context: Context) -> "FirstLag":
    """For the features of `Lags` alone, with all targets fitted jointly: see conf/baseline/seasonal_naive.yaml."""
    return FirstLag()


class FirstLag:
    """Each target's first lag that is known, or else its training mean."""

    def fit(self, X: Floats, y: Floats) -> Self:
        self._means = np.atleast_1d(y.mean(axis=0))
        return self

    def predict(self, X: Floats) -> Floats:
        by_target = np.hsplit(X, len(self._means))
        firsts = np.column_stack([pd.DataFrame(lags).bfill(axis=1)[0] for lags in by_target])
        return np.where(np.isnan(firsts), self._means, firsts)
