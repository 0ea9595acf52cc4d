"""A frozen model whose outputs get a new intercept and slope, for another population."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit, log_expit, log_softmax, logit, softmax

from foldbook.core.arrays import Floats
from foldbook.core.dataset import Dataset
from foldbook.core.predictions import Predictions
from foldbook.core.task import LEAST_PROBABILITY, Task
from foldbook.predictors.losses import LOSSES, Loss
from foldbook.predictors.postprocess import Postprocess
from foldbook.predictors.predictor import Fitted

# A line that fell would turn the model's ranking upside down.
_LEAST_SLOPE = 0.01
# A faint pull towards no change, which keeps the line finite if the rows are separated or lack a class.
_PULL = 0.01


@dataclass(frozen=True, eq=False)
class Recalibrated:
    """Each output is `intercepts + slopes * original` on the scale of the task's link. Classes share one slope."""

    task: Task
    original: Fitted
    intercepts: Floats
    slopes: Floats
    postprocess: Postprocess

    @classmethod
    def fit(cls, original: Fitted, data: Dataset, *, metric: str) -> Self:
        task, after = data.task, getattr(original, "postprocess", Postprocess())
        scores = _linked(original.predict(data.frame).outputs, task)
        observed, weights = task.perfect(data.y).outputs, task.output_weights(data.y, data.weights)
        weights = np.broadcast_to(weights / weights.mean(), scores.shape)
        if task.link == "softmax":
            intercepts, slopes = _line(scores, observed, weights, task.link)
            return cls(task, original, intercepts, slopes, after)
        loss = LOSSES.get(metric) if after.minimise else None
        lines = [
            _line(scores[:, [at]], observed[:, [at]], weights[:, [at]], task.link, loss)
            for at in range(scores.shape[1])
        ]
        intercepts, slopes = np.hstack(lines)
        return cls(task, original, intercepts, slopes, after)

    def predict(self, frame: pd.DataFrame) -> Predictions:
        task, before = self.task, self.original.predict(frame)
        outputs = _unlinked(self.intercepts + self.slopes * _linked(before.outputs, task), task.link)
        if task.predicts_quantity:
            return Predictions(self.postprocess(task.bounded(outputs, rescaled=False), task), std=before.std)
        # A risk cannot fall from one horizon to the next.
        outputs = np.maximum.accumulate(outputs, axis=1) if "horizon" in task.lines else outputs
        return self.postprocess.called(task.from_outputs(outputs))

    def problems(self, frame: pd.DataFrame) -> pd.Series | None:
        return self.original.problems(frame)


def _linked(outputs: Floats, task: Task) -> Floats:
    if task.link == "logit":
        return np.asarray(logit(outputs.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)))
    return outputs if task.link == "identity" else np.log(outputs.clip(LEAST_PROBABILITY))


def _unlinked(scores: Floats, link: str) -> Floats:
    if link == "identity":
        return scores
    return np.asarray(
        softmax(scores, axis=1) if link == "softmax" else np.exp(scores) if link == "log" else expit(scores)
    )


def _deviance(scores: Floats, observed: Floats, link: str) -> Floats:
    """Less a constant. Under each of these links, its gradient is the prediction less what was observed."""
    if link == "identity":
        return np.asarray(np.square(scores - observed) / 2)
    if link == "softmax":
        return np.asarray(-observed * log_softmax(scores, axis=1))
    return np.asarray((np.exp(scores) if link == "log" else -log_expit(-scores)) - observed * scores)


def _line(scores: Floats, observed: Floats, weights: Floats, link: str, loss: Loss | None = None) -> Floats:
    """The intercepts above the slopes, by maximum likelihood or with the least `loss`."""
    # Centred and in units of its spread, a quantity's line does not depend on its unit.
    centre, unit = (
        (scores.mean(), observed[weights > 0].std() if weights.any() else 1) if link == "identity" else (0, 1)
    )
    unit, count = unit or 1.0, scores.shape[1]
    x, y, start = (scores - centre) / unit, (observed - centre) / unit, np.r_[np.zeros(count), 1]
    pull = _PULL * (1e-6 if link == "identity" else 1)

    def cost(line: Floats) -> tuple[float, Floats]:
        fitted, moved = np.minimum(line[:-1] + line[-1] * x, 50 if link == "log" else np.inf), line - start
        errors = weights * (_unlinked(fitted, link) - y)
        total = (weights * _deviance(fitted, y, link)).sum() + pull * moved @ moved / 2
        return total, np.r_[errors.sum(axis=0), (errors * x).sum()] + pull * moved

    def own_loss(line: Floats) -> float:
        assert loss is not None
        return float((weights * loss(observed, centre + unit * _unlinked(line[0] + line[1] * x, link))).sum())

    bounds = [(None, None)] * count + [(_LEAST_SLOPE, None)]
    line = scipy.optimize.minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-13}).x
    if loss is not None:
        line = scipy.optimize.minimize(own_loss, line, method="Nelder-Mead", bounds=bounds).x
    return np.array([centre + unit * line[:-1] - line[-1] * centre, np.full(count, line[-1])])
