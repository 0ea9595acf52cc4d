"""Columns for a Cox model that bends, from any matrix that a model may be given."""

from typing import Any

import numpy as np
from scipy import sparse

from foldbook.core.arrays import Floats
from foldbook.core.matrix import Feature, dense_columns, positions_of

_KNOTS, _MOST_LEVELS, _ROWS_FOR_KNOTS, _MOST_NUMBERS_TO_BEND = 33, 30, 20_000, 200
# The spread of each curve. Under one penalty, a smaller one needs more evidence.
_STRAIGHT, _RANK, _BEND = 0.5, 0.85, 0.35


class Additive:
    """A number gives itself, its rank and a weaker bend of its rank. A level and a gap each give a flag.

    Among very many numbers a bend cannot be told from noise, so each gives its rank alone.
    """

    def __init__(self, X: Any, features: tuple[Feature, ...]) -> None:
        self.numbers, self.categories = positions_of("number", features), positions_of("category", features)
        self.others = np.setdiff1d(np.arange(len(features)), np.r_[self.numbers, self.categories])
        sample = X[:: 1 + X.shape[0] // _ROWS_FOR_KNOTS]
        bends = len(self.numbers) <= _MOST_NUMBERS_TO_BEND
        self.curves = [
            _curves(column[np.isfinite(column)], bends=bends) for column in dense_columns(sample, self.numbers).T
        ]
        self.with_gaps = self.numbers[np.isnan(dense_columns(sample, self.numbers)).any(axis=0)]
        self.levels = [_common_levels(column) for column in dense_columns(sample, self.categories).T]

    def transform(self, X: Any) -> Any:
        columns = [
            np.nan_to_num(np.interp(column, knots, curve))
            for column, (knots, curves) in zip(dense_columns(X, self.numbers).T, self.curves, strict=True)
            for curve in curves
        ]
        columns += [
            column[:, None] == levels
            for column, levels in zip(dense_columns(X, self.categories).T, self.levels, strict=True)
        ]
        made = np.column_stack([*columns, np.isnan(dense_columns(X, self.with_gaps))]).astype(float, copy=False)
        if sparse.issparse(X):
            return sparse.hstack([sparse.csr_matrix(made), X[:, self.others]], format="csr")
        return np.hstack([made, X[:, self.others]])


def _common_levels(codes: Floats) -> Floats:
    levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]


def _curves(values: Floats, *, bends: bool) -> tuple[Floats, list[Floats]]:
    """Knots, and each curve's standardised values at them. Past the outer knots a curve is flat."""
    if not len(values) or np.ptp(values) == 0:
        return values[:0], []
    values = np.sort(values)
    knots = np.unique(values[np.linspace(0, len(values) - 1, _KNOTS).round().astype(int)])
    rank = (np.searchsorted(values, knots) + np.searchsorted(values, knots, side="right")) / (2 * len(values))
    bent = [(knots, _STRAIGHT), (rank, _RANK), (np.square(rank - 0.5), _BEND)]
    curves = []
    for shape, size in bent if bends and len(knots) > 2 else [(rank, 1.0)]:
        seen = np.interp(values, knots, shape)
        curves.append(size * (shape - seen.mean()) / (seen.std() or np.inf))
    return knots, curves
