"""An exact Gaussian process for molecules and for plain tables."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from foldbook.core.arrays import Floats, Ints
from foldbook.core.errors import UserError
from foldbook.core.task import TaskKind
from foldbook.models.context import Context, takes
from foldbook.models.gp.posterior import MOST_ROWS, MOST_SEARCH_ROWS, OF_CLASSES, Posterior


def _unused(given: Mapping[str, Any], kind: TaskKind | None) -> dict[str, str]:
    idle = given.get("error_bars") and kind in ("binary", "multiclass")
    return {"error_bars": "needs a regression task"} if idle else {}


@takes(sparse=True, unscaled=True, most_rows=MOST_ROWS, unused=_unused)
def gp(
    context: Context,
    *,
    kernel: str = "auto",
    amplitude: float | None = None,
    noise: float | None = None,
    mean: str = "fitted",
    warp: str = "auto",
    search_rows: int = MOST_SEARCH_ROWS,
    error_bars: bool = True,
) -> Any:
    regressor = GaussianProcess if error_bars else GaussianProcessMean
    kind = GaussianProcessClassifier if context.classifies else regressor
    settings: dict[str, Any] = {"amplitude": amplitude, "noise": noise, "mean": mean, "search_rows": search_rows}
    return kind(kernel, **settings, warp=warp, features=context.features, random_state=context.seed)


def _checked_weights(weights: Any, rows: int) -> Floats | None:
    if weights is not None and (np.shape(weights := np.asarray(weights, dtype=float)) != (rows,) or not weights.any()):
        raise ValueError("precision needs a weight for each row, and not all zero.")
    return None if weights is None else np.asarray(weights)


class GaussianProcessMean(RegressorMixin, Posterior):  # type: ignore[misc]
    """`GaussianProcess` without its error bars, which take most of the time of a prediction."""

    def fit(self, X: Any, y: Any, precision: Floats | None = None) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", y_numeric=True)
        self._fit(X, np.asarray(y, dtype=float)[:, None], _checked_weights(precision, len(y)))
        return self

    def predict(self, X: Any) -> Any:
        return self.means(X)[:, 0]


class GaussianProcess(GaussianProcessMean):
    """Regression with error bars.

    Args:
        kernel: "tanimoto", "minmax", "matern", or a sum such as "minmax+matern". "auto" is Tanimoto on each
            fingerprint plus Matérn on the other columns.
        amplitude, noise: The variance of each term and of a measurement, in the target's units; None to fit it.
        mean: "fitted" infers the constant mean with the rest; "average" only centres the target.
        warp: For a plain table. "logs" takes the logarithm of skewed columns, "ranks" ranks all, and "auto" is the
            first for a quantity and the second for classes.
        search_rows: Past this many, the hyperparameters come from a sample; the fit stays exact.
        features: What each column is. Without it, 64 or more columns of mostly zero counts are one fingerprint.

    Attributes:
        amplitudes_, noise_: The variances that are in use, the first by term.

    >>> model = GaussianProcess().fit([[0.0], [1.0], [2.0], [3.0]], [0.0, 1.0, 2.0, 3.0])
    >>> near, far = model.predict_std([[1.5], [30.0]])
    >>> bool(near < far)
    True
    """

    def predict(self, X: Any, return_std: bool = False) -> Any:
        return self.predict_with_std(X) if return_std else super().predict(X)

    def predict_std(self, X: Any) -> Floats:
        return self.predict_with_std(X)[1]

    def predict_with_std(self, X: Any) -> tuple[Floats, Floats]:
        """The mean, and the standard deviation of a new measurement, noise included."""
        means, explained = [], []
        for block in self._to_training(X):
            means.append(self._mean(block)[:, 0])
            whitened = self._whitened(block)
            explained.append(np.einsum("ij,ij->j", whitened, whitened))
        unexplained = self._at.amplitudes.sum() + self._at.mean_variance - np.concatenate(explained)
        return np.concatenate(means), np.sqrt((np.maximum(unexplained, 1e-12) + self._at.noise) * self._scale)

    def predict_covariance(self, X: Any) -> Floats:
        """Of new measurements at these rows."""
        rows = self._read(self._checked(X))
        whitened = self._whitened(self._between(rows, self._rows))
        covariance = self._between(rows, rows) - whitened.T @ whitened
        np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), 1e-12) + self._at.noise)
        return np.asarray(covariance * self._scale)

    def _whitened(self, to_training: Floats) -> Floats:
        factor = self._lower()
        return np.asarray(solve_triangular(factor, to_training.T, lower=True, overwrite_b=True, check_finite=False))


class GaussianProcessClassifier(ClassifierMixin, Posterior):  # type: ignore[misc]
    """Regression on class indicators, calibrated on its exact leave-one-out predictions.

    Rasmussen and Williams (2006), section 6.5. The arguments are those of `GaussianProcess`.
    """

    _manner = OF_CLASSES

    def fit(self, X: Any, y: Any, precision: Floats | None = None, units: Ints | None = None) -> Self:
        """Rows with the same number in `units` are left out together."""
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise UserError("A classifier cannot learn from only one class.")
        indicators = np.eye(len(self.classes_))[codes][:, int(len(self.classes_) == 2) :]
        self._fit(X, indicators, _checked_weights(precision, len(y)))
        self.left_out_ = self.left_out(indicators, units)
        left_out = self._scores(self.left_out_)
        self._calibration = LogisticRegression(C=3, max_iter=1000).fit(left_out, codes, precision)
        if len(self.classes_) == 2 and self._calibration.coef_[0, 0] < 0:
            # With no signal, leaving a row out shifts the mean away from its class; that is nothing to learn.
            self._calibration.fit(np.zeros_like(left_out), codes, precision)
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self.calibrated(self.means(X))

    def calibrated(self, means: Floats) -> Floats:
        return np.asarray(self._calibration.predict_proba(self._scores(means)))

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _scores(self, means: Floats) -> Floats:
        return np.asarray((means - self._centre) / np.sqrt(self._variance))
