"""The metrics by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, some
from foldbook.core.settings import require_choice
from foldbook.core.task import Task
from foldbook.metrics import agreement, classification, ranking, regression, survival
from foldbook.metrics.estimate import Estimate, Scored, Undefined
from foldbook.metrics.jackknife import jackknifed


@dataclass(frozen=True)
class Metric:
    """`range` decides the scale on which an interval is symmetric; `top` bounds a loss from above.

    A metric with an `error_power` is the root of the mean of that power of the errors. `quick` gives only the value
    of a user's function, without the slow jackknife. A metric with an `ideal` can be too high or too low.
    """

    name: str
    label: str
    compute: Callable[[Scored], Estimate]
    higher_is_better: bool
    range: Literal["share", "positive", "up_to_one", "any"]
    top: float = float("inf")
    needs_std: bool = False
    error_power: int | None = None
    quick: Callable[[Scored], float] | None = None
    needs_threshold: bool = False
    ideal: float | None = None
    needs_past: bool = False

    @classmethod
    def of_function(
        cls,
        function: Callable[[Floats, Floats], float],
        *,
        higher_is_better: bool,
        probabilities: bool = False,
        name: str = "",
    ) -> Self:
        """From a plain function of the truth and the prediction, with an interval from the grouped jackknife.

        Classes are passed as codes. With `probabilities`, the prediction is the positive class's probability, or
        a column for each class if there are more than two. Weighted rows add the keyword `sample_weight`.
        """
        name = name or getattr(function, "__name__", "metric")
        quick = partial(_of_function, function, name, probabilities)
        return cls.of_rows(quick, name, higher_is_better=higher_is_better)

    @classmethod
    def of_rows(cls, quick: Callable[[Scored], float], name: str, *, higher_is_better: bool) -> Self:
        return cls(name, name, partial(jackknifed, quick), higher_is_better, "any", quick=quick)

    def value(self, repeats: Iterable[Scored]) -> float | None:
        """The mean over repeats, without an interval; None where it does not exist."""
        try:
            value = float(np.mean([self.quick(rows) if self.quick else self.compute(rows).value for rows in repeats]))
        except Undefined:
            return None
        return value if np.isfinite(value) else None

    def loss(self, value: float) -> float:
        """The value turned so that lower is better."""
        return -value if self.higher_is_better else value


def _of_function(function: Callable[[Floats, Floats], float], name: str, probabilities: bool, rows: Scored) -> float:
    prediction = classification.probabilities(rows) if probabilities else rows.prediction
    weights = {} if rows.weight is None else {"sample_weight": rows.weight}
    try:
        return float(function(rows.truth, prediction[:, 1] if prediction.shape[1:] == (2,) else prediction, **weights))
    except (ValueError, ArithmeticError) as error:
        raise Undefined(f"{name} failed: {error}") from error


METRICS = {
    metric.name: metric
    for metric in (
        Metric("auc", "AUC", ranking.auc, True, "share"),
        Metric("average_precision", "Average precision", ranking.average_precision, True, "share"),
        Metric("log_loss", "Log loss", classification.log_loss, False, "positive"),
        Metric("brier", "Brier score", classification.brier, False, "positive", top=2),
        Metric("accuracy", "Accuracy", classification.accuracy, True, "share"),
        Metric("balanced_accuracy", "Balanced accuracy", classification.balanced_accuracy, True, "share"),
        Metric("mcc", "MCC", classification.mcc, True, "up_to_one"),
        Metric("f1", "F1", classification.f1, True, "share"),
        *(
            Metric(name, name.title(), partial(classification.recall, code=code), True, "share", needs_threshold=True)
            for code, name in ((1, "sensitivity"), (0, "specificity"))
        ),
        Metric("kappa", "Weighted kappa", agreement.kappa, True, "up_to_one"),
        Metric("r2", "R²", regression.r2, True, "up_to_one"),
        Metric("rmse", "RMSE", regression.rmse, False, "positive", error_power=2),
        Metric("mae", "MAE", regression.mae, False, "positive", error_power=1),
        Metric("mase", "MASE", regression.mase, False, "positive", needs_past=True),
        Metric("rmsle", "RMSLE", regression.rmsle, False, "positive"),
        Metric("poisson_deviance", "Poisson deviance", regression.poisson_deviance, False, "positive"),
        Metric("smape", "SMAPE", regression.smape, False, "positive", top=200),
        Metric("smape_plus1", "SMAPE+1", regression.smape_plus1, False, "positive", top=200),
        Metric("coverage", "Coverage", regression.coverage, True, "share", needs_std=True),
        Metric("c_index", "Concordance", survival.c_index, True, "share"),
        Metric("integrated_brier", "Integrated Brier score", survival.integrated_brier, False, "positive", top=1),
        Metric("nlpd", "NLPD", regression.nlpd, False, "any", needs_std=True),
    )
}


def named_metrics(*wanted: str | Metric) -> dict[str, Metric]:
    """A task's metrics. It may give its own way to compute one, as the AUC under censoring."""
    metrics = (METRICS[each] if isinstance(each, str) else each for each in wanted)
    return {metric.name: metric for metric in metrics}


def label_of(name: str) -> str:
    """A user's own metric goes by its name."""
    return METRICS[name].label if name in METRICS else name


def require_metric(name: str, task: Task) -> None:
    require_choice(name, {**METRICS, **task.metrics}, setting="metric")
    if name in METRICS and METRICS[name].needs_threshold:
        raise UserError(
            f"metric={name} would reward predicting one class for every row. To aim for it, set postprocess.{name}=0.9."
        )
    if name in task.metrics and task.metrics[name].ideal is not None:
        raise UserError(
            f"metric={name} can be too high or too low, so it cannot rank models. Use metric={task.loss_metric}."
        )
    if name not in task.metrics:
        always = (metric.name for metric in task.metrics.values() if not (metric.needs_std or metric.needs_threshold))
        choices = some(always, most=10)
        raise UserError(f"metric={name} does not apply to a {task.kind} task. Choose from {choices}.")
