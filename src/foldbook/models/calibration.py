"""Probabilities for a classifier that gives only scores."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import scipy
from scipy.special import log_softmax, softmax
from sklearn.base import clone

from foldbook.core.arrays import Floats, Ints, Split
from foldbook.core.matrix import rows_of
from foldbook.core.weights import weights_at
from foldbook.models.weighting import fit_weighted


class Calibrated:
    """A softmax of the scores, with a slope and intercepts learned on held-out rows (Platt 1999).

    The slope stays positive, so the ranking is always the classifier's own.
    """

    def __init__(self, estimator: Any, splits: Sequence[Split]) -> None:
        self.estimator = estimator
        self.splits = splits

    def fit(self, X: Any, y: Ints, sample_weight: Floats | None = None) -> Self:
        self.classes = int(y.max()) + 1
        self.weights = np.zeros(1 + self.classes)
        if self.splits:

            def held_out(train: Ints, test: Ints) -> Floats:
                part = rows_of(X, train), y[train], weights_at(sample_weight, train)
                return self._scores(fit_weighted(clone(self.estimator), *part), rows_of(X, test))

            scores = np.vstack([held_out(*split) for split in self.splits])
            held = np.concatenate([test for _, test in self.splits])
            truth, counts = y[held], weights_at(sample_weight, held)

            def loss(weights: Floats) -> float:
                likelihood = log_softmax(_logits(scores, weights), axis=1)[np.arange(len(truth)), truth]
                return float(0.25 * weights @ weights - (likelihood.sum() if counts is None else counts @ likelihood))

            self.weights = scipy.optimize.minimize(loss, self.weights, method="L-BFGS-B").x
        fit_weighted(self.estimator, X, y, sample_weight)
        self.splits = ()
        return self

    def predict_proba(self, X: Any) -> Floats:
        return np.asarray(softmax(_logits(self._scores(self.estimator, X), self.weights), axis=1))

    def _scores(self, estimator: Any, X: Any) -> Floats:
        if not hasattr(estimator, "decision_function"):
            return np.asarray(np.eye(self.classes)[estimator.predict(X)])
        scores = np.asarray(estimator.decision_function(X))
        return np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores


def _logits(scores: Floats, weights: Floats) -> Floats:
    return np.asarray(scores * np.exp(weights[0]) + weights[1:])
