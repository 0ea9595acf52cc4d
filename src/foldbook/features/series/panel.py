"""Series side by side on one grid of time steps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from foldbook.core.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Panel:
    """`values` is series by `steps`, with NaN in gaps. A step at which no series has a value has no column."""

    steps: Floats
    values: Floats

    @classmethod
    def of(cls, series: Ints, steps: Floats, values: Floats, *, count: int, columns: Floats | None = None) -> Self:
        """Values of one series and step are averaged. Those at other steps than `columns` are left out."""
        known = np.isfinite(values) & np.isfinite(steps)
        columns = np.unique(steps[known]) if columns is None else columns
        known &= np.isin(steps, columns)
        cells, size = series[known] * len(columns) + np.searchsorted(columns, steps[known]), count * len(columns)
        means = ratio(np.bincount(cells, values[known], size), np.bincount(cells, minlength=size))
        return cls(columns, means.reshape(count, len(columns)))

    @cached_property
    def known(self) -> Mask:
        return np.asarray(np.isfinite(self.values))

    @cached_property
    def first(self) -> Ints:
        """The column of each series' first value."""
        return np.asarray(self.known.argmax(axis=1))

    @cached_property
    def last(self) -> Ints:
        return np.asarray(len(self.steps) - 1 - self.known[:, ::-1].argmax(axis=1))

    @property
    def span(self) -> float:
        return float(self.steps[-1] - self.steps[0] + 1)

    def at(self, series: Ints, steps: Floats) -> Floats:
        """NaN at a step that has no column."""
        columns = np.minimum(np.searchsorted(self.steps, steps), len(self.steps) - 1)
        return np.where(self.steps[columns] == steps, self.values[series, columns], np.nan)

    def latest(self, count: int) -> Self:
        """The last `count` columns. A series that ended before them keeps its last value, in the first."""
        values, ended = self.values[:, -count:].copy(), self.last < len(self.steps) - count
        values[ended, 0] = self.values[ended, self.last[ended]]
        return type(self)(self.steps[-count:], values)

    def overlaid(self, newer: Self) -> Self:
        """With the values of `newer`, which may have more series."""
        steps = np.union1d(self.steps, newer.steps)
        values = np.full((len(newer.values), len(steps)), np.nan)
        values[: len(self.values), np.searchsorted(steps, self.steps)] = self.values
        columns = np.searchsorted(steps, newer.steps)
        values[:, columns] = np.where(newer.known, newer.values, values[:, columns])
        return type(self)(steps, values)

    def earlier(self, lag: float) -> Floats:
        """The values `lag` steps before."""
        return self.at(np.arange(len(self.values))[:, None], self.steps - round(lag))

    def level(self, window: float) -> Floats:
        """A centred moving average. Where the window would pass a series' end, the average goes on in a line."""
        steps, rows = self.steps, np.arange(len(self.values))[:, None]

        def totals(values: Floats | Mask) -> Floats:
            sums = np.pad(np.cumsum(np.asarray(values, dtype=float), axis=1), ((0, 0), (1, 0)))
            # A value on the edge of the window counts half.
            low, high = (
                sums[:, np.searchsorted(steps, edge, "left")] + sums[:, np.searchsorted(steps, edge, "right")]
                for edge in (steps - window / 2, steps + window / 2)
            )
            return np.asarray(high - low)

        means = ratio(totals(np.nan_to_num(self.values)), totals(self.known))
        middle = (self.first + self.last) // 2
        low = np.minimum(np.searchsorted(steps, steps[self.first] + (window - 1) / 2), middle)[:, None]
        high = np.maximum(np.searchsorted(steps, steps[self.last] - (window - 1) / 2, "right") - 1, middle)[:, None]
        inside = np.clip(np.arange(len(steps)), low, high)

        def slope(end: Ints, towards: float) -> Floats:
            other = np.clip(np.searchsorted(steps, steps[end] + towards), low, high)
            run = steps[end] - steps[other]
            return np.nan_to_num((means[rows, end] - means[rows, other]) * run / (run**2 + (window / 4) ** 2))

        beyond = steps - steps[inside]
        return np.asarray(means[rows, inside] + beyond * np.where(beyond < 0, slope(low, window), slope(high, -window)))


def ratio(top: Floats | Ints, bottom: Floats | Ints, otherwise: float = np.nan) -> Floats:
    out = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), otherwise, dtype=float)
    return np.asarray(np.divide(top, bottom, out=out, where=bottom > 0))


def known_mean(values: Floats, axis: int | tuple[int, ...], otherwise: float = np.nan) -> Floats:
    known = np.isfinite(values)
    return ratio(np.sum(values, axis=axis, where=known), known.sum(axis=axis), otherwise)


def by_likelihood(losses: Floats, evidence: Floats | Ints) -> Floats:
    """Weights for candidates by series, from mean squared errors that count as `evidence` observations."""
    scores = -evidence / 2 * np.log(losses + 1e-12 * losses.max(axis=0) + 1e-300)
    # What suits the other series counts as much as one more series.
    scores = scores + scores.mean(axis=1, keepdims=True) * (losses.shape[1] > 1)
    weights = np.exp(scores - scores.max(axis=0))
    return np.asarray(weights / weights.sum(axis=0))
