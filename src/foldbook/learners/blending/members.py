"""The members of a blend, and fitting one to every fold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from foldbook.core.errors import UserError, describe
from foldbook.core.predictions import Predictions
from foldbook.core.settings import require_choice
from foldbook.learners.blending.sizing import COSTS, LEAST_ROWS, Allowance, Size, Sizer
from foldbook.learners.fold_cache import FoldCache
from foldbook.learners.interface import FoldFit, Progress
from foldbook.learners.recipe import Recipe
from foldbook.metrics.out_of_fold import Evaluation

# A member that is nearly on time is worth finishing.
_HOPE = 0.8


@dataclass(frozen=True)
class Member:
    """See conf/model/auto.yaml. A variation of a member has the parameters that were `drawn` for it."""

    name: str
    recipe: Recipe
    cost: str = "linear"
    share: float = 0.5
    essential: bool = False
    averaged: bool = False
    vary: Mapping[str, Sequence[Any]] | None = None
    drawn: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        require_choice(self.cost, COSTS, setting=f"model.portfolio.{self.name}.cost")
        if not isinstance(self.share, int | float) or not 0 < self.share <= 1:
            raise UserError(f"model.portfolio.{self.name}.share must be above 0 and at most 1.")
        choices = self.vary.values() if isinstance(self.vary, Mapping) else [] if self.vary is None else [None]
        if not all(isinstance(each, list) and each for each in choices):
            raise UserError(f"model.portfolio.{self.name}.vary gives each parameter a list, as in {{depth: [4, 6]}}.")

    def variation(self, number: int) -> Self:
        """With another seed, and a random one of each list in `vary`."""
        random = np.random.default_rng([self.recipe.seed, number, *self.name.encode()])
        drawn = {name: values[int(random.integers(len(values)))] for name, values in (self.vary or {}).items()}
        recipe = self.recipe.with_parameters(**drawn).with_seed(self.recipe.seed + number)
        return replace(self, name=f"{self.name} {number}", recipe=recipe, essential=False, drawn=drawn)


@dataclass(frozen=True)
class MemberResult:
    """`rows` is the least share of the training rows that it learned from, and `score` its own, out of fold."""

    name: str
    state: Literal["fitted", "no_time", "too_many_rows", "too_slow", "stopped", "failed"]
    rows: float = 1.0
    error: str | None = None
    seconds: float = 0.0
    weight: float = 0.0
    score: float | None = None
    drawn: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class MemberEnded(Progress):
    member: MemberResult


@dataclass(frozen=True, eq=False)
class MemberFits:
    """`fits` follow the cache's folds; there are none unless the member was fitted."""

    result: MemberResult
    fits: Sequence[FoldFit] = ()

    def predictions(self, place: int) -> Predictions:
        predictions = self.fits[place].predictions
        assert predictions is not None
        return predictions


def fit_one_fold(cache: FoldCache, member: Member, place: int) -> FoldFit | MemberResult:
    """The fit, or why there is none."""
    try:
        return _too_large(member, [len(cache.folds[place].train)]) or cache.fit(member.recipe, place)
    except Exception as error:
        return MemberResult(member.name, "failed", error=describe(error))


def gathered(cache: FoldCache, member: Member, fits: Sequence[FoldFit | MemberResult], scored: int) -> MemberFits:
    """With its own score on the first `scored` folds."""
    made = [each for each in fits if isinstance(each, FoldFit)]
    if failures := [each for each in fits if isinstance(each, MemberResult)]:
        return MemberFits(failures[0])
    if not all(np.isfinite(fit.predictions.outputs).all() for fit in made if fit.predictions):
        return MemberFits(MemberResult(member.name, "failed", error="its predictions are not finite"))
    tables = [cache.evaluation(made[place].predictions, place).table for place in range(scored)]
    score = Evaluation.of(tables, cache.data.task).value(member.recipe.metric_for(cache.data)) if tables else None
    return MemberFits(MemberResult(member.name, "fitted", seconds=sum(fit.seconds for fit in made), score=score), made)


def fit_member(cache: FoldCache, member: Member, count: int, scored: int, allowance: Allowance) -> MemberFits:
    """Fit the member to the first `count` folds of the cache, within its allowance of time."""
    rows = [len(fold.train) for fold in cache.folds[:count]]
    sizer, share = Sizer(cache, member.recipe, rows, allowance, essential=member.essential), 1.0
    try:
        fits, share = _fit_folds(cache, member, rows, allowance, sizer)
    except Exception as error:
        fits = [MemberResult(member.name, "failed", error=describe(error))]
    done = gathered(cache, member, fits, scored)
    return replace(done, result=replace(done.result, rows=share, seconds=sizer.spent, drawn=member.drawn))


def _too_large(member: Member, rows: Sequence[int]) -> MemberResult | None:
    too_many = max(rows) > (member.recipe.model.capabilities.most_rows or math.inf)
    return MemberResult(member.name, "too_many_rows") if too_many else None


def _fit_folds(
    cache: FoldCache, member: Member, rows: Sequence[int], allowance: Allowance, sizer: Sizer
) -> tuple[Sequence[FoldFit | MemberResult], float]:
    """The fits or why there are none, and the least share of the rows that one learned from."""
    if refusal := _too_large(member, rows):
        return [refusal], 1.0
    # A variation starts only if its member's own time would be enough, so it needs no pilot.
    size, clocked = sizer.size(member.cost) if member.drawn is None else Size(1.0), member.cost == "boosting"
    must_finish = member.essential or allowance.resort
    if size.rows < 1 and not must_finish:
        return [MemberResult(member.name, "too_slow")], 1.0
    fits, covered, seconds_a_row = [], min(1.0, size.rows), 0.0
    for place, own in enumerate(rows):
        begun, ahead = sizer.spent, sum(rows[place:])
        left = max(1e-3, allowance.most - begun)
        if (overrun := _HOPE * seconds_a_row * ahead / left) > 1:
            if not must_finish:
                return [MemberResult(member.name, "stopped")], 1.0
            covered *= _HOPE / overrun
        share = min(1.0, max(covered, LEAST_ROWS / rows[0]))
        limit = sizer.clock(left * own / ahead) if clocked else {}
        recipe = member.recipe.with_parameters(**size.parameters, **limit)
        fits.append(cache.fit(recipe, place, threads=sizer.threads, share=share))
        seconds_a_row = (sizer.spent - begun) / own
    return fits, share
