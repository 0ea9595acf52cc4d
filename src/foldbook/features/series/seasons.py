"""Seasonal patterns that may change slowly, from a decomposition by moving averages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.features.series.panel import Panel, by_likelihood, known_mean, ratio

_MOST_SLOTS, _MOST_WAVES_IN_A_YEAR = 365, 26
# The weight of a cycle, relative to that of the next one.
_MEMORIES = np.array([0.4, 0.6, 0.75, 0.87, 0.95, 0.985, 1.0])
# Neighbouring swings share the errors of one moving average, so each counts as less than an observation.
_EVIDENCE = 0.25


@dataclass(frozen=True, eq=False)
class Season:
    """The latest pattern of one cycle, as series by slots, and the variance of each series' error in it."""

    period: float
    pattern: Floats
    variance: Floats

    def at(self, series: Ints, steps: Floats) -> Floats:
        return np.asarray(self.pattern[series, _slots(steps, self.period)])


def decompose(panel: Panel, periods: Sequence[float]) -> tuple[Floats, list[Season]]:
    """The sum of the seasonal parts in each cell of the panel, and the patterns to go on with."""
    parts: dict[float, Floats] = {period: np.zeros(panel.values.shape) for period in periods}
    seasons = {}
    # Beside a gap a moving average holds part of the pattern, which the second pass has taken out.
    for _ in range(1 if panel.known.all() and panel.span == len(panel.steps) else 2):
        for period in periods:
            rest = panel.values - sum(parts.values())
            swings = rest + parts[period] - Panel(panel.steps, rest).level(period)
            parts[period], seasons[period] = _season(Panel(panel.steps, swings), period, max(periods))
    return sum(parts.values(), np.zeros(panel.values.shape)), list(seasons.values())


def _slots(steps: Floats, period: float) -> Ints:
    count = _slot_count(period)
    return np.asarray(np.minimum(steps % period / period * count + 1e-6, count - 1).astype(int))


def _slot_count(period: float) -> int:
    return min(int(period + 1e-3), _MOST_SLOTS if period % 1 else int(period))


def _season(swings: Panel, period: float, longest: float) -> tuple[Floats, Season]:
    """Series share a pattern, from which each departs as far as its own values show."""
    count, slots = _slot_count(period), _slots(swings.steps, period)
    cycles = np.unique(swings.steps // period, return_inverse=True)[1]
    cells = np.arange((cycles[-1] + 1) * count)
    series = np.arange(len(swings.values)).repeat(len(slots))
    places = np.tile(cycles * count + slots, len(swings.values))
    table = Panel.of(series, places, swings.values.ravel(), count=len(swings.values), columns=cells).values
    table = table.reshape(len(table), -1, count)
    # A week's pattern is remembered for a year, or else Christmas would shape it. The year's sharp days are left to
    # the model, which knows their weekdays and holidays.
    limits = 1 - period / longest, _MOST_WAVES_IN_A_YEAR if period % 1 else count
    patterns, variance = _patterns(known_mean(table, axis=0)[None], *limits)
    if len(table) > 1:
        own, more = _patterns(table - patterns, *limits)
        patterns, variance = patterns + own, variance + more
    return patterns[:, cycles, slots], Season(period, patterns[:, -1], variance)


def _patterns(table: Floats, least_memory: float, most_waves: int) -> tuple[Floats, Floats]:
    """For series by cycles by slots, each slot's mean over the cycles around; and the variance of its error.

    Each of the waves that make up a pattern is shrunk by its share of noise, as in a Wiener filter.
    """
    known, values = np.isfinite(table), np.nan_to_num(table)
    memory = np.maximum(_best_memory(table), least_memory)[:, None]
    counts = _around(known.astype(float), memory)
    means = ratio(_around(values, memory), counts, 0)
    # For unit noise: the variance of a mean, and the cycles' worth of noise that is left in the residuals.
    variance = ratio(_around(known.astype(float), memory**2), counts**2, 0)
    freedom = np.where(known, 1 - ratio(np.array(2), counts, 0) + variance, 0).mean(axis=2).sum(axis=1)[:, None]
    waves = np.fft.rfft(means)
    power = np.mean(np.abs(waves) ** 2, axis=1)
    noise = _with_neighbours(np.sum(np.abs(np.fft.rfft(np.where(known, values - means, 0))) ** 2, axis=1))
    noise = ratio(noise, freedom, 0) * variance.mean(axis=(1, 2))[:, None]
    # With hardly more than one cycle, the weaker half of the waves stands for the noise.
    noise = np.where(freedom > 0.2, noise, np.median(power[:, 1:], axis=1, keepdims=True))
    signal = np.clip(1 - ratio(2 * noise, power + _with_neighbours(power), 1), 0, 1)
    signal[:, 0] = signal[:, most_waves + 1 :] = 0
    # The noise that a pattern keeps is missing from the training errors, and adds to those ahead.
    error = 4 * np.sum(signal * noise, axis=1) / table.shape[2] ** 2
    return np.fft.irfft(waves * signal[:, None], table.shape[2]), error


def _with_neighbours(power: Floats) -> Floats:
    """Averaged over about five waves. The first column is the constant, which is no wave."""
    power = power[:, 1:]
    for _ in range(2):
        padded = np.pad(power, ((0, 0), (1, 1)), mode="edge")
        power = (padded[:, :-2] + power + padded[:, 2:]) / 3
    return np.pad(power, ((0, 0), (1, 0)))


def _fading(values: Floats, memory: Floats) -> Floats:
    """Each cycle's sum with the earlier ones, which fade."""
    sums = values * np.ones_like(memory)[..., None]
    for cycle in range(1, values.shape[-2]):
        sums[..., cycle, :] += memory * sums[..., cycle - 1, :]
    return np.asarray(sums)


def _around(values: Floats, memory: Floats) -> Floats:
    return np.asarray(_fading(values, memory) + _fading(values[:, ::-1], memory)[:, ::-1] - values)


def _best_memory(table: Floats) -> Floats:
    """For each series, the mean of the memories, weighted by how well each predicts cycles from earlier ones."""
    known, memories = np.isfinite(table), _MEMORIES[:, None, None]
    means = ratio(_fading(np.nan_to_num(table), memories), _fading(known.astype(float), memories))
    # A pattern is carried far ahead, so it must not follow what soon passes.
    leads = {1, *(max(1, min(table.shape[1] // 8, most)) for most in (4, 26))}
    losses = np.sum([known_mean(np.square(table[:, lead:] - means[:, :, :-lead]), (2, 3), 1) for lead in leads], axis=0)
    evidence = _EVIDENCE * np.maximum(known.sum(axis=(1, 2)) - table.shape[2], 0)
    return np.asarray(_MEMORIES @ by_likelihood(losses, evidence))
