"""The one fit function."""

import copy
import inspect
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, some
from foldbook.core.matrix import Matrix
from foldbook.core.settings import locate
from foldbook.core.weights import weights_at
from foldbook.features.encoding import Encoding
from foldbook.features.log_scale import LogScale
from foldbook.features.protocols import TargetScale
from foldbook.features.series.forecast import Forecast
from foldbook.features.spec import Features
from foldbook.features.visits.change import ChangeFromPast
from foldbook.models.spec import Model
from foldbook.predictors.estimators import TargetEstimator
from foldbook.predictors.losses import NOT_OF_THE_MEAN
from foldbook.predictors.postprocess import Postprocess
from foldbook.predictors.predictor import Predictor, Steps
from foldbook.predictors.schema import Schema
from foldbook.predictors.training_set import TrainingSet
from foldbook.splits.inner import PARTS, inner_splits


@dataclass(frozen=True, eq=False)
class Encoded:
    """Training rows as a model takes them. Recipes that differ only in the model's parameters can share it."""

    data: Dataset
    encoding: Encoding
    matrix: Matrix
    scale: TargetScale | None
    y: Floats


@dataclass(frozen=True)
class Recipe:
    """Unfitted features, model and post-processing. `metric` is the one to optimise; None for the task's."""

    features: Features
    model: Model
    postprocess: Postprocess = field(default_factory=Postprocess)
    metric: str | None = None
    seed: int = 0

    def prepare(self, data: Dataset) -> Dataset:
        return self.features.prepare(data)

    def metric_for(self, data: Dataset) -> str:
        return self.metric or data.task.default_metric

    def with_seed(self, seed: int) -> Self:
        return replace(self, seed=seed)

    def with_parameters(self, **parameters: Any) -> Self:
        return replace(self, model=replace(self.model, parameters={**self.model.parameters, **parameters}))

    def quick(self) -> Self:
        """With the model's cheaper fit, if it has one and its settings leave that open."""
        offered = "quick" in inspect.signature(locate(self.model.target, where="model")).parameters
        return self.with_parameters(quick=True) if offered and "quick" not in self.model.parameters else self

    def check(self, data: Dataset) -> None:
        self.model.check(data.task, len(data))
        self.check_all_but_the_model(data)

    def check_all_but_the_model(self, data: Dataset) -> None:
        self.postprocess.check(data.task)
        if self.features.columns is None and not self.features.claims(self.prepare(data)):
            raise UserError("No column is left to learn from. Check dataset.drop, or list a column in dataset.keep.")

    def fit(self, data: Dataset, *, threads: int = 1) -> Predictor:
        recipe = self._with_threshold(self.prepare(data), threads) if self.postprocess.goal else self
        return recipe.fit_encoded(self.encode(data), threads=threads)

    def _with_threshold(self, data: Dataset, threads: int) -> Self:
        """Chosen by a cross-validation among these rows."""
        proba: list[Floats] = [np.empty((0, 2))]
        held = [np.empty(0, dtype=int)]
        for train, test in inner_splits(data, PARTS, seed=self.seed):
            fitted = self.fit_encoded(self.encode(data.take(train)), threads=threads).fitted
            held.append(test)
            proba.append(fitted.predict(data.frame.iloc[test]).outputs)
        rows = np.concatenate(held)
        after = self.postprocess.chosen(data.y[rows], np.vstack(proba), weights_at(data.weights, rows))
        return replace(self, postprocess=after)

    def encode(self, data: Dataset) -> Encoded:
        data = self.prepare(data)
        scale = copy.deepcopy(self.features.target)
        if isinstance(scale, ChangeFromPast):
            scale = scale.suited(data, self.model.target, self.metric_for(data) if self.postprocess.minimise else None)
        shown = scale.for_the_model(data) if isinstance(scale, Forecast) else data
        encoding, matrix = self.features.fit(shown, self.model.capabilities.inputs, seed=self.seed)
        if scale is None and self.metric == "rmsle" and self.postprocess.minimise:
            scale = LogScale(shift=1)
        return Encoded(data, encoding, matrix, scale, data.y if scale is None else scale.fit_transform(data))

    def fit_encoded(self, encoded: Encoded, *, threads: int = 1) -> Predictor:
        data = encoded.data
        metric = self.metric_for(data)
        fitter = TrainingSet(self.model, encoded.matrix, data, metric, self.seed, threads)
        try:
            heads = data.task.fit(fitter, encoded.y, self._for_heads(encoded), rescaled=encoded.scale is not None)
            scale = self._way_back(encoded, fitter, heads)
        except UserError:
            raise
        except Exception as error:
            # Libraries check the values of their parameters only when they fit.
            columns = some(encoded.encoding.columns, most=12)
            hint = f" The pipeline got the columns {columns}; keep= adds others." * encoded.encoding.inputs.raw
            raise UserError(
                f"The model could not be fitted; check its settings. {type(error).__name__}: {error}{hint}"
            ) from error
        used = encoded.encoding.columns
        if isinstance(scale, Forecast):
            effects = data.task.predict(heads, encoded.matrix.values).values
            median = self.postprocess.minimise and metric in NOT_OF_THE_MEAN
            scale = scale.after(data.frame, data.y, effects, median=median)
            used = [*used, *scale.reads]
        schema = Schema.of(data, self.features.derivations, used)
        return Predictor(schema, Steps(data.task, encoded.encoding, heads, scale, self.postprocess))

    def _for_heads(self, encoded: Encoded) -> Postprocess:
        """A change from the past finds its own least loss, on the way back."""
        own = isinstance(encoded.scale, ChangeFromPast) and not self.postprocess.curves
        return replace(self.postprocess, minimise=False) if own else self.postprocess

    def _way_back(self, encoded: Encoded, fitter: TrainingSet, heads: list[TargetEstimator]) -> TargetScale | None:
        """A log scale leads back to the mean, unless the metric is best served by the middle of the logs."""
        scale, task = encoded.scale, encoded.data.task

        def guess(own: TrainingSet, train: Ints, X: Any) -> Floats:
            return task.predict(task.fit(own, encoded.y[train], self._for_heads(encoded), rescaled=True), X).values

        # A model's own error bars hold only for its own predictions.
        if isinstance(scale, ChangeFromPast) and not hasattr(heads[0].estimator, "predict_std"):
            held, guesses = fitter.held_out(guess, halves=True)
            return scale.checked(encoded.data.take(held), guesses, self.postprocess.loss(fitter.metric, rescaled=False))
        if not isinstance(scale, LogScale) or (self.postprocess.minimise and fitter.metric in NOT_OF_THE_MEAN):
            return scale
        held, guesses = fitter.held_out(guess)
        return scale.for_the_mean(guesses, encoded.y[held], weights_at(fitter.weights, held))
