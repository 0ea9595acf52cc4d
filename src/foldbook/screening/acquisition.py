"""How much each candidate is worth measuring, and which of them make a batch. Larger values are better here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import erfcx, log_ndtr

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.errors import UserError
from foldbook.core.settings import require_choice, require_whole
from foldbook.screening.pareto import Undominated, log_difference

ACQUISITIONS = {
    "ei": "expected improvement",
    "pi": "probability of improvement",
    "ucb": "upper confidence bound",
    "thompson": "Thompson sampling",
    "mean": "the prediction",
}


@dataclass(frozen=True, eq=False)
class Outlook:
    """What is expected of the candidates, and what they must beat.

    `mean` and `std` are candidates by quantities: first the objectives, then the targets that only have bounds.
    Each quantity must lie between its `low` and its `high`. `within` marks the candidates that are predicted to.
    """

    mean: Floats
    std: Floats
    low: Floats
    high: Floats
    within: Mask
    region: Undominated

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, mean=self.mean[rows], std=self.std[rows], within=self.within[rows])

    @property
    def log_chance(self) -> Floats:
        """Of a measurement that meets the bounds."""
        bounded = np.isfinite(self.low) | np.isfinite(self.high)
        low, high = (((end - self.mean) / self.std)[:, bounded] for end in (self.low, self.high))
        # The lower tail keeps its precision, so an interval above the mean is mirrored.
        low, high = np.where(low > -high, (-high, -low), (low, high))
        return np.asarray(log_difference(log_ndtr(high), log_ndtr(low)).sum(axis=1))


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """How to choose.

    Attributes:
        acquisition: A key of `ACQUISITIONS`, or None for the one that suits the model and the goal.
        kappa: The standard deviations that "ucb" adds to the prediction.
        diversity: Each pick is assumed to disappoint by this many standard deviations, which counts against
            the candidates like it. 0 gives the plain ranking. It applies to "ei", "pi" and "ucb".
    """

    acquisition: str | None = None
    kappa: float = 2.0
    diversity: float = 0.25
    seed: int = 0

    def __post_init__(self) -> None:
        if self.acquisition is not None:
            require_choice(self.acquisition, ACQUISITIONS, setting="--acquisition")
        require_whole(self.seed, least=0, setting="--seed")
        for name, value in (("kappa", self.kappa), ("diversity", self.diversity)):
            if not 0 <= value < np.inf:
                raise UserError(f"--{name} must be 0 or more, not {value}.")

    @property
    def improves(self) -> bool:
        """Whether it scores an improvement. Only those scores extend to several objectives and to bounds."""
        return self.acquisition in ("ei", "pi")

    @property
    def joint(self) -> bool:
        """Whether a pick depends on the others."""
        return self.acquisition == "thompson" or (self.acquisition != "mean" and self.diversity > 0)

    def worth(self, outlook: Outlook) -> Floats:
        """The score to rank by. Improvements are logarithms, since far from the best they round to 0.

        With several objectives, "ei" is the expected gain in the hypervolume of the Pareto front.
        """
        if not self.improves:
            return outlook.mean[:, 0] + (self.acquisition != "mean") * self.kappa * outlook.std[:, 0]
        tail = _log_probability if self.acquisition == "pi" else _log_improvement
        return outlook.region.log_integral(tail, outlook.mean, outlook.std) + outlook.log_chance

    def batch(
        self, outlook: Outlook, covariances: Mapping[int, Floats], count: int, alike: Mask | None = None
    ) -> tuple[Ints, Floats]:
        """The positions of the picks in order, and the worth of each when it was picked.

        `covariances` are by quantity, for those that are not known exactly. Candidates that are predicted to meet
        the bounds come first. Among them, one that is `alike` to an earlier pick comes last.
        """
        mean, std, within = outlook.mean.copy(), outlook.std.copy(), outlook.within
        for at, covariance in covariances.items():
            std[:, at] = np.sqrt(covariance.diagonal())
        if self.acquisition == "thompson":
            return _thompson(mean[:, 0], covariances[0], count, self.seed)
        # The constant liar of Ginsbourger, Le Riche and Carraro (2010), with a lie that follows each prediction.
        picks, worths, left = np.zeros(count, dtype=int), np.zeros(count), np.ones(len(mean), dtype=bool)
        explained, region = np.zeros((mean.shape[1], count, len(mean))), outlook.region
        objectives, apart = region.lower.shape[1], left.copy()
        for turn in range(count):
            worth = self.worth(replace(outlook, mean=mean, std=std, region=region))
            picks[turn] = pick = _best(worth, left & within & apart, left & within, left & apart, left)
            worths[turn], left[pick] = worth[pick], False
            if alike is not None:
                apart &= ~alike[pick]
            for at, covariance in covariances.items():
                earlier = explained[at, :turn]
                explained[at, turn] = step = (covariance[pick] - earlier[:, pick] @ earlier) / std[pick, at]
                mean[:, at] -= (at < objectives) * self.diversity * step
                std[:, at] = np.sqrt(np.maximum(std[:, at] ** 2 - step**2, 1e-12 * covariance.diagonal()))
            if within[pick]:
                region = region.without(mean[pick, :objectives])
        return picks, worths


DEFAULT_STRATEGY = Strategy()


def asked_strategy(*, draws_anyway: bool = False, **options: Any) -> Strategy:
    """From a user's options, which are None where not given. One that would have no effect is refused."""
    given = {name: value for name, value in options.items() if value is not None}
    acquisition = given.get("acquisition")
    if "kappa" in given and acquisition != "ucb":
        raise UserError("--kappa has no effect without --acquisition ucb.")
    if "seed" in given and acquisition != "thompson" and not draws_anyway:
        raise UserError("--seed has no effect without --acquisition thompson or --range: nothing else is random.")
    if given.get("diversity"):
        if acquisition in ("mean", "thompson"):
            raise UserError("--diversity needs --acquisition ei, pi or ucb.")
        # The default might be the plain ranking, which would ignore it.
        given.setdefault("acquisition", "ei")
    return Strategy(**given)


def _thompson(mean: Floats, covariance: Floats, count: int, seed: int) -> tuple[Ints, Floats]:
    """Each pick is the best that is left in its own draw from the joint posterior."""
    steadied = covariance + np.diag(1e-8 * covariance.diagonal() + 1e-10 * covariance.diagonal().max())
    draws = np.random.default_rng(seed).multivariate_normal(mean, steadied, size=count, method="cholesky")
    picks, left = np.zeros(count, dtype=int), np.ones(len(mean), dtype=bool)
    for turn, draw in enumerate(draws):
        picks[turn] = _best(draw, left)
        left[picks[turn]] = False
    return picks, draws[np.arange(count), picks]


def _best(worth: Floats, *preferred: Mask) -> int:
    """Among the first of these sets of candidates that is not empty."""
    allowed = next(each for each in preferred if each.any())
    return int(np.flatnonzero(allowed)[worth[allowed].argmax()])


def _log_probability(z: Floats, _: Floats) -> Floats:
    return np.asarray(log_ndtr(z))


def _log_improvement(z: Floats, std: Floats) -> Floats:
    """log(std (φ(z) + z Φ(z))), written for z < 0 so that nothing underflows. For z > 0 the sum is larger by z."""
    size = np.abs(z)
    near = np.minimum(size, 1e4)
    share = np.log1p(-near * np.sqrt(np.pi / 2) * erfcx(near / np.sqrt(2)))
    below = share - np.square(size) / 2 - np.log(2 * np.pi) / 2
    return np.asarray(np.log(std) + np.where(z > 0, np.log(np.maximum(z, 1e-300) + np.exp(below)), below))
