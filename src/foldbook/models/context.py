"""The contract between training and a model.

A model is a factory, `def name(context: Context, *, parameter=default, ...) -> estimator`, marked with
`@takes(...)`, and a YAML file whose `_target_` names it. The factory is called for each fit. Its estimator
follows scikit-learn: `fit(X, y)`, then `predict_proba(X)` for classes (y holds codes from 0, each present)
or `predict(X)` for regression. An estimator may also offer:

- `predict_std(X)`: the standard deviation of a new observation;
- `learning_curve_`: a dict of named losses, one for each round or epoch;
- `coef_`: signed coefficients, one for each feature.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

from foldbook.core.arrays import Ints, Split
from foldbook.core.matrix import Feature, Inputs
from foldbook.core.task import TaskKind

Factory = TypeVar("Factory", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Context:
    """What a factory may know about the fit to come.

    Attributes:
        outputs: The number of classes, or of targets that are fitted together.
        metric: The metric that the run is ranked by.
        units: For each row of X, as in `Dataset.units`.
        splits: `splits(k)` gives up to k inner splits of the rows of X by the outer rule (group or time),
            each holding out about a fifth. There are none if the rows are too few.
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

    @property
    def classifies(self) -> bool:
        return self.kind != "regression"


@dataclass(frozen=True)
class Capabilities:
    """Checked before fitting.

    Attributes:
        most_rows: The largest training set that the model accepts.
        missing_targets: Whether a joint fit learns from rows that lack some of the targets (NaN in y).
        passes_on: For a task, the names that the factory's `**parameters` may hold.
    """

    inputs: Inputs
    tasks: tuple[TaskKind, ...] = ("binary", "multiclass", "regression")
    most_rows: int | None = None
    passes_on: Callable[[TaskKind], Collection[str]] | None = None
    missing_targets: bool = False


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
) -> Callable[[Factory], Factory]:
    """Declare the input, tasks and size that a factory's estimator takes."""

    def mark(factory: Factory) -> Factory:
        inputs = Inputs(missing=missing, categories=categories, sparse=sparse, unscaled=unscaled)
        vars(factory)["capabilities"] = Capabilities(inputs, tasks, most_rows, passes_on, missing_targets)
        return factory

    return mark
