"""Points on a curve, and what can be said of the classifier at each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from foldbook.roc.area import Area, as_rates
from foldbook.roc.arrays import Array
from foldbook.roc.errors import RocError, require_choice, require_fraction
from foldbook.roc.polylines import Polylines

if TYPE_CHECKING:
    from foldbook.roc.curve import Curve


@dataclass(frozen=True)
class Criterion:
    """What makes a threshold best (Perkins and Schisterman 2006, Am J Epidemiol 163:670)."""

    method: str
    ratio: float
    """The weight of specificity against sensitivity."""

    @classmethod
    def read(cls, method: str, weights: tuple[float, float]) -> Self:
        require_choice("method", method, ("youden", "closest_topleft"))
        if np.shape(weights) != (2,) or not 0 < weights[0] < np.inf:
            raise RocError("weights must be (cost of a missed case relative to a false alarm, prevalence).")
        cost, prevalence = weights
        require_fraction("The prevalence in weights", prevalence)
        return cls(method, (1 - prevalence) / (cost * prevalence))

    def is_best(self, points: "Points", allowed: Array) -> Array:
        """Marks every best point along the last axis; rounding does not break a tie."""
        sign = 1 if self.method == "youden" else -1
        merit = np.where(allowed, sign * _RATES[self.method](points, self.ratio), -np.inf)
        return np.asarray(allowed & (merit >= merit.max(axis=-1, keepdims=True) - 4e-15 * (1 + self.ratio)))


@dataclass(frozen=True)
class Points:
    threshold: Array
    tn: Array
    fn: Array
    controls: Array
    cases: Array

    @property
    def tp(self) -> Array:
        return np.asarray(self.cases - self.fn)

    @property
    def fp(self) -> Array:
        return np.asarray(self.controls - self.tn)

    def take(self, index: Array) -> "Points":
        return Points(self.threshold[index], self.tn[index], self.fn[index], self.controls, self.cases)

    def column(self, name: str, *, ratio: float = 1.0, scale: float = 1.0) -> Array:
        name = _SYNONYMS.get(name, name)
        if name in ("threshold", *_COUNTS):
            return np.asarray(getattr(self, name))
        with np.errstate(divide="ignore", invalid="ignore"):
            return _RATES[name](self, ratio) * (1 if name.startswith("lr_") else scale)


_COUNTS = ("tp", "fp", "tn", "fn")
_RATES: dict[str, Callable[[Points, float], Array]] = {
    "sensitivity": lambda p, _: p.tp / p.cases,
    "specificity": lambda p, _: p.tn / p.controls,
    "ppv": lambda p, _: p.tp / (p.tp + p.fp),
    "npv": lambda p, _: p.tn / (p.tn + p.fn),
    "accuracy": lambda p, _: (p.tp + p.tn) / (p.cases + p.controls),
    "lr_pos": lambda p, _: (p.tp / p.cases) / (p.fp / p.controls),
    "lr_neg": lambda p, _: (p.fn / p.cases) / (p.tn / p.controls),
    "youden": lambda p, ratio: ratio * (p.tn / p.controls) - p.fn / p.cases,
    "closest_topleft": lambda p, ratio: (p.fn / p.cases) ** 2 + ratio * (p.fp / p.controls) ** 2,
    "fpr": lambda p, _: p.fp / p.controls,
    "fnr": lambda p, _: p.fn / p.cases,
    "fdr": lambda p, _: p.fp / (p.tp + p.fp),
    "1-npv": lambda p, _: p.fn / (p.tn + p.fn),
    "1-accuracy": lambda p, _: (p.fp + p.fn) / (p.cases + p.controls),
}
_SYNONYMS = {
    "tpr": "sensitivity",
    "recall": "sensitivity",
    "tnr": "specificity",
    "precision": "ppv",
    "1-specificity": "fpr",
    "1-sensitivity": "fnr",
    "1-ppv": "fdr",
}
_ALL = ("threshold", *_RATES, *_COUNTS, *_SYNONYMS)
_USUAL = (*_ALL[: _ALL.index("fpr")], *_COUNTS)
_INPUTS = {
    # The class that the coordinate follows, and whether it grows with that class's share below.
    "specificity": (0, True),
    "tn": (0, True),
    "fpr": (0, False),
    "fp": (0, False),
    "fnr": (1, True),
    "fn": (1, True),
    "sensitivity": (1, False),
    "tp": (1, False),
}


def column_names(curve: "Curve", columns: str | Sequence[str] | None) -> list[str]:
    if columns is None or (isinstance(columns, str) and columns == "all"):
        names = _USUAL if columns is None else _ALL
        return list(names[1:] if curve.smoother else names)
    chosen = [columns] if isinstance(columns, str) else list(columns)
    for name in chosen:
        require_choice("A column", name, _ALL)
    if "threshold" in chosen:
        curve.require_thresholds()
    return chosen


def column_range(name: str, scale: float) -> tuple[float, float]:
    """Bounds that no value of a column passes, for the open end of a one-sided interval."""
    if name in ("threshold", "youden"):
        return -np.inf, np.inf
    return 0, np.inf if name in ("lr_pos", "lr_neg", "closest_topleft", *_COUNTS) else scale


def select(curve: "Curve", which: str, criterion: Criterion, area: Area) -> Points:
    """The curve's own points within `area`: all, the best or the local maxima."""
    require_choice("The points", which, ("all", "best", "local_maxima"))
    points = curve.points
    rate = points.column(area.focus)
    inside = (rate >= area.low - 1e-12) & (rate <= area.high + 1e-12)
    if which == "best":
        if not inside.any():
            raise RocError("No threshold falls within the partial range. Widen it.")
        return points.take(criterion.is_best(points, inside))
    if which == "local_maxima":
        gained, about_to_lose = (
            np.append(True, np.diff(points.tn) > 0),
            np.append(np.diff(points.fn) > 0, True),
        )
        return points.take(inside & gained & about_to_lose)
    points = points.take(inside)
    bounds = [bound for bound in (area.low, area.high) if not (abs(rate - bound) <= 1e-12).any()]
    if not bounds:
        return points
    edges = locate(curve, np.array(bounds) * curve.scale, area.focus)
    threshold, tn, fn = (np.append(getattr(points, name), getattr(edges, name)) for name in ("threshold", "tn", "fn"))
    return Points(threshold, tn, fn, points.controls, points.cases).take(np.argsort(tn + fn))


def threshold_points(curve: "Curve", thresholds: Array) -> Array:
    """The position of the point that each threshold gives."""
    curve.require_thresholds()
    if np.isnan(thresholds).any():
        raise RocError("A threshold cannot be missing.")
    return np.asarray(curve.sample.tally.values.searchsorted(curve.sign * thresholds))


def interpolator(curve: "Curve", values: ArrayLike, coordinate: str) -> Callable[[Polylines], Points]:
    """Finds, on the curve or its replicates, where a coordinate takes these values."""
    require_choice("input", coordinate, ["threshold", *(n for n in _ALL if _SYNONYMS.get(n, n) in _INPUTS)])
    axis, rising = _INPUTS[_SYNONYMS.get(coordinate, coordinate)]
    total = (curve.n_controls, curve.n_cases)[axis]
    rates = as_rates(coordinate, values, total if coordinate in _COUNTS else curve.scale)
    shares = rates if rising else 1 - rates

    def find(lines: Polylines) -> Points:
        own, other = shares * lines.totals[axis], lines.crossing(axis, shares)
        tn, fn = (other, own) if axis else (own, other)
        return Points(np.full(tn.shape, np.nan), tn, fn, *lines.totals)

    return find


def locate(curve: "Curve", values: Array, coordinate: str) -> Points:
    """The points where a coordinate takes these values; one between thresholds has none of its own."""
    own = curve.points
    if coordinate == "threshold":
        index = threshold_points(curve, values)
        return Points(values, own.tn[index], own.fn[index], own.controls, own.cases)
    found = interpolator(curve, values, coordinate)(curve.lines)
    tn, fn = found.tn[0], found.fn[0]
    rounding = 1e-10 * (own.controls + own.cases)
    nearest = (own.tn + own.fn).searchsorted(tn + fn - rounding)
    on_point = abs(own.tn[nearest] - tn) + abs(own.fn[nearest] - fn) <= rounding
    return Points(np.where(on_point, own.threshold[nearest], np.nan), tn, fn, own.controls, own.cases)
