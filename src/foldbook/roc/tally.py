"""Controls and cases counted at each distinct score: the one sort that a curve needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from foldbook.roc.arrays import Array, Mask


def running_total(counts: Array) -> Array:
    """Cumulative sums along the last axis, starting from 0."""
    totals = np.zeros((*counts.shape[:-1], counts.shape[-1] + 1), dtype=np.result_type(counts, np.int64))
    np.cumsum(counts, axis=-1, out=totals[..., 1:])
    return totals


def between(lower: Array, upper: Array) -> Array:
    """A threshold above `lower` and not above `upper`: the midpoint, where floats can hold one."""
    with np.errstate(invalid="ignore"):
        middle = lower * 0.5
        middle += upper * 0.5
    np.copyto(middle, upper, where=~(middle > lower))
    return middle


@dataclass(frozen=True, eq=False)
class Tally:
    """Point k of the curve calls `values[k:]` positive, so there is one more point than values."""

    values: Array
    tn: Array
    """Controls below each point."""
    fn: Array
    """Cases below each point."""

    @classmethod
    def of_rows(cls, is_case: Mask, score: Array) -> Self:
        # Two plain sorts and a merge are several times faster than one argsort.
        controls, cases = score.compress(~is_case), score.compress(is_case)
        controls.sort()
        cases.sort()
        both = np.concatenate([controls, cases])
        order = both.argsort(kind="stable")
        values = both.take(order)
        fn = running_total(order >= len(controls))
        points = np.concatenate([[True], values[1:] != values[:-1], [True]])
        below = np.flatnonzero(points)
        if len(below) < len(points):
            values, fn = values.take(below[:-1]), fn.take(below)
        below -= fn
        return cls(values, below, fn)

    @classmethod
    def of_ranks(cls, is_case: Mask, values: Array, rank: Array, weight: Array | None = None) -> Self:
        counts = np.bincount(2 * rank + is_case, weight, minlength=2 * len(values))
        return cls(values, running_total(counts[::2]), running_total(counts[1::2]))

    @cached_property
    def controls(self) -> Array:
        return np.diff(self.tn)

    @cached_property
    def cases(self) -> Array:
        return np.diff(self.fn)

    @cached_property
    def thresholds(self) -> Array:
        return np.concatenate([[-np.inf], between(self.values[:-1], self.values[1:]), [np.inf]])

    @cached_property
    def auc(self) -> float:
        pairs = np.einsum("i,i", self.cases, self.tn[1:] + self.tn[:-1])
        return min(1.0, float(pairs / (2 * self.tn[-1] * self.fn[-1])))

    def corners(self) -> Array:
        """The points that give the curve its shape; those inside a run of one class do not."""
        has_control, has_case = self.controls > 0, self.cases > 0
        turns = (has_control[1:] | has_control[:-1]) & (has_case[1:] | has_case[:-1])
        return np.flatnonzero(np.concatenate([[True], turns, [True]]))

    def medians(self) -> tuple[float, float]:
        """Of the controls and of the cases."""
        control, case = (
            sum(float(self.values[below.searchsorted(below[-1] / 2, side) - 1]) for side in ("left", "right"))
            for below in (self.tn, self.fn)
        )
        return control / 2, case / 2
