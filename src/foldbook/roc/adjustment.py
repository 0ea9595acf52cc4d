"""P-values adjusted for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike

from foldbook.roc.arrays import Array

ADJUSTMENTS = ("holm", "bonferroni", "fdr", "none")


def adjusted(p_values: ArrayLike, method: str, *, tests: int | None = None) -> Array:
    """By one of `ADJUSTMENTS`; "fdr" is Benjamini and Hochberg's. A NaN is no test, and stays NaN.

    `tests` is the size of the family, if it has further tests that found nothing.
    """
    given = np.asarray(p_values, dtype=float)
    order = given.argsort()[: np.count_nonzero(~np.isnan(given))]
    rising, smaller, count = given[order], np.arange(len(order)), tests or len(order)
    if method == "holm":
        rising = np.maximum.accumulate(rising * (count - smaller))
    elif method == "fdr":
        rising = np.minimum.accumulate((rising * count / (smaller + 1))[::-1])[::-1]
    elif method == "bonferroni":
        rising = rising * count
    result = given.copy()
    result[order] = np.minimum(rising, 1)
    return result
