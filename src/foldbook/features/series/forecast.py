"""The default for a series: classical forecasts of its level and seasons, with a model for the rest."""

import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.data.series.dates import Dating
from foldbook.data.series.grid import Grid
from foldbook.data.series.keys import series_labels
from foldbook.features.series.calendar import unseen_parts
from foldbook.features.series.history import require_days, require_quantity
from foldbook.features.series.outlook import Outlook
from foldbook.features.series.panel import Panel

# The oldest steps of a larger table are not used, and the model learns from a sample of the rest.
_MOST_CELLS, _MOST_STEPS, _ROWS_TO_LEARN = 3_000_000, 100_000, 100_000
_MOST_INPUTS, _MOST_LEVELS, _MOST_SERIES_AS_A_FEATURE = 40, 12, 100


@dataclass(kw_only=True)
class Forecast:
    """A `TargetScale` on which the model learns what the level and the seasons of each series leave.

    That is the effect of holidays and of other columns. Once the model is fitted, the series without these effects
    are forecast by exponential smoothing. Only the training rows are remembered, so no later value can reach it.

    Attributes:
        half_life: Days until the long-run drift has halved. None ties it to the length of the past.
    """

    wording = "the seasonal decomposition and exponential smoothing of each series"

    half_life: float | None = None

    def __post_init__(self) -> None:
        if self.half_life is not None:
            require_days(self.half_life, setting="features.target.half_life")

    @property
    def reads(self) -> list[str]:
        return [*self._keys, self._time]

    def for_the_model(self, data: Dataset) -> Dataset:
        """Without the features that would only tell the model which stretch of the past a row is from."""
        if (time := data.roles.time) is None:
            raise UserError("These features need a column of dates. Use dataset=series, or set dataset.time=COLUMN.")
        parts = data.reshape.columns if isinstance(data.reshape, Dating) else ()
        many = [key for key in data.roles.keys if data.frame[key].nunique() > _MOST_SERIES_AS_A_FEATURE]
        hidden = {time, *parts, *many, *unseen_parts(data.frame[time])}
        features = {name: kind for name, kind in data.roles.features.items() if name not in hidden}
        return replace(data, roles=replace(data.roles, features=features))

    def fit_transform(self, data: Dataset) -> Floats:
        require_quantity(data)
        self._time, self._keys = str(data.roles.time), data.roles.keys
        series, self._labels = pd.factorize(series_labels(data.frame, self._keys))
        self._grid = Grid.of(data.frame[self._time], series)
        steps = self._grid.steps(data.frame[self._time])
        columns = np.unique(steps[np.isfinite(steps)])[-min(_MOST_STEPS, 1 + _MOST_CELLS // len(self._labels)) :]

        def panel(values: Floats) -> Panel:
            return Panel.of(series, steps, values, count=len(self._labels), columns=columns)

        inputs = [panel(values) for values in _inputs(self.for_the_model(data))]
        half_life = self.half_life and self.half_life / self._grid.days
        self._outlooks, left = [], np.full(data.y.shape, np.nan)
        for place, values in enumerate(data.y.T):
            outlook, expected = Outlook.of(panel(values), inputs, self._grid.cycles, half_life)
            self._outlooks.append(outlook)
            left[:, place] = outlook.bending.forward(series, values) - expected.at(series, steps)
        usable = np.flatnonzero(np.isfinite(left).any(axis=1))
        left[np.random.default_rng(0).permutation(usable)[_ROWS_TO_LEARN:]] = np.nan
        return left

    def after(self, frame: pd.DataFrame, y: Floats, effects: Floats, *, median: bool | None = None) -> Self:
        """A copy that forecasts onward from these rows too. `effects` are the model's predictions for them."""
        new, labels = copy.copy(self), series_labels(frame, self._keys)
        new._labels = self._labels.append(labels.unique()).unique()
        series, steps = new._places(frame)
        new._outlooks = [
            replace(each, median=each.median if median is None else median).after(series, steps, *columns)
            for each, *columns in zip(self._outlooks, y.T, effects.T, strict=True)
        ]
        return new

    def inverse(self, frame: pd.DataFrame, predictions: Floats) -> Floats:
        return self.with_spread(frame, predictions)[0]

    def with_spread(self, frame: pd.DataFrame, predictions: Floats) -> tuple[Floats, Floats]:
        """The forecasts and their standard errors, each as rows by targets."""
        places = self._places(frame)
        found = [each.at(*places, effects) for each, effects in zip(self._outlooks, predictions.T, strict=True)]
        values, spreads = np.transpose(found, (1, 2, 0))
        return values, spreads

    def _places(self, frame: pd.DataFrame) -> tuple[Ints, Floats]:
        """Each row's series, or -1 for a new one, and its step."""
        return self._labels.get_indexer(series_labels(frame, self._keys)), self._grid.steps(frame[self._time])


def _inputs(data: Dataset) -> list[Floats]:
    """The table's own numbers, and flags for its small categories, each standardised."""
    columns: list[Floats] = []
    for name, kind in data.roles.features.items():
        if name in (*data.roles.keys, *(data.derived or ())) or len(columns) >= _MOST_INPUTS:
            continue
        if kind == "number":
            columns.append(data.frame[name].to_numpy(float, na_value=np.nan))
        elif kind == "category" and data.frame[name].nunique() <= _MOST_LEVELS:
            columns += list(pd.get_dummies(data.frame[name], drop_first=True).to_numpy(float).T)
    varying = ((each, known) for each in columns if len(known := each[np.isfinite(each)]) and np.ptp(known))
    return [(each - known.mean()) / known.std() for each, known in varying]
