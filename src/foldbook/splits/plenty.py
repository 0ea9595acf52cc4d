"""Whether a table is so large that one held-out fifth scores a model about as surely as anyone needs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldbook.core.arrays import Mask
from foldbook.core.dataset import Dataset
from foldbook.core.weights import effective_size

# Below this, five folds cost little.
_LEAST_ROWS = 100_000
# A fifth of these is scored: 5,000 independent cases, and 1,000 of each outcome. An AUC is then sure to about 0.01.
_LEAST_UNITS, _LEAST_OF_AN_OUTCOME = 25_000, 5_000


def has_plenty(data: Dataset) -> bool:
    """Large groups and uneven weights count for less, as they do in an interval."""
    scored = ~data.train_only
    if scored.sum() <= _LEAST_ROWS:
        return False
    codes, weights = pd.factorize(data.units)[0], np.ones(len(data)) if data.weights is None else data.weights

    def cases(rows: Mask) -> float:
        return effective_size(np.bincount(codes[rows], weights[rows]).astype(float)) if weights[rows].any() else 0

    return cases(scored) >= _LEAST_UNITS and all(cases(scored & own) >= _LEAST_OF_AN_OUTCOME for own in _outcomes(data))


def _outcomes(data: Dataset) -> Iterator[Mask]:
    """The rows of each class, and each target's rows off its median: claims above 0, say."""
    if (strata := data.strata) is not None:
        yield from (strata == code for code in pd.unique(strata))
    for target in data.y.T:
        known = ~np.isnan(target)
        yield known & (target != np.median(target[known])) if known.any() else known
