"""The scale on which a series' seasons and effects add up: between its own units and their logarithm."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.features.series.panel import Panel, by_likelihood, known_mean

_STRAIGHT = 1e-9
_BENDS = np.array([_STRAIGHT, 0.5, 0.8, 0.97])
# A bend that fits the past a little better seldom forecasts better, so the evidence is counted at a discount.
_EVIDENCE = 0.15
_MOST_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Bending:
    """By series: the mean size of its values, and a `bend` from 0 (a straight line) to 1 (the logarithm).

    Either way, 0.1 on this scale is about a tenth of the series' size. So one model suits large and small series.
    """

    size: Floats
    bend: Floats

    @classmethod
    def of(cls, panel: Panel, inputs: list[Panel], period: float | None) -> Self:
        """The bends that leave the evenest changes, apart from what the `inputs` explain."""
        size, series = _sizes(panel), np.arange(len(panel.values))[:, None]
        most, losses = _most_bend(panel), []
        for bend in np.minimum(_BENDS[:, None], most):
            values = cls(size, bend).forward(series, panel.values)
            left = _changes(without_inputs(Panel(panel.steps, values), inputs, period), period)
            # The second factor makes errors on different scales comparable.
            stretch = np.exp(bend * known_mean(values + 0 * left, 1, 0))
            losses.append(np.square(known_mean(np.abs(left - known_mean(left, 1, 0)[:, None]), 1, 1) * stretch))
        weights = by_likelihood(np.array(losses), _EVIDENCE * np.isfinite(left).sum(axis=1))
        return cls(size, np.minimum(_BENDS @ weights, most))

    def extended(self, panel: Panel) -> Self:
        """With the series of `panel` that are new."""
        size, known = _sizes(panel), len(self.size)
        bend = np.minimum(np.median(self.bend), _most_bend(panel))
        return type(self)(np.r_[self.size, size[known:]], np.r_[self.bend, bend[known:]])

    def forward(self, series: Ints, values: Floats) -> Floats:
        bend = self.bend[series]
        return np.asarray(np.log1p(np.maximum(bend * (values / self.size[series] - 1), -0.99)) / bend)

    def back(self, series: Ints, values: Floats) -> Floats:
        bend = self.bend[series]
        return np.asarray(self.size[series] * (1 + np.expm1(np.minimum(bend * values, 50)) / bend))


def _sizes(panel: Panel) -> Floats:
    sizes = known_mean(np.abs(panel.values), axis=1, otherwise=0)
    return np.where(sizes > 0, sizes, sizes[sizes > 0].min() if sizes.any() else 1)


def _most_bend(panel: Panel) -> Floats:
    """Negative values allow none, and many zeros little."""
    above = known_mean(np.where(panel.known, panel.values > 0, np.nan), axis=1, otherwise=1)
    return np.maximum(above**2 * ~(panel.values < 0).any(axis=1), _STRAIGHT)


def _changes(panel: Panel, period: float | None) -> Floats:
    """Each step's change, less that of a `period` before. They are free of the level and the season."""
    values = np.diff(panel.values, axis=1, prepend=np.nan)
    return values if period is None else values - Panel(panel.steps, values).earlier(period)


def without_inputs(panel: Panel, inputs: list[Panel], period: float | None) -> Panel:
    """Less a linear effect of each of the `inputs`, as far as its changes clearly go with those of the values."""
    if not inputs:
        return panel
    y = _changes(panel, period).ravel()
    rows = np.flatnonzero(np.isfinite(y))
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    if len(rows) <= 2 * len(inputs):
        return panel
    X, y = np.nan_to_num(np.column_stack([_changes(each, period).ravel()[rows] for each in inputs])), y[rows]
    inverse = np.linalg.pinv(X.T @ X, rtol=1e-8, hermitian=True)
    slopes = inverse @ (X.T @ y)
    # Neighbouring changes share a value, which about triples a slope's variance.
    noise = 3 * np.diag(inverse) * np.sum((y - X @ slopes) ** 2) / (len(y) - len(inputs))
    slopes *= np.clip(1 - noise / (slopes**2 + 1e-300), 0, 1)
    effects = sum(slope * np.nan_to_num(each.values) for slope, each in zip(slopes, inputs, strict=True))
    return Panel(panel.steps, panel.values - effects)
