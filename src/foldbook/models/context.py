"""The contract between training and a model.

A model is a factory, `def name(context: Context, *, parameter=default, ...) -> estimator`, marked with
`@takes(...)`, and a YAML file whose `_target_` names it. The factory is called for each fit. Its estimator
follows scikit-learn: `fit(X, y)`, then `predict_proba(X)` for classes (y holds codes from 0, each present)
or `predict(X)` for regression. Under `dataset.weight` or class weights, `fit` also gets
`sample_weight`, and an estimator without that parameter is refused. An estimator may also offer:

- `predict_std(X)`: the standard deviation of a new observation;
- `learning_curve_`: a dict of named losses, one for each round or epoch;
- `coef_`: signed coefficients, one for each feature.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from foldbook.core.arrays import Ints, Split
from foldbook.core.matrix import Feature, Inputs
from foldbook.core.task import Label, TaskKind

Factory = TypeVar("Factory", bound=Callable[..., Any])
Unused: TypeAlias = Callable[[Mapping[str, Any], TaskKind | None], Mapping[str, str]]


@dataclass(frozen=True, eq=False)
class Context:
    """What a factory may know about the fit to come.

    Attributes:
        kind: The estimator asked for: one of the tasks that the model declares, to which the run's may be reduced.
        outputs: The number of classes, or of targets that are fitted together.
        metric: The metric that the run is ranked by.
        units: For each row of X, as in `Dataset.units`.
        splits: `splits(k)` gives up to k inner splits of the rows of X by the outer rule (group or time),
            each holding out about a fifth. There are none if the rows are too few.
        labels: The task's classes, as the table spells them.
        seen: For each code in y, its position in `labels`. A fold may lack a rare class.
        columns: The table's columns that `features` were made from, in the table's order.
        of_hazards: Whether the classes say if an event came in an interval of time; see `hazards.py`.
    """

    kind: TaskKind
    outputs: int
    metric: str
    rows: int
    features: tuple[Feature, ...]
    units: Ints
    splits: Callable[[int], list[Split]]
    seed: int
    threads: int
    labels: tuple[Label, ...] = ()
    seen: tuple[int, ...] = ()
    columns: tuple[str, ...] = ()
    of_hazards: bool = False

    @property
    def classifies(self) -> bool:
        return self.kind in ("binary", "multiclass", "ordinal")


@dataclass(frozen=True)
class Capabilities:
    """Checked before fitting.

    Attributes:
        most_rows: The largest training set that the model accepts.
        missing_targets: Whether a joint fit learns from rows that lack some of the targets (NaN in y).
        passes_on: For a task, the names that the factory's `**parameters` may hold.
        aliases: Gives each spelling of a parameter with its main name, which is the one that the factory gets.
        unused: For the parameters that are set, by main name, and the task if it is known: the names that would
            have no effect, each with the reason. Those that are set are refused.
        extra: The optional part of the installation that the model needs.
    """

    inputs: Inputs
    tasks: tuple[TaskKind, ...] = ("binary", "multiclass", "regression")
    most_rows: int | None = None
    passes_on: Callable[[TaskKind], Collection[str]] | None = None
    missing_targets: bool = False
    aliases: Callable[[], Mapping[str, str]] = dict
    unused: Unused | None = None
    extra: str | None = None


def takes(
    *,
    missing: bool = False,
    categories: bool = False,
    sparse: bool = False,
    unscaled: bool = False,
    tasks: tuple[TaskKind, ...] = Capabilities.tasks,
    most_rows: int | None = None,
    passes_on: Callable[[TaskKind], Collection[str]] | None = None,
    missing_targets: bool = False,
    aliases: Callable[[], Mapping[str, str]] = dict,
    unused: Unused | None = None,
    extra: str | None = None,
) -> Callable[[Factory], Factory]:
    """Declare the input, tasks and size that a factory's estimator takes."""

    def mark(factory: Factory) -> Factory:
        inputs = Inputs(missing=missing, categories=categories, sparse=sparse, unscaled=unscaled)
        vars(factory)["capabilities"] = Capabilities(
            inputs, tasks, most_rows, passes_on, missing_targets, aliases, unused, extra
        )
        return factory

    return mark


def reasons(names_by_reason: Mapping[str, str]) -> dict[str, str]:
    """For `Capabilities.unused`, from each reason's names with spaces between them."""
    return {name: reason for reason, names in names_by_reason.items() for name in names.split()}
