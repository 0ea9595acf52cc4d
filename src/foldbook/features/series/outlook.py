"""One target's past in each series, and the forecasts that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.features.series.bending import Bending, without_inputs
from foldbook.features.series.cycles import cycles_in
from foldbook.features.series.panel import Panel, known_mean
from foldbook.features.series.seasons import Season, decompose
from foldbook.features.series.smoothing import Paths, smoothed

# The level is smoothed over the latest steps only: as many as these limits allow.
_LEAST_STEPS, _MOST_STEPS, _MOST_CELLS = 200, 10_000, 200_000


@dataclass(frozen=True, eq=False)
class _Fit:
    """`levels` are those of the past, and `ends` has the step of each series' last value."""

    seasons: list[Season]
    paths: Paths
    levels: Panel
    ends: Floats


@dataclass(frozen=True, eq=False)
class Outlook:
    """`past` holds the values on the bent scale, without the model's effects. It is empty until `after` is called.

    Attributes:
        cycles: The calendar's cycles, in steps. Those that the past is long enough for are used.
        half_life: Of the drift, in steps.
        median: Whether to forecast the median, and not the mean.
    """

    bending: Bending
    cycles: Sequence[float]
    half_life: float | None
    floor: float
    past: Panel
    median: bool = False
    fit: _Fit | None = None

    @classmethod
    def of(
        cls, panel: Panel, inputs: list[Panel], cycles: Sequence[float], half_life: float | None
    ) -> tuple[Self, Panel]:
        """Also the level and seasons of `panel` on the bent scale. They leave out what the `inputs` plainly add."""
        periods = cycles_in(panel, cycles)
        period = next((each for each in periods if panel.span > 2 * each), None)
        bending = Bending.of(panel, inputs, period)
        bent = Panel(panel.steps, bending.forward(np.arange(len(panel.values))[:, None], panel.values))
        own = without_inputs(bent, inputs, period)
        floor = -np.inf if (panel.values < 0).any() else 0
        empty = Panel(panel.steps[:1], np.full((len(panel.values), 1), np.nan))
        parts = decompose(own, periods)[0]
        return cls(bending, cycles, half_life, floor, empty), Panel(panel.steps, parts + _level(own, periods, parts))

    def after(self, series: Ints, steps: Floats, values: Floats, effects: Floats) -> Self:
        """With these rows in its past. They replace earlier values of the same series and step."""
        count = max(len(self.past.values), series.max() + 1)
        values = np.where(steps >= self.past.steps[0], values, np.nan)
        bending = self.bending.extended(Panel.of(series, steps, values, count=count))
        past = self.past.overlaid(Panel.of(series, steps, bending.forward(series, values) - effects, count=count))
        periods = cycles_in(past, self.cycles)
        parts, seasons = decompose(past, periods)
        recent = Panel(past.steps, past.values - parts).latest(np.clip(_MOST_CELLS // count, _LEAST_STEPS, _MOST_STEPS))
        # Until the longest cycle has been seen, a drift may be part of it, and so must fade soon.
        half_life = self.half_life or recent.span * (20 if set(self.cycles) <= set(periods) else 0.25)
        ends = np.where(past.known.any(axis=1), past.steps[past.last], np.nan)
        fit = _Fit(
            seasons, smoothed(recent, half_life=half_life), Panel(past.steps, _level(past, periods, parts)), ends
        )
        return replace(self, bending=bending, past=past, fit=fit)

    def at(self, series: Ints, steps: Floats, effects: Floats) -> tuple[Floats, Floats]:
        """The forecasts and their standard errors, in the target's units."""
        assert self.fit is not None
        known = np.flatnonzero(np.isfinite(self.fit.ends))
        new = ~np.isin(series, known)
        # A series with no past is taken for the one of middle size, and its error for the spread between series.
        levels = self.bending.back(known, self.fit.paths.means[known, 0])
        series = np.where(new, known[np.argsort(levels)[len(known) // 2]], series)
        steps = np.where(np.isnan(steps), self.fit.ends[series] + 1, steps)
        leads = steps - self.fit.ends[series]
        means, variances = self.fit.paths.at(series, leads)
        within = self.fit.levels.values[series, np.searchsorted(self.fit.levels.steps[:-1], steps)]
        means = effects + np.where(leads > 0, means, within)
        for season in self.fit.seasons:
            means, variances = means + season.at(series, steps), variances + season.variance[series]
        # What was estimated from few values is less sure the further it is carried.
        counts = self.past.known.sum(axis=1)[series]
        spreads = np.sqrt(variances * (1 + (np.maximum(leads, 0) + 6) / counts))
        if not self.median:
            means += self.bending.bend[series] * self.fit.paths.variances[series, 0] / 2
        values, high = (self.bending.back(series, each) for each in (means, means + spreads))
        # A series that has never moved still gets an interval.
        spreads = np.hypot(high - values, new * levels.std() * (1 + 3 / len(known))) + 1e-12 * self.bending.size[series]
        return np.maximum(values, self.floor), spreads


def _level(panel: Panel, periods: Sequence[float], seasons: Floats) -> Floats:
    """The window holds the longest cycle, and several of a short one."""
    window = max(periods, default=1)
    window *= max(1, min(panel.span / 6, 28) // window, 4 // window)
    rest = Panel(panel.steps, panel.values - seasons)
    level = rest.level(window)
    return np.where(np.isfinite(level), level, known_mean(rest.values, 1)[:, None])
