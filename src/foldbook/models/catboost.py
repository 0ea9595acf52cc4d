"""CatBoost."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import catboost as cb
import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Split
from foldbook.core.matrix import varies
from foldbook.core.weights import weights_at
from foldbook.models import catboost_parameters as known
from foldbook.models.boosting import Booster
from foldbook.models.context import Capabilities, Context, takes


class CatBoost(Booster):
    @property
    def _loss(self) -> str:
        return known.bare(self.parameters["loss_function"])

    def _origin(self, y: Any) -> Floats:
        if self._loss in known.FROM_ZERO:
            return np.asarray(np.median(y))
        return super()._origin(y) if self._loss in known.OF_RESIDUALS else np.zeros(())

    def _pool(self, X: Any, y: Any = None, weights: Floats | None = None) -> Any:
        if self.categories:
            # CatBoost takes a category as integers, and never as missing.
            X = pd.DataFrame(X).fillna(dict.fromkeys(self.categories, -1)).astype(dict.fromkeys(self.categories, int))
        threads = self.parameters["thread_count"]
        return cb.Pool(X, y, weight=weights, cat_features=self.categories, thread_count=threads)

    def _train(self, X: Any, y: Any, weights: Floats | None, split: Split | None = None) -> None:
        # CatBoost starts a logarithm at 0, and from there overshoots large targets.
        unit = float(y.mean()) if self._loss in known.OF_LOGARITHMS and y.mean() > 0 else 1
        y = y if unit == 1 else y / unit
        parts = [(X[rows], y[rows], weights_at(weights, rows)) for rows in split] if split else [(X, y, weights)]
        train, *held = [self._pool(*part) for part in parts]
        stopping = {"eval_set": held[0], "early_stopping_rounds": self.patience} if held else {}
        self.booster = cb.CatBoost(self.parameters | {"iterations": self.rounds})
        self.booster.fit(train, callbacks=self._callbacks, **stopping)
        if unit != 1:
            self.booster.set_scale_and_bias(1, np.log(unit))

    @property
    def _callbacks(self) -> list[Any] | None:
        return [SimpleNamespace(after_iteration=lambda _: not self._out_of_time())] if self.seconds else None

    def _stop_early(self, X: Any, y: Any, weights: Floats | None, splits: Sequence[Split]) -> dict[str, list[float]]:
        self._train(X, y, weights, splits[0])
        history, metric = self.booster.get_evals_result(), self.parameters.get("eval_metric")
        sign = -1 if metric and cb.core.is_maximizable_metric(metric) else 1
        # CatBoost respells a metric's options, and may report it both with and without weights.
        best, held = self.booster.get_best_iteration(), history["validation"]
        names = [name for name in held if known.bare(name) == known.bare(metric)] or list(held)
        name = max(names, key=lambda each: bool(np.argmin(sign * np.array(held[each])) == best))
        parts = {"training": history["learn"], "validation": history["validation"]}
        return {part: [sign * value for value in scores[name]] for part, scores in parts.items() if name in scores}

    def _fit_rounds(self, X: Any, y: Any, weights: Floats | None) -> None:
        self._train(X, y, weights)

    def fit(self, X: Any, y: Any, sample_weight: Floats | None = None) -> Any:
        # CatBoost refuses training rows whose features or targets are all alike.
        self.splits = [(train, test) for train, test in self.splits if varies(X[train]) and varies(y[train])]
        if self.parameters["loss_function"] == "MultiRMSE" and np.isnan(y).any():
            self.parameters["loss_function"] = "MultiRMSEWithMissingValues"
        return super().fit(X, y, sample_weight)

    @property
    def feature_importances_(self) -> Floats:
        return np.asarray(self.booster.get_feature_importance(thread_count=1))

    def _shapley_values(self, X: Any) -> Floats:
        return np.asarray(self.booster.get_feature_importance(self._pool(X), type="ShapValues"))

    def _predict(self, X: Any) -> Floats:
        kind = "Probability" if self.classifies else "RawFormulaVal"
        values = np.asarray(self.booster.predict(self._pool(X), kind, thread_count=self.parameters["thread_count"]))
        if self._loss == "RMSEWithUncertainty":
            return values[:, 0]
        return np.exp(values) if self._loss in known.OF_LOGARITHMS else values


@takes(
    missing=True,
    categories=True,
    unscaled=True,
    tasks=(*Capabilities.tasks, "count"),
    missing_targets=True,
    passes_on=lambda kind: known.main_names(),
    aliases=known.main_names,
    unused=known.unused,
)
def catboost(
    context: Context, *, patience: int | None = 60, quick: bool = False, seconds: float | None = None, **parameters: Any
) -> CatBoost:
    """Takes any of CatBoost's parameters. One that is None follows the size of the data."""
    rows, width = context.rows, len(context.features)
    regression = "MultiRMSE" if context.outputs > 1 else "RMSE"
    losses = {"binary": "Logloss", "multiclass": "MultiClass", "regression": regression, "count": "Poisson"}
    defaults: dict[str, Any] = {
        "loss_function": losses[context.kind],
        "iterations": int(np.interp(rows, [1000, 3000], [600, 1500])),
        "learning_rate": round(float(np.interp(rows, [1000, 20_000, 70_000], [0.08, 0.09, 0.15])), 3),
        "depth": 6 if rows < 10_000 else 7,
        "border_count": int(np.clip(rows // 20, 24, 254)),
        # An interaction needs its columns together, so only wide tables are sampled.
        "rsm": round(float(np.clip(np.sqrt(20 / width), 0.1, 1)), 2),
        "boosting_type": "Plain",
        # Statistics of combined categories cost several times the rest of the fit.
        "one_hot_max_size": 65,
        "random_seed": context.seed,
        "thread_count": context.threads,
        "allow_writing_files": False,
    }
    if context.classifies:
        defaults["leaf_estimation_iterations"] = 1 if context.kind == "multiclass" else 3
    if not {"verbose", "silent"} & set(parameters):
        defaults["logging_level"] = "Silent"
    # Each belongs to one way of drawing rows, and CatBoost may ignore it under its default way.
    for name, way in (("subsample", "MVS"), ("mvs_reg", "MVS"), ("bagging_temperature", "Bayesian")):
        if name in parameters:
            defaults["bootstrap_type"] = way
    chosen = defaults | parameters
    if (weights := chosen.pop("class_weight", None)) is not None:
        chosen |= {"auto_class_weights": "Balanced"} if weights == "balanced" else {"class_weights": weights}
    rounds = chosen.pop("iterations")
    return CatBoost(context, chosen, rounds=rounds, patience=patience, splits=1, quick=quick, seconds=seconds)
