"""`model=blend` and `model=auto`: fit several models, and blend each fold with weights learned from the others."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import Any, Self

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.weights import in_proportion, weights_at
from foldbook.features.series.forecast import Forecast
from foldbook.features.spec import Features
from foldbook.learners.blending.members import Member, MemberFits, MemberResult
from foldbook.learners.blending.scheduling import Work, fit_all, fit_until
from foldbook.learners.blending.shrinkage import portfolio_weights
from foldbook.learners.blending.weights import WeightedMean, best_sharpness, blend_weights, sharpened
from foldbook.learners.fold_cache import FoldCache
from foldbook.learners.inner_folds import inner_folds, merged
from foldbook.learners.interface import FoldFit, Inspect, Options, Outcome, Selection
from foldbook.learners.recipe import Recipe
from foldbook.predictors.predictor import Predictor
from foldbook.splits import Fold, Folds, Scheme

_MOST_FOLDS_TO_AVERAGE = 15
_SHARPENED = ("binary", "multiclass")
# Of the budget: to find the weights, to inspect the folds' models and to save the blend.
_SHARE_AFTER_FITTING = 0.05


@dataclass(frozen=True)
class Blending:
    """The details of a blended outcome. `late` says that the least possible work overran the budget."""

    members: Sequence[MemberResult]
    late: bool


@dataclass(frozen=True)
class Blend:
    """The `members` differ only in their models. Each fit or cross-validation has `budget` seconds, if any."""

    members: Sequence[Member]
    budget: float | None = None
    scheme: Scheme = field(default_factory=Scheme)

    @property
    def _shared(self) -> Recipe:
        return self.members[0].recipe

    @property
    def _seconds(self) -> float:
        return self.budget or math.inf

    @property
    def features(self) -> Features:
        return self._shared.features

    def prepare(self, data: Dataset) -> Dataset:
        return self._shared.prepare(data)

    def check(self, data: Dataset) -> None:
        """A member that cannot work on this table is left out later. One that is not installed stops the run."""
        for member in self.members:
            member.recipe.model.require_libraries()
        self._shared.check_all_but_the_model(data)

    def with_seed(self, seed: int) -> Self:
        return replace(self, members=[replace(each, recipe=each.recipe.with_seed(seed)) for each in self.members])

    def fit(self, data: Dataset, *, threads: int = 1) -> Predictor:
        """The weights come from folds of these rows. Too few rows give equal weights."""
        deadline, data = time.monotonic() + self._seconds, self.prepare(data)
        folds = inner_folds(data, np.arange(len(data)), self.scheme, seed=self._shared.seed)
        cache = FoldCache(data, [*folds, _all_rows(data)])
        tried = self._fit_members(cache, Options(jobs=threads), deadline, scored=0, held=len(folds), covered=len(folds))
        return self._final(cache, _usable(tried))[0].predictor

    def select(self, data: Dataset, folds: Folds, options: Options, *, final: bool) -> Selection:
        ends = (options.started or time.monotonic()) + self._seconds - options.seconds_after
        joined, joined_place = merged(folds.folds, forward=data.forward)
        # The run's folds, then an inner fold for each that has no others to ask, then all rows.
        fitted, sources = list(folds), []
        for own in joined:
            places = [place for place, at in enumerate(joined_place) if _may_weigh(joined[at], own, data.forward)]
            if not places and (inner := inner_folds(data, own.train, folds.scheme, seed=self._shared.seed)):
                places = [len(fitted)]
                fitted.append(inner[-1])
            sources.append(places)
        cache = FoldCache(data, [*fitted, *[_all_rows(data)] * final])
        covered = 0 if folds.scheme.kind == "holdout" else len(folds)
        deadline = ends - _SHARE_AFTER_FITTING * (self.budget or 0)
        tried = self._fit_members(cache, options, deadline, scored=len(folds), held=len(fitted), covered=covered)
        members = _usable(tried)
        rules = [self._rule(cache, members, places) for places in sources]
        by_fold = [
            _mean(rules[at], [each.fits[place : place + 1] for each in members], predicted=True)
            for place, at in enumerate(joined_place)
        ]
        whole, shares = self._final(cache, members) if final else (None, {})

        results = [replace(each.result, weight=shares.get(each.result.name, 0.0)) for each in tried]

        def review(outcome: Outcome) -> Outcome:
            return replace(outcome, details=Blending(results, late=time.monotonic() > ends + options.seconds_after))

        return Selection(by_fold, whole, Options(jobs=options.jobs, inspect=_until(ends, options.inspect)), review)

    def _fit_members(
        self, cache: FoldCache, options: Options, deadline: float, *, scored: int, held: int, covered: int
    ) -> list[MemberFits]:
        """Fit each member to the `held` folds, and to the rest of the cache unless it can average `covered` folds."""
        # The mean of the folds' models can be as good as one more fit, if together they have seen every row.
        averages = not cache.data.forward and 3 <= covered <= _MOST_FOLDS_TO_AVERAGE
        work = Work(cache, lambda member: held if member.averaged and averages else len(cache.folds), scored, options)
        # Only the mean is rounded.
        exact = replace(self._shared.postprocess, round=False)
        members = [replace(each, recipe=replace(each.recipe, postprocess=exact)) for each in self.members]
        return fit_until(deadline, members, work) if self.budget else fit_all(members, work)

    def _rule(self, cache: FoldCache, members: Sequence[MemberFits], places: Sequence[int]) -> WeightedMean:
        """The weights, the sharpness and any threshold, from the predictions for these folds. It has no models yet."""
        data, after = cache.data, self._shared.postprocess
        if not places:
            after = after.chosen(np.empty((0, 1)), np.empty((0, 2))) if after.goal else after
            return WeightedMean(data.task, (), [1 / len(members)] * len(members), after)
        rows = np.concatenate([cache.folds[place].test for place in places])
        predicted, y, units = _outputs(members, places), data.y[rows], len(np.unique(data.units[rows]))
        drawn, metric = in_proportion(weights_at(data.weights, rows), len(rows)), self._shared.metric_for(data)
        # A budget tries dozens of members, among which free weights would follow chance and flatter the score.
        learn = portfolio_weights if self.budget else blend_weights
        weights = learn(predicted[:, drawn], y[drawn], data.task, units=units, metric=metric)
        mixed, sharpness = np.average(predicted, axis=0, weights=weights), 1.0
        # Weights of classes move the probabilities on purpose.
        if data.task.kind in _SHARPENED and members[1:] and not self._shared.model.parameters.get("class_weight"):
            sharpness = best_sharpness(mixed[drawn], y[drawn, 0].astype(int), units=units)
        if after.goal:
            after = after.chosen(y, sharpened(mixed, sharpness), weights_at(data.weights, rows))
        return WeightedMean(data.task, (), weights.tolist(), after, sharpness)

    def _final(self, cache: FoldCache, members: Sequence[MemberFits]) -> tuple[FoldFit, dict[str, float]]:
        """The blend for new rows, and each member's weight in it. The cache's last fold is all the rows."""
        last = len(cache.folds) - 1
        rule = self._rule(cache, members, range(last))
        whole = _mean(rule, [each.fits[last:] or each.fits for each in members], predicted=False)
        return whole, dict(zip((each.result.name for each in members), rule.weights, strict=True))


def _mean(rule: WeightedMean, fits: Sequence[Sequence[FoldFit]], *, predicted: bool) -> FoldFit:
    """A member's `fits` share its weight. If they have all `predicted` the same rows, so has their mean."""
    shares = [(fit, weight / len(own)) for own, weight in zip(fits, rule.weights, strict=True) for fit in own]
    # The first model stays even without a weight, because `suggest` steers by the default blend's Gaussian process.
    used, weights = zip(shares[0], *(each for each in shares[1:] if each[1]), strict=True)
    members = [fit.predictor.fitted for fit in used]
    forecasts = all(isinstance(getattr(each, "scale", None), Forecast) for each in members)
    mean = replace(rule, members=members, weights=list(weights), with_std=forecasts)
    mixed = mean.mix([fit.predictions for fit in used if fit.predictions]) if predicted else None
    schema = reduce(or_, (fit.predictor.schema for fit in used))
    return FoldFit(replace(used[0].predictor, fitted=mean, schema=schema), mixed)


def _outputs(members: Sequence[MemberFits], places: Sequence[int]) -> Floats:
    return np.array([np.vstack([each.predictions(place).outputs for place in places]) for each in members])


def _all_rows(data: Dataset) -> Fold:
    return Fold(0, 0, np.arange(len(data)), np.arange(0))


def _may_weigh(other: Fold, own: Fold, forward: bool) -> bool:
    """Only folds of the same repeat, since other repeats score the same rows; in time order, only earlier ones."""
    return other.repeat == own.repeat and (other.number < own.number if forward else other is not own)


def _usable(tried: Sequence[MemberFits]) -> list[MemberFits]:
    if not any(each.fits for each in tried):
        first = tried[0].result
        cause = f"failed: {first.error}" if first.error else "takes fewer rows than the table has."
        raise UserError(f"No member of the portfolio could be fitted. {first.name} {cause}")
    return [each for each in tried if each.fits]


def _until(deadline: float, inspect: Inspect | None) -> Inspect | None:
    """Inspects one fold, and more while there is time."""
    seen = False

    def in_time(*arguments: Any) -> Any:
        nonlocal seen
        found = None if inspect is None or (seen and time.monotonic() > deadline) else inspect(*arguments)
        seen |= found is not None
        return found

    return in_time
