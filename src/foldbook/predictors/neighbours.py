"""How near a structure is to the training set: the applicability domain of a model."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from foldbook.core.arrays import Floats
from foldbook.data.molecules import as_texts
from foldbook.features.molecules.values import Counts, environments

MOST_NEIGHBOURS = 50_000
_NEW_AT_ONCE, _KNOWN_AT_ONCE = 2500, 2000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The distinct fingerprints of the training rows, sorted so that they tell nothing of the rows' order."""

    records: tuple[bytes, ...]

    @classmethod
    def of(cls, cells: pd.Series) -> Self:
        return cls._of_records(set(environments(as_texts(cells))))

    @classmethod
    def _of_records(cls, records: set[bytes]) -> Self:
        ordered = sorted(records)
        kept = np.linspace(0, len(ordered), min(len(ordered), MOST_NEIGHBOURS), endpoint=False).astype(int)
        return cls(tuple(ordered[at] for at in kept))

    def __or__(self, other: Self) -> Self:
        return self._of_records({*self.records, *other.records})

    def similarity(self, cells: pd.Series) -> Floats:
        """Each cell's Tanimoto similarity, on counts, to its nearest neighbour. NaN if the cell is invalid."""
        from foldbook.models.kernels import minmax

        records = environments(as_texts(cells))
        new, known = _matrices(records, self.records)
        nearest = np.zeros(len(records))
        for top in range(0, len(records), _NEW_AT_ONCE):
            own = slice(top, top + _NEW_AT_ONCE)
            for start in range(0, len(self.records), _KNOWN_AT_ONCE):
                found = minmax(new[own], known[start : start + _KNOWN_AT_ONCE]).max(axis=1)
                nearest[own] = np.maximum(nearest[own], found)
        return np.where([bool(record) for record in records], nearest, np.nan)


def _matrices(new: list[bytes], known: tuple[bytes, ...]) -> tuple[Any, Any]:
    """With one column for each substructure of either."""
    found = Counts.of([*new, *known])
    columns, ids = pd.factorize(found.ids)
    both = sparse.csr_array((found.counts.astype(float), columns, found.starts), (len(found.starts) - 1, 1 + len(ids)))
    both.sort_indices()
    return both[: len(new)], both[len(new) :]
