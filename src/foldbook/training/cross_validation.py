"""Fitting each fold, side by side."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from foldbook.core.dataset import Dataset
from foldbook.splits import Fold, Folds
from foldbook.training.conformal import Margins
from foldbook.training.evaluation import Evaluation
from foldbook.training.heads import Predictions
from foldbook.training.predictor import Predictor
from foldbook.training.recipe import Learner
from foldbook.training.tables import in_users_terms, long_table

# Threads that spin while they wait make a busy machine a hundred times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

Inspect = Callable[[Predictor, Dataset, Fold], Any]
"""Looks at one fold's predictor and its held-out rows, before the predictor is thrown away."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """What training gives: the out-of-fold table, the model of all rows, and each fold's inspection."""

    evaluation: Evaluation
    predictor: Predictor
    inspections: list[Any] = field(default_factory=list)


def fold_table(predictions: Predictions, held: Dataset, fold: Fold, folds: Folds) -> pd.DataFrame:
    """One fold's part of the out-of-fold table. Targets that are missing have no row."""
    table = long_table(predictions, held.frame, held.task, held.roles)
    table.insert(1, "repeat", fold.repeat)
    table.insert(2, "fold", fold.number)
    table.insert(4, "truth", in_users_terms(held.y, held.task))
    table["cluster"] = np.repeat(folds.clusters[fold.test], len(held.task.targets))
    return table[~np.isnan(held.y).ravel()]


def with_margins(predictor: Predictor, evaluation: Evaluation) -> Predictor:
    """The predictor with intervals from out-of-fold residuals, unless it has its own."""
    if evaluation.task.classifies or "std" in evaluation.table:
        return predictor
    return replace(predictor, margins=Margins.of(evaluation.table))


def cores(jobs: int | None) -> int:
    return jobs or int(joblib.cpu_count())


@contextmanager
def workers(jobs: int | None, tasks: int) -> Iterator[tuple[Any, int]]:
    """A joblib pool that yields results in order, and the threads that each task may use.

    Threads start at once and share the data, and the heavy libraries release the interpreter's lock.
    """
    count = min(cores(jobs), tasks)
    threads = cores(jobs) // count
    with threadpool_limits(threads), joblib.Parallel(count, prefer="threads", return_as="generator") as pool:
        yield pool, threads


def _score_fold(
    learner: Learner, data: Dataset, fold: Fold, folds: Folds, threads: int, inspect: Inspect | None
) -> tuple[pd.DataFrame, Any]:
    predictor = learner.fit(data.take(fold.train), threads=threads)
    held = data.take(fold.test)
    table = fold_table(predictor.fitted.predict(held.frame), held, fold, folds)
    return table, inspect(predictor, held, fold) if inspect else None


def _run(
    learner: Learner,
    data: Dataset,
    folds: Folds,
    *,
    final: bool,
    jobs: int | None,
    inspect: Inspect | None,
    advance: Callable[[], object],
) -> list[Any]:
    data = learner.prepare(data)
    with workers(jobs, len(folds) + final) as (pool, threads):
        # The largest fit goes first, so that no core idles at the end.
        tasks = [joblib.delayed(learner.fit)(data, threads=threads)] if final else []
        tasks += [joblib.delayed(_score_fold)(learner, data, fold, folds, threads, inspect) for fold in folds]
        results = []
        for result in pool(tasks):
            results.append(result)
            advance()
        return results


def cross_validate(
    learner: Learner,
    data: Dataset,
    folds: Folds,
    *,
    jobs: int | None = None,
    advance: Callable[[], object] = object,
) -> Evaluation:
    """The out-of-fold table alone. `advance` is called after each fit."""
    results = _run(learner, data, folds, final=False, jobs=jobs, inspect=None, advance=advance)
    return Evaluation.of((table for table, _ in results), data.task)


def validate_and_fit(
    learner: Learner,
    data: Dataset,
    folds: Folds,
    *,
    jobs: int | None = None,
    inspect: Inspect | None = None,
    advance: Callable[[], object] = object,
) -> Outcome:
    """The out-of-fold table, and a model of all the rows."""
    predictor, *results = _run(learner, data, folds, final=True, jobs=jobs, inspect=inspect, advance=advance)
    evaluation = Evaluation.of((table for table, _ in results), data.task)
    inspections = [inspection for _, inspection in results if inspection is not None]
    return Outcome(evaluation, with_margins(predictor, evaluation), inspections)
