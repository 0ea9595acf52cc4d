"""`foldbook blend`: a weighted mean of finished runs. Nothing is fitted but the weights."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn, Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.predictions import Predictions
from foldbook.core.weights import in_proportion, weights_at
from foldbook.features.spec import Features
from foldbook.learners.blending.shrinkage import shrunk_weights
from foldbook.learners.blending.weights import WeightedMean
from foldbook.learners.cross_validation import fold_table
from foldbook.learners.inner_folds import merged
from foldbook.learners.interface import FoldFit, Options, Selection
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.predictors.combined import combined
from foldbook.predictors.postprocess import Postprocess
from foldbook.predictors.predictor import Predictor
from foldbook.splits import Folds
from foldbook.splits.shuffled import deal

_PARTS_OF_A_HOLDOUT = 5


def blend_of_runs(runs: Sequence[str] = ()) -> NoReturn:
    """The `_target_` in a blend's config.yaml."""
    raise UserError(f"This run is a blend, which is not trained. To make it again: foldbook blend {' '.join(runs)}")


@dataclass(frozen=True, eq=False)
class RunBlend:
    """Each run's final model and out-of-fold table, by its name. The outcome's details are the runs' weights."""

    predictors: Mapping[str, Predictor]
    evaluations: Sequence[Evaluation]
    metric: str
    postprocess: Postprocess

    @property
    def features(self) -> Features:
        return Features()

    def prepare(self, data: Dataset) -> Dataset:
        return data

    def check(self, data: Dataset) -> None:
        self.postprocess.check(data.task)

    def with_seed(self, seed: int) -> Self:
        return self

    def fit(self, data: Dataset, *, threads: int = 1) -> Predictor:
        raise UserError("A blend of runs cannot be fitted to other rows. Use one of its runs, or model=auto.")

    def select(self, data: Dataset, folds: Folds, options: Options, *, final: bool) -> Selection:
        by_fold = np.stack([_outputs(each, data, folds) for each in self.evaluations])
        rows = np.concatenate([fold.test for fold in folds])
        weights, after = self._learn(data, rows, by_fold)
        shares = dict(zip(self.predictors, weights.tolist(), strict=True))
        schema, models = combined({name: each for name, each in self.predictors.items() if shares[name]}, data)
        whole = Predictor(schema, WeightedMean(data.task, models, weights[weights > 0].tolist(), after))
        mixed: dict[str, Floats] = {}
        for scored, known in _parts(data, folds):
            own, own_after = self._learn(data, rows[known], by_fold[:, known])
            mean = WeightedMean(data.task, (), own.tolist(), own_after)
            for name, values in vars(mean.mix([Predictions(each) for each in by_fold[:, scored]])).items():
                if values is not None:
                    mixed.setdefault(name, np.empty((len(rows), *values.shape[1:])))[scored] = values
        ends = np.cumsum([len(fold.test) for fold in folds])
        # The folds' own models were not kept, so there is nothing to inspect.
        fits = [
            FoldFit(whole, Predictions(**{name: values[own] for name, values in mixed.items()}))
            for own in np.split(np.arange(len(rows)), ends[:-1])
        ]
        return Selection(fits, FoldFit(whole), Options(jobs=1), lambda outcome: replace(outcome, details=shares))

    def _learn(self, data: Dataset, rows: Ints, outputs: Floats) -> tuple[Floats, Postprocess]:
        """The weights and any threshold, from runs by `rows` by outputs. With no rows, the weights are equal."""
        weights, sampling = np.full(len(outputs), 1 / len(outputs)), weights_at(data.weights, rows)
        if len(rows):
            drawn, units = in_proportion(sampling, len(rows)), len(np.unique(data.units[rows]))
            weights = shrunk_weights(outputs[:, drawn], data.y[rows[drawn]], data.task, units=units, metric=self.metric)
        after = self.postprocess
        if after.goal and not len(rows):
            raise UserError(
                f"postprocess.{next(iter(after.goal))} needs out-of-fold predictions for each fold's training rows, "
                "and these folds leave none. Name a run with postprocess.threshold first."
            )
        if after.goal:
            after = after.chosen(data.y[rows], np.average(outputs, axis=0, weights=weights), sampling)
        return weights, after


def _parts(data: Dataset, folds: Folds) -> Iterator[tuple[Mask, Mask]]:
    """Among the held-out rows of one fold after another: some to score, and those that may choose their weights.

    These are the fold's own training rows. A holdout has no predictions for them, so it is itself split.
    """
    joined, places = merged(folds.folds, forward=data.forward)
    rows, sizes = np.concatenate([fold.test for fold in folds]), [len(fold.test) for fold in folds]
    place_of, repeat_of = np.repeat(places, sizes), np.repeat([fold.repeat for fold in folds], sizes)
    for place, fold in enumerate(joined):
        scored, known = place_of == place, (repeat_of == fold.repeat) & np.isin(rows, fold.train)
        if known.any() or data.forward:
            yield scored, known
            continue
        held, part_of = data.take(rows[scored]), np.full(len(rows), -1)
        part_of[scored] = deal(pd.factorize(held.units)[0], held.strata, _PARTS_OF_A_HOLDOUT, np.random.default_rng(0))
        for part in np.unique(part_of[scored]):
            yield part_of == part, scored & (part_of != part)


def _outputs(evaluation: Evaluation, data: Dataset, folds: Folds) -> Floats:
    """The numbers to average, for the held-out rows of one fold after another. A missing target has 0."""
    task = data.task
    width = task.unknown(1).outputs.shape[1]
    # A line holds every class's probability, or one number: a label's risk, or the prediction.
    columns = (task.probability_columns or ["prediction"])[-(width // task.lines_per_row) :]
    stored: dict[object, pd.DataFrame] = dict(list(evaluation.table.groupby(["repeat", "fold"])))
    parts = []
    for fold in folds:
        outputs = np.zeros((len(fold.test), width))
        lines = fold_table(task.from_outputs(outputs), data.take(fold.test), fold, folds.clusters)["row"]
        if len(lines):
            values = stored[fold.repeat, fold.number][columns].to_numpy(float)
            outputs.reshape(-1, len(columns))[lines.sort_values(kind="stable").index] = values
        parts.append(outputs)
    return np.vstack(parts)
