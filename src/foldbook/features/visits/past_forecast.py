"""A forecast of one target from the subject's own earlier values of it, and from nothing else."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats
from foldbook.core.dataset import Dataset
from foldbook.features.visits.history import last_of

Aim: TypeAlias = Literal["mean", "median", "relative", "log"]
"""What is best under a metric: the mean, the median, the least relative error, or the mean of log(1 + x)."""

OF_THE_MIDDLE = ("median", "relative")
_ROUNDS, _PENALTY = 8, 8.0


def on_scale(values: Floats, aim: Aim) -> Floats:
    return np.asarray(np.log1p(np.maximum(values, 0))) if aim == "log" else values


@dataclass(frozen=True, eq=False)
class Past:
    """`History`'s columns of one target. `terms` are what the next change may follow: means less the last value."""

    last: Floats
    lead: Floats
    terms: Floats

    @classmethod
    def of(cls, frame: pd.DataFrame, target: str, aim: Aim) -> Self:
        def numbers(*names: str) -> Floats:
            return np.asarray(frame[list(names)].to_numpy(dtype=float, na_value=np.nan))

        last, lead = numbers(last_of(target), f"{target} time since last").T
        means = numbers(*sorted(name for name in frame if str(name).startswith(f"{target} mean (half-life ")))
        trend = numbers(*frame.columns.intersection([f"{target} trend"]))
        level = on_scale(last, aim)
        terms = np.column_stack(
            [on_scale(means, aim) - level[:, None], trend / (1 + np.abs(last[:, None]) * (aim == "log"))]
        )
        return cls(level, lead, np.nan_to_num(terms))


@dataclass(eq=False)
class PastForecast:
    """The last value plus a ridge regression's change: drift, a pull to the subject's mean and to everybody's, trend.

    A subject with no earlier value gets the `typical` one. Errors often grow with the level, and `spread` says how.
    """

    typical: float
    shift: float
    power: float = 0.0
    ranges: Floats | None = None
    coefficients: Floats | None = None

    @classmethod
    def fit(cls, past: Past, truth: Floats, data: Dataset, aim: Aim) -> Self:
        """`truth` is on the scale of the `aim`, and may have gaps. `data` has the rows' subjects and weights."""
        weights = np.ones(len(data)) if data.weights is None else data.weights
        known = truth[~np.isnan(truth)]
        centre = np.median if aim in OF_THE_MIDDLE else np.mean
        fitted = cls(float(centre(known)) if len(known) else 0.0, float(np.abs(known).mean() if len(known) else 0) / 4)
        change = truth - past.last
        rows = np.flatnonzero(~np.isnan(change))
        if len(rows) < 10 or not change[rows].any():
            return fitted
        if known.min() >= 0 and aim != "log":
            fitted.power = _power(np.log(np.maximum(past.last[rows], 0) + fitted.shift), np.abs(change[rows]))
        spread = fitted.spread(past)[rows] if aim == "relative" else np.ones(len(rows))
        X = fitted._design(past)[rows]
        fitted.ranges = np.array([X.min(axis=0), X.max(axis=0)])
        X, y = X / spread[:, None], change[rows] / spread
        sizes = np.sqrt(np.square(X).mean(axis=0)) + 1e-12
        X, sampling = X / sizes, weights[rows] / weights[rows].mean()
        # A subject's rows repeat one another, so they must not outvote the penalty.
        penalty, own = _PENALTY * len(rows) / len(np.unique(data.units)) * np.eye(X.shape[1]), sampling
        # Least absolute errors, by reweighting.
        for _ in range(_ROUNDS if aim in OF_THE_MIDDLE else 1):
            coefficients = np.linalg.solve(X.T * own @ X + penalty, X.T * own @ y)
            errors = np.abs(y - X @ coefficients)
            own = sampling * errors.mean() / np.maximum(errors, 0.05 * errors.mean() + 1e-12)
        fitted.coefficients = coefficients / sizes
        return fitted

    def _design(self, past: Past) -> Floats:
        lead, level = past.lead, past.last - self.typical
        return np.column_stack([np.ones(len(lead)), lead, level, level * lead, past.terms])

    def last(self, past: Past) -> Floats:
        return np.asarray(np.where(np.isnan(past.last), self.typical, past.last))

    def change(self, past: Past) -> Floats:
        if self.coefficients is None or self.ranges is None:
            return np.zeros(len(past.last))
        # No pattern is carried further than it was seen.
        return np.asarray(np.nan_to_num(self._design(past).clip(*self.ranges) @ self.coefficients))

    def spread(self, past: Past) -> Floats:
        """The size of an error, beside that at the typical level."""
        if not self.power:
            return np.ones(len(past.last))
        return np.asarray(((np.maximum(self.last(past), 0) + self.shift) / (self.typical + self.shift)) ** self.power)


def _power(logs: Floats, sizes: Floats) -> float:
    """The slope of the log size of a change on the log level, from 0 (equal errors) to 1 (relative errors)."""
    if np.ptp(logs) < 1e-9:
        return 0.0
    return float(np.clip(np.polyfit(logs, np.log(sizes + sizes.mean() / 4), 1)[0], 0, 1))
