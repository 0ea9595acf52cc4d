"""Metrics of predicted classes and their probabilities."""

from collections.abc import Callable

import numpy as np

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.metrics.estimate import Estimate, Scored, Undefined, average, mean_of, ratio_of
from foldbook.roc import auc_influence

POOLED = "pooled over folds, because some fold lacks a class"


def _proba(rows: Scored) -> Floats:
    if rows.proba is None:
        raise Undefined("the model gives no probabilities")
    return rows.proba


def _scored_classes(rows: Scored) -> list[int]:
    """The positive class of two; otherwise each class that occurs, against the rest."""
    return [1] if _proba(rows).shape[1] == 2 else np.unique(rows.truth).astype(int).tolist()


def accuracy(rows: Scored) -> Estimate:
    return mean_of((rows.prediction == rows.truth).astype(float))


def f1(rows: Scored) -> Estimate:
    parts = []
    for code in _scored_classes(rows):
        actual, called = (rows.truth == code).astype(float), (rows.prediction == code).astype(float)
        if not actual.any():
            raise Undefined("no scored row is positive")
        parts.append(ratio_of(2 * actual * called, actual + called))
    return average(parts)


def log_loss(rows: Scored) -> Estimate:
    of_truth = _proba(rows)[np.arange(len(rows.truth)), rows.truth.astype(int)]
    return mean_of(-np.log(np.maximum(of_truth, np.finfo(float).eps)))


def brier(rows: Scored) -> Estimate:
    """For two classes, on the positive one (0 to 1); for more, summed over the classes (0 to 2)."""
    proba = _proba(rows)
    squared = np.square(proba - (rows.truth[:, None] == np.arange(proba.shape[1])))
    return mean_of(squared[:, 1] if proba.shape[1] == 2 else squared.sum(axis=1))


def auc(rows: Scored) -> Estimate:
    return _ranking(rows, auc_influence, averaged_over_controls=True)


def average_precision(rows: Scored) -> Estimate:
    return _ranking(rows, _precision_influence, averaged_over_controls=False)


def _precision_influence(is_case: Mask, score: Floats) -> tuple[float, Floats]:
    _, level = np.unique(-score, return_inverse=True)
    cases = np.bincount(level, weights=is_case)
    called = np.cumsum(np.bincount(level))
    precision = np.cumsum(cases) / called
    value = float(cases @ precision / cases.sum())
    # A row moves the precision at every case that scores no higher than it does.
    lift = np.cumsum((cases * (1 - precision) / called)[::-1])[::-1]
    drag = np.cumsum((cases * precision / called)[::-1])[::-1]
    return value, np.where(is_case, (precision - value + lift)[level], -drag[level]) / cases.sum()


def ranks_are_pooled(is_case: Mask, fold: Ints) -> bool:
    sizes, cases = np.bincount(fold), np.bincount(fold, weights=is_case)
    return bool(np.any((sizes > 0) & ((cases == 0) | (cases == sizes))))


def _ranking(
    rows: Scored, within: Callable[[Mask, Floats], tuple[float, Floats]], *, averaged_over_controls: bool
) -> Estimate:
    """The mean over folds, since each fold's model has a scale of its own."""
    if np.ptp(rows.truth) == 0:
        raise Undefined("the scored rows hold one class only")
    parts = []
    for code in _scored_classes(rows):
        is_case, score = rows.truth == code, _proba(rows)[:, code]
        if ranks_are_pooled(is_case, rows.fold):
            parts.append(Estimate(*within(is_case, score), POOLED))
            continue
        folds = [np.flatnonzero(rows.fold == fold) for fold in np.unique(rows.fold)]
        results = [within(is_case[fold], score[fold]) for fold in folds]
        value = float(np.mean([fold_value for fold_value, _ in results]))
        influence = np.empty(len(score))
        for fold, (fold_value, shares) in zip(folds, results, strict=True):
            # Centred on the overall value: around its own value, a fold with one case would show no variance.
            cases = is_case[fold]
            weight = np.where(cases, 1 / cases.sum(), averaged_over_controls / (~cases).sum())
            influence[fold] = (shares + (fold_value - value) * weight) / len(folds)
        parts.append(Estimate(value, influence))
    return average(parts)
