"""A study: the search for the winner, and for each fold a choice that its own rows had no part in.

On a large table, a fold takes the trial that did best on the other folds. On a small one that still flatters:
the other folds' models learned from this fold's rows, and the sampler and the pruner saw its scores. There each
fold gets a short search of its own among its training rows, as does a fold that has no others to ask.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.splits import Folds
from foldbook.tuning.bench import Bench
from foldbook.tuning.evidence import inner_folds, merged, other_folds
from foldbook.tuning.search import MAIN, Rules, Search
from foldbook.tuning.settings import Limit, Tune
from foldbook.tuning.space import Settings
from foldbook.tuning.trials import Trial, best_on, complete

FEW_UNITS = 400
FEW_IN_A_CLASS = 40
_SHORT_SHARE = 1 / 3
_LEAST_SHORT_TRIALS = 10

Method = Literal["other_folds", "short_searches", "nested", "training_rows"]


def is_small(data: Dataset) -> bool:
    """Whether chance alone moves the score by enough for a search to mistake it for skill."""
    scored = ~data.train_only
    units = data.units[scored]
    if len(np.unique(units)) < FEW_UNITS:
        return True
    if data.task.kind != "binary":
        return False
    return min(len(np.unique(units[data.y[scored, 0] == code])) for code in (0, 1)) < FEW_IN_A_CLASS


@dataclass(frozen=True)
class Step:
    """A trial that has just ended, in the main search or in the one for a fold."""

    trial: Trial
    main: bool


class Study:
    def __init__(self, data: Dataset, folds: Folds, rules: Rules, tune: Tune) -> None:
        self._data, self._outer, self._rules = data, folds, rules
        self._folds, self._places = merged(folds.folds, forward=data.forward)
        self.method: Method = (
            "training_rows"
            if len(folds) == 1
            else "nested"
            if tune.nested
            else "short_searches"
            if is_small(data)
            else "other_folds"
        )
        self._others = [other_folds(place, self._folds, forward=data.forward) for place in range(len(self._folds))]
        searched = self._folds
        if self.method == "training_rows":
            searched = inner_folds(data, self._folds[0], folds, seed=rules.seed)
            if not searched:
                raise UserError("The training rows are too few to tune on. Leave out tune=optuna.")
        self._inner = {
            place: inner_folds(data, fold, folds, seed=rules.seed)
            for place, fold in enumerate(self._folds)
            if self.method != "training_rows" and (self.method != "other_folds" or not self._others[place])
        }
        main_limit, self._inner_limit = self._limits(tune, len(searched))
        self.main = Search(MAIN, Bench(data, searched), rules, main_limit)
        self._chosen: dict[int, Settings] = {}

    def _limits(self, tune: Tune, main_folds: int) -> tuple[Limit, Limit]:
        """Time is shared out by the number of fits."""
        whole, share = tune.limit, 1.0 if tune.nested else _SHORT_SHARE
        trials = whole.trials
        if math.isfinite(trials):
            trials = min(trials, max(_LEAST_SHORT_TRIALS, math.ceil(share * trials)))
        inner_fits = share * sum(map(len, self._inner.values()))
        main_share = main_folds / (main_folds + inner_fits)
        each = whole.seconds * ((1 - main_share) / len(self._inner) if inner_fits else 1)
        return replace(whole, seconds=whole.seconds * main_share), Limit(trials, each)

    @property
    def searched_own_folds(self) -> bool:
        """Whether the main search's folds are the run's."""
        return self.method != "training_rows" and len(self._folds) == len(self._outer)

    @property
    def inner_trials(self) -> float:
        """The most trials that the folds' own searches take together."""
        count = sum(map(bool, self._inner.values()))
        return count * self._inner_limit.trials if count else 0

    def run(self) -> Iterator[Step]:
        yield from (Step(trial, main=True) for trial in self.main.run())
        self._require_success()
        for place, inner in self._inner.items():
            self._chosen[place] = {}
            if inner:
                search = Search(f"fold {place}", Bench(self._data, inner), self._rules, self._inner_limit)
                yield from (Step(trial, main=False) for trial in search.resumed)
                yield from (Step(trial, main=False) for trial in search.run())
                if complete(search.trials):
                    self._chosen[place] = best_on(search.trials).settings

    def _require_success(self) -> None:
        trials = self.main.trials
        proposed = trials[1:]
        if complete(trials) and (len(proposed) < 2 or any(trial.state != "failed" for trial in proposed)):
            return
        # The cause may lie outside the settings, so the next run must try again.
        self._rules.journal.forget()
        which = f"All {len(proposed)} trials but the defaults" if complete(trials) else f"All {len(trials)} trials"
        first = next(trial for trial in trials if trial.error)
        raise UserError(f"{which} failed. Trial {first.number}: {first.error}")

    @property
    def best(self) -> Trial:
        return best_on(self.main.trials)

    @property
    def settings_by_fold(self) -> list[Settings]:
        """For each of the run's folds."""
        chosen = [
            self._chosen[place] if place in self._chosen else best_on(self.main.trials, others).settings
            for place, others in enumerate(self._others)
        ]
        return [chosen[place] for place in self._places]
