"""Changing the scale of a table's numbers, so that a few extreme values do not decide all the distances."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.core.matrix import Feature, dense, positions_of

WARPS = ("auto", "logs", "ranks", "none")
_LEAST_SKEW = 1.0
_KNOTS = 100


@dataclass(frozen=True, eq=False)
class Warp:
    """Each of `columns` becomes arcsinh((x - origin) / unit): linear near the origin, and a logarithm far from it.

    With `knots`, a column's rank is added to that. They are its values, and the ranks that those have.
    """

    columns: Ints
    origins: Floats
    units: Floats
    knots: Sequence[tuple[Floats, Floats]] = ()

    @classmethod
    def of(cls, kind: str, X: Any, features: Sequence[Feature]) -> Self:
        """`logs` changes only the columns with a long tail of high values, and `ranks` changes all."""
        columns = positions_of("number", tuple(features))
        values = dense(X[:, columns], float)
        low, high = values.min(axis=0), values.max(axis=0)
        # Two values have only one distance.
        used = ((values > low) & (values < high)).any(axis=0)
        columns, values, low = columns[used], values[:, used], low[used]
        deviations = values.std(axis=0)
        if kind == "ranks":
            return cls(columns, np.median(values, axis=0), deviations, [_ranks(each) for each in values.T])
        standard = (values - values.mean(axis=0)) / deviations
        skewed = np.flatnonzero((standard * standard * standard).mean(axis=0) > _LEAST_SKEW)
        units = [np.median(values[values[:, at] > low[at], at] - low[at]) / 2 for at in skewed]
        return cls(columns[skewed], low[skewed], np.array(units))

    def __call__(self, X: Any) -> Floats:
        warped = np.array(dense(X, float))
        values = warped[:, self.columns]
        changed = np.arcsinh((values - self.origins) / self.units)
        for place, knots in enumerate(self.knots):
            changed[:, place] += np.interp(values[:, place], *knots)
        warped[:, self.columns] = changed
        return warped


def _ranks(values: Floats) -> tuple[Floats, Floats]:
    """Some of the values with their mid-ranks, which are scaled to a variance of about 1."""
    distinct, counts = np.unique(values, return_counts=True)
    ranks = np.sqrt(12) * (np.cumsum(counts) - counts / 2) / len(values)
    some = np.linspace(0, len(distinct) - 1, min(_KNOTS, len(distinct))).round().astype(int)
    return distinct[some], ranks[some]
