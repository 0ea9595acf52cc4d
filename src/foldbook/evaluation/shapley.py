"""Splitting each prediction into additive contributions of the columns: Shapley values.

A model's own exact values are used where they add up to its predictions. Any other model is asked for
predictions along sampled orders of the columns, which is exact too if the model is additive. A blend is too slow for
that on many rows, so trees imitate it.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldbook.core.arrays import Floats
from foldbook.core.matrix import dense
from foldbook.core.task import LEAST_PROBABILITY
from foldbook.evaluation.imitation import EXAMPLES, imitated
from foldbook.learners.blending.weights import WeightedMean
from foldbook.predictors.made_up import predict_made_up, spread_over
from foldbook.predictors.predictor import Predictor, Steps

_MOST_ORDERS, _LEAST_ORDERS, _PREDICTIONS_FOR_A_ROW = 32, 8, 1000
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Contributions:
    """`values` is rows by columns by outputs, and `base` is rows by outputs."""

    values: Floats
    base: Floats
    exact: bool


def contributions(predictor: Predictor, frame: pd.DataFrame, background: pd.DataFrame) -> Contributions:
    """For modelling rows, and for each column of `background`, which holds made-up rows like the training rows."""
    if exact := _exact(predictor, frame, background):
        return exact
    rows, roles = frame[background.columns], predictor.schema.roles
    # Trees cannot imitate what a model reads in a text or a structure.
    plain = not roles.of_kind("text") and not roles.of_kind("smiles")
    slow = isinstance(predictor.fitted, WeightedMean) and rows.size * 2 * _pairs(rows.shape[1]) > 4 * EXAMPLES
    if plain and slow:
        return Contributions(*imitated(partial(_scores, predictor), rows, background), exact=False)
    return _sampled(predictor, rows, background)


def _scores(predictor: Predictor, rows: pd.DataFrame) -> Floats:
    return predictor.task.additive_scale(predict_made_up(predictor, rows))


def _pairs(width: int) -> int:
    """How many orders of the columns are sampled, each with its reverse."""
    return int(np.clip(_PREDICTIONS_FOR_A_ROW // max(1, width), _LEAST_ORDERS, _MOST_ORDERS)) // 2


def _exact(predictor: Predictor, frame: pd.DataFrame, background: pd.DataFrame) -> Contributions | None:
    steps = predictor.fitted
    if not isinstance(steps, Steps) or steps.scale is not None:
        return None
    places = background.columns.get_indexer([feature.source for feature in steps.encoding.features])
    if (places < 0).any() or not set(steps.encoding.columns) <= set(background.columns):
        return None
    width = len(background.columns)
    by_column = sparse.csr_array((np.ones(len(places)), (np.arange(len(places)), places)), (len(places), width))
    X, usual = steps.encoding.transform(frame).values, steps.encoding.transform(background).values
    parts = [_of_estimator(head.estimator, X, usual, by_column) for head in steps.heads]
    if not all(parts):
        return None
    values, base = (np.concatenate(each, axis=-1) for each in zip(*filter(None, parts), strict=True))
    values, base = predictor.task.from_raw_scores(values), predictor.task.from_raw_scores(base)
    predictions = steps.predict_matrix(X, frame)
    wanted = predictor.task.additive_scale(predictions)
    if wanted.shape != base.shape:
        return None
    # A link, a rounding or a calibration may come after the estimator.
    known = slice(None) if predictions.proba is None else (predictions.proba > LEAST_PROBABILITY).all(axis=1)
    total = base + values.sum(axis=1)
    adds_up = np.allclose(total[known], wanted[known], rtol=1e-6, atol=1e-6 * np.abs(values).max(initial=0))
    return Contributions(values, base, exact=True) if adds_up and len(wanted[known]) else None


def _of_estimator(estimator: Any, X: Any, usual: Any, by_column: Any) -> tuple[Floats, Floats] | None:
    """The contributions to each raw score, and its base."""
    if hasattr(estimator, "shapley_values"):
        scores = estimator.shapley_values(X)
        values = np.stack([each[:, :-1] @ by_column for each in scores], axis=-1)
        return values, np.column_stack([each[:, -1] for each in scores])
    linear = getattr(estimator, "estimator", estimator)
    weights, intercept = getattr(linear, "coef_", None), getattr(linear, "intercept_", None)
    if weights is None or intercept is None or np.shape(weights)[-1] != X.shape[1]:
        return None
    weights, mean = np.atleast_2d(dense(weights)), np.asarray(usual.mean(axis=0)).ravel()
    summing = [by_column.multiply(each[:, None]).tocsr() for each in weights]
    values = np.stack([dense(X @ each) - mean @ each for each in summing], axis=-1)
    return values, np.tile(intercept + weights @ mean, (X.shape[0], 1))


def _sampled(predictor: Predictor, rows: pd.DataFrame, background: pd.DataFrame) -> Contributions:
    """Each order starts from a made-up row, and gives it the real row's values one column at a time."""
    width = rows.shape[1]
    pairs, scores = _pairs(width), partial(_scores, predictor)
    starts, rng = spread_over(background, pairs), np.random.default_rng(0)
    # An order and its reverse together split every interaction of two columns evenly, as the exact values do.
    turns = np.array([rng.permutation(width) for _ in range(pairs)]).reshape(pairs, width)
    turns, start_of = np.vstack([turns, width - 1 - turns]), np.tile(np.arange(pairs), 2)
    # By order, step and column: whether the column has its real value yet. The first and last steps are shared.
    real = (turns[:, None, :] < np.arange(1, width)[None, :, None]).reshape(-1, width) if width else turns[:0]
    both = pd.concat([starts, rows], ignore_index=True)
    first, last = scores(starts)[start_of], scores(both[pairs:].reset_index(drop=True))
    values = np.zeros((len(rows), width, last.shape[1]))
    batch = max(1, _CELLS_AT_ONCE // max(1, real.size))
    for begin in range(0, len(rows) * bool(width), batch):
        own = np.arange(begin, min(begin + batch, len(rows)))
        path = np.empty((len(own), len(turns), width + 1, last.shape[1]))
        path[:, :, 0], path[:, :, -1] = first, last[own, None]
        if width > 1:
            made_up = np.repeat(start_of, width - 1)
            mixed = {
                name: both[name].array.take(np.where(real[:, place], pairs + own[:, None], made_up).ravel())
                for place, name in enumerate(rows.columns)
            }
            path[:, :, 1:-1] = scores(pd.DataFrame(mixed)).reshape(len(own), len(turns), width - 1, -1)
        values[own] = np.take_along_axis(np.diff(path, axis=2), turns[None, :, :, None], axis=2).mean(axis=1)
    return Contributions(values, last - values.sum(axis=1), exact=False)
