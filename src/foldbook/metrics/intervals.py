"""95% intervals for what the final model will score on fresh data.

The variance from sampling the scored rows comes from each cluster's influence. Training adds to it: in
cross-validation each pair of rows meets twice, once with each as the training row. Without signal that
doubles the variance (Bengio and Grandvalet 2004); with a clear signal the fits agree and it adds little.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from foldbook.core.arrays import Floats, Ints
from foldbook.metrics.catalogue import Metric
from foldbook.metrics.estimate import Scored, Undefined

_INFLATION_WITH_SIGNAL = 1.1
_INFLATION_WITHOUT_SIGNAL = 2.0
_HALFWAY_Z = 5.0
# An error's size is mostly the rows' own noise, which training does not touch. A skill is all model.
_SKILLS = ("auc", "average_precision", "r2", "f1")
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


def training_inflation(rows: Scored) -> float:
    """The factor by which variation from training raises the variance of the scored rows alone."""
    if np.ptp(rows.fold) == 0:
        return _INFLATION_WITH_SIGNAL
    if rows.proba is None:
        truth, prediction = rows.truth[:, None], rows.prediction[:, None]
    else:
        truth, prediction = (rows.truth[:, None] == np.arange(rows.proba.shape[1])).astype(float), rows.proba
    agreement = np.sum(_centred(truth, rows.target) * _centred(prediction, rows.target), axis=1)
    totals = np.bincount(pd.factorize(rows.cluster)[0], weights=agreement)
    # Without signal the clusters' totals scatter around 0, so this ratio is a z score of the signal.
    z = max(0.0, float(totals.mean() / (totals.std() or np.inf)) * np.sqrt(len(totals)))
    doubt = 1 / (1 + (z / _HALFWAY_Z) ** 2)
    return float(_INFLATION_WITH_SIGNAL + (_INFLATION_WITHOUT_SIGNAL - _INFLATION_WITH_SIGNAL) * doubt)


def _centred(values: Floats, target: Ints) -> Floats:
    counts = np.maximum(np.bincount(target), 1)
    means = np.column_stack([np.bincount(target, weights=column) / counts for column in values.T])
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
        spreads = [cluster_variance(e.influence, rows.cluster) for e, rows in zip(estimates, repeats, strict=True)]
    except Undefined as reason:
        return Score(value, note=str(reason))
    if metric.name not in _SKILLS:
        inflation = _LEAST_INFLATION_OF_ERRORS + _SHARE_FOR_ERRORS * (inflation - _INFLATION_WITH_SIGNAL)
    variance, freedom = np.mean(spreads, axis=0)
    if metric.range == "up_to_one":
        # Where predictions hardly vary, no row moves R², yet the next fit may still chase some noise.
        clusters = repeats[0].cluster
        variance += (_NOISE_FITTED * (1 - value)) ** 2 / (len(clusters) * len(pd.unique(clusters)))
    quantile = float(stdtrit(freedom, 0.975))
    if metric.range == "share" and not 1e-12 < value < 1 - 1e-12:
        low, high = _wilson(value, _trials(metric, repeats[0]) / inflation, quantile)
    else:
        low, high = _bounds(metric, value, variance * inflation, quantile)
    return Score(value, min(low, value), max(high, value), note)


def _trials(metric: Metric, rows: Scored) -> int:
    """How many independent observations stand behind a share that came out as exactly 0 or 1."""
    if metric.name in ("accuracy", "coverage"):
        return len(pd.unique(rows.cluster))
    return min(len(pd.unique(rows.cluster[rows.truth == code])) for code in np.unique(rows.truth))


def _bounds(metric: Metric, value: float, variance: float, quantile: float) -> tuple[float, float]:
    margin = quantile * float(np.sqrt(variance))
    if metric.range == "share":
        return _wilson(value, value * (1 - value) / variance, quantile) if variance > 1e-24 else (value, value)
    if metric.range == "any":
        return value - margin, value + margin
    loss = 1 - value if metric.range == "up_to_one" else value
    factor = float(np.exp(min(margin / loss, 50))) if loss > 0 else 1.0
    if metric.range == "up_to_one":
        return 1 - loss * factor, 1 - loss / factor
    return loss / factor, min(loss * factor, metric.top)


def _wilson(share: float, trials: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    return max(0.0, centre - margin), min(1.0, centre + margin)
