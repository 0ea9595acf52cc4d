"""From a standard error to the ends of an interval, for each range that a metric can have."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, stdtrit

from foldbook.metrics.catalogue import Metric

_SKEW_OF_NORMAL_SQUARES = 8**0.5
# Past this, more skewness would narrow the upper end again.
_MOST_SKEW = 0.65


@dataclass(frozen=True)
class SamplingError:
    """An estimate's standard error, its degrees of freedom and skewness, and the number of clusters behind it."""

    error: float
    freedom: float
    skew: float
    clusters: float

    @property
    def quantile(self) -> float:
        return float(stdtrit(self.freedom, 0.975))


def bounds(metric: Metric, value: float, known: SamplingError) -> tuple[float, float]:
    """For a metric that is not a proportion."""
    if metric.range == "positive":
        if not value > 0:
            return value, value
        if metric.error_power == 2:
            return _of_root_mean_square(value, known)
        factor = _factor(known.quantile * known.error / value)
        return value / factor, min(value * factor, metric.top)
    # The first term of the Cornish-Fisher expansion, on the side of the long tail only.
    reach = known.skew * (2 * known.quantile**2 + 1) / 6
    below, above = (known.error * (known.quantile + max(0, each)) for each in (-reach, reach))
    if metric.range == "any":
        return value - below, value + above
    loss = 1 - value
    return (1 - loss * _factor(below / loss), 1 - loss / _factor(above / loss)) if loss > 0 else (value, value)


def _factor(log: float) -> float:
    return float(np.exp(min(log, 50)))


def _of_root_mean_square(value: float, known: SamplingError) -> tuple[float, float]:
    """Hall's (1992) transformation for a skewed mean, applied to the squared errors.

    A sample understates a heavy tail, most of all when it flatters. So skewness beyond that of normal errors counts
    twice at the upper end, and moves that end from the scale of the squares towards the scale of the errors.
    """
    relative = known.error / value
    excess = max(0.0, known.skew - _SKEW_OF_NORMAL_SQUARES / known.clusters**0.5)
    power = max(1.0, 2 - 2 * excess)
    below = _hall(float(stdtrit(known.clusters - 1, 0.975)), known.skew)
    above = -_hall(-known.quantile, min(known.skew + excess, max(known.skew, _MOST_SKEW)))
    low = max(0.0, 1 - 2 * below * relative) ** 0.5
    return value * max(low, 1 / _factor(known.quantile * relative) ** 2), value * (1 + power * above * relative) ** (
        1 / power
    )


def _hall(quantile: float, skew: float) -> float:
    """The quantile of a studentised mean. With errors bounded below, a negative skewness is chance."""
    return quantile if skew < 1e-6 else float(3 / skew * (np.cbrt(1 + skew * (quantile - skew / 6)) - 1))


def highest_spread(components: list[tuple[float, float]]) -> float:
    """The upper end for a standard deviation, as a factor, by Graybill and Wang's (1980) method.

    `components` are the shares of the variance, with their degrees of freedom.
    """
    reaches = [share * (freedom / chdtri(freedom, 0.975) - 1) for share, freedom in components]
    return float(np.sqrt(1 + np.linalg.norm(reaches)))


def wilson(share: float, trials: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    return max(0.0, centre - margin), min(1.0, centre + margin)
