"""What passes from features to models."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from foldbook.core.arrays import Floats, Ints

FeatureKind: TypeAlias = Literal["number", "category", "flag", "term", "fingerprint"]
"""Numbers may be NaN and are imputed and scaled for models that need it. Categories are codes from 0, NaN
when missing or unseen. Flags, terms (of a text) and fingerprints are complete and pass unchanged."""

IN_COMMON_UNITS = "property"
"""The family of numbers that are already scaled so that a step of 1 matters about equally in each."""


@dataclass(frozen=True)
class Inputs:
    """What a model takes as it is. The adapter supplies whatever is lacking. A `raw` one takes the columns."""

    missing: bool = False
    categories: bool = False
    sparse: bool = False
    unscaled: bool = False
    raw: bool = False


@dataclass(frozen=True)
class Feature:
    """One column of a matrix; `source` is the table's column that it came from, `levels` name the codes.

    Columns of one source that belong together, such as one kind of fingerprint, share a `family`. A flag that the
    adapter makes has the name of the feature that it came from as its family. It either `marks_gaps` of a number, or
    stands for the one level in its `levels`; with none, for a missing or other level.
    """

    name: str
    source: str
    kind: FeatureKind
    levels: tuple[str, ...] = ()
    family: str = ""
    marks_gaps: bool = False


@dataclass(frozen=True, eq=False)
class Matrix:
    """A float array or a SciPy CSR matrix (for a pipeline, a DataFrame), with a description of each column."""

    values: Any
    features: tuple[Feature, ...]


def positions_of(kind: FeatureKind, features: tuple[Feature, ...]) -> Ints:
    return np.flatnonzero([feature.kind == kind for feature in features])


def rows_of(values: Any, rows: Ints) -> Any:
    return values.iloc[rows] if hasattr(values, "iloc") else values[rows]


def dense(values: Any, dtype: type | None = None) -> Floats:
    """A sparse matrix or an array, as an array."""
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=dtype)


def dense_columns(values: Any, positions: Ints) -> Floats:
    """`positions` rise, as those of `positions_of` do, so all of them need no copy."""
    return dense(values if len(positions) == values.shape[1] else values[:, positions], float)


def varies(values: Any) -> bool:
    """Whether any two rows of an array differ; NaN equals NaN. A sparse matrix varies if it holds anything.

    A pipeline judges its columns for itself.
    """
    if hasattr(values, "iloc"):
        return True
    if not isinstance(values, np.ndarray):
        return bool(values.nnz)
    head = values[:100]
    return any(bool(((rows != rows[0]) & ~(np.isnan(rows) & np.isnan(rows[0]))).any()) for rows in (head, values))
