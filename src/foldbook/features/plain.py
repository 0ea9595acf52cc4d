"""Encoders for numbers and dates."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats
from foldbook.core.dataset import ColumnKind, Dataset
from foldbook.core.matrix import Feature, Inputs, Matrix


class KindEncoder:
    """Takes every free column of one kind."""

    kind: ClassVar[ColumnKind]

    def choose(self, data: Dataset, free: Sequence[str]) -> list[str]:
        return [name for name in free if data.roles.features[name] == self.kind]


class NumberEncoder(KindEncoder):
    kind = "number"

    def fit_transform(self, data: Dataset, columns: Sequence[str], inputs: Inputs, seed: int) -> Matrix:
        self.columns = list(columns)
        self.features = tuple(Feature(name, name, "number") for name in columns)
        # Boosters only read their matrix, so a large table need not be in memory twice.
        if inputs.categories and inputs.sparse:
            values = data.frame[self.columns].to_numpy(dtype=float, na_value=np.nan)
            if not np.isinf(values).any():
                return Matrix(values, self.features)
        return self.transform(data.frame)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        values = frame[self.columns].to_numpy(dtype=float, na_value=np.nan, copy=True)
        values[np.isinf(values)] = np.nan
        return Matrix(values, self.features)


class DateEncoder(KindEncoder):
    """Days since 1970, and the place in the year, the week and the day."""

    kind = "date"

    def fit_transform(self, data: Dataset, columns: Sequence[str], inputs: Inputs, seed: int) -> Matrix:
        self.columns = list(columns)
        # Trees cut a cycle wherever they like; other models need its two ends to meet.
        self.as_waves = not inputs.unscaled
        self.spans = {name: (data.frame[name].max() - data.frame[name].min()) for name in columns}
        return self.transform(data.frame)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        features, values = [], []
        for name in self.columns:
            for part, numbers in self._parts(frame[name]).items():
                features.append(Feature(f"{name} ({part})", name, "category" if part == "weekday" else "number"))
                values.append(numbers)
        return Matrix(np.column_stack(values), tuple(features))

    def _parts(self, dates: pd.Series) -> dict[str, Floats]:
        days = ((dates.dt.tz_localize(None) - pd.Timestamp(0).as_unit("us")) / pd.Timedelta(days=1)).to_numpy(
            dtype=float
        )
        parts = {"days": days, "weekday": dates.dt.day_of_week.to_numpy(dtype=float)}
        cycles = {"time of day": days % 1}
        # Under a year, the season only repeats the date, and extrapolates worse.
        if self.spans[str(dates.name)] >= pd.Timedelta(days=365):
            cycles["time of year"] = dates.dt.day_of_year.to_numpy(dtype=float) / 366
        for cycle, share in cycles.items():
            angle = 2 * np.pi * share
            waves = {f"{cycle}, sine": np.sin(angle), f"{cycle}, cosine": np.cos(angle)}
            parts |= waves if self.as_waves else {cycle: share}
        return parts
