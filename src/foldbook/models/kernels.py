"""Similarity kernels for fingerprints, as functions and as kernels for scikit-learn's Gaussian process.

Ralaivola, Swamidass, Saigo and Baldi (2005), Graph kernels for chemical informatics.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.gaussian_process.kernels import Kernel, NormalizedKernelMixin

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError

# A tile of the result this size stays in the processor's cache through all its steps.
TILE_ROWS, TILE_COLUMNS = 128, 512
# Larger counts would make the unary code wider than a direct comparison is slow.
LARGEST_UNARY_COUNT = 1000


def tanimoto(X: Any, Y: Any = None) -> Floats:
    """x·y / (x·x + y·y - x·y) for each pair of rows, dense or sparse; on bits, shared over all.

    Two empty rows are identical, so their similarity is 1, and the kernel stays positive semi-definite.

    >>> tanimoto([[1, 1, 0]], [[1, 0, 1], [1, 1, 0]]).round(2)
    array([[0.33, 1.  ]])
    """
    left, right = _as_sparse_pair(X, Y)
    if (left.data == 1).all() and (right.data == 1).all():
        return _shared_over_all(left, right)
    shared = (left @ right.T).toarray() if left.nnz * 10 < np.prod(left.shape) else left.toarray() @ right.T
    return _ratio(shared, _row_sums(left.power(2)), _row_sums(right.power(2)))


def minmax(X: Any, Y: Any = None) -> Floats:
    """Σ min(x, y) / Σ max(x, y) for each pair of rows of counts. On bits it equals `tanimoto`.

    >>> minmax([[2, 1, 0]], [[1, 1, 1]])
    array([[0.5]])
    """
    left, right = _as_sparse_pair(X, Y)
    values = np.concatenate([left.data, right.data])
    if (values < 0).any():
        raise UserError("The MinMax kernel needs counts, but a value is negative. Use tanimoto or matern.")
    if (values == np.floor(values)).all() and values.max(initial=0) <= LARGEST_UNARY_COUNT:
        return _shared_over_all(left, right)
    sums = _row_sums(left), _row_sums(right)
    distances = cdist(left.toarray(), right.toarray(), "cityblock")
    return _ratio((np.add.outer(*sums) - distances) / 2, *sums)


class _Similarity(NormalizedKernelMixin, Kernel):  # type: ignore[misc]
    def __init__(self) -> None:
        """scikit-learn reads a kernel's parameters from this signature; there are none."""

    def __call__(self, X: Any, Y: Any = None, eval_gradient: bool = False) -> Any:
        values = self.function(X, Y)
        return (values, np.empty((*values.shape, 0))) if eval_gradient else values

    def is_stationary(self) -> bool:
        return False


class Tanimoto(_Similarity):
    """`GaussianProcessRegressor(ConstantKernel() * Tanimoto() + WhiteKernel())`."""

    function = staticmethod(tanimoto)


class MinMax(_Similarity):
    """Like `Tanimoto`, for counts."""

    function = staticmethod(minmax)


def _as_sparse_pair(X: Any, Y: Any) -> tuple[Any, Any]:
    left = _as_sparse(X)
    right = left if Y is None else _as_sparse(Y)
    if left.shape[1] != right.shape[1]:
        raise UserError(f"Cannot compare rows of {left.shape[1]} values with rows of {right.shape[1]}.")
    return left, right


def _as_sparse(values: Any) -> Any:
    if sparse.issparse(values):
        matrix = sparse.csr_array(values, dtype=float, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    else:
        # Several times faster than SciPy's own conversion, which would cost more than the kernel.
        dense = np.atleast_2d(values)
        rows, columns = np.divmod(found := np.flatnonzero(dense != 0), dense.shape[1])
        starts = np.searchsorted(rows, np.arange(len(dense) + 1))
        matrix = sparse.csr_array((dense.ravel()[found].astype(float), columns, starts), shape=dense.shape)
    if not np.isfinite(matrix.data).all():
        raise UserError("A kernel cannot compare missing or infinite values. Fill them in first.")
    return matrix


def _row_sums(matrix: Any) -> Floats:
    return np.asarray(matrix.sum(axis=1), dtype=float)


def _ratio(shared: Floats, left_sizes: Floats, right_sizes: Floats) -> Floats:
    union = np.add.outer(left_sizes, right_sizes) - shared
    return np.asarray(np.divide(shared, union, out=np.ones(union.shape), where=union > 0))


def _shared_over_all(left: Any, right: Any) -> Floats:
    """MinMax of whole counts, as a product of small integers, of which one instruction adds sixteen."""
    left_sizes, right_sizes = _row_sums(left), _row_sums(right)
    largest = min(left_sizes.max(initial=0), right_sizes.max(initial=0))
    levels = np.minimum(_column_maxima(left), _column_maxima(right))
    left, right = (_unary(side, levels, np.min_scalar_type(int(largest))) for side in (left, right))
    bands = [(top, left[top : top + TILE_ROWS]) for top in range(0, left.shape[0], TILE_ROWS)]
    result = np.empty((left.shape[0], right.shape[0]))
    for start in range(0, right.shape[0], TILE_COLUMNS):
        columns = slice(start, start + TILE_COLUMNS)
        dense = right[columns].T.toarray(order="C")
        # An empty row on this side counts as 1 so that nothing divides by zero; it shares nothing anyway.
        sizes = np.maximum(right_sizes[columns], 1)
        for top, band in bands:
            rows = slice(top, top + TILE_ROWS)
            shared = (band @ dense).astype(float)
            union = sizes - shared
            union += left_sizes[rows, None]
            np.divide(shared, union, out=result[rows, columns])
    result[np.ix_(left_sizes == 0, right_sizes == 0)] = 1
    return result


def _column_maxima(matrix: Any) -> Any:
    maxima = np.zeros(matrix.shape[1])
    np.maximum.at(maxima, matrix.indices, matrix.data)
    return maxima.astype(np.int64)


def _unary(matrix: Any, levels: Any, dtype: Any) -> Any:
    """A count of 3 as three ones among its column's `levels`, so that a dot product sums minima."""
    counts = np.minimum(matrix.data.astype(np.int64), levels[matrix.indices])
    ends = np.concatenate([[0], np.cumsum(counts)])
    first_level = np.cumsum(levels) - levels
    columns = np.repeat(first_level[matrix.indices] - ends[:-1], counts) + np.arange(ends[-1])
    shape = (matrix.shape[0], int(levels.sum()))
    return sparse.csr_array((np.ones(len(columns), dtype), columns, ends[matrix.indptr]), shape=shape)
