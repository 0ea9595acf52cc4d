"""What a column's cells show of how to read them, in a summary of bounded size that adds up over batches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.data.parsing.dates import are_day_numbers
from foldbook.data.parsing.numbers import LARGEST_EXACT
from foldbook.data.parsing.options import DATE_ORDERS

DECIMALS = (".", ",")
WAYS = (*DATE_ORDERS, "clock", *DECIMALS, "duration")
"""The ways to read a cell, the most particular first: 2024Q1 and 5 pm also have the shape of a number and unit."""
COMPOUND = "compound"
"""Under this name, `Evidence` counts and lists the cells that hold several numbers, as 120/80 does."""
FEW = 12
"""As many distinct values as are remembered of a column."""


@dataclass(frozen=True)
class Cell:
    """`row` counts data rows from 0."""

    row: int
    value: str

    def is_private(self, column: str) -> bool:
        from foldbook.data.privacy import may_identify  # It needs the roles, which need the reader.

        return may_identify(self.value, column)

    def quoted(self, column: str) -> str:
        shown = repr(self.value if len(self.value) <= 40 else self.value[:40] + "…")
        return f"{'the cell' if self.is_private(column) else shown} in data row {self.row + 1:,}"


@dataclass(frozen=True)
class Mark:
    """The cells that share a unit or a zone. `logs` sums the logarithms of the `sized` values that are not zero.

    `only` is their number, if they all have the same one.
    """

    spelling: str
    first: Cell
    count: int
    sized: int = 0
    logs: float = 0
    only: float | None = None

    @property
    def size(self) -> float:
        """The geometric mean."""
        return float(np.exp(self.logs / max(1, self.sized)))


class Marks(dict[str, Mark]):
    def add(self, key: str, mark: Mark) -> None:
        if known := self.get(key):
            sums = known.count + mark.count, known.sized + mark.sized, known.logs + mark.logs
            self[key] = Mark(known.spelling, known.first, *sums, known.only if known.only == mark.only else None)
        elif len(self) <= 2 * FEW:
            self[key] = mark

    def named(self) -> list[Mark]:
        """Without the cells that have none, the commonest first."""
        return sorted((mark for key, mark in self.items() if key), key=lambda mark: -mark.count)


@dataclass
class Evidence:
    """A way is one of `WAYS`.

    Attributes:
        filled: Cells that are not missing.
        parsed: For each way, how many of those it understands.
        strays: For each way, the first few distinct cells that it does not understand.
        two_ways: The first cell on whose value two ways disagree.
        levels: A few of the distinct numbers, kept where a column may be a list of categories.
        low, high: The range of the numbers.
        codes: Some cell would lose digits as a number.
        fractions: The decimal marks under which some value is missing or not whole.
        day_numbers: Every number could stand for a date, as 20240115 and a spreadsheet's 45306 do.
        units, spans, shapes, zones: What stands beside numbers, durations, clock times and dates.
        years: For each date order, the years that are written with two digits.
        blanked: The words and codes that are read as missing, other than the usual ones.
        counts: Cells that are `below` or `above` a limit, `lettered` like a code, `pointed` (1.5), `unpointed` (15),
            `timed` (not at midnight), in `capitals`, `led` by a number, or `NA`.
    """

    filled: int = 0
    parsed: Counter[str] = field(default_factory=Counter)
    strays: dict[str, dict[str, Cell]] = field(default_factory=dict)
    two_ways: Cell | None = None
    levels: set[float] = field(default_factory=set)
    low: float = np.inf
    high: float = -np.inf
    codes: bool = False
    fractions: set[str] = field(default_factory=set)
    day_numbers: bool = True
    units: Marks = field(default_factory=Marks)
    spans: Marks = field(default_factory=Marks)
    shapes: Marks = field(default_factory=Marks)
    zones: Marks = field(default_factory=Marks)
    years: dict[str, set[int]] = field(default_factory=dict)
    blanked: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of_numbers(cls, values: Floats, filled: int, *, levels: bool) -> Self:
        return cls(
            filled=filled,
            parsed=Counter({".": filled}),
            levels=set(np.unique(values[~np.isnan(values)])[: FEW + 1].tolist()) if levels else set(),
            low=float(np.fmin.reduce(values, initial=np.inf)),
            high=float(np.fmax.reduce(values, initial=-np.inf)),
            fractions=set() if are_whole(values) else set(DECIMALS),
            day_numbers=are_day_numbers(values),
        )

    def add(self, later: Self) -> None:
        self.filled += later.filled
        self.parsed += later.parsed
        self.blanked += later.blanked
        self.counts += later.counts
        for way, cells in later.strays.items():
            known = self.strays.setdefault(way, {})
            for value, cell in cells.items():
                if len(known) <= FEW:
                    known.setdefault(value, cell)
        self.two_ways = self.two_ways or later.two_ways
        if len(self.levels) <= FEW:
            self.levels |= later.levels
        self.low, self.high = min(self.low, later.low), max(self.high, later.high)
        self.codes |= later.codes
        self.fractions |= later.fractions
        self.day_numbers &= later.day_numbers
        for name in ("units", "spans", "shapes", "zones"):
            for key, mark in getattr(later, name).items():
                getattr(self, name).add(key, mark)
        for order, years in later.years.items():
            self.years.setdefault(order, set()).update(years)

    def fitting(self, ways: Sequence[str] = WAYS) -> list[str]:
        return [way for way in ways if self.parsed[way] == self.filled]

    def best(self, ways: Sequence[str] = WAYS) -> str:
        return max(ways, key=lambda way: self.parsed[way])

    @property
    def limits(self) -> int:
        return self.counts["below"] + self.counts["above"]

    @property
    def is_scale(self) -> bool:
        """Whether a few numbers repeat, as a list of options does."""
        return len(self.levels) <= FEW and self.parsed[self.best()] >= 2 * len(self.levels)


def are_whole(values: Floats) -> bool:
    if len(values) and not values[0].is_integer():
        return False
    return bool(((values == np.trunc(values)) & (np.abs(values) < LARGEST_EXACT)).all())
