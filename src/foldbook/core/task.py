"""What is predicted: the questions that other code asks of a task, and the table of the kinds that answer them.

Each kind is one file in `tasks/`. It may use any layer up to the report, so it is found by name, and imports what
is slow (models, checks, plots) inside the method that needs it.
"""

from __future__ import annotations

import pkgutil
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

    from foldbook.core.arrays import Floats, Ints, Mask
    from foldbook.core.findings import Finding
    from foldbook.core.predictions import Predictions
    from foldbook.data.roles.targets import TargetRequest, Targets
    from foldbook.evaluation.result import Result
    from foldbook.learners.blending.weights import BlendLoss
    from foldbook.metrics import Metric, Scored
    from foldbook.metrics.out_of_fold import Evaluation
    from foldbook.predictors.estimators import TargetEstimator
    from foldbook.predictors.postprocess import Postprocess
    from foldbook.predictors.training_set import TrainingSet
    from foldbook.report.figures import Plot
    from foldbook.report.page import Block

TaskKind: TypeAlias = str
Link: TypeAlias = Literal["identity", "log", "logit", "softmax"]
Label: TypeAlias = str | int | float | bool

KINDS: dict[TaskKind, str] = {
    "binary": "foldbook.tasks.binary.Binary",
    "multiclass": "foldbook.tasks.multiclass.Multiclass",
    "regression": "foldbook.tasks.regression.Regression",
    "survival": "foldbook.tasks.survival.Survival",
    "count": "foldbook.tasks.count.Count",
    "ordinal": "foldbook.tasks.ordinal.Ordinal",
    "multilabel": "foldbook.tasks.multilabel.Multilabel",
}
LEAST_PROBABILITY = 1e-6
"""A forest may say 0, which has no log odds."""


def task_type(kind: TaskKind) -> type[Task]:
    found: type[Task] = pkgutil.resolve_name(KINDS[kind])
    return found


def make_task(kind: TaskKind, stored: Mapping[str, Any]) -> Task:
    """From stored fields, in which JSON has made lists of tuples."""
    given: dict[str, Any] = {name: tuple(each) if isinstance(each, list) else each for name, each in stored.items()}
    return task_type(kind)(**given)


@dataclass(frozen=True)
class Task(metaclass=ABCMeta):
    """A kind of outcome, with what was learned on reading it. A kind may add fields that JSON can hold."""

    targets: tuple[str, ...]
    classes: tuple[Label, ...] = ()
    own_metric: Metric | None = field(default=None, compare=False, repr=False, kw_only=True)
    """A user's function to rank by. A saved model does not hold it."""

    kind: ClassVar[TaskKind]
    reduces_to: ClassVar[TaskKind]
    """The estimator to ask of a model that does not declare `kind`: binary, multiclass or regression."""
    target_kind: ClassVar[Literal["number", "category"]] = "number"
    """How the cells of a target are read."""
    several_targets: ClassVar[bool] = False
    predicts_quantity: ClassVar[bool] = False
    """Whether a prediction is in the target's units, so that it can be rescaled, rounded and given an interval."""
    link: ClassVar[Link] = "logit"
    """The scale on which a recalibration moves the outputs."""
    recurs: ClassVar[bool] = True
    """Whether a subject's or a series' earlier value of the target is a forecast of the next."""
    takes_threshold: ClassVar[bool] = False
    loss_metric: ClassVar[str]
    """A metric that exists for any rows, to tune by where the chosen one does not."""
    horizon_metrics: ClassVar[tuple[str, ...]] = ()
    """The metrics to show at each horizon. If empty, the primary metric is shown."""

    # The report's words for a prediction, a coefficient and a column's importance, for the baseline, and for models
    # by their factory.
    prediction_word: ClassVar[str]
    coefficient_unit: ClassVar[str]
    importance_unit: ClassVar[str]
    constant_name: ClassVar[str] = "a constant that ignores the features"
    model_names: ClassVar[Mapping[str, str]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Stored by its kind, so that the table above is the only place that knows its class."""
        return make_task, (self.kind, self.stored_fields), {"own_metric": self.own_metric} if self.own_metric else None

    @property
    def stored_fields(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "own_metric"}

    # The truth

    @classmethod
    @abstractmethod
    def read(cls, frame: pd.DataFrame, request: TargetRequest) -> Targets:
        """The task that these columns of a table pose, and their clean values."""

    @property
    def columns(self) -> tuple[str, ...]:
        """All the columns that hold the outcome."""
        return self.targets

    @property
    def given_columns(self) -> tuple[str, ...]:
        """Those that a labelled table must have."""
        return self.columns

    @abstractmethod
    def clean(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The outcome's columns of new rows, as `y` takes them. A value that training would not take is an error."""

    @property
    def positive(self) -> Label | None:
        return None

    @abstractmethod
    def y(self, frame: pd.DataFrame) -> Floats:
        """The truth as numbers, with a row for each of `frame`; NaN where it is missing."""

    def outcomes(self, y: Floats) -> tuple[Floats, list[str]]:
        """Named columns of numbers to correlate with, for the features and checks that look at the truth."""
        return y, list(self.targets)

    def simple_targets(self, y: Floats) -> list[tuple[str, Floats, TaskKind]]:
        """The truth as named binary, multiclass or regression columns, for the checks on leaks and drift."""
        return [(name, column, self.reduces_to) for name, column in zip(self.targets, y.T, strict=True)]

    def strata(self, y: Floats) -> Ints | None:
        """Each row's code, if folds and samples should be balanced by one."""
        return None

    def outcome_groups(self, y: Floats) -> dict[str, Mask]:
        """The columns of a table of participants. A quantity is split at its median."""
        import numpy as np

        name = self.targets[0]
        middle = np.nanquantile(first := y[:, 0], 0.5, method="lower")
        return {f"{name} ≤ {middle:.4g}": first <= middle, f"{name} > {middle:.4g}": first > middle}

    def times_to_event(self, y: Floats) -> tuple[Floats, Mask, float] | None:
        """If rows are followed: for how long, whether the event came, and the last horizon."""
        return None

    # Fitting

    def estimator_kind(self, offered: Collection[TaskKind]) -> TaskKind | None:
        """The kind of estimator to build, from those that a model offers. None if the model cannot do this task."""
        return next((kind for kind in (self.kind, self.reduces_to) if kind in offered), None)

    @abstractmethod
    def fit(self, rows: TrainingSet, y: Floats, after: Postprocess, *, rescaled: bool) -> list[TargetEstimator]:
        """`y` is `rescaled` if `features.target` has changed it."""

    @abstractmethod
    def predict(self, heads: Sequence[TargetEstimator], X: Any) -> Predictions: ...

    def floored(self, y: Floats) -> Self:
        """With predictions that stop at 0, for each quantity that is never negative in `y`."""
        return self

    def bounded(self, values: Floats, *, rescaled: bool) -> Floats:
        """Predicted quantities, on the scale of the data, within what this kind allows."""
        return values

    @property
    def never_negative(self) -> tuple[str, ...]:
        """The targets whose predictions and intervals stop at 0."""
        return ()

    @property
    def output_names(self) -> list[str]:
        """The names of the outputs. `TargetEstimator.outputs` holds positions in this list."""
        return list(self.targets)

    @abstractmethod
    def from_outputs(self, outputs: Floats) -> Predictions:
        """From `Predictions.outputs`, or a mean of several."""

    @abstractmethod
    def unknown(self, rows: int) -> Predictions:
        """For rows that cannot be predicted."""

    @abstractmethod
    def perfect(self, y: Floats) -> Predictions: ...

    def output_weights(self, y: Floats, weights: Floats | None = None) -> Floats:
        """How much each output of `perfect(y)` counts, given the rows' `weights`; 0 where the truth is unknown."""
        import numpy as np

        return ~np.isnan(y) * (1.0 if weights is None else weights[:, None])

    @abstractmethod
    def blend_loss(self, outputs: Floats, y: Floats, metric: str) -> BlendLoss:
        """What a blend's weights minimise. `outputs` has each member's."""

    def from_earlier(self, values: Floats, shares: Callable[[], Floats]) -> Predictions:
        """A naive forecast, from earlier values of `y` or from the `shares` of the classes that followed them."""
        return self.from_outputs(values)

    # The long table of `predict`, and with the truth, of the out-of-fold rows

    @property
    def lines(self) -> Mapping[str, Sequence[Any]]:
        """The columns that tell apart the lines of one input row."""
        return {"target": self.targets}

    @property
    def lines_per_row(self) -> int:
        return len(self.lines["target"])

    @property
    def probability_columns(self) -> list[str]:
        return []

    @abstractmethod
    def prediction_columns(self, predictions: Predictions) -> dict[str, Any]:
        """`prediction` and whatever goes with it, with a value for each line."""

    @abstractmethod
    def truth_columns(self, y: Floats) -> dict[str, Any]:
        """`truth` and whatever goes with it. A line whose `truth` is missing is not scored."""

    @abstractmethod
    def scored(self, table: pd.DataFrame) -> Scored:
        """One repeat of the out-of-fold table, as the metrics take it."""

    @abstractmethod
    def predicted_outcomes(self, table: pd.DataFrame) -> pd.DataFrame:
        """What an out-of-fold table predicts for each of `outcomes`, indexed by repeat, fold and row."""

    # Explaining

    @property
    def additive_outputs(self) -> Mapping[str, Sequence[Any]]:
        """The columns that tell apart the outputs of `additive_scale`."""
        return self.lines

    def additive_scale(self, predictions: Predictions) -> Floats:
        """Rows by outputs, on the scale on which the columns' contributions add up."""
        return predictions.outputs

    def from_raw_scores(self, scores: Floats) -> Floats:
        """From an estimator's scores, which are the last axis, to the `additive_scale`. It must be linear."""
        return scores

    # Judging

    @property
    @abstractmethod
    def standard_metrics(self) -> Mapping[str, Metric]:
        """By name, in the order of the report."""

    @property
    def metrics(self) -> Mapping[str, Metric]:
        own = self.own_metric
        return self.standard_metrics if own is None else {**self.standard_metrics, own.name: own}

    @property
    def default_metric(self) -> str:
        return self.loss_metric

    @abstractmethod
    def row_loss(self, y: Floats) -> Callable[[Predictions, Floats], Floats]:
        """A loss for each row, in `importance_unit`, that stays finite for a confident miss. `y` sets its scale."""

    @abstractmethod
    def checks(self, result: Result) -> Iterable[Finding]:
        """Those beyond the checks of every run."""

    @abstractmethod
    def plots(self, evaluation: Evaluation, *, threshold: float) -> Iterable[Plot]:
        """From the out-of-fold table alone."""

    def report(self, result: Result, *, threshold: float) -> Iterable[Block]:
        """The report's section on the predictions."""
        return self.plots(result.evaluation, threshold=threshold)

    @abstractmethod
    def describe(self, y: Floats) -> str:
        """Follows "We predicted" in the methods."""

    def methods(self, result: Result) -> Iterable[str]:
        """Further sentences on how it was fitted and scored."""
        return ()
