"""Ordinary least squares, with the table that a paper would print."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg, special

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.errors import UserError
from foldbook.models.context import Context, takes

_UPPER = 0.975
_ALIASED = 1e-7


@takes(unscaled=True, tasks=("regression",))
def ols(context: Context, *, intercept: bool = True) -> "LeastSquares":
    return LeastSquares([feature.name for feature in context.features], context.units, intercept=intercept)


class LeastSquares:
    """A column that is a combination of earlier ones, like a category's last level, gets no coefficient.

    Attributes:
        coefficient_table_: Each term's estimate, standard error, 95% interval and p-value.
        coefficient_note_: What the standard errors assume.
    """

    def __init__(self, names: list[str], units: Ints, *, intercept: bool) -> None:
        self._names = ["intercept"] * intercept + names
        self._units = np.unique(units, return_inverse=True)[1]
        self._intercept = intercept

    def fit(self, X: Floats, y: Floats) -> Self:
        # Centring keeps the digits of columns that lie far from zero, such as years.
        self._centre = X.mean(axis=0, dtype=float) * self._intercept
        design = self._design(X)
        triangle = np.asarray(np.linalg.qr(np.column_stack([design, y]), mode="r"))
        # Rounding in a constant column is relative to its size before centring.
        noise = np.r_[[0.0] * self._intercept, np.abs(self._centre) * np.sqrt(len(y)) * 1e-13]
        self._kept = _independent(triangle[:, :-1], noise)
        self._freedom = len(y) - int(self._kept.sum())
        if self._freedom < 1:
            raise UserError(
                f"model=ols needs more rows than coefficients, but a fit has {len(y):,} rows for "
                f"{design.shape[1]:,}. Drop some columns, or use model=linear, which shrinks them."
            )
        triangle = np.asarray(np.linalg.qr(triangle[:, np.r_[self._kept, True]], mode="r"))
        self._root = linalg.solve_triangular(triangle[:-1, :-1], np.eye(len(triangle) - 1))
        self._weights = self._root @ triangle[:-1, -1]
        design = design[:, self._kept]
        residuals = y - design @ self._weights
        self._sigma = np.sqrt(residuals @ residuals / self._freedom)
        self._tabulate(*self._covariance(design, residuals))
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self._design(X)[:, self._kept] @ self._weights)

    def predict_std(self, X: Floats) -> Floats:
        """Widened so that 1.96 of them give Student's 95% interval, which matters with few rows."""
        leverage = np.square(self._design(X)[:, self._kept] @ self._root).sum(axis=1)
        widening = special.stdtrit(self._freedom, _UPPER) / special.ndtri(_UPPER)
        return np.asarray(widening * self._sigma * np.sqrt(1 + leverage))

    def _design(self, X: Floats) -> Floats:
        return np.column_stack([np.ones((len(X), int(self._intercept))), X - self._centre])

    def _covariance(self, design: Floats, residuals: Floats) -> tuple[Floats, int]:
        """Of the weights, with its degrees of freedom. Rows of one unit are not independent evidence."""
        bread = self._root @ self._root.T
        rows, units = len(design), int(self._units.max()) + 1
        if units == rows:
            self.coefficient_note_ = "Standard errors assume independent rows with equal variance."
            return self._sigma**2 * bread, self._freedom
        self.coefficient_note_ = f"Standard errors are clustered on {units:,} subjects or distinct rows."
        scores = pd.DataFrame(design * residuals[:, None]).groupby(self._units).sum().to_numpy() @ bread
        correction = units / (units - 1) * (rows - 1) / self._freedom if units > 1 else np.nan
        return correction * scores.T @ scores, units - 1

    def _tabulate(self, covariance: Floats, freedom: int) -> None:
        uncentre = np.eye(len(self._names))
        if self._intercept:
            uncentre[0, 1:] = -self._centre
        uncentre = uncentre[:, self._kept]
        estimate = uncentre @ self._weights
        self.coef_ = estimate[int(self._intercept) :]
        error = np.sqrt(np.maximum(((uncentre @ covariance) * uncentre).sum(axis=1), 0))
        estimate, error = (pd.Series(values).where(self._kept) for values in (estimate, error))
        margin = special.stdtrit(freedom, _UPPER) * error
        self.coefficient_table_ = pd.DataFrame(
            {
                "term": self._names,
                "estimate": estimate,
                "std_error": error,
                "low": estimate - margin,
                "high": estimate + margin,
                "p_value": 2 * special.stdtr(freedom, -(estimate / error).abs()),
            }
        )


def _independent(columns: Floats, noise: Floats) -> Mask:
    """The columns that add a direction to those before them."""
    basis = np.zeros((len(columns), min(columns.shape)))
    kept, rank = np.zeros(columns.shape[1], dtype=bool), 0
    for position, column in enumerate(columns.T):
        rest = column
        # Once is not enough to make it orthogonal in floating point.
        for _ in range(2):
            rest = rest - basis[:, :rank] @ (rest @ basis[:, :rank])
        size = np.linalg.norm(rest)
        if rank < basis.shape[1] and size > max(_ALIASED * np.linalg.norm(column), noise[position]):
            basis[:, rank], kept[position] = rest / size, True
            rank += 1
    return kept
