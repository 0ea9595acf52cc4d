from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm, qmc

from foldbook.core.errors import UserError
from foldbook.screening.acquisition import Outlook, Strategy
from foldbook.screening.pareto import Undominated
from foldbook.screening.replay import share_found


def outlook(mean, std, front, reference=-99.0):
    mean, std = (np.reshape(each, (len(mean), -1)).astype(float) for each in (mean, std))
    ones = np.ones(mean.shape[1])
    region = Undominated.of(np.reshape(front, (-1, len(ones))), reference * ones, 99 * ones)
    return Outlook(mean, std, -np.inf * ones, np.inf * ones, np.ones(len(mean), dtype=bool), region)


def test_scores_match_their_definitions():
    mean, std = np.array([-3.0, 0.2, 1.0, 4.0]), np.array([1.0, 0.5, 2.0, 1.0])
    expected = {
        "ei": [norm(m, s).expect(lambda x: x - 1, lb=1) for m, s in zip(mean, std, strict=True)],
        "pi": norm(mean, std).sf(1),
        "ucb": mean + 2 * std,
        "mean": mean,
    }
    for name, values in expected.items():
        strategy = Strategy(acquisition=name)
        worth = strategy.worth(outlook(mean, std, 1.0))
        np.testing.assert_allclose(np.exp(worth) if strategy.improves else worth, values, rtol=1e-6)


@pytest.mark.parametrize("objectives", [2, 3, 4])
def test_the_gain_in_hypervolume_matches_its_integral(objectives):
    rng = np.random.default_rng(objectives)
    front, mean, std = rng.random((12, objectives)), rng.uniform(0.4, 1, (3, objectives)), np.full((3, objectives), 0.2)

    def free(points):
        return (points > 0).all(axis=1) & ~(points[:, None] <= front).all(axis=2).any(axis=1)

    # The gain is the integral, over the points that nothing measured beats, of the chance of beating them.
    points = 1.8 * qmc.Sobol(objectives, seed=0).random(2**15)
    gains = [1.8**objectives * np.mean(free(points) * norm.sf(points, each, 0.2).prod(axis=1)) for each in mean]
    chances = [free(rng.normal(each, 0.2, (20_000, objectives))).mean() for each in mean]
    for name, expected in {"ei": gains, "pi": chances}.items():
        worth = Strategy(acquisition=name).worth(outlook(mean, std, front, reference=0))
        np.testing.assert_allclose(np.exp(worth), expected, rtol=0.04)


@pytest.mark.parametrize(("low", "high"), [(1, np.inf), (-np.inf, 1), (-1, 2), (30, 31)])
def test_the_chance_of_meeting_a_bound(low, high):
    bounded = replace(outlook([0.0, 0.5], [1, 2], 0), low=np.array([low]), high=np.array([high]))
    np.testing.assert_allclose(np.exp(bounded.log_chance), -np.diff(norm([0, 0.5], [1, 2]).sf([[low], [high]]).T)[:, 0])


@pytest.mark.parametrize("name", ["ei", "pi"])
def test_candidates_far_below_the_best_are_still_ranked(name):
    worth = Strategy(acquisition=name).worth(outlook(-np.geomspace(1, 1e7, 200), np.ones(200), 0.0))
    assert np.isfinite(worth).all() and (np.diff(worth) < 0).all()


@pytest.mark.parametrize("name", ["ei", "pi", "ucb"])
def test_a_batch_passes_over_the_twin_of_a_pick(name):
    covariance = np.array([[1, 0.98, 0], [0.98, 1, 0], [0, 0, 1]])
    picks, _ = Strategy(acquisition=name).batch(outlook([1.0, 0.99, 0.8], np.ones(3), 1.5), {0: covariance}, 3)
    assert picks.tolist() == [0, 2, 1]


def test_thompson_picks_each_as_often_as_it_is_the_best():
    both, covariance = outlook([0.0, 0.3], [1, 1], 0), np.array([[1, 0.9], [0.9, 1]])
    firsts = [Strategy(acquisition="thompson", seed=seed).batch(both, {0: covariance}, 2)[0] for seed in range(1000)]
    assert all(sorted(picks) == [0, 1] for picks in firsts)
    assert np.mean([picks[0] for picks in firsts]) == pytest.approx(norm.cdf(0.3 / np.sqrt(0.2)), abs=0.04)


@pytest.mark.parametrize("settings", [{"acquisition": "best"}, {"diversity": -1}, {"kappa": np.nan}])
def test_bad_settings_are_named(settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        Strategy(**settings)


@pytest.mark.parametrize(("picked", "share"), [([4], 1 / 3), ([2, 3, 4], 1 / 3), ([0, 1, 4], 1), ([5], 0)])
def test_ties_count_only_for_their_own_places(picked, share):
    assert share_found(np.array([9, 8, 7, 7, 7, 1]), np.array(picked), 3) == pytest.approx(share)
