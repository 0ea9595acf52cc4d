"""Sources that overlap in time, as one row for each date."""

from collections.abc import Mapping
from itertools import combinations

import pandas as pd

from foldbook.core.settings import require_choice

RULES = {
    "last": "the last source listed is taken",
    "first": "the first source listed is taken",
    "mean": "the mean of the sources is taken",
}
_REPORTED = ("column", "earlier", "later", "dates", "start", "end", "differing", "mean", "sd", "largest")


def merge_sources(sources: Mapping[str, pd.DataFrame], *, rule: str = "last") -> pd.DataFrame:
    """One row for each date in the sources' indexes, in order. A missing cell is filled from another source.

    Under "mean", a column that is not numeric follows "last".
    """
    require_choice(rule, RULES, setting="dataset.overlap")
    stacked = pd.concat(sources.values())
    by_date = stacked.groupby(level=list(range(stacked.index.nlevels)), dropna=False)
    merged = by_date.first() if rule == "first" else by_date.last()
    return merged.assign(**by_date.mean(numeric_only=True)) if rule == "mean" else merged


def disagreement(sources: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each numeric column and pair of sources that share dates: the later listed less the earlier."""
    rows = []
    for (earlier, first), (later, second) in combinations(sources.items(), 2):
        for column in first.select_dtypes("number").columns.intersection(second.select_dtypes("number").columns):
            gaps = (second[column].astype(float) - first[column].astype(float)).dropna()
            if len(gaps):
                dates = gaps.index.get_level_values(-1)
                extent = (len(gaps), dates.min(), dates.max())
                sizes = (int((gaps != 0).sum()), gaps.mean(), gaps.std(), gaps.abs().max())
                rows.append((column, earlier, later, *extent, *sizes))
    return pd.DataFrame(rows, columns=_REPORTED)
