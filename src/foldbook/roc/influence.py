"""The AUC with each row's share of its sampling error."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foldbook.roc.errors import RocError


def auc_influence(is_case: ArrayLike, score: ArrayLike) -> tuple[float, NDArray[np.float64]]:
    """The AUC (higher means case, ties count a half) and each row's contribution to its error."""
    case, values = np.asarray(is_case, dtype=bool), np.asarray(score, dtype=float)
    if case.ndim != 1 or case.shape != values.shape or np.isnan(values).any():
        raise RocError("Give one score, not missing, for each row.")
    if case.all() or not case.any():
        raise RocError("An AUC needs both cases and controls.")
    distinct, rank = np.unique(values, return_inverse=True)
    cases = np.bincount(rank[case], minlength=len(distinct))
    controls = np.bincount(rank[~case], minlength=len(distinct))
    n_cases, n_controls = cases.sum(), controls.sum()
    of_case = (controls.cumsum() - controls / 2) / n_controls
    of_control = 1 - (cases.cumsum() - cases / 2) / n_cases
    auc = float(of_case @ cases / n_cases)
    return auc, np.where(case, (of_case[rank] - auc) / n_cases, (of_control[rank] - auc) / n_controls)
