"""Metrics of predicted classes and their probabilities."""

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.metrics.estimate import Estimate, Scored, Undefined, average, mean_of, ratio_of

POOLED = "pooled over folds, because they hold too few of a class"


def probabilities(rows: Scored) -> Floats:
    if rows.proba is None:
        raise Undefined("the model gives no probabilities")
    return rows.proba


def scored_classes(rows: Scored) -> list[int]:
    """The positive class of two; otherwise each class that occurs, against the rest."""
    return [1] if probabilities(rows).shape[1] == 2 else np.unique(rows.truth).astype(int).tolist()


def accuracy(rows: Scored) -> Estimate:
    return mean_of((rows.prediction == rows.truth).astype(float), rows.weight)


def recall(rows: Scored, *, code: int) -> Estimate:
    """The share of this class's rows that are predicted as it."""
    actual = (rows.truth == code).astype(float)
    if not actual.any():
        raise Undefined(f"no scored row is {'positive' if code else 'negative'}")
    return ratio_of(actual * (rows.prediction == code), actual, rows.weight)


def balanced_accuracy(rows: Scored) -> Estimate:
    """The mean recall of the classes that occur."""
    if len(codes := np.unique(rows.truth)) < 2:
        raise Undefined("the scored rows hold one class only")
    return average([recall(rows, code=code) for code in codes])


def mcc(rows: Scored) -> Estimate:
    """Matthews' correlation. As in scikit-learn, it is 0 if every row gets the same prediction."""
    truth, called, shares = rows.truth.astype(int), rows.prediction.astype(int), rows.weights / rows.weights.sum()
    if not np.ptp(truth):
        raise Undefined("the scored rows hold one class only")
    if not np.ptp(called):
        return Estimate(0.0, 0 * shares)
    observed, expected = (np.bincount(each, shares, max(truth.max(), called.max()) + 1) for each in (truth, called))
    spreads = 1 - observed @ observed, 1 - expected @ expected
    scale = np.sqrt(spreads[0] * spreads[1])
    value = float((shares @ (truth == called) - observed @ expected) / scale)
    slopes = ((truth == called) - expected[truth] - observed[called]) / scale
    slopes += value * (observed[truth] / spreads[0] + expected[called] / spreads[1])
    return Estimate(value, shares * (slopes - shares @ slopes))


def f1(rows: Scored) -> Estimate:
    parts = []
    for code in scored_classes(rows):
        actual, called = (rows.truth == code).astype(float), (rows.prediction == code).astype(float)
        if not actual.any():
            raise Undefined("no scored row is positive")
        parts.append(ratio_of(2 * actual * called, actual + called, rows.weight))
    return average(parts)


def log_loss(rows: Scored) -> Estimate:
    of_truth = probabilities(rows)[np.arange(len(rows.truth)), rows.truth.astype(int)]
    return mean_of(-np.log(np.maximum(of_truth, np.finfo(float).eps)), rows.weight)


def brier(rows: Scored) -> Estimate:
    """For two classes, on the positive one (0 to 1); for more, summed over the classes (0 to 2)."""
    proba = probabilities(rows)
    squared = np.square(proba - (rows.truth[:, None] == np.arange(proba.shape[1])))
    return mean_of(squared[:, 1] if proba.shape[1] == 2 else squared.sum(axis=1), rows.weight)
