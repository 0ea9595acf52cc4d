"""Splits within a fold's training rows, by the rule of the outer ones."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints, Split
from foldbook.core.dataset import Dataset
from foldbook.splits.forward import after_their_past, stretches, times_of
from foldbook.splits.shuffled import deal

PARTS = 5


def complementary(fold_of: Ints) -> Iterator[Split]:
    return ((np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in np.unique(fold_of))


def inner_splits(data: Dataset, count: int, *, seed: int) -> list[Split]:
    """Up to `count` splits that each hold out about a fifth; every class is among each one's training rows."""
    classes = data.strata
    splits: Iterable[Split]
    if data.forward:
        splits = after_their_past(data, stretches(times_of(data), PARTS), min(count, PARTS - 2))
    else:
        splits = complementary(deal(data.units, classes, PARTS, np.random.default_rng(seed)))
    usable = ((train, test) for train, test in splits if len(train) >= 4)
    if classes is not None:
        present = len(pd.unique(classes))
        usable = ((train, test) for train, test in usable if len(pd.unique(classes[train])) == present)
    return list(islice(usable, count))
