"""The columns that tell the series of a long table apart."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints
from foldbook.core.dataset import Dataset
from foldbook.data.labels import as_labels
from foldbook.data.roles.likeness import combined
from foldbook.data.roles.names import named_as_id
from foldbook.data.series.grid import Grid

_MOST_KEYS, _LEAST_STEPS = 3, 8


def series_labels(frame: pd.DataFrame, keys: Sequence[str]) -> pd.Index:
    """Each row's series, spelt alike in any table. Without `keys` there is one."""
    codes = series_codes(frame, keys)
    first = np.unique(codes, return_index=True)[1]
    spelt = [as_labels(frame[key].iloc[first]).fillna("") for key in keys]
    return pd.Index([repr(each) for each in zip(*spelt, strict=True)] or [""], dtype=object).take(codes)


def series_codes(frame: pd.DataFrame, keys: Sequence[str]) -> Ints:
    if not keys:
        return np.zeros(len(frame), dtype=int)
    return np.asarray(frame.groupby(list(keys), dropna=False, sort=False).ngroup())


def find_keys(columns: pd.DataFrame, dates: pd.Series) -> list[str]:
    """The fewest `columns` that leave one row for each series and date, if they are plainly labels.

    A label of a series stays from one date to the next, unlike a measurement or the id of a sale.
    """
    cells, keys = pd.factorize(dates)[0], list[str]()
    most = len(dates) / min(_LEAST_STEPS, max(2, (cells.max() + 1) / 2))
    codes = {
        name: pd.factorize(column, use_na_sentinel=False)[0]
        for name, column in columns.items()
        if column.dtype.kind not in "fM" or named_as_id(name)
    }
    at_once = np.bincount(cells).max()
    codes = {name: each for name, each in codes.items() if each.max() < min(most, 2 * at_once)}
    while cells.max() + 1 < len(cells):
        parted = {name: combined([cells, each]) for name, each in codes.items()}
        # Of those that part the rows equally well, text is the plainer label.
        best = max(parted, key=lambda name: (parted[name].max(), columns[name].dtype == "str"), default=None)
        if best is None or parted[best].max() == cells.max() or len(keys) == _MOST_KEYS:
            return []
        cells = parted[best]
        keys.append(best)
    return keys if series_codes(columns, keys).max() < most else []


def is_series(data: Dataset) -> bool:
    """Whether a table holds quantities at regular times, with one row for each series and time."""
    roles = data.roles
    if data.task.kind != "regression" or not roles.time or roles.horizon or roles.fold or data.repeats_subjects:
        return False
    times, series = data.frame[roles.time], series_codes(data.frame, roles.keys)
    if times.hasnans or len(data) < _LEAST_STEPS * (series.max() + 1):
        return False
    steps = Grid.of(times, series).steps(times)
    order = np.lexsort((steps, series))
    gaps = np.diff(steps[order])[np.diff(series[order]) == 0]
    return bool(np.mean(gaps == 0) < 0.02 and np.mean(gaps == 1) > 0.6)
