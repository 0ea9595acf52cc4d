"""A forecast's place in time: how far ahead it is, and the series' usual step, which is the scale of MASE."""

from itertools import pairwise

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.data.series.grid import Grid
from foldbook.data.series.keys import series_codes

# Where the bands of distance end, in steps. Beyond these, each ends at twice the last.
_BAND_ENDS = (1, 3, 6, 12)
_MOST_BANDS = 6


def mean_steps(data: Dataset, train: Ints, test: Ints) -> Floats:
    """The `test` rows by targets, from the `train` rows. A new or flat series takes the mean step of all."""
    roles, frame = data.roles, data.frame
    series = series_codes(frame, [name for name in (*(roles.keys or [roles.group]), roles.horizon) if name])
    train = train[np.argsort(frame[roles.time].to_numpy()[train], kind="stable")]
    past = pd.DataFrame(data.y[train], index=series[train])
    steps = (past - past.groupby(level=0).ffill().groupby(level=0).shift().to_numpy()).abs()
    own = steps.groupby(level=0).mean().reindex(series[test])
    return np.asarray(own.where(own > 0).fillna(steps.mean()))


def steps_ahead(times: pd.Series, train: Ints, test: Ints) -> Ints:
    """From the last of the `train` rows to each of the `test` rows."""
    distinct = times.drop_duplicates().dropna()
    grid = Grid.of(distinct, np.zeros(len(distinct), dtype=int))
    ahead = grid.steps(times.iloc[test]) - np.nanmax(grid.steps(times.iloc[train].drop_duplicates()))
    return np.asarray(np.fmax(ahead, 1).astype(int))


def distance_bands(ahead: pd.Series) -> pd.Series:
    """Labels such as "1", "2-3" and "4-6", in order. Long forecasts get fewer and wider bands."""
    most = int(ahead.max())
    ends = [end for end in (*_BAND_ENDS, *(_BAND_ENDS[-1] << power for power in range(1, 60))) if end < most]
    ends = [0, *ends[:: -(-(len(ends) + 1) // _MOST_BANDS)], most]
    labels = [f"{low + 1}-{high}" if high > low + 1 else str(high) for low, high in pairwise(ends)]
    return pd.cut(ahead, ends, labels=labels)
