"""A Gaussian process, and trees that correct it."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.core.matrix import Feature, dense
from foldbook.core.settings import require_whole
from foldbook.core.weights import weights_at
from foldbook.models import lightgbm_parameters
from foldbook.models.context import Context, takes
from foldbook.models.gp.posterior import MOST_SEARCH_ROWS
from foldbook.models.gp.process import gp
from foldbook.models.lightgbm import lightgbm

_TREES: dict[str, Any] = {
    "learning_rate": 0.08,
    "extra_trees": False,
    "num_leaves": 8,
    "patience": 20,
    "stopping_splits": 1,
}
# Trees on few rows are noisy, so the process alone keeps a share of the prediction: a half at this many rows.
_ROWS_FOR_HALF = 400
# Error bars cost more than the fit. They serve `suggest`, which starts from few rows.
_MOST_ROWS_FOR_ERROR_BARS = 500


class BoostedProcess:
    """The process finds the smooth part of the target, and the trees its steps.

    The trees get the features and the process's predictions. The prediction for a training row comes from the rows of
    other units, so it is as far off as a new row's will be. The process learns from at most `process_rows` rows, and
    the trees from all.
    """

    def __init__(self, process: Any, trees: Any, context: Context, process_rows: int) -> None:
        self.process, self.trees, self.process_rows = process, trees, process_rows
        self.classifies, self.seed, self.units = context.classifies, context.seed, context.units
        self.process_share = _ROWS_FOR_HALF / (_ROWS_FOR_HALF + context.rows)

    def fit(self, X: Any, y: Any, sample_weight: Floats | None = None) -> Self:
        own, units = self._rows_of_the_process(y), self.units
        self.units, weights = units[:0], weights_at(sample_weight, own)
        if self.classifies:
            left_out = self.process.fit(X[own], y[own], weights, units[own]).left_out_
        else:
            left_out = self.process.fit(X[own], y[own], weights).left_out(y[own, None], units[own])
        means = np.empty((len(y), left_out.shape[1]))
        means[own] = left_out
        if len(others := np.setdiff1d(np.arange(len(y)), own)):
            means[others] = self.process.means(X[others])
        self.trees.fit(_beside(X, means), y if self.classifies else y - means[:, 0], sample_weight)
        return self

    def _rows_of_the_process(self, y: Any) -> Ints:
        """Random whole units, and a row of each class."""
        codes = np.unique(self.units, return_inverse=True)[1]
        order = np.argsort(np.random.default_rng(self.seed).permutation(codes.max() + 1)[codes], kind="stable")
        firsts = np.unique(y, return_index=True)[1] if self.classifies else order[:0]
        return np.union1d(order[: self.process_rows], firsts)

    def predict(self, X: Any) -> Floats:
        means = self.process.means(X)
        return np.asarray(means[:, 0] + (1 - self.process_share) * self.trees.predict(_beside(X, means)))

    def predict_proba(self, X: Any) -> Floats:
        means = self.process.means(X)
        both = self.process.calibrated(means), self.trees.predict_proba(_beside(X, means))
        return np.asarray(np.average(both, axis=0, weights=[self.process_share, 1 - self.process_share]))


class BoostedProcessWithErrorBars(BoostedProcess):
    """They are the process's own."""

    @property
    def noise_(self) -> float:
        return float(self.process.noise_)

    def predict_std(self, X: Any) -> Floats:
        return np.asarray(self.process.predict_std(X))

    def predict_covariance(self, X: Any) -> Floats:
        return np.asarray(self.process.predict_covariance(X))


def _beside(X: Any, means: Floats) -> Floats:
    return np.column_stack([dense(X), means])


@takes(
    sparse=True,
    unscaled=True,
    passes_on=lambda kind: [*_TREES, *lightgbm_parameters.main_names()],
    aliases=lightgbm_parameters.main_names,
)
def boosted_gp(
    context: Context,
    *,
    warp: str = "auto",
    search_rows: int = MOST_SEARCH_ROWS,
    process_rows: int = 3000,
    **parameters: Any,
) -> BoostedProcess:
    """`warp` and `search_rows` are the process's. Other parameters are LightGBM's."""
    require_whole(process_rows, least=2, setting="process_rows")
    outputs = 1 if context.kind == "binary" else context.outputs
    added = tuple(Feature(f"process {place}", "", "number") for place in range(outputs))
    trees = lightgbm(replace(context, features=context.features + added), **_TREES | parameters)
    error_bars = not context.classifies and context.rows <= _MOST_ROWS_FOR_ERROR_BARS
    kind = BoostedProcessWithErrorBars if error_bars else BoostedProcess
    return kind(gp(context, warp=warp, search_rows=search_rows, error_bars=error_bars), trees, context, process_rows)
