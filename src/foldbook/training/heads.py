"""The fitted estimators of a predictor: one for each target, or one for all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.matrix import Matrix, varies
from foldbook.core.task import Task
from foldbook.models.context import Context
from foldbook.models.dummy import Constant
from foldbook.models.spec import Model
from foldbook.splits import inner_splits


@dataclass(frozen=True, eq=False)
class Predictions:
    """`values` and `std` are rows by targets, `proba` rows by classes. For classes, `values` holds codes."""

    values: Floats
    proba: Floats | None = None
    std: Floats | None = None


@dataclass(frozen=True, eq=False)
class Head:
    """An estimator with the positions of its targets, or of the classes that it has seen."""

    estimator: Any
    outputs: Ints


def fit_heads(
    model: Model, matrix: Matrix, y: Floats, data: Dataset, *, metric: str, seed: int, threads: int
) -> list[Head]:
    """`y` is rows by targets. Each head learns from the rows where its targets are known."""
    targets = np.arange(y.shape[1])
    heads = []
    for columns in [targets] if model.joint else np.split(targets, len(targets)):
        rows = np.flatnonzero(~np.isnan(y[:, columns]).any(axis=1))
        if not len(rows):
            names = [data.task.targets[column] for column in columns]
            raise UserError(f"A fold has no training row with a value for {names}. Leave that target out.")
        X, known = (matrix.values, data) if len(rows) == len(y) else (matrix.values[rows], data.take(rows))
        outputs, truth = columns, y[rows, columns[0]] if len(columns) == 1 else y[rows][:, columns]
        kind = data.task.kind
        if data.task.classifies:
            outputs, truth = np.unique(truth.astype(int), return_inverse=True)
            kind = "binary" if len(outputs) == 2 else kind
        splits = partial(inner_splits, known, seed=seed)
        context = Context(
            kind, len(outputs), metric, len(rows), matrix.features, known.units, splits, seed, threads
        )
        learnable = varies(truth) and varies(X)
        estimator = model.build(context) if learnable else Constant(classifies=context.classifies)
        estimator.fit(X, truth)
        heads.append(Head(estimator, outputs))
    return heads


def predict_heads(heads: Sequence[Head], X: Any, task: Task) -> Predictions:
    rows = X.shape[0]
    if task.classifies:
        proba = np.zeros((rows, len(task.classes)))
        proba[:, heads[0].outputs] = heads[0].estimator.predict_proba(X)
        return Predictions(proba.argmax(axis=1).astype(float)[:, None], proba)
    values = np.column_stack([head.estimator.predict(X) for head in heads]).astype(float)
    if not all(hasattr(head.estimator, "predict_std") for head in heads):
        return Predictions(values)
    return Predictions(values, std=np.column_stack([head.estimator.predict_std(X) for head in heads]))
