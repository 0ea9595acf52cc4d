"""The column of sampling weights."""

import numpy as np
import pandas as pd

from foldbook.core.errors import UserError
from foldbook.core.weights import effective_size
from foldbook.data.cells import as_numbers


def read_weights(raw: pd.Series) -> pd.Series:
    """Numbers of 0 or more, not all 0."""
    try:
        weights = as_numbers(raw)
    except UserError as error:
        raise UserError(f"dataset.weight needs numbers. {error}") from error
    problems = {
        "missing": raw.isna(),
        "not a finite number": ~np.isfinite(weights),
        "negative": weights < 0,
    }
    for problem, rows in problems.items():
        if rows.any():
            raise UserError(
                f"dataset.weight: '{raw.name}' is {problem} in {rows.sum():,} of {len(raw):,} rows, first in row "
                f"{rows.idxmax()} (counted from 0). Give each row a weight above 0, or 0 to leave it out."
            )
    if not weights.any():
        raise UserError(f"dataset.weight: '{raw.name}' is 0 in every row.")
    return weights


def weight_note(weights: pd.Series) -> str:
    return (
        f"'{weights.name}' weights the fits and the scores, and is not a feature. The effective sample size is "
        f"about {effective_size(weights.to_numpy()):,.0f}, from {len(weights):,} rows."
    )
