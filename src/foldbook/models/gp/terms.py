"""The terms of a Gaussian process's kernel, and the columns that each reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.matrix import IN_COMMON_UNITS, Feature, dense
from foldbook.core.settings import require_choice
from foldbook.models import kernels

SIMILARITIES = {"tanimoto": kernels.tanimoto, "minmax": kernels.minmax}
# Standardising a column that is nearly always 0 would put its few other rows far from everything. Descriptors
# are logarithms and flags are 0 or 1, so for both there is a natural least spread.
_LEAST_DESCRIPTOR_SPREAD, _LEAST_FLAG_SPREAD = 0.2, 0.5
_FEWEST_FINGERPRINT_COLUMNS = 64
# Far longer than such numbers usually spread, so that a few rows can learn a trend, and outliers do not run away.
_TREND_LENGTH = 15


@dataclass(frozen=True, eq=False)
class Similarity:
    """A kernel without parameters, on one fingerprint, or on the numbers that are in common units."""

    name: str
    function: Callable[[Any, Any], Floats]
    columns: Ints


@dataclass(frozen=True, eq=False)
class MaternColumns:
    """The standardised columns of the Matérn term. Those in one of `groups` share a length scale."""

    columns: Ints
    centres: Floats
    factors: Floats
    groups: Ints

    @classmethod
    def of(cls, X: Any, columns: Ints, features: Sequence[Feature]) -> Self:
        values, described = dense(X[:, columns], float), [features[column] for column in columns]
        least = [
            _LEAST_FLAG_SPREAD if each.kind != "number" else _LEAST_DESCRIPTOR_SPREAD if each.family else 0
            for each in described
        ]
        deviations = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 0)
        factors = _reciprocal(np.maximum(deviations, least))
        groups = pd.factorize(np.array([each.source for each in described]))[0]
        # Two hundred descriptors start with more weight than one other column, but do not drown it.
        weights = np.sqrt(np.bincount(groups, weights=np.square(deviations * factors)))
        return cls(
            columns, values.mean(axis=0), factors * np.sqrt(_reciprocal(weights * weights.sum()))[groups], groups
        )

    def points(self, X: Any) -> Floats:
        return np.asarray((dense(X[:, self.columns], float) - self.centres) * self.factors)


@dataclass(frozen=True, eq=False)
class KernelRows:
    """Rows as the terms read them: one matrix for each similarity, and points for the Matérn term."""

    fingerprints: list[Any]
    points: Floats

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, which: slice | Ints) -> "KernelRows":
        return KernelRows([each[which] for each in self.fingerprints], self.points[which])


@dataclass(frozen=True, eq=False)
class KernelTerms:
    """Each fingerprint has its own term, and the Matérn term reads the other columns.

    Numbers in common units also get a term for their broad trend.

    A kernel that is asked for and has no columns of its own kind reads them all.
    """

    similarities: list[Similarity]
    space: MaternColumns | None

    @classmethod
    def of(cls, kernel: str, X: Any, features: Sequence[Feature] | None) -> Self:
        features = features or plain_features(X)
        families: dict[str, list[int]] = {}
        for position, each in enumerate(features):
            families.setdefault(f"{each.source} {each.family}" if each.kind == "fingerprint" else "", []).append(
                position
            )
        others, everything = families.pop("", []), list(range(len(features)))
        names = ["tanimoto"] * bool(families) + ["matern"] * bool(others) if kernel == "auto" else _names(kernel)
        similarities = [
            Similarity(f"{name} {family}".strip(), SIMILARITIES[name], np.array(columns))
            for name in names
            if name in SIMILARITIES
            for family, columns in (families or {"": everything}).items()
        ]
        if "matern" in names and (common := [at for at in others if features[at].family == IN_COMMON_UNITS]):
            similarities.append(Similarity("trend", trend, np.array(common)))
        return cls(
            similarities, MaternColumns.of(X, np.array(others or everything), features) if "matern" in names else None
        )

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.similarities] + ["matern"] * (self.space is not None)

    def read(self, X: Any) -> KernelRows:
        points = self.space.points(X) if self.space else np.empty((X.shape[0], 0))
        return KernelRows([kernels.as_sparse(_take(X, each.columns)) for each in self.similarities], points)

    def similarity_matrices(self, left: KernelRows, right: KernelRows) -> list[Floats]:
        pairs = zip(self.similarities, left.fingerprints, right.fingerprints, strict=True)
        return [term.function(one, other) for term, one, other in pairs]


def matern(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """The Matérn 3/2 kernel (1 + r) exp(-r), with r = √3 times the distance; and exp(-r), for its gradient."""
    r = left @ (-6 * right.T)
    r += 3 * np.square(left).sum(axis=1)[:, None]
    r += 3 * np.square(right).sum(axis=1)
    np.sqrt(np.maximum(r, 0, out=r), out=r)
    decay = np.exp(-r)
    r += 1
    r *= decay
    return r, decay


def trend(left: Any, right: Any) -> Floats:
    """A Matérn kernel of one fixed, long length."""
    return matern(dense(left) / _TREND_LENGTH, dense(right) / _TREND_LENGTH)[0]


def _names(kernel: str) -> list[str]:
    names = list(dict.fromkeys(name.strip() for name in str(kernel).split("+")))
    for name in names:
        require_choice(name, [*SIMILARITIES, "matern"], setting="model.kernel")
    return names


def plain_features(X: Any) -> list[Feature]:
    """Many columns of counts that are mostly 0 are a fingerprint; anything else is a table of numbers."""
    rows, columns = X.shape
    if columns >= _FEWEST_FINGERPRINT_COLUMNS:
        held = kernels.as_sparse(X)
        if kernels.are_counts(held) and held.nnz < rows * columns / 2:
            return [Feature("", "X", "fingerprint")] * columns
    return [Feature("", str(column), "number") for column in range(columns)]


def _take(X: Any, columns: Ints) -> Any:
    adjacent = columns[-1] - columns[0] == len(columns) - 1
    return X[:, columns[0] : columns[-1] + 1] if adjacent else X[:, columns]


def _reciprocal(values: Floats) -> Floats:
    return np.asarray(1 / np.where(values > 0, values, np.inf))
