"""Forecasts that repeat the past, with no model: what a sceptic would try first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.data.cohort.timeline import Timeline, at, clock
from foldbook.data.series.keys import series_codes

_TRIES_IN_A_GAP = 4
_ROWS_TO_TRY, _COLUMNS_TO_TRY = 20_000, 100
# Numbers do not say what they count, so these are the usual cycles: quarters, weekdays, months, hours and weeks.
_STEPS_IN_A_SEASON = (4, 7, 12, 24, 52)


@dataclass(frozen=True, eq=False)
class NaiveForecast:
    """`guess(rows, train)` takes positions, and gives rows by targets with NaN where nothing is known yet.

    For classes a guess is a code, which need only be the same for the same earlier class.
    """

    name: str
    description: str
    guess: Callable[[Ints, Ints], Floats]


@runtime_checkable
class RemembersOutcomes(Protocol):
    """A `Reshape` that knows more of a row's past than the modelling rows show."""

    def naive_forecasts(self, data: Dataset) -> list[NaiveForecast]: ...


def naive_forecasts(data: Dataset) -> list[NaiveForecast]:
    """Those that the data allow. Of several with one name, the usual one is first."""
    if isinstance(data.reshape, RemembersOutcomes):
        return data.reshape.naive_forecasts(data)
    return list(_of_series(data)) if data.forward and data.roles.time else []


def _of_series(data: Dataset) -> Iterator[NaiveForecast]:
    roles, time = data.roles, data.frame[data.roles.time]
    keys = list(roles.keys) or ([roles.group] if roles.group and data.repeats_subjects else [])
    times, dated = clock(time), pd.api.types.is_datetime64_any_dtype(time)
    if part := _telling_apart(data, keys):
        yield from _repeating(_Past(data, [*keys, part], times, dated=dated), data)
        if not dated and data.roles.features[part] == "number":
            places = data.frame[part].rank(method="dense")
            times = times + (places - 1).to_numpy() / places.max() * np.diff(np.unique(times))[0]
    yield from _repeating(_Past(data, keys, times, dated=dated), data)


def _telling_apart(data: Dataset, keys: list[str]) -> str | None:
    """The column that parts the rows of one series and time: the month of a year, or the product of a shop."""
    cells = data.frame.groupby([*keys, data.roles.time], dropna=False).ngroup().to_numpy()
    most = np.bincount(cells).max()
    # The first cells are enough to rule a column out.
    rows = np.argsort(cells, kind="stable")[:_ROWS_TO_TRY]
    for name in list(data.roles.features)[:_COLUMNS_TO_TRY] if most > 1 else ():
        codes, distinct = pd.factorize(data.frame[name].iloc[rows], use_na_sentinel=False)
        if len(distinct) <= most and len(np.unique(cells[rows] * len(distinct) + codes)) == len(rows):
            return name
    return None


def _repeating(past: "_Past", data: Dataset) -> Iterator[NaiveForecast]:
    whose = " of the same " + " and ".join(f"'{key}'" for key in past.keys) if past.keys else ""
    for label, seasons in past.seasons().items():
        if data.task.predicts_quantity:
            description = f"the training rows' mean{whose} at the same point in a cycle of {label}"
            yield NaiveForecast("seasonal_mean", description, partial(past.mean, season=seasons[0]))
        description = f"the seasonal naive forecast from the value{whose} {label} earlier"
        yield NaiveForecast("seasonal_naive", description, partial(past.repeated, seasons=seasons))
    yield NaiveForecast("last_value", f"the last value{whose} in the training rows", past.repeated)
    if past.keys and data.task.predicts_quantity:
        yield NaiveForecast("series_mean", f"the mean{whose} in the training rows", past.mean)


class _Past:
    """Each series' targets in order of time. Quantities that share a time are averaged."""

    def __init__(self, data: Dataset, keys: list[str], times: Floats, *, dated: bool) -> None:
        self.y, self.keys, self.times, self.dated = data.y, keys, times, dated
        self.series = series_codes(data.frame, keys)
        cells = pd.DataFrame(data.y).groupby([self.series, self.times])
        self.histories = []
        for _, values in (cells.mean() if data.task.predicts_quantity else cells.last()).items():
            series, moments = (values.index.get_level_values(level).to_numpy() for level in (0, 1))
            self.histories.append((Timeline.of(series, moments, values.notna().to_numpy()), values.to_numpy()))
        gaps = np.diff(moments)[np.diff(series) == 0]
        self.step = float(np.median(gaps)) if len(gaps) else np.inf

    def seasons(self) -> dict[str, tuple[float, ...]]:
        """By name: the length, then shorter ones for where the past is too short."""
        if not self.dated:
            counts = _STEPS_IN_A_SEASON if np.isfinite(self.step) else ()
            return {f"{count} steps": (count * self.step,) for count in counts}
        # Whole weeks keep the weekday, but months follow the calendar.
        lengths = {"a year": 365.25 if self.step >= 28 else 364, "a week": 7, "a day": 1}
        usable = {label: length for label, length in lengths.items() if length > 1.5 * self.step}
        return {label: tuple(usable.values())[place:] for place, label in enumerate(usable)}

    def repeated(self, rows: Ints, train: Ints, seasons: tuple[float, ...] = ()) -> Floats:
        """The newest value that is whole seasons old, or else the last. None is later than the training rows."""
        series, times, end = self.series[rows], self.times[rows], np.nanmax(self.times[train])
        slack, columns = self.step / 2, []
        for events, values in self.histories:
            last = events.latest(series, np.fmin(times, end), inclusive=times > end)
            newest, places = at(events.times, last), np.full(len(rows), -1)
            for season in seasons:
                back = np.maximum(np.ceil((times - newest - slack) / season), 1)
                for further in range(_TRIES_IN_A_GAP):
                    wanted = times - (back + further) * season
                    own = np.flatnonzero((places < 0) & (last >= 0))
                    found = events.nearest(series[own], wanted[own], within=slack)
                    places[own] = np.where(found <= last[own], found, -1)
            columns.append(at(values[events.rows], np.where(places < 0, last, places)))
        return np.column_stack(columns)

    def mean(self, rows: Ints, train: Ints, season: float | None = None) -> Floats:
        """Of each series, or of each of its places in a season."""
        keys = self.series.astype(float)
        if season:
            count = round(season / self.step)
            keys = keys * count + np.round((self.times - np.nanmin(self.times)) / season * count) % count
        return np.asarray(pd.DataFrame(self.y[train]).groupby(keys[train]).mean().reindex(keys[rows]))
