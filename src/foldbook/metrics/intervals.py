"""95% intervals for what the final model will score on fresh data.

The variance from sampling the scored rows comes from each cluster's influence. Training adds to it: in
cross-validation each pair of rows meets twice, once with each as the training row. No estimator of that
part is unbiased for all data (Bengio and Grandvalet 2004), so its factors come from simulation: without signal
the variance doubles, and with a clear signal the fits agree and it adds little.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.weights import effective_size
from foldbook.metrics.bounds import SamplingError, bounds, highest_spread, wilson
from foldbook.metrics.catalogue import Metric
from foldbook.metrics.drift import next_stretch
from foldbook.metrics.estimate import Estimate, Scored, Undefined

NO_TRAINING = 1.0
"""The inflation for a model that is taken as it is, so that only the scored rows vary."""
_INFLATION_WITH_SIGNAL = 1.1
_INFLATION_WITHOUT_SIGNAL = 2.0
_HALFWAY_Z = 5.0
# Training varies these skill scores fully. It varies an error metric less, since that is mostly the rows' own noise.
_SKILLS = ("auc", "calibration_slope", "c_index", "average_precision", "r2", "f1", "balanced_accuracy", "mcc", "kappa")
_LEAST_INFLATION_OF_ERRORS = 1.25
_SHARE_FOR_ERRORS = 0.2
_NOISE_FITTED = 2.5


@dataclass(frozen=True)
class Score:
    """Whatever cannot be computed is None, and `note` says why."""

    value: float | None
    low: float | None = None
    high: float | None = None
    note: str | None = None


def plain_scores(scores: Mapping[str, Score]) -> dict[str, dict[str, Any]]:
    """As metrics.json has them."""
    return {
        name: {key: value for key, value in asdict(score).items() if value is not None or key != "note"}
        for name, score in scores.items()
    }


def cluster_variance(influence: Floats, clusters: Ints) -> tuple[float, float]:
    """The variance of an estimate, and its degrees of freedom: fewer where a few clusters dominate."""
    totals = np.bincount(pd.factorize(clusters)[0], weights=influence)
    count = len(totals)
    if count < 2:
        raise Undefined("no interval, because one subject or row was scored")
    squares = np.square(totals)
    if squares.sum() < 1e-30 * count * np.square(influence).max() or not squares.any():
        return 0.0, count - 1
    shares = squares / squares.sum()
    freedom = 2 / max(float(np.square(shares).sum()) - 1 / count, 1e-12)
    return float(squares.sum()) * count / (count - 1), min(count - 1, max(freedom, 3.0))


def variance_components(errors: Floats, clusters: Ints) -> list[tuple[float, float]]:
    """The shares of the squared errors between and within clusters, each with its degrees of freedom.

    Empty where there is nothing to tell apart.
    """
    codes = pd.factorize(clusters)[0]
    sizes, rows, total = np.bincount(codes), len(errors), float(errors @ errors)
    if len(sizes) in (1, rows) or not total > 0:
        return []
    between = float((np.square(np.bincount(codes, weights=errors)) / sizes).sum()) / total
    return [(between, max(rows**2 / float(sizes @ sizes) - 1, 1)), (1 - between, rows - len(sizes))]


def training_inflation(rows: Scored) -> float:
    """The factor by which variation from training raises the variance of the scored rows alone."""
    if np.ptp(rows.fold) == 0:
        return _INFLATION_WITH_SIGNAL
    if rows.proba is None:
        truth, prediction = rows.truth[:, None], rows.prediction[:, None]
    else:
        truth, prediction = (rows.truth[:, None] == np.arange(rows.proba.shape[1])).astype(float), rows.proba
    agreement = rows.weights * np.sum(_centred(truth, rows) * _centred(prediction, rows), axis=1)
    totals = np.bincount(pd.factorize(rows.cluster)[0], weights=agreement)
    # Without signal the clusters' totals scatter around 0, so this ratio is a z score of the signal.
    z = max(0.0, float(totals.mean() / (totals.std() or np.inf)) * np.sqrt(len(totals)))
    doubt = 1 / (1 + (z / _HALFWAY_Z) ** 2)
    return float(_INFLATION_WITH_SIGNAL + (_INFLATION_WITHOUT_SIGNAL - _INFLATION_WITH_SIGNAL) * doubt)


def _centred(values: Floats, rows: Scored) -> Floats:
    target, weights = rows.target, rows.weights
    counts = np.maximum(np.bincount(target, weights), 1e-300)
    means = np.column_stack([np.bincount(target, weights * column) / counts for column in values.T])
    return np.asarray(values - means[target])


def score(metric: Metric, repeats: Sequence[Scored], inflation: float) -> Score:
    """The mean over repeats. Their variances are averaged, not divided: a repeat is no new data."""
    try:
        estimates = [metric.compute(rows) for rows in repeats]
    except Undefined as reason:
        return Score(None, note=str(reason))
    value = float(np.mean([estimate.value for estimate in estimates]))
    if not np.isfinite(value):
        return Score(None, note="some predictions are not finite")
    note = next((estimate.note for estimate in estimates if estimate.note), None)
    try:
        known = _uncertainty(metric, value, estimates, repeats, inflation)
    except Undefined as reason:
        return Score(value, note=str(reason))
    rows = repeats[0]
    if metric.range == "share":
        centre = value - float(np.mean([estimate.bias for estimate in estimates]))
        low, high = _of_share(metric, centre, known, rows, inflation)
    else:
        low, high = bounds(metric, value, known)
    errors = (rows.truth - rows.prediction) * np.sqrt(rows.weights)
    if metric.error_power and (parts := variance_components(errors, rows.cluster)):
        # A few subjects that happen to be easy also look alike, so their own spread is no guide.
        high = max(high, value * highest_spread(parts))
    if ahead := next_stretch(metric, rows, estimates[0].influence):
        low, high = min(low, ahead[0]), max(high, ahead[1])
    return Score(value, min(low, value), max(high, value), note)


def _uncertainty(
    metric: Metric, value: float, estimates: Sequence[Estimate], repeats: Sequence[Scored], inflation: float
) -> SamplingError:
    each = []
    for estimate, rows in zip(estimates, repeats, strict=True):
        if not np.isfinite(estimate.influence).all():
            raise Undefined("no interval, because the metric rests on one subject or row")
        totals = np.bincount(pd.factorize(estimate.observations(rows))[0], weights=estimate.influence)
        variance, freedom = cluster_variance(estimate.influence, estimate.observations(rows))
        units = totals / np.linalg.norm(totals) if variance else 0 * totals
        each.append((variance, freedom, float(np.sum(units**3)), len(totals)))
    variance, freedom, skew, count = np.mean(each, axis=0).tolist()
    if metric.range == "up_to_one" and inflation != NO_TRAINING:
        # Where predictions hardly vary, no row moves R², yet the next fit may still chase some noise.
        variance += (_NOISE_FITTED * (1 - value)) ** 2 / (len(repeats[0].truth) * count)
    return SamplingError((variance * _inflation_of(metric, inflation)) ** 0.5, freedom, skew, count)


def _inflation_of(metric: Metric, inflation: float) -> float:
    if metric.name in _SKILLS or metric.quick or inflation == NO_TRAINING:
        return inflation
    return _LEAST_INFLATION_OF_ERRORS + _SHARE_FOR_ERRORS * (inflation - _INFLATION_WITH_SIGNAL)


def _of_share(
    metric: Metric, value: float, known: SamplingError, rows: Scored, inflation: float
) -> tuple[float, float]:
    """Wilson's interval, with as many trials as would give the estimate's variance."""
    if not 1e-12 < value < 1 - 1e-12:
        return wilson(value, _trials(metric, rows) / _inflation_of(metric, inflation), known.quantile)
    if known.error < 1e-12:
        return value, value
    quantile = known.quantile
    if metric.name == "average_precision":
        # A few cases dominate its influence, but Wilson's interval already allows for that.
        quantile = min(quantile, float(stdtrit(max(_trials(metric, rows) - 1, 1), 0.975)))
    low, high = wilson(value, value * (1 - value) / known.error**2, quantile)
    if metric.name == "auc" and len(codes := np.unique(rows.truth)) == 2:
        sizes = np.array([effective_size(rows.weights[rows.truth == code]) for code in codes])
        # A few cases can look alike by chance. Near 0.5 the variance is known: that of the Mann-Whitney test.
        least = inflation * (1 / sizes).sum() / 12 * (4 * value * (1 - value)) ** 2
        ends = wilson(value, value * (1 - value) / least, float(stdtrit(sizes.min(), 0.975)))
        low, high = min(low, ends[0]), max(high, ends[1])
    return low, high


def _trials(metric: Metric, rows: Scored) -> float:
    """How many independent observations stand behind a share: for a skill, those of the rarest class."""
    if metric.name in ("accuracy", "coverage"):
        return independent_rows(rows)
    return min(independent_rows(rows, rows.truth == code) for code in np.unique(rows.truth))


def independent_rows(rows: Scored, chosen: Mask | slice = slice(None)) -> float:
    """The number of clusters, or of clusters of equal weight that would be as precise."""
    cluster = pd.factorize(rows.cluster[chosen])[0]
    return effective_size(np.bincount(cluster, rows.weights[chosen]) / np.bincount(cluster))
