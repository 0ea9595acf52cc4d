"""Missing values by column, by row and in combination."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldbook.analysis.exploration.copies import row_keys
from foldbook.analysis.exploration.view import View

_COMBINATIONS = 12


@dataclass(frozen=True, eq=False)
class Missing:
    """
    Attributes:
        by_column: The count in each column that has any, largest first.
        by_row: How many rows lack 0, 1, 2, ... values.
        combinations: The commonest sets of columns that are missing together, with the rows of each.
        kinds: The number of different such sets.
    """

    by_column: pd.Series
    by_row: pd.Series
    combinations: list[tuple[tuple[str, ...], int]]
    kinds: int


def find_missing(view: View) -> Missing:
    """A side table counts as one column, or its hundreds of measurements would hide everything else."""
    gaps = view.frame.drop(columns=[*view.measurements, *filter(None, [view.total])]).isna()
    gaps = gaps.assign(**{f"{name} (no sample)": ~sampled for name, sampled in view.sampled.items()})
    by_column = gaps.sum().sort_values(ascending=False, kind="stable").loc[lambda counts: counts > 0]
    gaps = gaps[by_column.index]
    cells = gaps.to_numpy(dtype=bool)
    _, firsts, counts = np.unique(row_keys(gaps), return_index=True, return_counts=True)
    commonest = np.lexsort((firsts, -counts))[:_COMBINATIONS]
    combinations = [(tuple(gaps.columns[cells[firsts[each]]]), int(counts[each])) for each in commonest]
    return Missing(by_column, pd.Series(cells.sum(axis=1)).value_counts().sort_index(), combinations, len(counts))
