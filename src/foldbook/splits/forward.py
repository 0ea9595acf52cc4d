"""Training on the past and scoring what follows."""

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints, Split
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.data.cohort.visits import Visits
from foldbook.data.series.periods import PERIODS


def times_of(data: Dataset) -> pd.Series:
    if data.roles.time is None:
        raise UserError("cv=forward needs the column that orders the rows. Set dataset.time.")
    return data.frame[data.roles.time]


def stretches(times: pd.Series, count: int) -> Ints:
    """Each row's stretch of time, from 0, with about equally many rows in each; -1 without a time.

    Rows of one time share a stretch, so there may be fewer than `count`.
    """
    place = (times.rank(method="min") - 1) / times.count()
    return np.asarray(pd.factorize(np.floor(place * count), sort=True)[0])


def calendar_stretches(times: pd.Series, period: str) -> Ints:
    if not pd.api.types.is_datetime64_any_dtype(times):
        raise UserError(f"cv.period needs dates, but '{times.name}' holds numbers.")
    return np.asarray(pd.factorize(times.dt.tz_localize(None).dt.to_period(PERIODS[period]), sort=True)[0])


def _when_known(data: Dataset, times: pd.Series) -> pd.Series:
    """The latest time at which each row's outcome may have been observed."""
    if not data.roles.horizon:
        return times
    ahead = data.frame[data.roles.horizon]
    if isinstance(data.reshape, Visits):
        ahead = ahead + ahead.map(data.reshape.within) * (ahead > 0)
    return times + (ahead if pd.api.types.is_numeric_dtype(times) else pd.to_timedelta(ahead, "D"))


def after_their_past(data: Dataset, stretch: Ints, count: int) -> list[Split]:
    """Each of the last `count` stretches, with the rows that were complete before it began."""
    times = times_of(data)
    known = _when_known(data, times)
    splits: list[Split] = []
    for scored in range(max(1, stretch.max() + 1 - count), stretch.max() + 1):
        test = np.flatnonzero(stretch == scored)
        past = (known < times.iloc[test].min()).to_numpy(dtype=bool, na_value=False)
        if not data.repeats_subjects:
            # A subject may be followed through time, but a copy or a repeated structure gives the answer away.
            past = past & ~np.isin(data.units, data.units[test])
        splits.append((np.flatnonzero(past), test))
    return splits
