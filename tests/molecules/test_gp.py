import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.datasets import load_diabetes, load_wine
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from foldbook.core.errors import UserError
from foldbook.models.gp import GaussianProcess, GaussianProcessClassifier, posterior
from foldbook.models.gp.evidence import Hyperparameters, _AnyTerms, _OneMatrix
from foldbook.models.kernels import Tanimoto, tanimoto


def drawn_from_a_gp(rows, *, amplitude=4.0, noise=0.25, seed=0):
    """Simulated bits, and a target whose variances are known."""
    random = np.random.default_rng(seed)
    families = random.random((20, 128)) < 0.15
    X = families[random.integers(20, size=rows)] ^ (random.random((rows, 128)) < random.random((rows, 1)) ** 3 / 9)
    covariance = amplitude * tanimoto(X) + noise * np.eye(rows)
    return X.astype(float), 10 + np.linalg.cholesky(covariance) @ random.normal(size=rows)


def test_fixed_hyperparameters_give_scikit_learns_posterior():
    X, y = drawn_from_a_gp(90)
    ours = GaussianProcess("tanimoto", amplitude=2.0, noise=0.3, mean="average").fit(X[:60], y[:60])
    kernel = ConstantKernel(2.0) * Tanimoto() + WhiteKernel(0.3)
    theirs = GaussianProcessRegressor(kernel, optimizer=None).fit(X[:60], y[:60] - y[:60].mean())
    mean, covariance = theirs.predict(X[60:], return_cov=True)
    np.testing.assert_allclose(ours.predict(X[60:]), mean + y[:60].mean())
    np.testing.assert_allclose(ours.predict_std(X[60:]) ** 2, covariance.diagonal())
    np.testing.assert_allclose(ours.predict_covariance(X[60:]), covariance, atol=1e-8)


def test_recovers_known_variances_and_covers_new_rows():
    X, y = drawn_from_a_gp(1000)
    model = GaussianProcess().fit(X[:500], y[:500])
    assert model.noise_ == pytest.approx(0.25, rel=0.25)
    assert list(model.amplitudes_.values()) == pytest.approx([4.0], rel=0.25)
    mean, std = model.predict(X[500:], return_std=True)
    assert 0.92 < np.mean(np.abs(y[500:] - mean) < 1.96 * std) < 0.98


def test_the_likelihood_and_its_gradient_match_a_direct_computation():
    X, _ = drawn_from_a_gp(30)
    random = np.random.default_rng(1)
    y, points, groups = random.normal(size=(30, 2)), random.normal(size=(30, 3)), np.array([0, 0, 1])

    weights = random.uniform(0.3, 3, 30)

    def at(logs):
        values = np.exp(logs)
        return Hyperparameters(values[:2], values[2], 0.7, values[3] * values[4:][groups])

    def direct(logs):
        h = at(logs)
        kernel = h.amplitudes[0] * tanimoto(X) + h.amplitudes[1] * Matern(h.lengths, nu=1.5)(points)
        density = multivariate_normal(cov=kernel + 0.7 + np.diag(h.noise / weights)).logpdf(y.T).sum()
        return -density - 30 * np.log(2 * np.pi)

    logs = random.normal(0, 0.5, 6)
    value, gradient = _AnyTerms([tanimoto(X)], points, groups, y, weights)(at(logs))
    assert value == pytest.approx(direct(logs))
    np.testing.assert_allclose(gradient, approx_fprime(logs, direct, 1e-6), atol=1e-3)

    single = Hyperparameters(np.array([1.3]), 0.2, 0.7, np.empty(0))
    general = _AnyTerms([tanimoto(X)], np.empty((30, 0)), np.empty(0, dtype=int), y, np.ones(30))(single)
    np.testing.assert_allclose(np.hstack(_OneMatrix(tanimoto(X), y)(single)), np.hstack(general), rtol=1e-6)


@pytest.mark.parametrize("noise", [None, 0.0])
@pytest.mark.parametrize("kernel", ["tanimoto", "minmax", "matern", "minmax+matern"])
def test_survives_singular_kernels(kernel, noise):
    X = np.repeat([[0, 0, 0], [1, 0, 2], [0, 3, 1]], 4, axis=0)
    y = np.repeat([1.0, 5.0, 9.0], 4) + np.tile([-0.1, 0.1], 6)
    mean, std = GaussianProcess(kernel, noise=noise).fit(X, y).predict_with_std(X)
    np.testing.assert_allclose(mean, np.repeat([1, 5, 9], 4), atol=0.05)
    assert (std > 0).all() and (std < 1).all()


def test_blocks_sparsity_pickling_and_units_change_nothing(monkeypatch):
    X, y = drawn_from_a_gp(120)
    whole = np.array(GaussianProcess("tanimoto+matern").fit(X[:80], y[:80]).predict_with_std(X[80:]))
    monkeypatch.setattr(posterior, "_BLOCK_ENTRIES", 400 * 7)
    model = pickle.loads(pickle.dumps(GaussianProcess("tanimoto+matern").fit(sparse.csr_matrix(X[:80]), y[:80] * 1e-9)))
    np.testing.assert_allclose(np.array(model.predict_with_std(X[80:])) * 1e9, whole, rtol=1e-5)


def test_hyperparameters_from_a_sample_still_fit_every_row():
    X, y = drawn_from_a_gp(150)
    sampled = GaussianProcess(mean="average", search_rows=60).fit(X, y)
    (amplitude,) = sampled.amplitudes_.values()
    exact = GaussianProcess(amplitude=amplitude, noise=sampled.noise_, mean="average").fit(X, y)
    np.testing.assert_allclose(sampled.predict_with_std(X), exact.predict_with_std(X))
    covariance = amplitude * tanimoto(X) + sampled.noise_ * np.eye(len(y))
    assert (y - y.mean()) @ np.linalg.solve(covariance, y - y.mean()) == pytest.approx(len(y))


def test_plain_tables():
    assert cross_val_score(GaussianProcess(), *load_diabetes(return_X_y=True, scaled=False), cv=3).mean() > 0.47
    assert cross_val_score(GaussianProcessClassifier(), *load_wine(return_X_y=True), cv=3).mean() > 0.93


def test_labels_without_signal_get_the_base_rate():
    random = np.random.default_rng(0)
    model = GaussianProcessClassifier().fit(random.normal(size=(200, 4)), np.arange(200) < 50)
    assert np.abs(model.predict_proba(random.normal(size=(200, 4)))[:, 1] - 0.25).mean() < 0.06


def test_too_many_rows_are_refused_with_an_alternative():
    with pytest.raises(UserError, match=r"15,000 rows.*model=lightgbm"):
        GaussianProcess().fit(np.arange(15_001.0)[:, None], np.arange(15_001.0))


@pytest.mark.parametrize("settings", [{"kernel": "tanimoto+rbf"}, {"noise": -1}, {"amplitude": "big"}, {"mean": "0"}])
def test_bad_settings_are_named(settings):
    with pytest.raises(UserError, match=f"model.{next(iter(settings))}"):
        GaussianProcess(**settings).fit([[0], [1], [2]], [0, 1, 2])


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [GaussianProcess(), GaussianProcessClassifier()])
def test_follows_scikit_learns_conventions(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize("rows", [120, 700])
def test_each_column_gets_its_own_length_scale(rows):
    random = np.random.default_rng(0)
    X = random.uniform(-2, 2, (rows + 500, 8))
    truth = np.sin(3 * X[:, 0]) + X[:, 1] / 2
    model = GaussianProcess().fit(X[:rows], truth[:rows] + random.normal(0, 0.1, rows))
    mean, std = model.predict_with_std(X[rows:])
    # One length for all eight columns misses the wave, whose own spread is 0.7.
    assert np.std(mean - truth[rows:]) < 0.15
    assert 0.9 < np.mean(np.abs(truth[rows:] + random.normal(0, 0.1, 500) - mean) < 1.96 * std) <= 1


def test_a_wild_step_of_the_search_leaves_a_matrix_that_can_be_factorised(monkeypatch):
    grid = np.sqrt(np.indices((4, 4, 4, 3)).reshape(4, -1).T + 2)
    shortest = np.r_[12, -20, -40, -20, -20, -20, 40]
    monkeypatch.setattr("foldbook.models.gp.evidence.Evidence.climb", lambda *arguments, **options: shortest)
    assert np.isfinite(GaussianProcess().fit(grid, grid.min(axis=1)).predict(grid)).all()


def test_a_column_that_spans_magnitudes_is_read_by_its_logarithm():
    random = np.random.default_rng(0)
    dose = np.exp(random.normal(0, 2, (400, 1)))
    y = np.sin(np.log(dose[:, 0] + 0.3)) + random.normal(0, 0.2, 400)
    errors = {
        warp: np.std(GaussianProcess(warp=warp).fit(dose[:60], y[:60]).predict(dose[60:]) - y[60:])
        for warp in ("auto", "none")
    }
    assert errors["auto"] < min(0.28, errors["none"])


@pytest.mark.parametrize("size", [1, 3])
def test_left_out_means_are_those_of_a_fit_without_the_unit(size):
    X, y = drawn_from_a_gp(30)
    model = GaussianProcess("tanimoto", amplitude=2.0, noise=0.3, mean="average").fit(X, y)
    covariance = 2 * tanimoto(X) + 0.3 * np.eye(30)
    expected = y.mean() + covariance[:size, size:] @ np.linalg.solve(covariance[size:, size:], y[size:] - y.mean())
    np.testing.assert_allclose(model.left_out(y[:, None], np.arange(30) // size)[:size, 0], expected)
