"""A user's own metric: a function of the truth and the prediction, or a scikit-learn scorer."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, describe
from foldbook.core.task import Label, Task
from foldbook.metrics.catalogue import METRICS, Metric

_ROWS_TO_TRY = 2000


def own_metric(
    function: Callable[..., float], task: Task, y: Floats, *, weighted: bool, name: str = "", standard: bool = False
) -> Metric:
    """Which way is better is found by scoring right answers against wrong ones.

    A `standard` scorer takes 1 for the positive class, so it gets two classes as 0 and 1.
    """
    if not task.classes and not task.predicts_quantity:
        raise UserError(f"A {task.kind} task takes a metric by name: {', '.join(task.metrics)}.")
    parameters = [each for each in inspect.signature(function).parameters.values() if each.kind < each.VAR_POSITIONAL]
    is_scorer = sum(each.default is each.empty for each in parameters) == 3
    by_name = any(re.search("prob|score", each.name) for each in parameters[1:2])
    probabilities = bool(task.classes) and (is_scorer or by_name or (len(task.classes) == 2 and _ranks(function)))
    # A plain function cannot be told which of two labels its probability is of, so it gets 0 and 1.
    as_codes = probabilities and (standard or not is_scorer) and len(task.classes) == 2
    call = _InUsersTerms(function, (0, 1) if as_codes else task.classes, is_scorer, probabilities)
    name = name or _name_of(function)
    name = f"own_{name}" if name in METRICS or name in task.metrics else name
    truth = y[~np.isnan(y)]
    # The extremes bring in both classes, however rare one is.
    truth = np.r_[truth[:: 1 + len(truth) // _ROWS_TO_TRY], np.unique(truth) if task.classes else []]
    weights = {"sample_weight": np.ones(len(truth))} if weighted else {}
    try:
        pairs = (truth, truth), (truth, _wrong(truth)), (_wrong(truth), truth)
        right, wrong, other_truth = (call(known, call.certain_of(answers), **weights) for known, answers in pairs)
    except Exception as error:
        unweighted = weighted and isinstance(error, TypeError)
        hint = "\nWith dataset.weight, it must take the keyword sample_weight." * unweighted
        raise UserError(f"metric={name} fails on '{task.targets[0]}' with {describe(error)}{hint}") from error
    if as_codes and not standard and right == other_truth:
        raise UserError(
            f"metric={name} ignores the truth. With probabilities, the truth is 1 for '{task.positive}', else 0."
        )
    if not (is_scorer or right > wrong or right < wrong):
        raise UserError(
            f"metric={name} gives {right} for right answers and {wrong} for wrong ones, so it is unclear which way "
            "is better. Say so with sklearn.metrics.make_scorer(..., greater_is_better=...)."
        )
    if is_scorer and not standard and right < wrong:
        raise UserError(f"metric={name} scores wrong answers higher. Give make_scorer greater_is_better=False.")
    return Metric.of_function(call, higher_is_better=is_scorer or right > wrong, probabilities=probabilities, name=name)


def _ranks(function: Callable[..., float]) -> bool:
    """Whether it scores a risk of 0.99 the same as a 1, as an AUC does. Such a function needs probabilities."""
    truth = np.array([0, 1, 0, 1])
    try:
        hard, soft = ([function(truth, abs(each - doubt)) for each in (truth, 1 - truth)] for doubt in (0, 0.01))
        return bool(hard == soft and hard[0] != hard[1])
    except Exception:
        return False


def _name_of(function: Any) -> str:
    # A scorer has no public name.
    plain = getattr(function, "_score_func", function)
    plain = plain.func if isinstance(plain, partial) else plain
    name = re.sub(r"\W", "", getattr(plain, "__name__", type(plain).__name__).replace("<lambda>", "metric"))
    return f"neg_{name}" if getattr(function, "_sign", 1) < 0 else name


def _wrong(truth: Floats) -> Floats:
    """Wrong answers: the lowest and highest values are swapped, and so on. No row keeps its value."""
    values, places = np.unique(truth, return_inverse=True)
    mirrored, middle = values[::-1].copy(), len(values) // 2
    if len(values) % 2:
        mirrored[[0, middle]] = mirrored[[middle, 0]]
    return np.asarray(mirrored[places])


@dataclass(frozen=True)
class _InUsersTerms:
    """Takes class codes, and gives the function the labels that the table has."""

    function: Callable[..., float]
    classes: tuple[Label, ...]
    is_scorer: bool
    probabilities: bool

    def certain_of(self, answers: Floats) -> Floats:
        """Answers in the form that this is called with."""
        if not self.probabilities or len(self.classes) == 2:
            return answers
        return np.asarray(np.eye(len(self.classes))[answers.astype(int)])

    def __call__(self, truth: Floats, prediction: Floats, **weights: Floats) -> float:
        labels = np.asarray(self.classes)
        if self.classes:
            truth = labels[truth.astype(int)]
        if self.is_scorer:
            model = _Classified(labels) if self.classes else _Regressed()
            return float(self.function(model, prediction, truth, **weights))
        is_label = self.classes and not self.probabilities
        return float(self.function(truth, labels[prediction.astype(int)] if is_label else prediction, **weights))


class _Regressed(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A scorer asks a model for its predictions. This one is given them as its X."""

    def predict(self, X: Floats) -> Floats:
        return X


class _Classified(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Likewise, with the probabilities as X. scikit-learn expects the classes in sorted order."""

    def __init__(self, labels: Any) -> None:
        self.labels, self.classes_ = labels, np.sort(labels)

    def predict_proba(self, X: Floats) -> Floats:
        return self._by_label(X)[:, np.argsort(self.labels)]

    def predict(self, X: Floats) -> Any:
        return self.labels[self._by_label(X).argmax(axis=1)]

    def _by_label(self, X: Floats) -> Floats:
        return np.column_stack([1 - X, X]) if X.ndim == 1 else X
