"""Lasso, ridge and their mixture, for any likelihood (Zou and Hastie's elastic net)."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import scipy

from foldbook.core.arrays import Floats, Split
from foldbook.core.weights import relative
from foldbook.models.glm.families import Family, response
from foldbook.models.glm.newton import climb

_PATH = np.logspace(0, -3, 19)
_PATH_WITHOUT_L1 = np.logspace(2, -4, 13)
_RISES_TO_STOP = 3
_ROUGH, _EXACT = 1e-4, 1e-8
_MOST_TO_ADD, _MOST_SLOPES_FOR_NEWTON = 200, 100


class ElasticNet:
    """Minimises -log-likelihood + penalty * (l1_ratio * Σ|b| + (1 - l1_ratio) * Σb² / 2).

    Without a `penalty`, it takes the one with the least held-out loss on the `splits`.
    """

    def __init__(
        self,
        family: Callable[[Any, Floats | None], Family],
        splits: Sequence[Split] = (),
        *,
        l1_ratio: float,
        penalty: float | None = None,
    ) -> None:
        self.l1_ratio, self.penalty = l1_ratio, penalty
        self._family, self._splits = family, splits

    def fit(self, X: Any, y: Any, sample_weight: Floats | None = None) -> Self:
        weights = relative(sample_weight)
        whole = _Solver(self._family(y, weights), X, self.l1_ratio)
        self.penalty_ = self.penalty or self._chosen(X, y, weights, whole)
        whole.solve(self.penalty_, _EXACT)
        self.link_, self.intercept_, self.coef_ = whole.family.link, whole.intercepts, whole.slopes.T
        self.l1_ratio_, self.selects_ = self.l1_ratio, self.l1_ratio > 0
        del self._splits, self._family
        return self

    def _chosen(self, X: Any, y: Any, weights: Floats | None, whole: "_Solver") -> float:
        # From the penalty that lets the first term in.
        first = max(np.abs(whole.pull()).max(), 1e-12)
        path = first * _PATH / max(self.l1_ratio, 0.01) if self.l1_ratio else len(y) * _PATH_WITHOUT_L1

        def part(rows: Any) -> Family:
            return self._family(y[rows], None if weights is None else weights[rows])

        parts = [(_Solver(part(train), X[train], self.l1_ratio), part(test), X[test]) for train, test in self._splits]
        losses: list[float] = []
        for penalty in path if parts else ():
            for solver, _, _ in parts:
                solver.solve(penalty * solver.X.shape[0] / len(y), _ROUGH)
            losses.append(-sum(held.gradient(rows @ each.slopes, each.intercepts)[0] for each, held, rows in parts))
            if len(losses) - 1 - np.argmin(losses) >= _RISES_TO_STOP:
                break
        return float(path[np.argmin(losses) if losses else len(path) // 4])

    def decision_function(self, X: Any) -> Floats:
        """The linear predictors, without the intercepts."""
        return np.asarray(X @ self.coef_.T)

    def predict_proba(self, X: Any) -> Floats:
        return response(self.link_, self.decision_function(X), self.intercept_, symmetric=len(self.coef_) > 1)

    def predict(self, X: Any) -> Floats:
        return self.predict_proba(X)[:, 0]


class _Solver:
    """Each solution starts from the last. Only the terms that want to move are optimised, which suits wide tables."""

    def __init__(self, family: Family, X: Any, l1_ratio: float) -> None:
        self.family, self.X, self._l1_ratio = family, X, l1_ratio
        self.intercepts, self.slopes = family.start(), np.zeros((X.shape[1], family.width))
        # The tolerances hold for a least-squares target in any unit.
        self._unit = float(np.std(family.y)) or 1.0 if family.link == "identity" else 1.0

    def pull(self) -> Floats:
        """The log-likelihood's derivatives by the slopes."""
        return np.asarray(self.X.T @ self.family.gradient(self.X @ self.slopes, self.intercepts)[1])

    def solve(self, penalty: float, tolerance: float) -> None:
        l1, l2 = penalty * self._l1_ratio, penalty * (1 - self._l1_ratio)
        if not l1 and isinstance(self.X, np.ndarray) and self.slopes.size <= _MOST_SLOPES_FOR_NEWTON:
            count, start = len(self.intercepts), np.append(self.intercepts, self.slopes)
            prior = np.diag(np.where(np.arange(len(start)) < count, 0.0, l2))
            found = climb(self.family, self.X, prior, start, least_gain=100 * tolerance)[0]
            self.intercepts, self.slopes = found[:count], found[count:].reshape(self.slopes.shape)
            return
        working, solved = np.asarray(self.slopes.any(axis=1)), False
        while True:
            excess = np.where(working, 0, np.abs(self.pull()).max(axis=1) - l1)
            wanting = np.argsort(-excess, kind="stable")[: max(_MOST_TO_ADD, working.sum()) if l1 else None]
            wanting = wanting[excess[wanting] > 0]
            if solved and not len(wanting):
                return
            working[wanting], solved = True, True
            self._optimise(np.flatnonzero(working), l1, l2, tolerance)

    def _optimise(self, terms: Any, l1: float, l2: float, tolerance: float) -> None:
        """Each slope is the difference of two parts that are at least 0, which makes the penalty smooth."""
        X, count, unit = self.X[:, terms], len(self.intercepts), self._unit
        shape, size = (2, len(terms), self.family.width), X.shape[0] * unit
        # Ordered intercepts stay in order as steps down from the first.
        ordered = self.family.link == "cumulative logit"

        def unpacked(values: Floats) -> tuple[Floats, Floats]:
            above, below = unit * values[count:].reshape(shape)
            return unit * (np.cumsum(values[:count]) if ordered else values[:count]), above - below

        def objective(values: Floats) -> tuple[float, Floats]:
            intercepts, slopes = unpacked(values)
            value, by_eta, by_intercept = self.family.gradient(X @ slopes, intercepts)
            smooth, rest = (l2 * slopes - X.T @ by_eta).ravel(), -by_intercept.sum(axis=0)
            loss = l1 * unit * values[count:].sum() + l2 * np.square(slopes).sum() / 2 - value
            gradient = np.concatenate([np.cumsum(rest[::-1])[::-1] if ordered else rest, l1 + smooth, l1 - smooth])
            return loss / size / unit, gradient / size

        own, intercepts = self.slopes[terms].ravel(), self.intercepts
        start = np.r_[np.diff(intercepts, prepend=0) if ordered else intercepts, own.clip(0), (-own).clip(0)] / unit
        bounds = [(None, -1e-6 if ordered and at else None) for at in range(count)] + [(0, None)] * (2 * len(own))
        if len(start):
            options = {"gtol": tolerance, "ftol": tolerance**2, "maxiter": 2000}
            found = scipy.optimize.minimize(
                objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
            )
            self.intercepts, self.slopes[terms] = unpacked(found.x)
