"""A weighted mean of models, and finding its weights from out-of-fold predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from foldbook.core.arrays import Floats
from foldbook.core.predictions import Predictions
from foldbook.core.task import Task
from foldbook.predictors.postprocess import Postprocess
from foldbook.predictors.predictor import Fitted

# In units of log-likelihood: a prior that keeps weights within about 0.2 of equal until the rows say otherwise.
_PULL_TO_EQUAL = 10.0
_LEAST_WEIGHT = 0.03

BlendLoss = tuple[Floats, Callable[[Floats], tuple[Floats, Floats]]]
"""Members by numbers to be mixed, and what gives the loss of each mixed number with its slope."""


@dataclass(frozen=True, eq=False)
class WeightedMean:
    """`weights` sum to 1."""

    task: Task
    members: Sequence[Fitted]
    weights: Sequence[float]
    postprocess: Postprocess

    def predict(self, frame: pd.DataFrame) -> Predictions:
        return self.mix([member.predict(frame) for member in self.members])

    def mix(self, predictions: Sequence[Predictions]) -> Predictions:
        """From each member's predictions, in order."""
        mean = np.average(np.array([each.outputs for each in predictions]), axis=0, weights=self.weights)
        return self.postprocess.called(self.task.from_outputs(self.postprocess(mean, self.task)))

    def problems(self, frame: pd.DataFrame) -> pd.Series | None:
        return self.members[0].problems(frame)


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
    found = np.where(found >= min(_LEAST_WEIGHT, found.max()), found, 0)
    better = found.sum() > 0 and objective(found / found.sum())[0] < objective(start)[0]
    return np.asarray(found / found.sum() if better else start)
