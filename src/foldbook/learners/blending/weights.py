"""A weighted mean of models, and finding its weights from out-of-fold predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd
import scipy

from foldbook.core.arrays import Floats, Ints
from foldbook.core.predictions import Predictions
from foldbook.core.task import Task
from foldbook.predictors.postprocess import Postprocess
from foldbook.predictors.predictor import Fitted

# In units of log-likelihood: a prior that keeps weights within about 0.2 of equal until the rows say otherwise.
_PULL_TO_EQUAL = 10.0
_LEAST_WEIGHT = 0.03
# Each member costs time to save and to predict with.
MOST_MEMBERS = 10
_PULL_TO_UNCHANGED = 5.0
_SHARPNESSES = np.exp(np.linspace(-0.7, 0.9, 33))

BlendLoss = tuple[Floats, Callable[[Floats], tuple[Floats, Floats]]]
"""Members by numbers to be mixed, and what gives the loss of each mixed number with its slope."""


@dataclass(frozen=True, eq=False)
class WeightedMean:
    """`weights` sum to 1. The mean probabilities of classes are raised to the power `sharpness`."""

    task: Task
    members: Sequence[Fitted]
    weights: Sequence[float]
    postprocess: Postprocess
    sharpness: float = 1.0
    with_std: bool = False
    """Forecasts share their level, so their errors move together and their standard errors can be averaged."""

    def predict(self, frame: pd.DataFrame) -> Predictions:
        return self.mix([member.predict(frame) for member in self.members])

    def mix(self, predictions: Sequence[Predictions]) -> Predictions:
        """From each member's predictions, in order."""
        mean = np.average(np.array([each.outputs for each in predictions]), axis=0, weights=self.weights)
        mixed = self.task.from_outputs(self.postprocess(sharpened(mean, self.sharpness), self.task))
        if self.with_std:
            mixed = replace(mixed, std=np.average(np.array([each.std for each in predictions]), 0, self.weights))
        return self.postprocess.called(mixed)

    def problems(self, frame: pd.DataFrame) -> pd.Series | None:
        found = [each for member in self.members if (each := member.problems(frame)) is not None]
        return reduce(lambda first, other: first.fillna(other), found) if found else None


def blend_weights(predicted: Floats, truth: Floats, task: Task, *, units: int, metric: str = "") -> Floats:
    """The weights with the least of the task's loss. Negligible ones become 0.

    `predicted` is members by rows by outputs. The rows count as `units` independent observations.
    """
    count = len(predicted)
    columns, loss = task.blend_loss(predicted, truth, metric)

    def objective(weights: Floats) -> tuple[float, Floats]:
        mixed = weights @ columns
        losses, slopes = loss(mixed)
        pull = _PULL_TO_EQUAL / units
        return float(losses.mean() + pull * weights @ weights), columns @ slopes / len(mixed) + 2 * pull * weights

    # From the best member, so that a solver which fails on wild predictions leaves a sound answer.
    start = min(np.eye(count), key=lambda weights: objective(weights)[0])
    whole = {"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like}
    bounds = [(0, 1)] * count
    found = scipy.optimize.minimize(
        objective, start, jac=True, method="SLSQP", bounds=bounds, constraints=whole, tol=1e-7
    ).x
    if count > MOST_MEMBERS:
        kept, weights = np.sort(np.argsort(-found, kind="stable")[:MOST_MEMBERS]), np.zeros(count)
        weights[kept] = blend_weights(predicted[kept], truth, task, units=units, metric=metric)
        return weights
    found = np.where(found >= min(_LEAST_WEIGHT, found.max()), found, 0)
    better = found.sum() > 0 and objective(found / found.sum())[0] < objective(start)[0]
    return np.asarray(found / found.sum() if better else start)


def sharpened(probabilities: Floats, sharpness: float) -> Floats:
    if sharpness == 1:
        return probabilities
    raised = (probabilities + 1e-6) ** sharpness
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


def best_sharpness(probabilities: Floats, codes: Ints, *, units: int) -> float:
    """Temperature scaling. A mean of several models' probabilities is usually too unsure."""

    def loss(sharpness: float) -> float:
        of_truth = sharpened(probabilities, sharpness)[np.arange(len(codes)), codes]
        return float(-units * np.log(of_truth + 1e-15).mean() + _PULL_TO_UNCHANGED * np.log(sharpness) ** 2)

    return float(min(_SHARPNESSES, key=loss))
