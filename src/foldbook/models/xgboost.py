"""XGBoost, which is an optional extra."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from foldbook.core.arrays import Floats, Split
from foldbook.core.extras import modules_of, require_extra
from foldbook.core.settings import require_whole
from foldbook.core.task import TaskKind
from foldbook.models.boosting import Booster
from foldbook.models.context import Capabilities, Context, takes

_OBJECTIVES = {
    "binary": "binary:logistic",
    "multiclass": "multi:softprob",
    "regression": "reg:squarederror",
    "count": "count:poisson",
}
_PARAMETERS = (
    *("learning_rate", "max_depth", "max_leaves", "grow_policy", "max_bin", "min_child_weight", "gamma"),
    *("subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode", "reg_alpha", "reg_lambda"),
    *("max_delta_step", "num_parallel_tree", "max_cat_to_onehot", "max_cat_threshold", "device"),
    *("monotone_constraints", "interaction_constraints"),
)
_ALIASES = {"eta": "learning_rate", "lambda": "reg_lambda", "alpha": "reg_alpha", "min_split_loss": "gamma"}


class XGBoost(Booster):
    """It keeps its trees in XGBoost's own format, which later versions read. A pickled booster is not."""

    imports = modules_of("xgboost")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_booster"}

    @cached_property
    def _booster(self) -> Any:
        return _library().Booster({"nthread": self.parameters["nthread"]}, model_file=bytearray(self.trees))

    def _origin(self, y: Any) -> Floats:
        return super()._origin(y) if self.parameters["objective"] == _OBJECTIVES["regression"] else np.zeros(())

    def _table(self, X: Any, y: Any = None, weights: Floats | None = None) -> Any:
        kinds = np.where(np.isin(np.arange(X.shape[1]), self.categories), "c", "q").tolist()
        threads = self.parameters["nthread"]
        return _library().DMatrix(X, y, weight=weights, feature_types=kinds, enable_categorical=True, nthread=threads)

    def _stop_early(self, X: Any, y: Any, weights: Floats | None, splits: Sequence[Split]) -> dict[str, list[float]]:
        table = self._table(X, y, weights)
        parts = [(table.slice(train), table.slice(test)) for train, test in splits]
        boosters = [_library().Booster(self.parameters, tables) for tables in parts]
        losses: list[float] = []
        best = 0
        while len(losses) < min(self.rounds, best + 1 + (self.patience or 0)):
            scores = [_next_loss(each, *tables, len(losses)) for each, tables in zip(boosters, parts, strict=True)]
            losses.append(float(np.mean(scores)))
            best = len(losses) - 1 if losses[-1] < losses[best] else best
            if self._out_of_time():
                break
        self.trees = bytes(boosters[0][: best + 1].save_raw())
        return {"validation": losses[: best + 1]}

    def _fit_rounds(self, X: Any, y: Any, weights: Floats | None) -> None:
        table = self._table(X, y, weights)
        booster = _library().Booster(self.parameters, [table])
        for number in range(self.rounds):
            booster.update(table, number)
            if self._out_of_time():
                break
        self.trees = bytes(booster.save_raw())

    def _raw_scores(self, X: Any) -> Floats:
        return np.asarray(self._booster.predict(self._table(X), output_margin=True), dtype=float)

    def _predict(self, X: Any) -> Floats:
        # The library's own links work in 32 bits, where a probability near 1 loses its log odds.
        scores = self._raw_scores(X)
        if self.classifies:
            return np.asarray(special.expit(scores) if scores.ndim == 1 else special.softmax(scores, axis=1))
        return np.exp(scores) if self.parameters["objective"] == _OBJECTIVES["count"] else scores

    def _shapley_values(self, X: Any) -> Floats:
        values = np.asarray(self._booster.predict(self._table(X), pred_contribs=True), dtype=float)
        # The base takes up the rounding, so that the sum is the prediction.
        values[..., -1] += self._raw_scores(X) - values.sum(axis=-1)
        return values


def _next_loss(booster: Any, training: Any, held: Any, number: int) -> float:
    booster.update(training, number)
    return float(booster.eval(held).rpartition(":")[2])


def _library() -> Any:
    require_extra("xgboost", needed_by="model=xgboost")
    import xgboost

    return xgboost


def _passes_on(kind: TaskKind) -> list[str]:
    return [*_PARAMETERS, *_ALIASES, *["scale_pos_weight"] * (kind == "binary")]


def _aliases() -> Mapping[str, str]:
    return _ALIASES


@takes(
    missing=True,
    categories=True,
    unscaled=True,
    tasks=(*Capabilities.tasks, "count"),
    passes_on=_passes_on,
    aliases=_aliases,
    extra="xgboost",
)
def xgboost(
    context: Context,
    *,
    n_estimators: int = 2000,
    patience: int | None = 40,
    quick: bool = False,
    seconds: float | None = None,
    **parameters: Any,
) -> XGBoost:
    """See conf/model/xgboost.yaml."""
    require_whole(n_estimators, least=1, setting="model.n_estimators")
    if patience is not None:
        require_whole(patience, least=1, setting="model.patience")
    rows = context.rows
    chosen: dict[str, Any] = {
        "learning_rate": float(np.interp(rows, [20_000, 200_000], [0.05, 0.2])),
        "max_depth": int(np.clip(np.log2(rows) / 2, 2, 8)),
        # For classes this counts in units of p(1 - p), so the library's 1 would leave a tiny table without a split.
        "min_child_weight": min(1.0, rows / 200),
        "subsample": 0.8 if rows > 20 else 1.0,
        "colsample_bytree": 0.5 if len(context.features) >= 20 else 0.8 if len(context.features) >= 5 else 1.0,
        **parameters,
        "objective": _OBJECTIVES[context.kind],
        **({"num_class": context.outputs} if context.kind == "multiclass" else {}),
        "seed": context.seed,
        "nthread": context.threads,
    }
    if "monotone_constraints" in chosen:
        chosen["monotone_constraints"] = tuple(chosen["monotone_constraints"])
    if "interaction_constraints" in chosen:
        chosen["interaction_constraints"] = json.dumps(chosen["interaction_constraints"])
    splits = 3 if rows < 2000 else 1
    return XGBoost(context, chosen, rounds=n_estimators, patience=patience, splits=splits, quick=quick, seconds=seconds)
