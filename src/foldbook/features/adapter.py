"""Supplying what a model cannot do for itself: imputing, scaling, one-hot flags, dense input."""

from typing import Any

import numpy as np
from scipy import sparse

from foldbook.core.arrays import Floats, Ints
from foldbook.core.matrix import Feature, Inputs, Matrix, dense_columns, positions_of


class Adapter:
    """Fitted on the training rows of one encoder's matrix."""

    def __init__(self, training: Matrix, inputs: Inputs) -> None:
        features = training.features
        self.inputs = inputs
        self.numbers = positions_of("number", features)
        self.categories = positions_of("category", features)
        self.complete = np.setdiff1d(np.arange(len(features)), np.r_[self.numbers, self.categories])
        self.features = (
            *(features[position] for position in self.complete),
            *self._fit_numbers(training),
            *self._fit_categories(training),
        )

    def _fit_numbers(self, training: Matrix) -> list[Feature]:
        values = dense_columns(training.values, self.numbers)
        described = [training.features[position] for position in self.numbers]
        gaps = np.isnan(values)
        self.flagged = np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0) & (not self.inputs.missing))
        self.medians = np.zeros(values.shape[1])
        some_known = ~gaps.all(axis=0)
        if not self.inputs.missing:
            self.medians[some_known] = np.nanmedian(values[:, some_known], axis=0)
        self.means, self.scales = np.zeros(values.shape[1]), np.ones(values.shape[1])
        if not self.inputs.unscaled:
            known = self._imputed(values)[:, some_known]
            self.means[some_known] = np.nanmean(known, axis=0)
            # A column that is constant in training tells the model nothing, whatever it holds later.
            self.scales[:] = np.inf
            varies = np.nanmax(known, axis=0) > np.nanmin(known, axis=0)
            self.scales[some_known] = np.where(varies, np.nanstd(known, axis=0), np.inf)
        return described + [
            Feature(f"{each.name} is missing", each.source, "flag", family=each.name, marks_gaps=True)
            for each in (described[position] for position in self.flagged)
        ]

    def _fit_categories(self, training: Matrix) -> list[Feature]:
        described = [training.features[position] for position in self.categories]
        if self.inputs.categories:
            return described
        self.codes = [np.unique(column) for column in _coded(training.values, self.categories).T]
        return [_flag(feature, code) for feature, codes in zip(described, self.codes, strict=True) for code in codes]

    def _imputed(self, values: Floats) -> Floats:
        return values if self.inputs.missing else np.where(np.isnan(values), self.medians, values)

    def transform(self, values: Any) -> list[Any]:
        """Blocks of columns in the order of `features`."""
        numbers = dense_columns(values, self.numbers)
        imputed = self._imputed(numbers)
        blocks = [
            values if len(self.complete) == values.shape[1] else values[:, self.complete],
            imputed if self.inputs.unscaled else (imputed - self.means) / self.scales,
            np.isnan(numbers[:, self.flagged]),
        ]
        if self.inputs.categories:
            blocks.append(dense_columns(values, self.categories))
        else:
            columns = _coded(values, self.categories).T
            blocks += [column[:, None] == codes for column, codes in zip(columns, self.codes, strict=True)]
        return [block for block in blocks if block.shape[1]]


def side_by_side(blocks: list[Any], inputs: Inputs) -> Any:
    """One matrix: sparse if some block is and the model takes that, otherwise dense."""
    was_sparse = any(sparse.issparse(block) for block in blocks)
    if was_sparse and inputs.sparse:
        dtype = np.result_type(np.float32, *(block.dtype for block in blocks))
        parts = [sparse.csr_matrix(block, dtype=dtype) for block in blocks]
        return sparse.hstack(parts, format="csr") if parts[1:] else parts[0]
    dense = [block.astype(np.float32).toarray() if sparse.issparse(block) else block for block in blocks]
    dtype = np.dtype(np.float32 if was_sparse else float)
    return np.hstack(dense, dtype=dtype) if dense[1:] else np.asarray(dense[0], dtype=dtype)


def _coded(values: Any, positions: Ints) -> Ints:
    return np.nan_to_num(dense_columns(values, positions), nan=-1).astype(int)


def _flag(category: Feature, code: int) -> Feature:
    levels = () if code < 0 else (category.levels[code] if category.levels else str(code),)
    name = f"{category.name} = {levels[0] if levels else 'missing or other'}"
    return Feature(name, category.source, "flag", levels, family=category.name)
