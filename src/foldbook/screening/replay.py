"""A campaign of suggestions played on a pool whose measurements are known."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.settings import require_whole
from foldbook.learners.interface import Learner
from foldbook.predictors.schema import Schema
from foldbook.screening.acquisition import Strategy
from foldbook.screening.goal import Goal
from foldbook.screening.measured import candidate_keys
from foldbook.screening.suggestions import suggest
from foldbook.screening.surrogate import Surrogate

_LEAST_START = 5


@dataclass(frozen=True, kw_only=True)
class Campaign:
    """A random `start`, then `rounds` of `batch` picks, in search of the `top` candidates, once for each seed.

    A size below 1 is a share of the pool. `top` of None is the best 1%, or all of a class.
    """

    start: float = 0.01
    batch: float = 0.01
    rounds: int = 5
    top: float | None = None
    seeds: int = 5

    def __post_init__(self) -> None:
        require_whole(self.rounds, least=1, setting="--rounds")
        require_whole(self.seeds, least=1, setting="--seeds")
        for name, size in (("start", self.start), ("batch", self.batch), ("top", self.top)):
            if size is not None and not (0 < size < 1 or (size >= 1 and float(size).is_integer())):
                raise UserError(f"--{name} must be a share below 1 or a whole number, not {size}.")


@dataclass(frozen=True, eq=False)
class Replay:
    """`table` has a row for each seed and round: the number `measured`, and the share of the `top` that
    the model `found` and that `random` picking found from the same start."""

    table: pd.DataFrame
    pool: int
    top: int
    strategy: Strategy

    def summary(self) -> pd.DataFrame:
        """By budget, the mean shares over the seeds with their 95% intervals."""
        by_budget = self.table.groupby("measured")
        columns: dict[str, pd.Series] = {}
        for name in ("found", "random"):
            mean = by_budget[name].mean()
            margin = by_budget[name].sem() * stdtrit(by_budget.size() - 1, 0.975)
            columns |= {name: mean, f"{name}_low": (mean - margin).clip(0), f"{name}_high": (mean + margin).clip(0, 1)}
        return pd.DataFrame(columns).reset_index()


def share_found(values: Floats, picked: Ints, top: int) -> float:
    """The share of the `top` largest values that the picks match, as in MolPAL (Graff et al. 2021).

    If the last 3 of them share a value, any 3 picks with that value count for them.
    """
    last = np.partition(values, -top)[-top]
    places = top - np.sum(values > last)
    return float((np.sum(values[picked] > last) + min(places, np.sum(values[picked] == last))) / top)


def replay(
    learner: Learner,
    data: Dataset,
    campaign: Campaign,
    *,
    strategy: Strategy,
    goal: Goal,
    advance: Callable[[], None] = lambda: None,
) -> Replay:
    """The model is fitted afresh in each round, on the picks so far. `advance` is called after each."""
    (response,) = goal.responses.values()
    data, values = _distinct_candidates(learner, data, response.target)
    gains = goal.signs[0] * response.values(values).to_numpy()
    start, batch = (_count(size, len(data)) for size in (campaign.start, campaign.batch))
    start = max(start, _LEAST_START) if campaign.start < 1 else start
    whole_class = not data.task.predicts_quantity and campaign.top is None
    top = int(np.sum(gains == gains.max())) if whole_class else _count(campaign.top or 0.01, len(data))
    budget = start + campaign.rounds * batch
    if start < _LEAST_START or max(budget, top) > len(data):
        raise UserError(
            f"A campaign starts with at least {_LEAST_START} of the pool's {len(data):,} candidates and stays within "
            f"them; this one starts with {start:,}, measures {budget:,} and seeks {top:,}. "
            "Change --start, --batch, --rounds or --top."
        )
    learner.check(data.take(np.arange(budget - batch)))
    inputs = data.frame[list(data.roles.features)]
    rows = []
    for seed in range(strategy.seed, strategy.seed + campaign.seeds):
        shuffled = np.random.default_rng(seed).permutation(len(data))
        picked = shuffled[:start]
        for turn in range(campaign.rounds + 1):
            if turn:
                predictor = learner.with_seed(seed).fit(data.take(picked))
                surrogate = Surrogate(predictor, {response.target: values.iloc[picked]})
                own = replace(strategy, seed=seed * campaign.rounds + turn)
                chosen = suggest([surrogate], inputs, count=batch, strategy=own, goal=goal)
                picked = np.r_[picked, chosen.batch["row"].to_numpy()]
                advance()
            shares = (share_found(gains, each, top) for each in (picked, shuffled[: len(picked)]))
            rows.append((seed, turn, len(picked), *shares))
    table = pd.DataFrame(rows, columns=["seed", "round", "measured", "found", "random"])
    return Replay(table, len(data), top, replace(chosen.strategy, seed=strategy.seed))


def _count(size: float, pool: int) -> int:
    return max(1, round(size * pool)) if size < 1 else int(size)


def _distinct_candidates(learner: Learner, data: Dataset, target: str) -> tuple[Dataset, pd.Series]:
    """The first measured row of each candidate, and the target by key."""
    data = learner.prepare(data)
    used = [column for _, columns in learner.features.claims(data) for column in columns]
    schema = Schema.of(data, learner.features.derivations, used)
    if not schema.by_row:
        raise UserError("A replay needs candidates that stand alone, not visits or a series. Use dataset=table.")
    values = data.y[:, data.task.targets.index(target)]
    known = np.flatnonzero(~np.isnan(values))
    keys = candidate_keys(data.frame, schema)
    kept = known[~pd.Index(keys[known]).duplicated()]
    return data.take(kept), pd.Series(values[kept], index=keys[kept])
