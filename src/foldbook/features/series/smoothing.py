"""Exponential smoothing of many series at once: the Bayesian average of a bank of structural models.

In each model a value is a level plus a passing disturbance. The level takes random steps, and may have a steady drift
and a slope that fades. The models' variances are fixed up to a scale, so their Kalman gains are computed only once.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.features.series.panel import Panel, by_likelihood

# The variance of the level's steps, relative to the disturbance's.
_LEVEL_STEPS = (2e-4, 0.003, 0.03, 0.2, 1.5, 20)
# The share of the slope that lasts for a step, and the variance of its steps relative to the level's.
_SLOPES = ((0, 0), (0.96, 0.01), (0.9, 0.1), (0.8, 1), (0.8, 10))
# The share of the disturbance that lasts for a step.
_PERSISTENCES = (0, 0.8)
_MOST_GAINS = 1000
# Of a step, until one has been seen. The values are relative to their series' size.
_UNSEEN_VARIANCE = 0.1
# Forecasts are made for these numbers of steps, and interpolated between them.
_LEADS = np.unique(np.round(np.r_[np.arange(1, 25), np.geomspace(24, 1e6, 60)]))


@dataclass(frozen=True, eq=False)
class Paths:
    """Forecasts and their variances, as series by leads."""

    means: Floats
    variances: Floats

    def at(self, series: Ints, leads: Floats) -> tuple[Floats, Floats]:
        place = np.interp(np.nan_to_num(leads), _LEADS, np.arange(len(_LEADS)))
        low = np.minimum(place.astype(int), len(_LEADS) - 2)
        means, variances = (
            (low + 1 - place) * each[series, low] + (place - low) * each[series, low + 1]
            for each in (self.means, self.variances)
        )
        return means, variances


@dataclass(frozen=True, eq=False)
class _Bank:
    """The state is the level, drift, slope and disturbance. The last axis of the tables counts the values seen."""

    damping: Floats
    persistence: Floats
    gains: Floats
    variances: Floats

    def ahead(self, state: Floats, steps: float, drifting: float) -> Floats:
        """The state that is expected so many steps on. The drift counts for `drifting` of them."""
        level, drift, slope, disturbance = state
        faded = self.damping**steps
        level = level + drift * drifting + slope * ((1 - faded) / (1 - self.damping))
        return np.array([level, drift, slope * faded, disturbance * self.persistence**steps])


@cache
def _bank() -> _Bank:
    rows = [(step, *slope, *rest) for step, slope, *rest in product(_LEVEL_STEPS, _SLOPES, (0, 1), _PERSISTENCES)]
    step, damping, bend, drifts, persistence = np.array(rows).T

    def diagonal(*entries: Floats | float) -> Floats:
        return np.asarray(np.column_stack(np.broadcast_arrays(*entries))[:, None] * np.eye(4))

    move = diagonal(1, 1, damping, persistence)
    move[:, 0, 1:3] = 1
    noise = diagonal(step, 0, step * bend, 1 - persistence**2)
    doubt = diagonal(1e7, drifts * (step + 0.05), step * bend / (1 - damping**2), 1)
    gains, variances = [], []
    for _ in range(_MOST_GAINS):
        shared = doubt[:, 0] + doubt[:, 3]
        variances.append(shared[:, 0] + shared[:, 3])
        gains.append(shared / variances[-1][:, None])
        doubt = move @ (doubt - gains[-1][:, :, None] * shared[:, None]) @ move.mT + noise
    return _Bank(damping[:, None], persistence[:, None], np.array(gains).T, np.array(variances).T)


def smoothed(panel: Panel, *, half_life: float) -> Paths:
    """Forecasts from each series' last value. Ahead of it, the drift halves every `half_life` steps."""
    bank, counts = _bank(), panel.known.sum(axis=1)
    state, squares = _filtered(panel, bank)
    errors, latest = np.maximum(counts - 1, 1), np.clip(counts - 1, 0, _MOST_GAINS - 1)
    # The first value only sets the level.
    logs = np.log(bank.variances)
    logs = (np.cumsum(logs, axis=1) - logs[:, :1])[:, latest] + logs[:, -1:] * (counts - 1 - latest)
    weights = by_likelihood(squares / errors * np.exp(logs / errors), errors)
    # A series with few values borrows the size of its errors from the others.
    seen = np.sum(np.maximum(counts - 1, 0))
    usual = squares.sum(axis=1, keepdims=True) / seen if seen else _UNSEEN_VARIANCE / bank.variances[:, 1:2]
    noise = (squares + usual) / np.maximum(counts, 1) * bank.variances[:, np.maximum(latest, 1)]
    rate, gains, piled = np.log(2) / half_life, bank.gains[:, :, latest], np.ones_like(noise)
    means, variances = [], []
    for lead, width in zip(_LEADS, np.diff(_LEADS, append=0), strict=True):
        drifting = -np.expm1(-rate * lead) / rate
        each = bank.ahead(state, lead, drifting)[::3].sum(axis=0)
        means.append(np.sum(weights * each, axis=0))
        variances.append(np.sum(weights * (noise * piled + (each - means[-1]) ** 2), axis=0))
        piled += width * bank.ahead(gains, lead, drifting)[::3].sum(axis=0) ** 2
    return Paths(np.column_stack(means), np.column_stack(variances))


def _filtered(panel: Panel, bank: _Bank) -> tuple[Floats, Floats]:
    """By model and series: the state after the last value, and the sum of the squared standardised errors."""
    start = np.nan_to_num(panel.values[np.arange(len(panel.values)), panel.first])
    state: Floats = np.zeros((4, len(bank.damping), len(start)))
    final, squares = state.copy(), np.zeros(state.shape[1:])
    seen = np.clip(np.cumsum(panel.known, axis=1) - 1, 0, _MOST_GAINS - 1)
    alike, ends = (seen == seen[:1]).all(axis=0), set(panel.last.tolist())
    values, gaps = np.nan_to_num(panel.values - start[:, None]), np.diff(panel.steps, prepend=panel.steps[0])
    for column, gap in enumerate(gaps):
        state, counts = bank.ahead(state, gap, gap), seen[: 1 if alike[column] else None, column]
        error = (values[:, column] - state[0] - state[3]) * panel.known[:, column]
        state += bank.gains[:, :, counts] * error
        squares += error * error / bank.variances[:, counts]
        if column in ends:
            final[:, :, panel.last == column] = state[:, :, panel.last == column]
    final[0] += start
    return final, squares
