"""The lengths of the cycles that series go through."""

from collections.abc import Sequence

import numpy as np

from foldbook.features.series.panel import Panel, known_mean, ratio

# The autocorrelation that a cycle needs, if no calendar names it.
_LEAST_LIKENESS, _BESIDE_A_CALENDAR, _MOST_SERIES_TO_SEARCH = 0.45, 0.15, 100
# The share of its best rival's squared error that a wave may leave, and the log likelihood ratio that it needs.
_MOST_ERROR_LEFT, _LEAST_EVIDENCE = 0.7, 20
_LEAST_VALUES, _LEAST_TURNS, _PADDING = 16, 1.2, 8


def cycles_in(panel: Panel, calendar: Sequence[float]) -> list[float]:
    """The calendar's cycles that the past has gone through. Then any other that the values clearly show."""
    seen = [period for period in calendar if panel.span >= period - 1]
    panel = Panel(panel.steps, panel.values[:_MOST_SERIES_TO_SEARCH])
    wave = _clean_wave(panel, seen)
    # A wave is a part of a calendar's pattern, unless it has slipped by a whole turn against that part.
    if wave and all(abs(1 / wave - part / period) * panel.span > 1 for period in seen for part in range(1, 5)):
        return sorted([*seen, wave])
    found = _clearest_cycle(panel, _LEAST_LIKENESS + _BESIDE_A_CALENDAR * bool(calendar))
    if found is None or any(abs(found / period - max(1, round(found / period))) < 0.1 for period in calendar):
        return seen
    return sorted([*seen, found])


def _clean_wave(panel: Panel, calendar: Sequence[float]) -> float | None:
    """The length of a sine wave that the series share, by least squares. It may have gaps, and need not be whole."""
    from scipy.optimize import minimize_scalar

    values = known_mean(panel.values - known_mean(panel.values, 1)[:, None], 0)
    steps, values = (each[np.isfinite(values)] for each in (panel.steps - panel.steps[0], values))
    if len(values) < max(_LEAST_VALUES, panel.span / 4):
        return None
    swings = values - np.polyval(np.polyfit(steps, values, 1), steps)
    peak = np.abs(np.fft.rfft(np.bincount(steps.astype(int), swings), _PADDING * int(panel.span))).argmax() / _PADDING

    def error(turns: float) -> float:
        angles = 2 * np.pi * turns * steps / panel.span
        X = np.column_stack([np.ones_like(steps), steps / panel.span, np.sin(angles), np.cos(angles)])
        return float(np.var(swings - X @ np.linalg.lstsq(X, swings)[0]))

    best = minimize_scalar(error, bounds=(peak - 0.5, peak + 0.5), options={"xatol": 1e-8})
    # Its rivals are a line, a random walk, a wandering slope, and the value a calendar's cycle earlier.
    rivals = [np.diff(swings, order) for order in range(3)]
    rivals += [swings - Panel(steps, swings[None]).earlier(period)[0] for period in calendar]
    rival = min(known_mean(np.square(each), 0, np.inf) for each in rivals)
    needed = min(_MOST_ERROR_LEFT, np.exp(-2 * _LEAST_EVIDENCE / len(values)))
    if not best.fun + 1e-14 * np.var(values) < needed * rival or not _LEAST_TURNS < best.x < panel.span / 3:
        return None
    whole = round(panel.span / best.x)
    # The nearest whole length will do if it slips by less than a hundredth of a turn in all the past.
    return float(whole if abs(best.x - panel.span / whole) < 0.01 else panel.span / best.x)


def _clearest_cycle(panel: Panel, least: float) -> float | None:
    """The highest peak of the autocorrelation, among the lengths that fit into the past three times."""
    if panel.span > 1.05 * len(panel.steps):
        return None
    swings = np.nan_to_num(panel.values - panel.level(max(panel.span / 4, 3)))
    waves = np.fft.rfft(swings, 2 * swings.shape[1])
    likeness = np.fft.irfft(ratio(np.abs(waves) ** 2, np.sum(swings**2, axis=1, keepdims=True), 0)).mean(axis=0)
    likeness = likeness[: swings.shape[1] // 3 + 2]
    peaks = 1 + np.flatnonzero((likeness[1:-1] > likeness[:-2]) & (likeness[1:-1] >= likeness[2:]))
    clear = [peak for peak in peaks if likeness[peak] > least + 1 / np.sqrt(swings.shape[1])]
    return float(max(clear, key=likeness.__getitem__)) if clear else None
