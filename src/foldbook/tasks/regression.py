"""One or more quantities."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, some
from foldbook.core.findings import Finding
from foldbook.core.predictions import Predictions
from foldbook.core.task import Link, Task
from foldbook.data.cells import as_numbers
from foldbook.data.roles.targets import TargetRequest, Targets
from foldbook.metrics import Metric, Scored, named_metrics
from foldbook.metrics.regression import Z95
from foldbook.predictors.losses import LOSSES

if TYPE_CHECKING:
    from foldbook.evaluation.result import Result
    from foldbook.learners.blending.weights import BlendLoss
    from foldbook.metrics.out_of_fold import Evaluation
    from foldbook.predictors.estimators import TargetEstimator
    from foldbook.predictors.postprocess import Postprocess
    from foldbook.predictors.training_set import TrainingSet
    from foldbook.report.figures import Plot
    from foldbook.report.page import Block


@dataclass(frozen=True)
class Regression(Task):
    """`y` is rows by targets."""

    from_zero: tuple[str, ...] = field(default=(), compare=False, kw_only=True)

    kind = reduces_to = "regression"
    several_targets = predicts_quantity = True
    link: ClassVar[Link] = "identity"
    loss_metric = "rmse"
    prediction_word, coefficient_unit, importance_unit = "prediction", "Change in the prediction", "Fall in R²"
    model_names: ClassVar[Mapping[str, str]] = {
        "linear": "ridge regression",
        "svm": "support vector regression",
    }

    @classmethod
    def read(cls, frame: pd.DataFrame, request: TargetRequest) -> Targets:
        if request.positive is not None:
            raise UserError(f"dataset.positive names a class, but this task is {cls.kind}.")
        values = cls(request.targets).clean(frame)
        distinct = values.nunique()
        if (distinct < 2).all():
            raise UserError(f"The target '{distinct.index[0]}' has one value only, so there is nothing to predict.")
        notes: tuple[str, ...] = ()
        if request.kind is None and len(distinct) == 1 and distinct.iloc[0] <= min(12, len(values) / 2):
            notes = (f"'{distinct.index[0]}' is taken as a quantity. For classes, set dataset.task=multiclass.",)
        return Targets(cls(request.targets), values, notes)

    def clean(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame[list(self.targets)].apply(as_numbers).astype(float).replace([np.inf, -np.inf], np.nan)

    def y(self, frame: pd.DataFrame) -> Floats:
        return np.asarray(frame[list(self.targets)].to_numpy(dtype=float, na_value=np.nan))

    def fit(self, rows: TrainingSet, y: Floats, after: Postprocess, *, rescaled: bool) -> list[TargetEstimator]:
        from foldbook.predictors.estimators import fit_regressors

        loss = after.loss(rows.metric, rescaled=rescaled)
        return fit_regressors(rows, y, loss=loss, curves=after.curves, linear_start=after.linear_start)

    def predict(self, heads: Sequence[TargetEstimator], X: Any) -> Predictions:
        if not all(hasattr(head.estimator, "predict_std") for head in heads):
            return Predictions(np.hstack([head.predict(X) for head in heads]))
        values, stds = zip(*(head.predict_with_std(X) for head in heads), strict=True)
        return Predictions(np.hstack(values), std=np.column_stack(stds))

    def floored(self, y: Floats) -> Self:
        return replace(self, from_zero=tuple(compress(self.targets, ~np.logical_or.reduce(y < 0))))

    @property
    def never_negative(self) -> tuple[str, ...]:
        return self.from_zero

    def bounded(self, values: Floats, *, rescaled: bool) -> Floats:
        return np.maximum(values, np.where(np.isin(self.targets, self.never_negative), 0, -np.inf))

    def from_outputs(self, outputs: Floats) -> Predictions:
        return Predictions(outputs)

    def unknown(self, rows: int) -> Predictions:
        values, std = np.full((2, rows, len(self.targets)), np.nan)
        return Predictions(values, std=std)

    def perfect(self, y: Floats) -> Predictions:
        return Predictions(np.nan_to_num(y), std=np.ones_like(y))

    def blend_loss(self, outputs: Floats, y: Floats, metric: str) -> BlendLoss:
        """Squared errors, or absolute ones under a metric that the mean does not minimise."""
        errors, known, power = outputs - y, ~np.isnan(y), 1 if metric in LOSSES else 2
        # Each target counts in units of the best member's error on it.
        sizes = np.nansum(np.abs(errors) ** power, axis=1).min(axis=0)
        sizes = (sizes / np.maximum(1, known.sum(axis=0))) ** (1 / power)

        def loss(mixed: Floats) -> tuple[Floats, Floats]:
            if power == 2:
                return np.square(mixed) / 2, mixed
            smooth = np.sqrt(np.square(mixed) + 1e-4)
            return smooth, mixed / smooth

        return (errors / np.where(sizes > 0, sizes, 1e-12))[:, known], loss

    def prediction_columns(self, predictions: Predictions) -> dict[str, Any]:
        values = predictions.values.ravel()
        if predictions.std is None:
            return {"prediction": values}
        std = predictions.std.ravel()
        low = np.minimum(values, self.bounded(predictions.values - Z95 * predictions.std, rescaled=False).ravel())
        return {"prediction": values, "low": low, "high": values + Z95 * std, "std": std}

    def truth_columns(self, y: Floats) -> dict[str, Any]:
        return {"truth": y.ravel()}

    def scored(self, table: pd.DataFrame) -> Scored:
        truth, prediction = (np.asarray(table[name], dtype=float) for name in ("truth", "prediction"))
        std = table["std"].to_numpy() if "std" in table else None
        return Scored.of(table, self.targets, truth, prediction, std=std)

    def predicted_outcomes(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.pivot_table("prediction", ["repeat", "fold", "row"], "target")

    @property
    def standard_metrics(self) -> Mapping[str, Metric]:
        return named_metrics("r2", "rmse", "mae", "rmsle", "mase", "smape", "smape_plus1", "coverage", "nlpd")

    @property
    def default_metric(self) -> str:
        """R² ranks several targets, because it gives each the same weight whatever its unit."""
        return "rmse" if len(self.targets) == 1 else "r2"

    def row_loss(self, y: Floats) -> Callable[[Predictions, Floats], Floats]:
        variances = np.nanvar(y, axis=0)
        return partial(_unexplained, np.where(variances > 0, variances, np.inf))

    def checks(self, result: Result) -> Iterator[Finding]:
        from foldbook.evaluation.checks import few_rows, narrow_intervals

        yield from few_rows(result.data)
        yield from narrow_intervals(result)

    def plots(self, evaluation: Evaluation, *, threshold: float) -> Iterator[Plot]:
        from foldbook.report.regression_plots import regression_plots
        from foldbook.report.run_plots import MOST_TARGETS

        table, shown = evaluation.table, self.targets[:MOST_TARGETS]
        first = table[table["repeat"] == table["repeat"].min()]
        for target in shown:
            if len(rows := first[first["target"] == target]):
                yield from regression_plots(rows, target, targets=len(shown))

    def report(self, result: Result, *, threshold: float) -> Iterable[Block]:
        from foldbook.report.forecast_plots import forecast_plots
        from foldbook.report.regression_plots import final_residual_plots
        from foldbook.report.run_plots import MOST_TARGETS
        from foldbook.report.subject_plots import held_out_subjects

        data, evaluation = result.data, result.evaluation
        plots = list(self.plots(evaluation, threshold=threshold))
        if data.forward:
            plots[:0] = forecast_plots(data, evaluation, result.baseline.evaluation, targets=MOST_TARGETS)
        if data.roles.horizon and data.repeats_subjects:
            plots += held_out_subjects(data, evaluation, result.outcome.predictor)
        if result.is_least_squares:
            plots += final_residual_plots(data, result.outcome.predictor, targets=MOST_TARGETS)
        # The residuals of the final fit take the place of the held-out ones.
        return {plot.title: plot for plot in plots}.values()

    def describe(self, y: Floats) -> str:
        return some(self.targets)


def _unexplained(variances: Floats, predictions: Predictions, y: Floats) -> Floats:
    return np.asarray(np.nanmean(np.square(predictions.values - y) / variances, axis=1))
