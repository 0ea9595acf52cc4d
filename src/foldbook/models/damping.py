"""Judging a booster's round by its loss after its scores are scaled towards the average.

Before trees find an interaction they become overconfident, and the plain loss rises. Stopping there would miss it. A
smaller scale undoes the overconfidence and keeps the ranking.
"""

from typing import Any

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.core.weights import weights_at

_STEP, _LEAST_FACTOR = 0.85, 0.1


class Damping:
    """Follows the held-out predictions round by round. The best score is `centre + factor * (score - centre)`.

    A score is a quantity, the log odds of two classes, or the log probability of each of more.
    """

    def __init__(self, y: Any, weights: Floats | None, held: Ints, *, classifies: bool) -> None:
        self._classifies, self._y, self._weights = classifies, y[held], weights_at(weights, held)
        if classifies:
            shares = np.bincount(y, weights) / (len(y) if weights is None else weights.sum())
            self.centre = self._scores(shares[1:] if len(shares) == 2 else shares[None]).ravel()
        else:
            self.centre = np.array([np.average(y, weights=weights)])
        self.factors: list[float] = []

    def loss(self, predictions: Floats) -> float:
        """Of the next round. The factor moves by at most one step a round, which is enough to follow the best."""
        away, factor = self._scores(predictions) - self.centre, self.factors[-1] if self.factors else 1.0
        own, lower = (self._loss(self.centre + each * away) for each in (factor, _STEP * factor))
        if lower < own and factor > _LEAST_FACTOR:
            own, factor = lower, _STEP * factor
        elif factor < 1 and (higher := self._loss(self.centre + min(1, factor / _STEP) * away)) < own:
            own, factor = higher, factor / _STEP if factor < 0.99 * _STEP else 1.0
        self.factors.append(factor)
        return own

    def _scores(self, predictions: Floats) -> Floats:
        if not self._classifies:
            return predictions
        logs = np.log(predictions + 1e-15)
        return np.asarray(logs - np.log(1 - predictions + 1e-15) if predictions.ndim == 1 else logs)

    def _loss(self, scores: Floats) -> float:
        if not self._classifies:
            losses = np.square(scores - self._y)
        elif scores.ndim == 1:
            losses = np.logaddexp(0, np.where(self._y, -scores, scores))
        else:
            losses = np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(scores)), self._y]
        return float(losses.mean() if self._weights is None else losses @ self._weights / self._weights.sum())
