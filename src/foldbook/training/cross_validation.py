"""Fitting each fold, side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.splits import Fold, Folds
from foldbook.training.conformal import Margins
from foldbook.training.evaluation import Evaluation
from foldbook.training.heads import Predictions
from foldbook.training.pool import open_pool
from foldbook.training.predictor import Predictor
from foldbook.training.recipe import Learner
from foldbook.training.tables import in_users_terms, long_table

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


@dataclass(frozen=True, eq=False)
class _Work:
    data: Dataset
    folds: Folds
    inspect: Inspect | None


def _fit_all_rows(work: _Work, learner: Learner, threads: int) -> Predictor:
    return learner.fit(work.data, threads=threads)


def _score_fold(work: _Work, learner: Learner, place: int, threads: int) -> tuple[pd.DataFrame, Any]:
    data, fold = learner.prepare(work.data), work.folds.folds[place]
    predictor = learner.fit(data.take(fold.train), threads=threads)
    held = data.take(fold.test)
    table = fold_table(predictor.fitted.predict(held.frame), held, fold, work.folds)
    return table, work.inspect(predictor, held, fold) if work.inspect else None


def _run(
    work: _Work,
    final: Learner | None,
    by_fold: Sequence[Learner],
    *,
    jobs: int | None,
    scheduler: str | None,
    advance: Callable[[], object],
) -> list[Any]:
    with open_pool(jobs=jobs, tasks=len(by_fold) + (final is not None), scheduler=scheduler) as pool:
        shared = pool.share(work)
        # The largest fit goes first, so that no core idles at the end.
        fits: list[Future[Any]] = [pool.submit(_fit_all_rows, shared, final, pool.threads)] if final else []
        fits += [pool.submit(_score_fold, shared, each, place, pool.threads) for place, each in enumerate(by_fold)]
        for fit in as_completed(fits):
            fit.result()
            advance()
        return [fit.result() for fit in fits]


def cross_validate(
    learner: Learner,
    data: Dataset,
    folds: Folds,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    advance: Callable[[], object] = object,
) -> Evaluation:
    """The out-of-fold table alone. `advance` is called after each fit; `scheduler` is a Dask address."""
    work = _Work(learner.prepare(data), folds, None)
    results = _run(work, None, [learner] * len(folds), jobs=jobs, scheduler=scheduler, advance=advance)
    return Evaluation.of((table for table, _ in results), data.task)


def validate_and_fit(
    learner: Learner,
    data: Dataset,
    folds: Folds,
    *,
    by_fold: Sequence[Learner] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    inspect: Inspect | None = None,
    advance: Callable[[], object] = object,
) -> Outcome:
    """The out-of-fold table, and a model of all the rows. `by_fold` gives each fold a learner of its own."""
    work = _Work(data if by_fold else learner.prepare(data), folds, inspect)
    learners = by_fold or [learner] * len(folds)
    predictor, *results = _run(work, learner, learners, jobs=jobs, scheduler=scheduler, advance=advance)
    evaluation = Evaluation.of((table for table, _ in results), data.task)
    inspections = [inspection for _, inspection in results if inspection is not None]
    return Outcome(evaluation, with_margins(predictor, evaluation), inspections)
