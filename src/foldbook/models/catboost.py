"""CatBoost."""

import inspect
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import catboost as cb
import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Split
from foldbook.core.matrix import varies
from foldbook.core.task import TaskKind
from foldbook.models.boosting import Booster
from foldbook.models.context import Context, takes

_SYNONYMS = {
    "n_estimators": "iterations",
    "num_boost_round": "iterations",
    "num_trees": "iterations",
    "max_depth": "depth",
    "eta": "learning_rate",
    "reg_lambda": "l2_leaf_reg",
    "colsample_bylevel": "rsm",
    "max_bin": "border_count",
    "objective": "loss_function",
    "random_state": "random_seed",
}


def _parameter_names(kind: TaskKind) -> list[str]:
    return list(inspect.signature(cb.CatBoostRegressor if kind == "regression" else cb.CatBoostClassifier).parameters)


class CatBoost(Booster):
    def _pool(self, X: Any, y: Any = None) -> Any:
        if self.categories:
            # CatBoost takes a category as integers, and never as missing.
            X = pd.DataFrame(X).fillna(dict.fromkeys(self.categories, -1)).astype(dict.fromkeys(self.categories, int))
        return cb.Pool(X, y, cat_features=self.categories, thread_count=self.parameters["thread_count"])

    @property
    def _callbacks(self) -> list[Any] | None:
        return [SimpleNamespace(after_iteration=lambda _: not self._out_of_time())] if self.seconds else None

    def _stop_early(self, X: Any, y: Any, splits: Sequence[Split]) -> dict[str, list[float]]:
        train, test = splits[0]
        self.booster = cb.CatBoost(self.parameters | {"iterations": self.rounds})
        held = self._pool(X[test], y[test])
        self.booster.fit(
            self._pool(X[train], y[train]),
            eval_set=held,
            early_stopping_rounds=self.patience,
            callbacks=self._callbacks,
        )
        history = self.booster.get_evals_result()
        loss = next(iter(history["learn"]))
        return {"training": history["learn"][loss], "validation": history["validation"][loss]}

    def _fit_rounds(self, X: Any, y: Any) -> None:
        self.booster = cb.CatBoost(self.parameters | {"iterations": self.rounds})
        self.booster.fit(self._pool(X, y), callbacks=self._callbacks)

    def fit(self, X: Any, y: Any) -> Any:
        # CatBoost refuses training rows whose features or targets are all alike.
        self.splits = [(train, test) for train, test in self.splits if varies(X[train]) and varies(y[train])]
        if self.parameters["loss_function"] == "MultiRMSE" and np.isnan(y).any():
            self.parameters["loss_function"] = "MultiRMSEWithMissingValues"
        return super().fit(X, y)

    @property
    def feature_importances_(self) -> Floats:
        return np.asarray(self.booster.get_feature_importance(thread_count=1))

    def _predict(self, X: Any) -> Floats:
        kind = "Probability" if self.classifies else "RawFormulaVal"
        return np.asarray(self.booster.predict(self._pool(X), kind, thread_count=self.parameters["thread_count"]))


@takes(missing=True, categories=True, unscaled=True, passes_on=_parameter_names, missing_targets=True)
def catboost(
    context: Context, *, patience: int | None = 60, quick: bool = False, seconds: float | None = None, **parameters: Any
) -> CatBoost:
    """Takes any of CatBoost's parameters. One that is None follows the size of the data."""
    rows, width = context.rows, len(context.features)
    regression = "MultiRMSE" if context.outputs > 1 else "RMSE"
    defaults: dict[str, Any] = {
        "loss_function": {"binary": "Logloss", "multiclass": "MultiClass", "regression": regression}[context.kind],
        "iterations": 600 if rows < 2000 else 1500,
        "learning_rate": 0.05 if rows < 2000 else 0.09 if rows < 50_000 else 0.15,
        "depth": 6 if rows < 10_000 else 7,
        # Noisier splits smooth the fit where rows are few.
        "random_strength": 5 if rows < 2000 else 1,
        "border_count": 32 if rows < 2000 else 254,
        "rsm": 1.0 if width < 20 else float(np.clip(100 / width, 0.03, 0.3 if rows < 2000 else 0.5)),
        "boosting_type": "Plain",
        # Statistics of combined categories cost several times the rest of the fit.
        "one_hot_max_size": 65,
        "random_seed": context.seed,
        "thread_count": context.threads,
        "allow_writing_files": False,
        "logging_level": "Silent",
    }
    if context.classifies:
        defaults["leaf_estimation_iterations"] = 1 if context.kind == "multiclass" else 3
    given = {_SYNONYMS.get(name, name): value for name, value in parameters.items() if value is not None}
    chosen = defaults | given
    chosen.pop("verbose", None)
    rounds = chosen.pop("iterations")
    patience = chosen.pop("early_stopping_rounds", patience)
    return CatBoost(context, chosen, rounds=rounds, patience=patience, splits=1, quick=quick, seconds=seconds)
