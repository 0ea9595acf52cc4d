"""The candidates of a pool that are most worth measuring next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from foldbook.core.arrays import Floats, Ints
from foldbook.core.errors import UserError
from foldbook.core.settings import require_whole
from foldbook.screening.acquisition import Outlook, Strategy
from foldbook.screening.candidates import Candidates
from foldbook.screening.goal import Goal
from foldbook.screening.pareto import Undominated, pareto_front
from foldbook.screening.surrogate import Surrogate

# A joint batch comes from the best candidates only, because their covariance is held whole.
_LEAST_SHORTLIST, _MOST_JOINT_PICKS = 1000, 2000
# How far past the worst end of the trade-off an objective may fall and still count, as a share of its range.
_REFERENCE_MARGIN = 0.02
# Two picks from ranges differ by this share of some range. A confident model would otherwise repeat one experiment.
_SPACING = 0.05


@dataclass(frozen=True, eq=False)
class Suggestions:
    """Attributes:
    table: Each row of the pool: the batch with its `rank`, the others by `score`, then those with a `reason`
        to be skipped. `row` is the position in the pool.
    values: The goal's quantities for each row of `table`, as predicted or known.
    measured: The same for the measured candidates that meet the bounds.
    blind: The responses whose model cannot tell where measurements are lacking.
    """

    table: pd.DataFrame
    values: pd.DataFrame
    measured: pd.DataFrame
    strategy: Strategy
    goal: Goal
    blind: Sequence[str]

    @property
    def batch(self) -> pd.DataFrame:
        return self.table[self.table["rank"].notna()]

    def best(self, name: str) -> float | None:
        """The best measurement of an objective that is a quantity, if any meets the bounds."""
        sign, values = self.goal.objectives.get(name), self.measured[name].dropna()
        if sign is None or self.goal.responses[name].code is not None or values.empty:
            return None
        return float(sign * (sign * values).max())


def suggest(
    surrogates: Sequence[Surrogate],
    pool: pd.DataFrame,
    *,
    count: int,
    strategy: Strategy,
    goal: Goal,
    excluded: Sequence[Ints] | None = None,
    positions: Floats | None = None,
    advance: Callable[[], None] = lambda: None,
) -> Suggestions:
    """`excluded` has candidate keys for each run. If the pool samples ranges, `positions` places its rows in them."""
    continuous = positions is not None
    require_whole(count, least=1, setting="-n")
    candidates = Candidates.of(surrogates, goal, pool, advance)
    responses = goal.responses.items()
    blind = [name for name, each in responses if not surrogates[each.run].knows_its_error(each)]
    table, reasons, measured = candidates.predictions, candidates.reasons(excluded), candidates.measured()
    strategy = _settled(strategy, goal, explores=continuous or not blind or "std" in table)
    # Ties go by key, since a file's order may follow the very thing that is sought.
    usable = candidates.keys[reasons.isna()].sort_values(list(candidates.keys)).index.to_numpy()
    feasible = measured[goal.met_by(measured)]
    picks = order = usable
    scores = pd.DataFrame(np.nan, index=table.index, columns=["chance"] * goal.bounds_a_response + ["score"])
    if len(usable):
        narrowed = continuous or bool(goal.bounds) or len(goal.objectives) > 1
        outlook = _outlook(candidates, usable, feasible, narrowed=narrowed)
        worth = strategy.worth(outlook)
        ranking = np.lexsort((-worth, ~outlook.within))
        chosen: Ints = ranking[:count]
        if strategy.joint:
            short = _shortlist(outlook, ranking, len(chosen))
            covariances = _covariances(candidates, usable[short], outlook.std[short], noise=not continuous)
            alike = None if positions is None else squareform(pdist(positions[usable[short]], "chebyshev")) < _SPACING
            places, worths = strategy.batch(outlook[short], covariances, len(chosen), alike)
            chosen = short[places]
            worth[chosen] = worths
        picks, order = usable[chosen], usable[ranking]
        scores.loc[usable, "score"] = np.exp(worth) if strategy.improves else goal.signs[0] * worth
        if goal.bounds_a_response:
            scores.loc[usable, "chance"] = np.exp(outlook.log_chance)
    places_in_batch = pd.Series(np.arange(1, len(picks) + 1), index=picks, dtype="Int64").reindex(table.index)
    table = pd.concat([pd.DataFrame({"rank": places_in_batch, "row": table.index}), table, scores], axis=1)
    rows = pd.unique(np.r_[picks, order, table.index])
    table, values = (
        each.iloc[rows].reset_index(drop=True) for each in (table.assign(reason=reasons), candidates.values)
    )
    return Suggestions(table, values, feasible, strategy, goal, blind)


def _settled(strategy: Strategy, goal: Goal, *, explores: bool) -> Strategy:
    several = len(goal.quantities) > 1 or goal.bounds_a_response
    strategy = replace(strategy, acquisition=strategy.acquisition or ("ei" if several or explores else "mean"))
    if several and not strategy.improves:
        raise UserError("Several objectives, or a bound on a target, need --acquisition ei or pi.")
    return strategy


def _outlook(candidates: Candidates, rows: Ints, feasible: pd.DataFrame, *, narrowed: bool) -> Outlook:
    goal, count = candidates.goal, len(candidates.goal.objectives)
    mean = candidates.expected.to_numpy()[rows] * goal.signs
    front = (feasible * goal.signs).iloc[:, :count].dropna().to_numpy()
    if narrowed:
        # A measurement that no candidate is predicted to match, perhaps from outside the bounds, would leave only
        # the uncertainty to choose by.
        front = np.minimum(front, mean[:, :count].max(axis=0))
    sizes = np.where(np.ptp(mean, axis=0) > 0, np.ptp(mean, axis=0), 1)
    std = np.maximum(candidates.spreads.to_numpy()[rows], 1e-6 * sizes)
    low, high = np.sort(np.array([goal.limits(name) for name in goal.quantities]).T * goal.signs, axis=0)
    within = goal.met_by(candidates.values)[rows]
    attainable = np.vstack([front, mean[within if within.any() else slice(None), :count]])
    ends = attainable[pareto_front(attainable)] if count > 1 else front if len(front) else attainable
    margin = _REFERENCE_MARGIN * sizes[:count]
    region = Undominated.of(front, ends.min(axis=0) - margin, attainable.max(axis=0) + margin)
    return Outlook(mean, std, low, high, within, region)


def _shortlist(outlook: Outlook, ranking: Ints, count: int) -> Ints:
    """The best scores may all lie at one place on the trade-off, so the predicted front is added."""
    if count > _MOST_JOINT_PICKS:
        raise UserError(f"A varied batch holds at most {_MOST_JOINT_PICKS:,}. Use --acquisition ei --diversity 0.")
    size, within = max(_LEAST_SHORTLIST, 2 * count), np.flatnonzero(outlook.within)
    front = within[pareto_front(outlook.mean[within, : outlook.region.lower.shape[1]])]
    return np.asarray(pd.unique(np.r_[ranking[:size], front[:: 1 + len(front) // size]]))


def _covariances(candidates: Candidates, rows: Ints, std: Floats, *, noise: bool) -> dict[int, Floats]:
    """Of each response, by its position among the quantities.

    In a pool, the noise includes each candidate's own departure from the trend, which is worth finding. Within
    ranges it would only reward the near copies of a pick.
    """
    covariances = {}
    for name, response in candidates.goal.responses.items():
        at, frame = candidates.goal.quantities.index(name), candidates.frames[response.run].iloc[rows]
        covariances[at] = candidates.surrogates[response.run].covariance(frame, response, std[:, at], noise=noise)
    return covariances
