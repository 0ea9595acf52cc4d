"""What the training targets say about terms: a weight for each term, and a score for each text."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import ridge_regression

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.features.text.terms import texts_with_term
from foldbook.splits.shuffled import deal

_INNER_FOLDS = 5


def relevance(terms: Any, y: Floats) -> Floats:
    """The root of each term's naive Bayes log ratio between the high and the low rows of an outcome.

    After Wang and Manning (2012), "Baselines and Bigrams". With several outcomes a term gets its largest.
    """
    strongest = np.zeros(terms.shape[1])
    for outcome in y.T:
        if np.isnan(outcome).all():
            continue
        middle = np.nanmean(outcome)
        high, low = (1 + texts_with_term(terms[side]) for side in (outcome > middle, outcome <= middle))
        strongest = np.maximum(strongest, np.abs(np.log(high * low.sum() / (low * high.sum()))))
    # Where nothing tells the sides apart, as with one row, the terms stay as they are.
    return np.sqrt(strongest if strongest.any() else strongest + 1).astype(np.float32)


def scale_columns(terms: Any, weights: Floats) -> Any:
    return sparse.csr_matrix((terms.data * weights[terms.indices], terms.indices, terms.indptr), terms.shape)


def weigh_by_others(terms: Any, y: Floats, units: Ints, *, seed: int) -> Any:
    """Training rows, each times the relevance among other units, as a new row will be.

    With its own target in the weights, a text of pure noise would look informative to the model.
    """
    weighted = terms.copy()
    for held in _inner_folds(units, seed):
        cells = np.repeat(held, np.diff(terms.indptr))
        weighted.data[cells] *= relevance(terms[~held], y[~held])[terms.indices[cells]]
    return weighted


def _inner_folds(units: Ints, seed: int) -> list[Mask]:
    fold_of_row = deal(units, None, _INNER_FOLDS, np.random.default_rng(seed))
    folds = np.unique(fold_of_row)
    return [fold_of_row == fold for fold in folds] if len(folds) > 1 else []


class TextScores:
    """Ridge predictions of each outcome from the terms.

    A training row is scored by a fit that has not seen its unit. Otherwise the next model would meet scores
    that are far better than they will be on new rows, and trust them too much.
    """

    def fit_transform(self, terms: Any, y: Floats, units: Ints, *, weigh: bool, seed: int) -> Floats:
        folds = _inner_folds(units, seed)
        scores = np.zeros(y.shape)
        self._coefficients = np.zeros((terms.shape[1], y.shape[1]))
        for held in folds:
            coefficients = _ridge(terms[~held], y[~held], weigh=weigh)
            scores[held] = terms[held] @ coefficients
            self._coefficients += coefficients / len(folds)
        return scores

    def transform(self, terms: Any) -> Floats:
        return np.asarray(terms @ self._coefficients)


def _ridge(terms: Any, y: Floats, *, weigh: bool) -> Floats:
    """Terms by outcomes. Outcomes are centred, so a score is a distance from the mean."""
    weights = relevance(terms, y) if weigh else np.ones(terms.shape[1], np.float32)
    weighted = scale_columns(terms, weights)
    coefficients = np.zeros((terms.shape[1], y.shape[1]))
    for position, outcome in enumerate(y.T):
        known = ~np.isnan(outcome)
        rows = weighted if known.all() else weighted[known]
        if rows.nnz:
            centred = (outcome[known] - outcome[known].mean()).astype(np.float32)
            # A penalty of a text's mean squared length suits counts and TF-IDF alike.
            penalty = float(rows.data @ rows.data) / rows.shape[0]
            coefficients[:, position] = ridge_regression(rows, centred, penalty, solver="lsqr", tol=1e-3)
    return coefficients * weights[:, None]
