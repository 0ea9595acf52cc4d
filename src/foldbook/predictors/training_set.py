"""A model with its training rows, ready to be fitted to any outcome."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from foldbook.core.arrays import Floats, Ints, Split
from foldbook.core.dataset import Dataset
from foldbook.core.matrix import Matrix, rows_of, varies
from foldbook.core.task import Task, TaskKind
from foldbook.core.weights import relative
from foldbook.models.context import Context
from foldbook.models.dummy import Constant
from foldbook.models.hazards import fits_needed, hazards
from foldbook.models.incidence import KaplanMeier
from foldbook.models.spec import Model
from foldbook.models.weighting import fit_weighted
from foldbook.splits import inner_splits
from foldbook.splits.inner import PARTS, complementary


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`matrix` and `data` hold the same rows."""

    model: Model
    matrix: Matrix
    data: Dataset
    metric: str
    seed: int
    threads: int

    def take(self, rows: Ints) -> Self:
        if len(rows) == len(self.data):
            return self
        return replace(
            self, matrix=Matrix(rows_of(self.matrix.values, rows), self.matrix.features), data=self.data.take(rows)
        )

    def posing(self, task: Task) -> Self:
        """For a part of the run's task, which the model is asked and the inner splits are balanced for."""
        return replace(self, data=replace(self.data, task=task))

    def held_out(self, guess: Callable[[Self, Ints, Any], Floats], *, halves: bool = False) -> tuple[Ints, Floats]:
        """The rows of the inner splits with their guesses, or all rows if they are too few or the fit is constant.

        `guess` takes the rows to learn from, their positions, and the matrix of those to predict. With `halves`, two
        fits take the place of five, and err on the low side of what the model can do.
        """
        every, independent = np.arange(len(self.data)), len(np.unique(self.data.units))
        count = 5 if independent < 1000 else 3 if independent < 3000 else 1
        splits = ([] if self.is_constant else self.splits(count)) or [(every, every)]
        if halves and len(splits) > 2 and not self.data.forward:
            half = np.isin(every, np.concatenate([test for _, test in self.splits(PARTS)[::2]]))
            splits = list(complementary(half * 1))
        guesses = [guess(self.take(train), train, rows_of(self.matrix.values, test)) for train, test in splits]
        return np.concatenate([test for _, test in splits]), np.vstack(guesses)

    def splits(self, count: int) -> list[Split]:
        return inner_splits(self.data, count, seed=self.seed)

    @property
    def weights(self) -> Floats | None:
        return relative(self.data.weights)

    @property
    def kind(self) -> TaskKind:
        """The estimator that the task asks of this model."""
        task = self.data.task
        return task.estimator_kind(self.model.capabilities.tasks) or task.reduces_to

    @property
    def is_constant(self) -> bool:
        """Whether a regressor's fit will be the same for every row."""
        return not varies(self.matrix.values) or isinstance(self.model.build(self.context(self.kind, 1)), Constant)

    def fit(self, y: Floats) -> Any:
        """A fitted regressor. `y` is rows by outputs."""
        return self._fit(self.context(self.kind, y.shape[1]), y[:, 0] if y.shape[1] == 1 else y, classifies=False)

    def fit_classes(self, codes: Ints, *, seen: Sequence[int]) -> Any:
        """A fitted classifier. `codes` count from 0, and stand for the task's classes `seen`."""
        kind = "binary" if len(seen) == 2 else self.kind
        return self._fit(replace(self.context(kind, len(seen)), seen=tuple(seen)), codes, classifies=True)

    def fit_times(self, y: Floats) -> Any:
        """A fitted model of the time to an event. Any classifier is one, of the hazards."""
        X, context = self.matrix.values, self.context(self.kind, 1)
        if not varies(X):
            return KaplanMeier().fit(X, y, self.weights)
        if not context.classifies:
            return fit_weighted(self.model.build(context), X, y, self.weights)
        model = self.model
        # The Cox model would not keep to a rule for a column, such as a direction.
        share = 0 if model.cox_share is None and model.steers_columns else model.cox_share
        if seconds := model.parameters.get("seconds"):
            model = replace(model, parameters={**model.parameters, "seconds": seconds / fits_needed(y[:, 1], share)})
        estimator = hazards(model.build, context, cox_share=share, most_rows=model.capabilities.most_rows)
        return estimator.fit(X, y, self.weights)

    def _fit(self, context: Context, truth: Floats | Ints, *, classifies: bool) -> Any:
        X = self.matrix.values
        estimator = self.model.build(context) if varies(truth) and varies(X) else Constant(classifies=classifies)
        return fit_weighted(estimator, X, truth, self.model.row_weights(context, truth, self.weights))

    def context(self, kind: TaskKind, outputs: int) -> Context:
        features, units = self.matrix.features, self.data.units
        context = Context(kind, outputs, self.metric, len(units), features, units, self.splits, self.seed, self.threads)
        return replace(context, labels=self.data.task.classes, columns=tuple(self.data.roles.features))


def predicted(estimator: Any, X: Any) -> Floats:
    """A regressor's predictions as rows by outputs."""
    return np.asarray(estimator.predict(X), dtype=float).reshape(X.shape[0], -1)
