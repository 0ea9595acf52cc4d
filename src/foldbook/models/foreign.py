"""Any scikit-learn estimator as a model."""

from collections.abc import Mapping
from typing import Any

from sklearn.utils import get_tags

from foldbook.core.errors import UserError
from foldbook.core.matrix import Inputs
from foldbook.core.settings import call_with
from foldbook.core.task import TaskKind
from foldbook.models.calibration import Calibrated
from foldbook.models.context import Capabilities, Context


def _construct(maker: Any, parameters: Mapping[str, Any]) -> Any:
    try:
        estimator = call_with(maker, parameters, where="model")
    except TypeError as error:
        raise UserError(f"model._target_: {error}") from error
    if not (hasattr(estimator, "__sklearn_tags__") and hasattr(estimator, "predict")):
        raise UserError(f"model._target_: {type(estimator).__name__} is not a scikit-learn classifier or regressor.")
    return estimator


def capabilities_of(maker: Any, parameters: Mapping[str, Any]) -> Capabilities:
    tags = get_tags(_construct(maker, parameters))
    tasks: tuple[TaskKind, ...] = ("regression",) if tags.estimator_type == "regressor" else ()
    if tags.estimator_type == "classifier":
        tasks = ("binary", "multiclass") if tags.classifier_tags.multi_class else ("binary",)
    takes = tags.input_tags
    # Trees take missing values or a sparse matrix, but not both at once.
    inputs = Inputs(takes.allow_nan, sparse=takes.sparse and not takes.allow_nan, unscaled=takes.positive_only)
    return Capabilities(inputs, tasks)


def build_foreign(maker: Any, parameters: Mapping[str, Any], context: Context) -> Any:
    estimator = _construct(maker, parameters)
    unseeded = [
        name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
    ]
    estimator.set_params(**dict.fromkeys(unseeded, context.seed))
    if context.classifies and not hasattr(estimator, "predict_proba"):
        return Calibrated(estimator, context.splits(3))
    return estimator
