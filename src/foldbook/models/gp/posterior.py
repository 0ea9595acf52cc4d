"""What regression and classification share: an exact Gaussian process for several outputs."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cho_solve
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from foldbook.core.arrays import Floats, Ints
from foldbook.core.errors import UserError
from foldbook.core.matrix import Feature
from foldbook.core.settings import require_choice, require_whole
from foldbook.models.gp.evidence import Evidence, cholesky
from foldbook.models.gp.lapack import in_place
from foldbook.models.gp.search import on_neighbourhoods, on_one_sample
from foldbook.models.gp.terms import KernelRows, KernelTerms, plain_features
from foldbook.models.gp.warping import WARPS, Warp

MOST_ROWS = 15_000
"""The kernel matrix of this many rows takes 1.8 GB."""
MOST_SEARCH_ROWS = 1500
_BLOCK_ENTRIES = 4_000_000


class _Manner(NamedTuple):
    """The lengths differ by `spread` times the root of the rows for each column: only as far as the rows can tell."""

    spread: float
    most_spread: float
    least_noise: float
    warp: str


_OF_QUANTITIES = _Manner(1 / 5, 1.5, 1e-6, "logs")
# A class says less than a quantity, and a fit without noise would bend the lengths to single rows.
OF_CLASSES = _Manner(1 / 12, 1.5, 0.03, "ranks")
_OF_MOLECULES = _Manner(1 / 16, 0.5, 1e-6, "none")


def _describes_a_molecule(feature: Feature) -> bool:
    return feature.kind == "fingerprint" or (feature.kind == "number" and bool(feature.family))


class Posterior(BaseEstimator):  # type: ignore[misc]
    _manner = _OF_QUANTITIES
    _precision: Floats | float = 1.0
    """What divides the noise of each training row: its weight."""

    # A weight divides a row's noise. That is not quite repeating the row, which `sample_weight` would promise.
    weight_parameter = "precision"

    def __init__(
        self,
        kernel: str = "auto",
        *,
        amplitude: float | None = None,
        noise: float | None = None,
        mean: str = "fitted",
        warp: str = "auto",
        search_rows: int = MOST_SEARCH_ROWS,
        features: Sequence[Feature] | None = None,
        random_state: int = 0,
    ) -> None:
        self.kernel = kernel
        self.amplitude = amplitude
        self.noise = noise
        self.mean = mean
        self.warp = warp
        self.search_rows = search_rows
        self.features = features
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        # The factor grows with the square of the rows, and is soon made again.
        return {name: None if name == "_factor" else value for name, value in super().__getstate__().items()}

    def _fit(self, X: Any, y: Floats, weights: Floats | None) -> None:
        """`y` is rows by outputs."""
        self._check(len(y))
        self._precision = 1.0 if weights is None else np.maximum(weights, 1e-9)
        self._centre = np.average(y, axis=0, weights=weights)
        self._variance = float(np.square(y - self._centre).mean()) if np.ptp(y, axis=0).any() else 1.0
        y = (y - self._centre) / np.sqrt(self._variance)
        features = self.features or plain_features(X)
        plain = self.kernel in ("auto", "matern") and not any(map(_describes_a_molecule, features))
        warp = self._manner.warp if self.warp == "auto" else self.warp
        self._warp = Warp.of(warp, X, features) if plain and warp != "none" else None
        X = self._warp(X) if self._warp else X
        self._terms = KernelTerms.of(self.kernel, X, features)
        self._rows = self._terms.read(X)
        manner, searched = self._manner if plain else _OF_MOLECULES, min(len(y), self.search_rows)
        columns = self._terms.space.groups.max() + 1 if self._terms.space else 1
        evidence = Evidence(
            self._terms,
            self._rows,
            y,
            amplitude=None if self.amplitude is None else self.amplitude / self._variance,
            noise=None if self.noise is None else self.noise / self._variance,
            mean_variance=float(self.mean == "fitted"),
            weights=None if weights is None else np.asarray(self._precision),
            spread=min(manner.most_spread, manner.spread * np.sqrt(searched / columns)),
            least_noise=manner.least_noise,
        )
        search = on_neighbourhoods if plain else on_one_sample
        self._at = search(evidence, self.search_rows, np.random.default_rng(self.random_state))
        self._factor: Floats | None = None
        self._weights = cho_solve((self._lower(), True), y, check_finite=False)
        # A sample has few close pairs, so it underrates the noise. All rows give the kernel's overall scale.
        rescaled = searched < len(y) and self.amplitude is None and self.noise is None
        self._scale = self._variance * (float(np.mean(y * self._weights)) if rescaled and y.any() else 1.0)
        self.amplitudes_ = dict(zip(self._terms.names, (self._at.amplitudes * self._scale).tolist(), strict=True))
        self.noise_ = float(self._at.noise * self._scale)

    def _check(self, rows: int) -> None:
        require_choice(self.mean, ("fitted", "average"), setting="model.mean")
        require_choice(self.warp, WARPS, setting="model.warp")
        require_whole(self.search_rows, least=2, setting="model.search_rows")
        for name, value in (("amplitude", self.amplitude), ("noise", self.noise)):
            if value is not None and not (isinstance(value, int | float) and 0 <= value < np.inf):
                raise UserError(f"model.{name} must be a variance of 0 or more, or null to fit it; not {value!r}.")
        if rows > MOST_ROWS:
            raise UserError(f"An exact GP takes at most {MOST_ROWS:,} rows, not {rows:,}. Use model=lightgbm.")

    def _between(self, left: KernelRows, right: KernelRows) -> Floats:
        return self._at.covariance(self._terms.similarity_matrices(left, right), left.points, right.points)

    def _blocks(self, count: int) -> Iterator[slice]:
        size = _BLOCK_ENTRIES // max(len(self._rows), 400)
        return (slice(start, start + size) for start in range(0, count, size))

    def _upper_triangle(self) -> Floats:
        matrix = np.zeros((len(self._rows), len(self._rows)))
        for block in self._blocks(len(matrix)):
            matrix[block, block.start :] = self._between(self._rows[block], self._rows[block.start :])
        return matrix

    def _lower(self) -> Floats:
        if self._factor is None:
            self._factor = cholesky(self._upper_triangle, self._at.noise / self._precision)
        return self._factor

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False)

    def _read(self, X: Any) -> KernelRows:
        return self._terms.read(self._warp(X) if self._warp else X)

    def _to_training(self, X: Any) -> Iterator[Floats]:
        """The covariance with the training rows, a block at a time."""
        X = self._checked(X)
        return (self._between(self._read(X[block]), self._rows) for block in self._blocks(X.shape[0]))

    def _mean(self, to_training: Floats) -> Floats:
        return np.asarray(to_training @ self._weights * np.sqrt(self._variance) + self._centre)

    def means(self, X: Any) -> Floats:
        """Rows by outputs."""
        return np.concatenate([self._mean(block) for block in self._to_training(X)])

    def left_out(self, y: Floats, units: Ints | None = None) -> Floats:
        """The mean of each training row, from the rows of all other `units`. `y` is what was fitted."""
        inverse, self._factor = self._lower(), None
        in_place("dtrtri", inverse)
        residuals = self._weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]
        if units is not None:
            names, counts = np.unique(units, return_counts=True)
            for rows in (np.flatnonzero(units == name) for name in names[counts > 1]):
                own = inverse[:, rows]
                residuals[rows] = np.linalg.solve(own.T @ own, self._weights[rows])
        return np.asarray(y - residuals * np.sqrt(self._variance))
