"""The normal and Student distributions. SciPy loads only for the second."""

from math import erfc, inf, sqrt
from statistics import NormalDist

from foldbook.roc.errors import require_choice, require_fraction

ALTERNATIVES = ("two-sided", "less", "greater")


def cdf(value: float, df: float = inf) -> float:
    if df == inf:
        return erfc(-value / sqrt(2)) / 2
    from scipy.special import stdtr

    return float(stdtr(df, value))


def quantile(chance: float, df: float = inf) -> float:
    if chance in (0, 1):
        return inf if chance else -inf
    if df == inf:
        return NormalDist().inv_cdf(chance)
    from scipy.special import stdtrit

    return float(stdtrit(df, chance))


def p_value(statistic: float, alternative: str, df: float = inf) -> float:
    require_choice("alternative", alternative, ALTERNATIVES)
    if alternative == "two-sided":
        return 2 * cdf(-abs(statistic), df)
    return cdf(statistic if alternative == "less" else -statistic, df)


def tails(level: float, alternative: str) -> tuple[float, float]:
    """The cumulative chances at an interval's ends. "greater" leaves the upper end open."""
    require_fraction("level", level)
    require_choice("alternative", alternative, ALTERNATIVES)
    if alternative == "two-sided":
        return (1 - level) / 2, (1 + level) / 2
    return (1 - level, 1.0) if alternative == "greater" else (0.0, level)
