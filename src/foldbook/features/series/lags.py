"""Earlier values of the target that were already known when the forecast was made."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.matrix import Feature, Inputs, Matrix
from foldbook.data.series.keys import series_labels
from foldbook.data.series.periods import DAY, step_of
from foldbook.features.series.history import date_column, dates_of, histories, history_of, require_days

_TRIES_IN_A_GAP = 4


@dataclass(kw_only=True)
class Lags:
    """Lags and rolling means of the training rows' targets, within each series.

    Only those rows are remembered. So no lag can reach into a scored period, and a saved model forecasts
    from dates alone. Where a lag falls after the last of them or in a gap, it steps back by whole seasons.

    Attributes:
        horizon: The days from the last known value to the furthest forecast. No lag is shorter.
        seasons: Lengths in days. Each gives the latest value that is whole seasons old.
        windows: Lengths in days. Each gives the mean over that time, ending `horizon` days back.
        relative: Give each as its distance from the mean over the longest window, in the units of which the
            series varied then. This suits a target from which the trend is taken out.
    """

    wording = "earlier values and rolling means of the target"

    horizon: float = 1
    seasons: Sequence[float] = (7, 364)
    windows: Sequence[float] = (28, 364)
    relative: bool = False

    def __post_init__(self) -> None:
        if not all(isinstance(each, list | tuple) for each in (self.seasons, self.windows)) or not self.seasons:
            raise UserError("The lags' seasons and windows are lists of days, such as [7,364], with a season at least.")
        for days in (self.horizon, *self.seasons, *self.windows):
            require_days(days, setting="Each of the lags' horizon, seasons and windows")
        if self.relative and not self.windows:
            raise UserError("Relative lags need at least one window to be relative to.")

    def choose(self, data: Dataset, free: Sequence[str]) -> list[str]:
        return [date_column(data.frame, data.roles)]

    @property
    def also_reads(self) -> Sequence[str]:
        return self._keys

    def fit_transform(self, data: Dataset, columns: Sequence[str], inputs: Inputs, seed: int) -> Matrix:
        self._column, known = histories(data)
        self._keys, self._empty = data.roles.keys, [history[:0] for history in known]
        self._histories: dict[str, list[pd.Series]] = {}
        self._histories = self.after(data.frame, data.y)._histories
        return self.transform(data.frame)

    def after(self, frame: pd.DataFrame, y: Floats) -> Self:
        """A copy that remembers these rows too."""
        new, times = copy.copy(self), dates_of(frame, self._column)
        new._histories = dict(self._histories)
        for label, rows in self._by_series(frame).items():
            added = history_of(times[rows], y[rows], [history.name for history in self._empty])
            earlier = self._histories.get(label, self._empty)
            new._histories[label] = [own.combine_first(old) for own, old in zip(added, earlier, strict=True)]
        return new

    def _by_series(self, frame: pd.DataFrame) -> dict[str, Ints]:
        return dict(frame.groupby(series_labels(frame, self._keys).to_numpy()).indices)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        times = dates_of(frame, self._column)
        columns: dict[str, Floats] = defaultdict(lambda: np.full(len(frame), np.nan))
        for label, rows in self._by_series(frame).items():
            for history in self._histories.get(label, self._empty):
                for name, values in self._lags(history, times[rows]).items():
                    columns[f"{history.name}: {name}"][rows] = values
        features = tuple(Feature(name, self._column, "number") for name in columns)
        return Matrix(np.column_stack(list(columns.values())), features)

    def _lags(self, history: pd.Series, times: pd.DatetimeIndex) -> dict[str, Floats]:
        # A new series has no past, and so its lags are missing.
        history = history if len(history) else pd.Series(np.nan, pd.DatetimeIndex([0]).as_unit("us"))
        latest = times - self.horizon * DAY
        lags = {
            f"latest of every {season:g} days": _seasons_back(history, times, latest, season * DAY)
            for season in self.seasons
        }
        for window in self.windows:
            lags[f"mean of {window:g} days"] = _as_of(history.rolling(window * DAY).mean(), latest)
        if not self.relative:
            return lags
        longest = max(self.windows)
        level = lags.pop(f"mean of {longest:g} days")
        spread = _as_of(history.rolling(longest * DAY).std(), latest)
        return {name: (lag - level) / np.where(spread > 0, spread, np.nan) for name, lag in lags.items()}


def _as_of(history: pd.Series, times: pd.DatetimeIndex) -> Floats:
    positions = history.index.searchsorted(times, side="right") - 1
    return np.where((positions >= 0) & times.notna(), history.to_numpy()[positions], np.nan)


def _seasons_back(
    history: pd.Series, times: pd.DatetimeIndex, latest: pd.DatetimeIndex, season: pd.Timedelta
) -> Floats:
    """The newest value that is whole seasons before each time and no later than `latest`."""
    known, slack = history.index, step_of(history.index) / 2
    times = times.fillna(known[0])
    newest = latest.where(latest < known[-1], known[-1])
    seasons = np.maximum(np.ceil(np.asarray((times - newest - slack) / season)), 1)
    values = np.full(len(times), np.nan)
    for further in range(_TRIES_IN_A_GAP):
        # The nearest time will do, because 364 days before the first of a month is not a first.
        wanted = (times - pd.TimedeltaIndex((seasons + further) * season.to_timedelta64())).as_unit("us")
        positions = known.get_indexer(wanted, method="nearest", tolerance=slack)
        found = np.isnan(values) & (positions >= 0) & (known[positions] <= latest)
        values[found] = history.to_numpy()[positions[found]]
    return values
