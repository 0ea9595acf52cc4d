"""Columns that nearly give the target away on their own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.dataset import Dataset
from foldbook.core.findings import Finding
from foldbook.evaluation.samples import balanced_sample

# A strength is 0 for a useless column and 1 for a perfect one. 0.8 is an AUC of 0.9.
_STRONG, _FAR_ABOVE, _MOST_STANDING_OUT = 0.8, 0.4, 5
_PERFECT, _SHORT_OF_PERFECT = 0.99, 0.9
_CELLS, _LEAST_ROWS, _MOST_ROWS = 2_000_000, 400, 20_000
_ROWS_TO_A_LEVEL = 5


def giveaways(data: Dataset, columns: Sequence[str]) -> list[Finding]:
    """One finding for each target that some of `columns` give away, while most of them come nowhere near."""
    rows = int(np.clip(_CELLS // max(len(columns), 1), _LEAST_ROWS, _MOST_ROWS))
    sample = data.take(balanced_sample(data, rows, np.random.default_rng(0)))
    codes = [_codes(sample.frame[name], ordered=data.roles.features[name] != "category") for name in columns]
    # Halves by unit, or a column that is constant within a subject would predict that subject's other rows.
    half = np.random.default_rng(0).permutation(sample.units.max() + 1)[sample.units] % 2 == 0
    findings = []
    for target, y, kind in data.task.simple_targets(sample.y):
        known = ~np.isnan(y)
        if not columns or known.sum() < 2 * _ROWS_TO_A_LEVEL or np.ptp(y[known]) == 0:
            continue
        measure = _Measure(y[known], half[known], kind)
        strengths = pd.Series([measure(each[known], ordered) for each, ordered in codes], index=columns)
        strong = _standing_out(strengths, chance=measure.chance(sample.units[known], len(columns)))
        if len(strong):
            facts = Giveaway(target, kind, strong.to_dict(), strengths.drop(strong.index).median())
            findings.append(Finding("leaky_feature", facts, tuple(strong.index)))
    return findings


def _codes(values: pd.Series, *, ordered: bool) -> tuple[Ints, bool]:
    """From 1, in order where there is one; 0 is a missing value, which can give a target away too."""
    return pd.factorize(values, sort=ordered)[0] + 1, ordered


def _ranks(codes: Ints) -> Floats:
    counts = np.bincount(codes)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes] / len(codes))


class _Measure:
    """2 AUC - 1 for two classes, the share of errors saved for more, and squared rank correlation otherwise."""

    def __init__(self, y: Floats, half: Mask, kind: str) -> None:
        self.kind, self.half = kind, half.astype(int)
        self.codes = np.unique(y, return_inverse=True)[1]
        self.y = _ranks(self.codes) if kind == "regression" else self.codes.astype(float)

    def __call__(self, codes: Ints, ordered: bool) -> float:
        many = ordered and codes.max() * _ROWS_TO_A_LEVEL > len(codes)
        bins = int(np.clip(np.sqrt(len(codes)), 2, 30))
        levels = np.where(codes == 0, 0, 1 + _ranks(codes) * bins).astype(int) if many else codes
        # Each half of the rows is predicted from the other half's rows at the same level.
        own, other = 2 * levels + self.half, 2 * levels + 1 - self.half
        size = 2 * int(levels.max()) + 2
        if self.kind == "multiclass":
            classes, totals = int(self.codes.max()) + 1, np.bincount(self.codes)
            counts = np.bincount(own * classes + self.codes, minlength=size * classes).reshape(size, classes)
            errors = np.sum((counts + totals / len(codes)).argmax(axis=1)[other] != self.codes)
            return max(0.0, float(1 - errors / (len(codes) - totals.max())))
        excess = np.bincount(own, self.y - self.y.mean(), size) / np.maximum(np.bincount(own, minlength=size), 1)
        by_level = self._association(np.unique(excess, return_inverse=True)[1][other])
        strength = max(0.0, by_level, abs(self._association(codes)) if ordered else 0.0)
        return strength if self.kind == "binary" else strength**2

    def _association(self, codes: Ints) -> float:
        ranks, centred = _ranks(codes) - 0.5, self.y - self.y.mean()
        if self.kind == "binary":
            return float(2 * (ranks @ centred) / (centred @ centred))
        return float(ranks @ centred / (np.sqrt((ranks @ ranks) * (centred @ centred)) or 1))

    def chance(self, units: Ints, columns: int) -> float:
        """The strength that the best of so many useless columns seldom reaches."""
        z = float(-ndtri(0.005 / columns))
        if self.kind == "binary":
            return z * float(np.sqrt(sum(1 / len(pd.unique(units[self.codes == code])) for code in (0, 1)) / 3))
        return z**2 / len(pd.unique(units))


def _standing_out(strengths: pd.Series, *, chance: float) -> pd.Series:
    strong = strengths[strengths >= max(_STRONG, chance)].sort_values(ascending=False)
    if strong.empty:
        return strong
    others = strengths.drop(strong.index[0])
    typical = others.quantile(0.5, interpolation="lower") if len(others) else None
    if typical is not None and len(strong) <= _MOST_STANDING_OUT and strong.iloc[0] - typical >= _FAR_ABOVE:
        return strong[strong - typical >= _FAR_ABOVE]
    return strong[strong >= _PERFECT] if (typical or 0) < _SHORT_OF_PERFECT else strong[:0]


@dataclass(frozen=True)
class Giveaway:
    """The strengths of the columns that stand out, and of the median other one (NaN if there is none)."""

    target: str
    kind: str
    strengths: dict[str, float]
    typical: float

    def _told(self, strength: float) -> str:
        if self.kind == "binary":
            return f"AUC {(1 + strength) / 2:.2f}"
        return f"rank correlation {strength**0.5:.2f}" if self.kind == "regression" else f"{strength:.0%} fewer errors"

    def __str__(self) -> str:
        named = [f"'{name}' ({self._told(value)})" for name, value in self.strengths.items()][:_MOST_STANDING_OUT]
        return (
            f"'{self.target}' is nearly given away by {', '.join(named)}{', each' * (len(named) > 1)} alone"
            + (". " if np.isnan(self.typical) else f"; the typical column gives {self._told(self.typical)}. ")
            + "If such a column is not known when the prediction is needed, or is part of the outcome, the score is "
            "too good: list it in dataset.drop and run again. Otherwise it is simply a strong predictor."
        )
