"""Parts of the scored rows: samples and folds."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints
from foldbook.core.dataset import Dataset
from foldbook.metrics import Scored
from foldbook.metrics.out_of_fold import Evaluation


def balanced_sample(data: Dataset, rows: int, rng: np.random.Generator) -> Ints:
    """The positions of up to so many scored rows. Classes are drawn alike, so that a rare one is not lost."""
    order = rng.permutation(np.flatnonzero(~data.train_only))
    if len(order) <= rows or (strata := data.strata) is None:
        return order[:rows]
    place_in_class = pd.Series(order).groupby(strata[order]).cumcount().to_numpy()
    return np.asarray(order[np.argsort(place_in_class, kind="stable")[:rows]])


def each_fold(evaluation: Evaluation) -> Iterator[Scored]:
    """Repeat after repeat."""
    for rows in evaluation.repeats:
        order = np.argsort(rows.fold, kind="stable")
        starts = np.unique(rows.fold[order], return_index=True)[1]
        yield from (rows.take(positions) for positions in np.split(order, starts[1:]))


def count_rows(table: pd.DataFrame) -> int:
    """The modelling rows in part of an out-of-fold table, however many targets and repeats each has."""
    # The horizons of a time to an event are lines of one row.
    by_horizon = "horizon" in table and "event" not in table
    return len(table.drop_duplicates(["row", "horizon"])) if by_horizon else int(table["row"].nunique())
