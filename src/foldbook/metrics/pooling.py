"""A random-effects mean of several sites' scores, as R's `metafor::rma(method="REML", test="adhoc")` gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from scipy.special import chdtrc, expit, logit, stdtrit

from foldbook.core.arrays import Floats
from foldbook.metrics.catalogue import Metric
from foldbook.metrics.intervals import Score
from foldbook.metrics.regression import Z95

_Map = Callable[[Any], Any]
# The scale on which estimates are about normal, with the transformation and its inverse.
_SCALES: dict[str, tuple[str, _Map, _Map]] = {
    "share": ("logit", logit, expit),
    "positive": ("log", np.log, lambda value: np.exp(np.minimum(value, 700))),
    "up_to_one": ("-log(1 - x)", lambda value: -np.log1p(-value), lambda value: -np.expm1(-np.maximum(value, -700))),
    "any": ("plain", np.asarray, np.asarray),
}
# A count of 0 is taken as a half. That is this share of its interval's upper end, and its log has this variance.
_HALF_AN_EVENT, _VARIANCE_OF_A_HALF = 0.5 / -np.log(0.025), 2.0


@dataclass(frozen=True)
class Pooled:
    """The mean with its 95% interval, and the range in which a new site's true score should fall.

    Attributes:
        tau: The standard deviation between the sites' true scores, on the `scale`.
        i2: The share of the variation between sites that chance does not explain.
        p_value: Of Cochran's test of heterogeneity.
    """

    value: float
    low: float
    high: float
    prediction_low: float
    prediction_high: float
    tau: float
    i2: float
    p_value: float
    sites: int
    scale: str = "plain"


def pooled(metric: Metric, scores: Sequence[Score]) -> Pooled | None:
    """Of the scores that have an interval, whose width gives their variance. None if there are not two."""
    scale, there, back = _SCALES[metric.range]
    usable = [found for each in scores if (found := _on_scale(each, there))]
    if len(usable) < 2:
        return None
    return random_effects(*np.transpose(usable), back=back, scale=scale)


def _on_scale(score: Score, there: _Map) -> tuple[float, float] | None:
    if score.value is None or score.low is None or score.high is None or not score.low < score.high:
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        value, *ends = there(np.array([score.value, score.low, score.high]))
    if not np.isfinite(value):
        # Leaving out a site with no event, or with no mistake, would bias the mean.
        far = score.low + score.high - score.value
        return float(there(score.value + _HALF_AN_EVENT * (far - score.value))), _VARIANCE_OF_A_HALF
    reaches = [abs(end - value) for end in ends if np.isfinite(end)]
    return (float(value), float(np.mean(reaches) / Z95) ** 2) if any(reaches) else None


def random_effects(values: Floats, variances: Floats, *, back: _Map = np.asarray, scale: str = "plain") -> Pooled:
    """Hartung and Knapp's interval, but never narrower than Student's with the usual variance."""
    between, freedom = _between(values, variances), len(values) - 1
    weights, fixed = 1 / (variances + between), 1 / variances
    mean, scatter = _mean_and_scatter(values, weights)
    variance = max(1.0, scatter / freedom) / weights.sum()
    near, far = stdtrit(freedom, 0.975) * np.sqrt([variance, variance + between])
    typical = freedom / (fixed.sum() - fixed @ fixed / fixed.sum())
    value, low, high, least, most = back(mean + np.array([0, -near, near, -far, far])).tolist()
    chance = float(chdtrc(freedom, _mean_and_scatter(values, fixed)[1]))
    share = float(between / (between + typical))
    return Pooled(value, low, high, least, most, between**0.5, share, chance, len(values), scale)


def _mean_and_scatter(values: Floats, weights: Floats) -> tuple[float, float]:
    mean = float(np.average(values, weights=weights))
    return mean, float(weights @ np.square(values - mean))


def _between(values: Floats, variances: Floats) -> float:
    """The variance between sites, by restricted maximum likelihood. A grid comes first, as there may be two peaks."""

    def deviance(spread: float) -> float:
        weights = 1 / (variances + spread**2)
        return float(_mean_and_scatter(values, weights)[1] - np.log(weights).sum() + np.log(weights.sum()))

    grid = np.ptp(values) * np.linspace(0, 1.1, 45) ** 2
    best = int(np.argmin([deviance(each) for each in grid]))
    around = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = scipy.optimize.minimize_scalar(
        deviance, bounds=around, method="bounded", options={"xatol": 1e-9 * grid[-1]}
    ).x
    return float(found**2) if deviance(found) < deviance(0) - 1e-12 else 0.0
