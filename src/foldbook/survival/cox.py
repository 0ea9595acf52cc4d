"""Cox's proportional hazards model."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import sparse

from foldbook.core.arrays import Floats
from foldbook.survival.curves import step_values
from foldbook.survival.likelihood import Likelihood, RiskSets

_MOST_STEPS, _MOST_HALVINGS = 50, 30
_NEGLIGIBLE_GAIN = 1e-3
_MOST_COLUMNS_FOR_NEWTON = 100


@dataclass(frozen=True, eq=False)
class Proportional:
    """`baseline` is the cumulative hazard at `times` of a row whose linear predictor is `centre`."""

    coef: Floats
    centre: float
    times: Floats
    baseline: Floats

    @classmethod
    def of(cls, X: Any, sets: RiskSets, coef: Floats) -> Self:
        at = Likelihood(sets, X @ coef)
        return cls(coef, at.top, sets.times, at.baseline)

    def cumulative_hazard(self, X: Any, times: ArrayLike) -> Floats:
        """Rows by times."""
        relative = np.exp(np.minimum(X @ self.coef - self.centre, 300))
        return np.outer(relative, step_values(self.times, self.baseline, times))


def ridge_coefficients(X: Any, sets: RiskSets, penalty: float, start: Floats) -> Floats:
    """What maximises the likelihood less `penalty / 2` times their squares, for scaled columns, dense or sparse."""
    if not sparse.issparse(X) and X.shape[1] <= _MOST_COLUMNS_FOR_NEWTON:
        return _newton(X, sets, penalty, start)

    def loss(coef: Floats) -> tuple[float, Floats]:
        at = Likelihood(sets, X @ coef)
        return penalty / 2 * float(coef @ coef) - at.value, penalty * coef - X.T @ at.residuals

    return np.asarray(
        scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-8, "maxiter": 300}).x
    )


def _newton(X: Floats, sets: RiskSets, penalty: float, coef: Floats) -> Floats:
    at = Likelihood(sets, X @ coef)
    for _ in range(_MOST_STEPS):
        slope = X.T @ at.residuals - penalty * coef
        step = np.linalg.solve(at.information(X) + penalty * np.eye(len(coef)), slope)
        if step @ slope < _NEGLIGIBLE_GAIN:
            return np.asarray(coef + step)
        for halvings in range(_MOST_HALVINGS):
            moved = coef + step / 2**halvings
            there = Likelihood(sets, X @ moved)
            if there.value - at.value > penalty * (moved @ moved - coef @ coef) / 2:
                break
        else:
            break
        coef, at = moved, there
    return coef
