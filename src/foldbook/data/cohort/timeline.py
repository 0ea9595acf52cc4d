"""Finding a subject's events by their time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints, Mask


def clock(times: pd.Series) -> Floats:
    """Times as numbers. Dates count in days."""
    if pd.api.types.is_datetime64_any_dtype(times):
        times = (times.dt.tz_localize(None) - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    return np.asarray(times.to_numpy(dtype=float, na_value=np.nan))


def are_years(numbers: Floats) -> bool:
    """Whether these lie among the calendar years for which there are records."""
    return bool(len(numbers) and numbers.min() >= 1600 and numbers.max() <= 2100)


def _keys(subjects: Ints, times: Floats) -> np.ndarray:
    # NumPy orders complex numbers by their real part first. Rounding makes 0.1 + 0.2 meet 0.3.
    return np.asarray(subjects + 1j * np.round(times, 8))


@dataclass(frozen=True, eq=False)
class Timeline:
    """Events in order of subject and time. `rows` are their positions in the table that they came from.

    A search returns places in this order, and -1 where the subject has no such event.
    """

    rows: Ints
    subjects: Ints
    times: Floats

    @classmethod
    def of(cls, subjects: Ints, times: Floats, chosen: Mask) -> Self:
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(_keys(subjects[rows], times[rows]), kind="stable")]
        return cls(rows, subjects[rows], times[rows])

    def distinct(self) -> Self:
        """The first of the events that share a subject and a time."""
        _, first = np.unique(_keys(self.subjects, self.times), return_index=True)
        return type(self)(self.rows[first], self.subjects[first], self.times[first])

    def latest(self, subjects: Ints, times: Floats, *, inclusive: Mask | bool = True) -> Ints:
        """The last event before each time, or at it where `inclusive`."""
        own, wanted = _keys(self.subjects, self.times), _keys(subjects, times)
        after = np.where(inclusive, own.searchsorted(wanted, "right"), own.searchsorted(wanted, "left"))
        return self._if_own(after - 1, subjects)

    def nearest(self, subjects: Ints, times: Floats, *, within: Floats | float, after: Floats | None = None) -> Ints:
        """The closest event that is no further than `within`, and later than `after`. A tie goes to the earlier."""
        following = _keys(self.subjects, self.times).searchsorted(_keys(subjects, times))
        sides = np.stack([self._if_own(following - 1, subjects), self._if_own(following, subjects)])
        found = at(self.times, sides)
        distance = np.round(np.abs(found - times), 8)
        usable = (distance <= within) & (True if after is None else found > after)
        side = np.where(usable, distance, np.inf).argmin(axis=0)
        return np.where(usable.any(axis=0), sides[side, np.arange(len(times))], -1)

    def _if_own(self, places: Ints, subjects: Ints) -> Ints:
        return np.where(at(self.subjects, places) == subjects, places, -1)


def at(values: np.ndarray, places: Ints) -> Floats:
    """The values at these places, and NaN at -1 or just past the end."""
    return np.asarray(np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])[places])
