"""The one cross-validation, for every learner."""

from concurrent.futures import as_completed
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints
from foldbook.core.dataset import Dataset
from foldbook.core.memory import release_memory
from foldbook.core.predictions import Predictions
from foldbook.data.series.steps import mean_steps, steps_ahead
from foldbook.features.log_scale import LogScale
from foldbook.learners.interface import FoldFit, Inspect, Learner, Options, Outcome, Progress, Selection, Selector
from foldbook.learners.pool import open_pool
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.predictors.conformal import Margins
from foldbook.predictors.log_margins import LogMargins
from foldbook.predictors.predictor import Fitted, Predictor
from foldbook.predictors.tables import long_table
from foldbook.splits import Fold, Folds


def cross_validate(learner: Learner, data: Dataset, folds: Folds, **options: Any) -> Evaluation:
    """The out-of-fold table alone. See `Options`."""
    return _cross_validate(learner, learner.prepare(data), folds, Options(**options), final=False)[1].evaluation


def validate_and_fit(learner: Learner, data: Dataset, folds: Folds, **options: Any) -> Outcome:
    """The out-of-fold table, and a model of all the rows. See `Options`."""
    data = learner.prepare(data)
    selection, outcome = _cross_validate(learner, data, folds, Options(**options), final=True)
    outcome = selection.review(outcome)
    return replace(outcome, predictor=_with_margins(outcome.predictor, outcome.evaluation, data))


def fold_table(
    predictions: Predictions, held: Dataset, fold: Fold, clusters: Ints, whole: Dataset | None = None
) -> pd.DataFrame:
    """One fold's part of the out-of-fold table. Targets that are missing have no row.

    A forecast's errors are scaled by the fold's training rows in the `whole` data.
    """
    table = long_table(predictions, held.frame, held.task, held.roles)
    table.insert(1, "repeat", fold.repeat)
    table.insert(2, "fold", fold.number)
    for place, (name, values) in enumerate(held.task.truth_columns(held.y).items(), start=4):
        table.insert(place, name, values)
    table["cluster"] = np.repeat(clusters[fold.test], held.task.lines_per_row)
    if held.weights is not None:
        table["weight"] = np.repeat(held.weights, held.task.lines_per_row)
    if held.forward:
        table["time"] = held.frame[held.roles.time].repeat(held.task.lines_per_row).array
    if whole is not None and whole.forward and whole.task.predicts_quantity:
        table["step"] = mean_steps(whole, fold.train, fold.test).ravel()
        if not whole.roles.horizon:
            ahead = steps_ahead(whole.frame[whole.roles.time], fold.train, fold.test)
            table["ahead"] = ahead.repeat(held.task.lines_per_row)
    return table[table["truth"].notna()]


def _with_margins(predictor: Predictor, evaluation: Evaluation, data: Dataset) -> Predictor:
    """The predictor with intervals from out-of-fold residuals, unless its own hold."""
    if not evaluation.task.predicts_quantity:
        return predictor
    kinds = data.roles.features
    # A subject's forecasts are less sure the less is known of their past.
    past = data.derived or () if data.roles.horizon else ()
    inputs = [name for name in [*predictor.schema.needed, *past] if kinds.get(name) in ("number", "category")]
    if _learns_logs(predictor.fitted):
        return replace(predictor, margins=LogMargins.of(evaluation.table, data.frame[inputs]))
    margins = Margins.of(evaluation.table, data.frame[inputs])
    if margins and evaluation.task.never_negative:
        margins = replace(margins, never_negative=evaluation.task.never_negative)
    return replace(predictor, margins=margins)


def _learns_logs(fitted: Fitted) -> bool:
    members = getattr(fitted, "members", ())
    return _learns_logs(members[0]) if members else isinstance(getattr(fitted, "scale", None), LogScale)


@dataclass(frozen=True, eq=False)
class _Work:
    data: Dataset
    folds: Folds
    inspect: Inspect | None


def _cross_validate(
    learner: Learner, data: Dataset, folds: Folds, options: Options, *, final: bool
) -> tuple[Selection, Outcome]:
    """Unless `final`, the outcome lacks its predictor."""
    if isinstance(learner, Selector):
        selection = learner.select(data, folds, options, final=final)
    else:
        selection = Selection([learner] * len(folds), learner, options)
    options = selection.options
    release_memory(data.frame.size)
    with open_pool(jobs=options.jobs, tasks=len(folds) + final, scheduler=options.scheduler) as pool:
        work = pool.share(_Work(data, folds, options.inspect))
        # The largest fit goes first, so that no core idles at the end.
        whole = [pool.submit(_fit_all_rows, work, selection.final, pool.threads)] if final else []
        parts = [pool.submit(_score_fold, work, each, at, pool.threads) for at, each in enumerate(selection.by_fold)]
        for done, fit in enumerate(as_completed([*whole, *parts]), start=1):
            fit.result()
            options.notify(Progress(done, len(folds) + final))
    release_memory(data.frame.size)
    tables, inspections, kept = zip(*(part.result() for part in parts), strict=True)
    seen = [each for each in inspections if each is not None]
    predictor: Any = whole[0].result() if whole else None
    selected = [each for each in kept if each is not None]
    return selection, Outcome(Evaluation.of(tables, data.task), predictor, seen, selected=selected)


def _fit_all_rows(work: _Work, chosen: Learner | FoldFit, threads: int) -> Predictor:
    return chosen.predictor if isinstance(chosen, FoldFit) else chosen.fit(work.data, threads=threads)


def _score_fold(work: _Work, chosen: Learner | FoldFit, place: int, threads: int) -> tuple[pd.DataFrame, Any, Any]:
    data, fold = work.data, work.folds.folds[place]
    if not isinstance(chosen, FoldFit):
        data = chosen.prepare(data)
        chosen = FoldFit(chosen.fit(data.take(fold.train), threads=threads))
    held, predictor = data.take(fold.test), chosen.predictor
    predictions = chosen.predictions or predictor.fitted.predict(held.frame)
    table = predictor.schema.with_similarity(fold_table(predictions, held, fold, work.folds.clusters, data), held.frame)
    inspection = work.inspect(predictor, held, fold) if work.inspect else None
    return table, inspection, getattr(predictor.fitted, "selected_columns", None)
