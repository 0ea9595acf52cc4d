"""The row-wise splits that published studies used."""

import numpy as np

from foldbook.core.arrays import Ints, Split
from foldbook.core.errors import UserError
from foldbook.splits.scheme import Scheme


def published_splits(scheme: Scheme, rows: int, classes: Ints | None, seed: int) -> list[Split]:
    if scheme.protocol == "numpy":
        order = np.random.RandomState(seed).permutation(rows)
        first_scored = int(rows - scheme.test_rows(rows))
        return [(order[:first_scored], np.sort(order[first_scored:]))]
    from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

    try:
        if scheme.kind == "holdout":
            test_size = scheme.test_size or (None if scheme.train_size else 0.2)
            sizes = {"train_size": scheme.train_size, "test_size": test_size}
            train, test = train_test_split(np.arange(rows), random_state=seed, **sizes)
            return [(train, np.sort(test))]
        splitter = StratifiedKFold if scheme.kind == "stratified" else KFold
        return list(splitter(scheme.count, shuffle=True, random_state=seed).split(np.arange(rows), classes))
    except ValueError as error:
        raise UserError(f"cv.protocol=sklearn: {error}") from error
