"""Numbers as people read them."""

import math
from typing import Protocol


class Estimated(Protocol):
    @property
    def value(self) -> float | None: ...

    @property
    def low(self) -> float | None: ...

    @property
    def high(self) -> float | None: ...


def number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "n/a"
    size = abs(value)
    if size >= 1e12 or 0 < size < 0.0001:
        return f"{value:.2e}"
    if size >= 1000:
        return f"{value:,.0f}"
    return f"{value + 0.0:.{2 if size >= 10 else 3 if size >= 0.01 or not size else 4 if size >= 0.001 else 5}f}"


def span(low: float | None, high: float | None) -> str:
    return "n/a" if low is None or math.isnan(low) else f"{number(low)} to {number(high)}"


def interval(score: Estimated) -> str:
    return span(score.low, score.high)


def p_value(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "n/a"
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def with_interval(score: Estimated) -> str:
    return number(score.value) + ("" if score.low is None else f" ({interval(score)})")
