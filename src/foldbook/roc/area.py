"""Which area under a curve is meant: all of it, or a band of specificity or sensitivity."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from foldbook.roc.arrays import Array
from foldbook.roc.errors import RocError, require_choice
from foldbook.roc.polylines import Polylines


def as_rates(option: str, values: ArrayLike, scale: float) -> Array:
    """Values on the curve's scale (1, or 100 for percent) as fractions."""
    rates: Array = np.atleast_1d(np.asarray(values, dtype=float)) / scale
    if not ((rates >= 0) & (rates <= 1)).all():
        raise RocError(f"{option} must lie between 0 and {scale:g}, not {values!r}.")
    return rates


@dataclass(frozen=True)
class Area:
    low: float = 0.0
    high: float = 1.0
    focus: str = "specificity"
    correct: bool = False

    @classmethod
    def read(cls, partial: tuple[float, float] | None, focus: str, correct: bool, scale: float) -> Self:
        require_choice("focus", focus, ("specificity", "sensitivity"))
        if partial is None:
            return cls()
        bounds = np.sort(as_rates("partial", partial, scale))
        if len(bounds) != 2 or bounds[0] == bounds[1]:
            raise RocError(f"partial needs two different bounds, such as ({scale:g}, {0.9 * scale:g}).")
        return cls(float(bounds[0]), float(bounds[1]), focus, correct)

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def is_full(self) -> bool:
        return self.width == 1

    @property
    def diagonal(self) -> float:
        """The raw area of a useless marker."""
        return self.width * (1 - (self.low + self.high) / 2)

    @property
    def stretch(self) -> float:
        """How much McClish's (1989) correction magnifies a raw area."""
        return 0.5 / (self.width - self.diagonal) if self.correct else 1.0

    @property
    def name(self) -> str:
        if self.is_full:
            return "AUC"
        return f"{'corrected ' * self.correct}partial AUC ({self.focus} {self.low:g} to {self.high:g})"

    def rescale(self, raw: float | Array) -> Array:
        return np.asarray(0.5 + (raw - self.diagonal) * self.stretch if self.correct else raw)

    def __call__(self, lines: Polylines) -> Array:
        if self.is_full:
            return lines.auc()
        if self.focus == "specificity":
            return self.rescale(self.width - lines.integral(0, self.low, self.high))
        return self.rescale(lines.integral(1, 1 - self.high, 1 - self.low))


@dataclass(frozen=True)
class RateAt:
    """The sensitivity at a fixed specificity, or the reverse."""

    fixed: str
    value: float

    @property
    def name(self) -> str:
        other = "sensitivity" if self.fixed == "specificity" else "specificity"
        return f"{other} at {self.fixed} {self.value:g}"

    def __call__(self, lines: Polylines) -> Array:
        controls, cases = lines.totals
        if self.fixed == "specificity":
            return np.ravel(1 - lines.crossing(0, np.array([self.value])) / cases)
        return np.ravel(lines.crossing(1, np.array([1 - self.value])) / controls)
