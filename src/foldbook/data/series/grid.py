"""Times as whole numbers of steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.data.cohort.timeline import are_years

_DAYS_IN_A_YEAR = 365.25


@dataclass(frozen=True)
class Grid:
    """Counts times in steps from `start`. Both are in months, in days, or in the unit of times that are numbers.

    `cycles` are the lengths in steps of the day, the week and the year, as far as the step can show them.
    """

    start: float
    step: float
    in_months: bool
    cycles: tuple[float, ...]

    @classmethod
    def of(cls, times: pd.Series, series: Ints) -> Self:
        dated = times.dtype.kind == "M"
        values = _numbers(times, in_months=False)
        step = _usual_gap(values, series)
        if in_months := dated and step >= 28 and step % 7 != 0:
            values = _numbers(times, in_months=True)
            step = round(_usual_gap(values, series))
        lengths = (12,) if in_months else (1, 7, _DAYS_IN_A_YEAR) if dated else (1,) * are_years(np.floor(values))
        if not dated and lengths and step < 1:
            # A fraction of a year is written with few digits.
            step = 1 / round(1 / step)
        cycles = tuple(round(length / step, 4) for length in lengths if length > 1.9 * step)
        return cls(float(np.nanmin(values)), step, in_months, cycles)

    def steps(self, times: pd.Series) -> Floats:
        return np.asarray(np.round((_numbers(times, in_months=self.in_months) - self.start) / self.step))

    @property
    def days(self) -> float:
        """The length of a step."""
        return self.step * (_DAYS_IN_A_YEAR / 12 if self.in_months else 1)


def _numbers(times: pd.Series, *, in_months: bool) -> Floats:
    if times.dtype.kind != "M":
        return np.asarray(times.to_numpy(float, na_value=np.nan))
    local = times.dt.tz_localize(None)
    if in_months:
        return np.asarray((12 * local.dt.year + local.dt.month).to_numpy(float, na_value=np.nan))
    return np.asarray((local - pd.Timestamp(0)) / pd.Timedelta(days=1), dtype=float)


def _usual_gap(values: Floats, series: Ints) -> float:
    order = np.lexsort((values, series))
    gaps = np.diff(values[order])[np.diff(series[order]) == 0]
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return 1.0
    # Gaps in the data lengthen some steps, but none is shortened. The mean evens out rounded times.
    usual = np.quantile(gaps, 0.25, method="lower")
    return float(np.mean(gaps[np.abs(gaps / usual - 1) < 0.12]))
