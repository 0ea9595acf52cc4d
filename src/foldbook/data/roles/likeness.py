"""The test of a grouping: rows that share a value must be more alike than chance, and than rows of the next value."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.data.cohort.timeline import clock
from foldbook.data.roles.names import naming_of
from foldbook.data.roles.units import sampled_chance

# Fewer values than this are a factor or a rating, whatever else the data says.
LEAST_LEVELS = 8
# In standard errors. Many columns are tried, so this is far beyond the usual two.
BEYOND_CHANCE = 4.0
_MOST_COLUMNS, _MOST_OUTCOMES, _LEAST_SAMPLED = 80, 10, 3000


@dataclass(frozen=True, eq=False)
class Likeness:
    """For each of some columns: 0 is as alike as any two rows, and 1 is identical.

    Attributes:
        same: Among rows that share a value. This is the intraclass correlation.
        near: Between rows of neighbouring values; 0 where values have no order.
        error: The standard error of `same` by chance.
    """

    same: Floats
    near: Floats
    error: Floats

    @property
    def smooth(self) -> Mask:
        """A measurement's neighbours are nearly as alike as its own rows. A subject's are not."""
        return np.asarray(self.near > np.maximum(self.same, 0) / 2)

    @property
    def excess(self) -> Floats:
        return np.where(self.smooth, 0, self.same - self.near.clip(0))

    @property
    def strength(self) -> float:
        """The mean excess, or 0 if chance explains it."""
        if not len(self.same):
            return 0.0
        # Columns are seldom independent, so many count for little more than one.
        error = self.error.mean() / len(self.same) ** 0.25
        return float(mean) if (mean := self.excess.mean()) > BEYOND_CHANCE * error else 0.0

    def __getitem__(self, chosen: Mask) -> "Likeness":
        return Likeness(self.same[chosen], self.near[chosen], self.error[chosen])


def likeness(codes: Ints, values: Floats, *, ordered: bool) -> Likeness:
    """Of standardised columns, for codes that rise with the value; -1 is missing."""
    rows = np.flatnonzero(codes >= 0)
    rows = rows[np.argsort(codes[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(codes[rows], prepend=-1))
    count, spare = len(starts), len(rows) - len(starts)
    if count < 2 or spare < 2:
        nothing = np.zeros(values.shape[1])
        return Likeness(nothing, nothing, nothing + np.inf)
    sizes = np.diff(starts, append=len(rows))[:, None]
    values = standardised(values[rows])
    squared = values**2
    means, squares = (np.add.reduceat(each, starts) / sizes for each in (values, squared))
    varies = squared.any(axis=0)
    same = 1 - (sizes * (squares - means**2)).sum(axis=0) / spare
    weights = (sizes[1:] + sizes[:-1] - 2)[:, 0]
    near = 1 - weights @ (squares[1:] + squares[:-1] - 2 * means[1:] * means[:-1]) / (2 * weights.sum())
    # A column of rare values agrees by chance more often.
    tails = ((squared**2).mean(axis=0) - 3).clip(0)
    error = np.sqrt((2 + tails / 2) * count / (len(rows) * spare))
    return Likeness(same * varies, near * varies * ordered, error)


def standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    scale = centred.std(axis=0)
    return np.asarray(np.divide(centred, scale, out=np.zeros_like(centred), where=scale > 1e-9))


def combined(codes: Sequence[Ints]) -> Ints:
    """One code for each combination, rising fastest with the last."""
    key = np.zeros(len(codes[0]), dtype=int)
    for each in codes:
        key = np.unique(key * (each.max() + 2) + each, return_inverse=True)[1]
    return key


def pairs(codes: Ints) -> float:
    """How many pairs of rows share a code."""
    sizes = np.bincount(codes[codes >= 0])
    return float(sizes @ (sizes - 1.0)) / 2


class Subsample:
    """A table as ranks, on rows that their contents choose and order, so that the file's order changes nothing.

    Attributes:
        numbers: Every row of each column as numbers; labels by their place in the alphabet.
        names: The columns that describe a row. Row ids do not, but they are in `numbers`.
        keys: A hash of each row.
        rows: The positions of the sampled rows. Copies count once, since they make any column look like a subject.
    """

    def __init__(self, frame: pd.DataFrame, columns: Sequence[str], targets: Sequence[str], ids: Sequence[str]) -> None:
        self.frame, self.targets = frame, list(targets)[:_MOST_OUTCOMES]
        dtypes = frame.dtypes.to_dict()
        self.labels = {name for name in (*columns, *targets, *ids) if dtypes[name].kind not in "iufM"}
        self.dates = {name for name in (*columns, *ids) if dtypes[name].kind == "M"}
        # In a wide table, ids and visits are labels, have telling names, or stand at either end.
        places = {name: min(place, 4 * (len(columns) - place)) for place, name in enumerate(columns)}
        if len(columns) > _MOST_COLUMNS:
            telling = {name for name in columns if name in self.labels or naming_of(name)}
            columns = sorted(columns, key=lambda name: (name not in telling, places[name]))[:_MOST_COLUMNS]
        self.names = [name for name in columns if name not in ids]
        self.numbers = {
            name: _as_numbers(frame[name], sort=name not in ids) for name in (*self.names, *self.targets, *ids)
        }
        keys = np.zeros(len(frame), dtype=np.uint64)
        for name in (content := [*self.names, *self.targets]):
            keys = pd.util.hash_array(keys ^ self.numbers[name].view(np.uint64))
        self.keys = keys
        # This many rows hold hundreds of pairs from one subject, however many subjects there are.
        most = max(_LEAST_SAMPLED, int(20 * len(frame) ** 0.5))
        rows = np.argpartition(keys, most)[:most] if len(keys) > most else np.arange(len(keys))
        self.rows: Ints = rows[np.argsort(keys[rows], kind="stable")]
        first = np.r_[True, np.diff(keys[self.rows]) != 0][: len(self.rows)]
        if not first.all() and sampled_chance(self.codes[name] for name in content) * 5 * len(frame) < 1:
            self.rows = self.rows[first]
            del self.codes

    def take(self, rows: Ints) -> Self:
        """The same table, sampled at these positions."""
        taken = copy(self)
        taken.rows = rows
        for name in ("codes", "ranks", "outcomes", "errors", "levels"):
            vars(taken).pop(name, None)
        return taken

    @cached_property
    def codes(self) -> dict[str, Ints]:
        return {name: pd.factorize(values[self.rows], sort=True)[0] for name, values in self.numbers.items()}

    @cached_property
    def levels(self) -> dict[str, int]:
        return {name: int(codes.max(initial=-1)) + 1 for name, codes in self.codes.items()}

    @property
    def least_units(self) -> int:
        """With fewer, the units may be the classes themselves, and no class can be held out."""
        return max((2 * self.levels[name] for name in self.targets if name in self.labels), default=0)

    @cached_property
    def ranks(self) -> Floats:
        """Rows by `names`."""
        return self._matrix([_ranks(self.codes[name]) for name in self.names])

    @cached_property
    def outcomes(self) -> Floats:
        return self._matrix([column for name in self.targets for column in self._encoded(name)])

    @cached_property
    def errors(self) -> Floats:
        """Of a ridge regression on the numbers and the factors. Labels that could be subjects are left out."""
        used = (name for name in self.names if name not in self.labels or self.levels[name] < LEAST_LEVELS)
        inputs = self._matrix([column for name in used for column in self._encoded(name)])
        penalty = (1 + inputs.shape[1]) * np.eye(inputs.shape[1])
        fitted = inputs @ np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ self.outcomes)
        return standardised((self.outcomes - fitted) * (self.outcomes != 0))

    def _encoded(self, name: str) -> list[Floats]:
        codes = self.codes[name]
        if name not in self.labels or self.levels[name] <= 2:
            return [_ranks(codes)]
        commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_MOST_OUTCOMES]
        return [(codes == code).astype(float) for code in commonest]

    def _matrix(self, columns: Sequence[Floats]) -> Floats:
        return standardised(np.array(columns, dtype=float).reshape(len(columns), len(self.rows)).T)

    def crossed(self, name: str, other: str) -> bool:
        """Whether each value of one column meets each of the other once at most, where chance would repeat many."""
        codes, theirs = self.codes[name], self.codes[other]
        known = (codes >= 0) & (theirs >= 0)
        expected = pairs(codes[known]) * pairs(theirs[known]) / max(1, known.sum() * (known.sum() - 1) / 2)
        return expected > 2 * BEYOND_CHANCE and pairs(combined([codes[known], theirs[known]])) <= expected / 20

    def tally(self, name: str) -> tuple[Floats, Ints]:
        """The column's values in the whole table, in order, and how many rows have each."""
        values = self.numbers[name]
        return np.unique(values[~np.isnan(values)], return_counts=True)


def _as_numbers(values: pd.Series, *, sort: bool) -> Floats:
    if values.dtype.kind in "iufM":
        numbers = clock(values)
        return np.where(np.isfinite(numbers), numbers + 0.0, np.nan)
    codes = pd.factorize(values.astype("str"), sort=sort)[0]
    return np.where(codes < 0, np.nan, codes)


def _ranks(codes: Ints) -> Floats:
    """Centred, so that a missing value is exactly 0."""
    sizes = np.bincount(codes[codes >= 0])
    return np.asarray(np.r_[sizes.cumsum() - sizes / 2 - sizes.sum() / 2, 0][codes])
