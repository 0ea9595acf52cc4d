"""Choosing a Gaussian process's hyperparameters by marginal likelihood, with weak priors.

Rasmussen and Williams (2006), Gaussian processes for machine learning, section 5.4. The target is standardised.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, lapack
from scipy.optimize import minimize

from foldbook.core.arrays import Floats, Ints
from foldbook.core.errors import UserError
from foldbook.models.gp.lapack import in_place
from foldbook.models.gp.terms import KernelRows, KernelTerms, matern

# Log-normal priors: the median, and the standard deviation of the logarithm.
_SIMILARITY_PRIOR, _MATERN_PRIOR, _NOISE_PRIOR, _LENGTH_PRIOR = (0.3, 2.0), (1.0, 2.0), (0.1, 2.0), (2.0, 1.0)
_JITTERS = (1e-10, 1e-8, 1e-6, 1e-4)
# The search may try a wild step. At shorter lengths the distances' rounding errors would leave the matrix indefinite.
_LEAST_LENGTH = 1e-4


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """Variances of each term, of the noise and of the constant mean, and a length for each Matérn column."""

    amplitudes: Floats
    noise: float
    mean_variance: float
    lengths: Floats

    def covariance(self, similarities: list[Floats], left: Floats, right: Floats) -> Floats:
        """Of the function's values at two sets of rows, from their similarities and points. Overwrites the first."""
        parts = similarities + ([matern(left / self.lengths, right / self.lengths)[0]] if len(self.lengths) else [])
        for amplitude, part in zip(self.amplitudes, parts, strict=True):
            part *= amplitude
            if part is not parts[0]:
                parts[0] += part
        parts[0] += self.mean_variance
        return parts[0]


def cholesky(build: Callable[[], Floats], noise: Floats | float) -> Floats:
    """The lower factor of the matrix plus noise, with the least jitter that it needs.

    Only the upper triangle of what `build` returns is read, and it is factorised in place.
    """
    for jitter in _JITTERS:
        matrix = build()
        matrix[np.diag_indices_from(matrix)] += np.maximum(noise, jitter * matrix[0, 0])
        if in_place("dpotrf", matrix.T):
            np.copyto(matrix, 0, where=np.tri(len(matrix), k=-1, dtype=bool))
            return matrix.T
    raise UserError("The kernel matrix cannot be factorised. Set model.noise to null, or to a larger variance.")


class Evidence:
    """The posterior of the hyperparameters. A position holds their logarithms, in steps from the prior's median.

    Args:
        y: Rows by outputs, which share the kernel.
        amplitude, noise: One that is given stays as it is.
        weights: A row's noise is divided by its weight.
        spread: The prior's standard deviation for the logarithm of a column's length over the common length.
        least_noise: Is added to a noise that is fitted.
    """

    def __init__(
        self,
        terms: KernelTerms,
        rows: KernelRows,
        y: Floats,
        *,
        amplitude: float | None,
        noise: float | None,
        mean_variance: float,
        weights: Floats | None,
        spread: float,
        least_noise: float,
    ) -> None:
        self.terms, self.rows, self.y, self._weights, self._mean_variance = terms, rows, y, weights, mean_variance
        self._groups = terms.space.groups if terms.space else np.empty(0, dtype=int)
        self._count = count = len(terms.names)
        self._centres, self._spreads = _priors(terms, spread)
        self._free = np.ones(len(self._centres), dtype=bool)
        for value, which in ((amplitude, slice(count)), (noise, slice(count, count + 1))):
            if value is not None:
                self._centres[which], self._free[which] = np.log(max(value, 1e-300)), False
        self._least_noise = least_noise * self._free[count]
        # Steps of about equal effect on the likelihood, so that the search needs few of them.
        self._steps = np.minimum(self._spreads, 0.3) * self._free

    def at(self, position: Floats) -> Hyperparameters:
        values, count = np.exp(self._centres + self._steps * position), self._count
        lengths = np.maximum(values[count + 1 : count + 2] * values[count + 2 :][self._groups], _LEAST_LENGTH)
        return Hyperparameters(values[:count], values[count] + self._least_noise, self._mean_variance, lengths)

    def climb(self, blocks: Sequence[Ints], *, steps: int, tolerance: float, start: Floats | None = None) -> Floats:
        """The most probable position, if the `blocks` of rows are independent of each other."""
        start = np.zeros(len(self._free)) if start is None else start
        if not self._free.any():
            return start
        losses = [self._loss(block) for block in blocks]

        def objective(position: Floats) -> tuple[float, Floats]:
            at, z = self.at(position), self._steps * position / self._spreads
            values, gradients = zip(*(loss(at) for loss in losses), strict=True)
            gradient = np.sum(gradients, axis=0)
            gradient[self._count] *= 1 - self._least_noise / at.noise
            return sum(values) + z @ z / 2, (gradient + z / self._spreads) * self._steps

        options = {"maxiter": steps, "ftol": 1e-9 if isinstance(losses[0], _OneMatrix) else tolerance}
        bounds = [(-40, 40)] * len(start)
        return np.asarray(minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x)

    def _loss(self, block: Ints) -> Callable[[Hyperparameters], tuple[float, Floats]]:
        rows, y = self.rows[block], self.y[block]
        similarities = self.terms.similarity_matrices(rows, rows)
        if len(similarities) == 1 and not self.terms.space and self._free[1] and len(y) > 2 and self._weights is None:
            return _OneMatrix(similarities[0], y)
        precision = np.ones(len(y)) if self._weights is None else self._weights[block] / self._weights.mean()
        return _AnyTerms(similarities, rows.points, self._groups, y, precision)


def _priors(terms: KernelTerms, spread: float) -> tuple[Floats, Floats]:
    """For the logarithms of the amplitudes, the noise, the common length, and each group's ratio to that."""
    priors = [_SIMILARITY_PRIOR] * len(terms.similarities)
    if terms.space:
        count = terms.space.groups.max() + 1
        priors += [_MATERN_PRIOR, _NOISE_PRIOR, _LENGTH_PRIOR, *[(1.0, spread if count > 1 else 1e-3)] * count]
    else:
        priors += [_NOISE_PRIOR]
    medians, spreads = np.array(priors).T
    return np.log(medians), spreads


@dataclass(frozen=True, eq=False)
class _AnyTerms:
    """The negative log marginal likelihood and its gradient in the order of `_priors`, in O(n³)."""

    similarities: list[Floats]
    points: Floats
    groups: Ints
    y: Floats
    precision: Floats

    def __call__(self, at: Hyperparameters) -> tuple[float, Floats]:
        parts, points = list(self.similarities), self.points / at.lengths
        if len(self.groups):
            smooth, decay = matern(points, points)
            parts.append(smooth)

        def build() -> Floats:
            matrix = np.full(parts[0].shape, at.mean_variance)
            for amplitude, part in zip(at.amplitudes, parts, strict=True):
                matrix += amplitude * part
            return matrix

        factor, outputs = cholesky(build, at.noise / self.precision), self.y.shape[1]
        weights = cho_solve((factor, True), self.y, check_finite=False)
        value = np.vdot(self.y, weights) / 2 + outputs * np.log(factor.diagonal()).sum()
        in_place("dpotri", factor)
        # The derivative of the value by each entry of the kernel matrix.
        slope = np.ascontiguousarray(factor.T + factor)
        slope[np.diag_indices_from(slope)] /= 2
        slope *= outputs / 2
        slope -= weights @ (weights.T / 2)
        of_noise = at.noise * (slope.diagonal() / self.precision).sum()
        gradient = [*(at.amplitudes * [np.vdot(slope, part) for part in parts]), of_noise]
        if len(self.groups):
            slope *= decay
            by_column = slope.sum(axis=1) @ np.square(points) - (points * (slope @ points)).sum(axis=0)
            by_group = 6 * at.amplitudes[-1] * np.bincount(self.groups, weights=by_column)
            gradient += [by_group.sum(), *by_group]
        return float(value), np.array(gradient)


class _OneMatrix:
    """The same for one similarity. It is made tridiagonal once, and each evaluation then takes O(n)."""

    def __init__(self, similarity: Floats, y: Floats) -> None:
        space = 64 * len(y)
        packed, self.diagonal, self.beside, tau, _ = lapack.dsytrd(similarity.T, lower=True, lwork=space)
        self.rotated = np.column_stack([np.ones(len(y)), y])
        self.rotated[1:] = lapack.dormqr("L", "T", packed[1:, :-1], tau, self.rotated[1:], space)[0]

    def __call__(self, at: Hyperparameters) -> tuple[float, Floats]:
        logs, step = np.log([at.amplitudes[0], at.noise]), 1e-4
        ahead, behind = (
            [self._value(logs + move, at.mean_variance) for move in np.eye(2) * by] for by in (step, -step)
        )
        return self._value(logs, at.mean_variance), (np.array(ahead) - behind) / (2 * step)

    def _value(self, logs: Floats, mean_variance: float) -> float:
        amplitude, noise = np.exp(logs)
        pivots, multipliers, _ = lapack.dpttrf(amplitude * self.diagonal + noise, amplitude * self.beside)
        products = self.rotated.T @ lapack.dpttrs(pivots, multipliers, self.rotated)[0]
        # The constant mean adds a matrix of rank one: Sherman-Morrison, and the determinant lemma.
        growth = 1 + mean_variance * products[0, 0]
        fit = products.diagonal()[1:] - mean_variance * np.square(products[0, 1:]) / growth
        return float((fit + np.log(pivots).sum() + np.log(growth)).sum() / 2)
