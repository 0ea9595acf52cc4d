"""LightGBM."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from foldbook.core.arrays import Floats, Split
from foldbook.core.errors import UserError
from foldbook.core.matrix import dense
from foldbook.core.settings import require_whole
from foldbook.models import lightgbm_parameters as known
from foldbook.models.boosting import Booster
from foldbook.models.context import Capabilities, Context, takes
from foldbook.models.damping import Damping
from foldbook.models.lightgbm_library import lgb
from foldbook.models.weighting import with_class_weights

_MANY_ROWS = 100_000
# More rows than this find an interaction before they overfit.
_MOST_ROWS_TO_DAMP = 10_000
# A damped fit looks this many times its patience ahead, for a signal that comes late.
_PATIENCES_AT_LEAST = 3
# Many rows go on giving gains, too small to matter, for thousands of rounds.
_ROUNDS_TO_GAIN, _SHARE_OF_THE_LOSS, _SHARE_OF_THE_GAINS = 12, 0.002, 0.005


def _loss_after_a_round(booster: Any) -> float:
    booster.update()
    if not (scores := booster.eval_valid()):
        raise UserError(f"model.metric: LightGBM has no metric '{booster.params.get('metric')}'.")
    _, name, value, higher_is_better = scores[0][:4]
    # LightGBM 4.7 takes R² for a loss.
    return float(-value if higher_is_better or name == "r2" else value)


def _predictions_after_a_round(booster: Any) -> Floats:
    """For the held-out rows. LightGBM keeps them up to date, but shows them only to a metric."""
    found: list[Floats] = []

    def keep(predictions: Floats, table: Any) -> list[Any]:
        found.append(predictions)
        return []

    booster.update()
    booster.eval_valid(keep)
    return found[0]


def _scale(booster: Any, factor: float, centre: Floats) -> None:
    """Makes the scores `centre + factor * (score - centre)`. The first tree of each output holds its start."""
    # The text is several times quicker to get than `dump_model`.
    for tree, values in enumerate(re.findall(r"^leaf_value=(.*)", booster.model_to_string(), re.MULTILINE)):
        shift = (1 - factor) * centre[tree] if tree < len(centre) else 0
        for leaf, value in enumerate(values.split()):
            booster.set_leaf_output(tree, leaf, factor * float(value) + shift)


def _has_stalled(losses: Sequence[float]) -> bool:
    """Whether the last rounds gained little, both beside the loss and beside what the earlier ones gained."""
    if len(losses) <= _ROUNDS_TO_GAIN:
        return False
    least = min(_SHARE_OF_THE_LOSS * abs(losses[-1]), _SHARE_OF_THE_GAINS * (losses[0] - losses[-1]))
    return losses[-1 - _ROUNDS_TO_GAIN] - losses[-1] < least


class LightGBM(Booster):
    def fit(self, X: Any, y: Any, sample_weight: Floats | None = None) -> Self:
        self._damped: tuple[float, Floats] | None = None
        super().fit(X, y, sample_weight)
        if damped := vars(self).pop("_damped"):
            _scale(self.booster, *damped)
        return self

    def _origin(self, y: Any) -> Floats:
        if self.parameters["objective"] not in known.OF_RESIDUALS or self.parameters.get("reg_sqrt"):
            return np.zeros(())
        # DART keeps the mean in its first tree, which it then drops and shrinks like any other.
        return np.asarray(y.mean()) if known.boosting_of(self.parameters) == "dart" else super()._origin(y)

    @property
    def _native(self) -> dict[str, Any]:
        return {name: value for name, value in self.parameters.items() if name != "class_weight"}

    def _table(self, X: Any, y: Any, weights: Floats | None) -> Any:
        by_class = self.parameters.get("class_weight")
        weights = with_class_weights(by_class, y, weights) if by_class else weights
        return lgb.Dataset(X, y, weight=weights, categorical_feature=self.categories, params=self._native)

    def _stop_early(self, X: Any, y: Any, weights: Floats | None, splits: Sequence[Split]) -> dict[str, list[float]]:
        """As `lightgbm.cv` does, whose bookkeeping costs more than the trees of a small table."""
        table, boosters, damping = self._table(X, y, weights).construct(), [], None
        if len(y) <= _MOST_ROWS_TO_DAMP and known.has_plain_loss(self.parameters):
            # A subset has its rows in order.
            held = np.concatenate([np.sort(test) for _, test in splits])
            damping = Damping(y, weights, held, classifies=self.classifies)
        for train, test in splits:
            booster = lgb.Booster(self._native | ({"metric": "none"} if damping else {}), table.subset(train))
            boosters.append(booster.add_valid(table.subset(test), "held"))
        losses: list[float] = []
        best, least_gain, patience = 0, self.parameters.get("early_stopping_min_delta", 0), self.patience or 0
        least = _PATIENCES_AT_LEAST * patience if damping else 0
        while len(losses) < min(self.rounds, max(least, best + 1 + patience)):
            if damping:
                losses.append(damping.loss(np.concatenate([_predictions_after_a_round(each) for each in boosters])))
            else:
                losses.append(sum(map(_loss_after_a_round, boosters)) / len(boosters))
            best = len(losses) - 1 if losses[-1] < losses[best] - least_gain else best
            if self._out_of_time() or (len(y) > _MANY_ROWS and _has_stalled(losses)):
                break
        if damping and damping.factors[best] < 1:
            self._damped = damping.factors[best], damping.centre
        self.booster = boosters[0].free_dataset()
        self.booster.best_iteration = best + 1
        return {"validation": losses[: best + 1]}

    def _fit_rounds(self, X: Any, y: Any, weights: Floats | None) -> None:
        self.booster = lgb.train(self._native, self._table(X, y, weights), self.rounds, callbacks=[self._watch_clock])

    def _watch_clock(self, progress: Any) -> None:
        if self._out_of_time():
            raise lgb.EarlyStopException(progress.iteration, [])

    @property
    def feature_importances_(self) -> Floats:
        return np.asarray(self.booster.feature_importance("gain"))

    def _shapley_values(self, X: Any) -> Floats:
        found = self.booster.predict(X, pred_contrib=True, num_threads=0)
        parts = found if isinstance(found, list) else [found]
        return np.hstack([dense(each) for each in parts])

    def _predict(self, X: Any) -> Floats:
        # 0 is OpenMP's own limit: every core, except inside a pool of fits.
        threads = 0 if X.shape[0] >= _MANY_ROWS else self.parameters["num_threads"]
        return np.asarray(self.booster.predict(X, num_threads=threads))


@takes(
    missing=True,
    categories=True,
    sparse=True,
    unscaled=True,
    tasks=(*Capabilities.tasks, "count"),
    passes_on=lambda kind: known.main_names(),
    aliases=known.main_names,
    unused=known.unused,
)
def lightgbm(
    context: Context,
    *,
    patience: int | None = known.PATIENCE,
    stopping_splits: int | None = None,
    quick: bool = False,
    seconds: float | None = None,
    **parameters: Any,
) -> LightGBM:
    """Takes any of LightGBM's parameters. One that is None follows the size of the data."""
    rows, width = context.rows, len(context.features)
    # Many rows do not overfit, and drawing some of them costs more time than it saves.
    many = rows > _MANY_ROWS
    objective = known.objective_of(parameters, context.kind)
    # A forest needs its trees to differ, and GOSS draws its own rows.
    bags = (not many or known.boosting_of(parameters) == "rf") and not known.samples_by_gradient(parameters)
    defaults: dict[str, Any] = {
        "num_class": context.outputs if objective in known.OF_SEVERAL_CLASSES else 1,
        "num_iterations": 2000,
        "learning_rate": 0.2 if many else round(float(np.interp(rows, [20_000, _MANY_ROWS], [0.07, 0.15])), 3),
        "num_leaves": int(np.clip(np.sqrt(rows) / 2.5, 14, 96)),
        "min_data_in_leaf": int(np.clip(np.sqrt(rows) / 2.5, 2, 20)),
        "min_data_in_bin": 3 if rows > 100 else 1,
        "feature_fraction": 1.0 if many and width < 20 else _share_of_columns(rows, width),
        "bagging_fraction": 0.8 if bags and rows > 20 else 1.0,
        "bagging_freq": 1,
        "lambda_l2": 1.0,
        "max_bin": int(np.clip(rows // 16, 63, 255)),
        "extra_trees": False,
        "min_data_per_group": int(np.clip(rows // 40, 2, 100)),
        # The library's 10 outweighs the few rows of a category in a small table, so that no tree uses it.
        "cat_l2": round(float(np.clip(rows / 200, 1, 10)), 1),
        "seed": context.seed,
        "num_threads": context.threads,
        "deterministic": True,
        "force_col_wise": not parameters.get("force_row_wise"),
        "verbosity": -1,
    }
    chosen: dict[str, Any] = defaults | parameters | {"objective": objective}
    rounds = chosen.pop("num_iterations")
    # A forest only gains from more trees, and DART's loss jumps whenever it drops one.
    patience = patience if known.boosting_of(parameters) == "gbdt" else None
    if stopping_splits is None:
        # Few rows need several splits to choose the rounds by; among many columns, each costs too much.
        stopping_splits = int(min(np.ceil(np.sqrt(1500 / max(rows, 3 * width))), 3))
    require_whole(stopping_splits, least=1, setting="model.stopping_splits")
    return LightGBM(
        context,
        chosen,
        rounds=rounds,
        patience=patience,
        splits=stopping_splits,
        quick=quick,
        seconds=seconds,
    )


def _share_of_columns(rows: int, width: int) -> float:
    """For each tree. An interaction needs its columns together, but a large table has trees to spare and no time."""
    share = 0.85 * (20_000 / (rows * width)) ** 0.2
    return round(float(np.clip(share, np.clip(10 / width, 0.4, 0.7), 0.85)), 2)
