"""Metrics, and their intervals."""

from foldbook.metrics.catalogue import METRICS, Metric, default_metric, metrics_for, require_metric
from foldbook.metrics.estimate import Estimate, Scored, Undefined
from foldbook.metrics.intervals import Score, score

__all__ = [
    "METRICS",
    "Estimate",
    "Metric",
    "Score",
    "Scored",
    "Undefined",
    "default_metric",
    "metrics_for",
    "require_metric",
    "score",
]
