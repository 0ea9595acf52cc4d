"""Random forests."""

from typing import Any

from sklearn import ensemble

from foldbook.core.task import TaskKind
from foldbook.models.context import Context, takes

_ROWS_PER_TREE = 20_000


def _forest_class(kind: TaskKind, *, extra: bool = False) -> Any:
    family = "ExtraTrees" if extra else "RandomForest"
    return getattr(ensemble, family + ("Regressor" if kind == "regression" else "Classifier"))


@takes(unscaled=True, passes_on=lambda kind: _forest_class(kind)().get_params())
def forest(context: Context, *, extra_trees: bool = False, quick: bool = False, **parameters: Any) -> Any:
    """A parameter that is None follows the size of the data. A `quick` fit grows a third of the usual trees."""
    large = context.rows > _ROWS_PER_TREE
    defaults = {
        "n_estimators": (300 if context.rows < 5000 else 150) // (3 if quick else 1),
        # A few rows to a leaf give probabilities that are not all 0 or 1.
        "min_samples_leaf": 3 if context.kind == "binary" or large else 1,
        "max_features": "sqrt" if context.classifies else 0.5 if len(context.features) < 100 else 0.2,
        "random_state": context.seed,
        "n_jobs": 1,
    }
    if large and not extra_trees and parameters.get("bootstrap", True):
        defaults["max_samples"] = max(_ROWS_PER_TREE, context.rows // 10)
    chosen = {name: value for name, value in parameters.items() if value is not None}
    return _forest_class(context.kind, extra=extra_trees)(**defaults | chosen)
