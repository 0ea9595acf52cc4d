"""One search: trials side by side, each going fold by fold until it is complete or hopeless.

Trial n is proposed, and pruned, knowing only the trials up to n - `parallel`. So the trials do not depend on
which fit happens to finish first, on the number of cores, or on whether the search was interrupted.
"""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from foldbook.core.errors import UserError
from foldbook.metrics import METRICS, Scored
from foldbook.training.pool import Pool
from foldbook.tuning.bench import Bench, Candidate, describe, fold_metric, score_of
from foldbook.tuning.journal import Journal
from foldbook.tuning.sampling import Sampler
from foldbook.tuning.settings import Limit
from foldbook.tuning.space import Settings, Space
from foldbook.tuning.trials import Trial, complete, estimated_loss, is_hopeless

MAIN = "main"
_FOLDS_ONE_BY_ONE = 3


@dataclass(frozen=True)
class Rules:
    """What all the searches of a study share."""

    space: Space
    candidate: Callable[[Settings], Candidate]
    metric: str
    seed: int
    prune: bool
    parallel: int
    pool: Pool
    journal: Journal


@dataclass(eq=False)
class _Running:
    number: int
    settings: Settings
    candidate: Candidate
    rivals: list[Trial]
    folds_left: list[int]
    fits: dict[int, Future[tuple[Scored | str, float]]] = field(default_factory=dict)


class Search:
    """`name` tells this search from the others in the journal. The `MAIN` one always finishes the defaults."""

    def __init__(self, name: str, bench: Bench, rules: Rules, limit: Limit) -> None:
        self.name, self.bench, self.rules, self.limit = name, bench, rules, limit
        self.metric = fold_metric(rules.metric, bench.data, bench.folds)
        self.resumed = [trial for trial in rules.journal.trials(name) if trial.number < limit.trials]
        self.exhausted = False
        self._finished = {trial.number: trial for trial in self.resumed}
        self._running: list[_Running] = []
        self._sampler = Sampler(rules.space, seed=rules.seed)
        self._told: list[Trial] = []
        self._next = 0

    @property
    def trials(self) -> list[Trial]:
        return [self._finished[number] for number in sorted(self._finished)]

    def run(self) -> Iterator[Trial]:
        """Yields each new trial as it ends."""
        journal = self.rules.journal
        started = time.monotonic() - journal.seconds(self.name)
        self._shared = self.rules.pool.share(self.bench)
        try:
            while (left := self._seconds_left(started)) > 0:
                if self._may_start():
                    ended = [self._start()]
                elif self._running:
                    ended = self._step(left)
                else:
                    return
                for trial in filter(None, ended):
                    self._finished[trial.number] = trial
                    journal.add(self.name, trial, seconds=time.monotonic() - started)
                    yield trial
            journal.add(self.name, None, seconds=time.monotonic() - started)
        finally:
            for running in self._running:
                for fit in running.fits.values():
                    fit.cancel()

    def _seconds_left(self, started: float) -> float:
        if self.name == MAIN and 0 not in self._finished:
            return math.inf
        return started + self.limit.seconds - time.monotonic()

    def _may_start(self) -> bool:
        awaited = self._next - self.rules.parallel
        return not self.exhausted and self._next < self.limit.trials and (awaited < 0 or awaited in self._finished)

    def _start(self) -> Trial | None:
        """Returns the trial if it fails before its first fit."""
        number, count = self._next, len(self.bench.folds)
        self._next += 1
        if number >= self.rules.parallel:
            self._told.append(self._finished[number - self.rules.parallel])
            self._sampler.tell(self._told[-1])
        if number in self._finished:
            if number:
                self._sampler.recall(number, self._finished[number].settings)
            return None
        settings = self._sampler.propose(number) if number else {}
        if settings is None:
            self.exhausted = True
            return None
        try:
            candidate = self.rules.candidate(settings)
        except UserError as error:
            return Trial(number, settings, "failed", [None] * count, error=describe(error))
        # Trials start on different folds, so that the survivors were not all lucky on the same one.
        order = [(number + step) % count for step in range(count)]
        running = _Running(number, settings, candidate, complete(self._told) if self.rules.prune else [], order)
        self._running.append(running)
        self._submit(running)
        return None

    def _submit(self, running: _Running) -> None:
        done, pool = len(running.fits), self.rules.pool
        more = len(running.folds_left) if len(running.rivals) < 2 else 1 if done < _FOLDS_ONE_BY_ONE else done
        for place in running.folds_left[:more]:
            running.fits[place] = pool.submit(Bench.score, self._shared, running.candidate, place, pool.threads)
        del running.folds_left[:more]

    def _step(self, seconds: float) -> list[Trial | None]:
        ready = [each for each in self._running if all(fit.done() for fit in each.fits.values())]
        if not ready:
            # Not the fits that ended since the line above, or the wait could miss a trial that is now ready.
            open_fits = [[fit for fit in each.fits.values() if not fit.done()] for each in self._running]
            if all(open_fits):
                awaited = [fit for fits in open_fits for fit in fits]
                wait(awaited, None if math.isinf(seconds) else seconds, FIRST_COMPLETED)
        verdicts = [self._verdict(each) for each in ready]
        for running, verdict in zip(ready, verdicts, strict=True):
            if verdict is None:
                self._submit(running)
            else:
                self._running.remove(running)
        return verdicts

    def _verdict(self, running: _Running) -> Trial | None:
        """None if the trial goes on."""
        folds, results = self.bench.folds, {place: fit.result() for place, fit in sorted(running.fits.items())}
        losses: dict[int, float] = {}
        parts: list[Scored] = []

        def ended(state: Any, **how: Any) -> Trial:
            by_fold = [losses.get(place) for place in range(len(folds))]
            seconds = sum(spent for _, spent in results.values())
            return Trial(running.number, running.settings, state, by_fold, seconds=seconds, **how)

        for place, (rows, _) in results.items():
            if isinstance(rows, str):
                return ended("failed", error=rows)
            if (value := score_of(self.metric, [rows], [folds[place]])) is None:
                return ended("failed", error=f"Its predictions give no finite {self.metric}.")
            losses[place] = METRICS[self.metric].loss(value)
            parts.append(rows)
        if not running.folds_left:
            loss = float(np.mean(list(losses.values())))
            return ended("complete", loss=loss, score=score_of(self.rules.metric, parts, folds))
        if is_hopeless(losses, running.rivals):
            return ended("pruned", loss=estimated_loss(losses, running.rivals))
        return None
