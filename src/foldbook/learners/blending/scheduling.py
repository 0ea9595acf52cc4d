"""Which members of a blend are fitted, and when: all of them, or as many as a time budget allows."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, as_completed, wait
from dataclasses import dataclass, field

import numpy as np

from foldbook.learners.blending.members import (
    Member,
    MemberEnded,
    MemberFits,
    MemberResult,
    fit_member,
    fit_one_fold,
    gathered,
)
from foldbook.learners.blending.sizing import Allowance
from foldbook.learners.fold_cache import FoldCache
from foldbook.learners.interface import Options, Progress
from foldbook.learners.pool import open_pool

_MEMBERS_AT_ONCE = 8
_LEAST_SECONDS = 0.25
# Few rows cannot tell many models apart.
_UNITS_FOR_A_VARIATION = 8


@dataclass(frozen=True)
class Work:
    """A member is fitted to the first `count(member)` folds of the cache. The first `scored` are the run's own."""

    cache: FoldCache
    count: Callable[[Member], int]
    scored: int
    options: Options


def fit_all(members: Sequence[Member], work: Work) -> list[MemberFits]:
    """With no clock, and one thread for each fit, so that every machine gives the same result."""
    options = work.options
    with open_pool(jobs=options.jobs, scheduler=options.scheduler) as pool:
        shared = pool.share(work.cache)
        # The fit of all rows is the last and the longest, so it starts first.
        started = [
            [pool.submit(fit_one_fold, shared, member, place) for place in reversed(range(work.count(member)))]
            for member in members
        ]
        every = [future for futures in started for future in futures]
        for done, _ in enumerate(as_completed(every), start=1):
            options.notify(Progress(done, len(every)))
        fits = [[future.result() for future in reversed(futures)] for futures in started]
    return [gathered(work.cache, member, own, work.scored) for member, own in zip(members, fits, strict=True)]


@dataclass
class _Variations:
    """The members take turns, whatever they scored, so no held-out row has a say in what is tried."""

    turns: deque[Member]
    most: int
    drawn: dict[str, list[str]] = field(default_factory=dict)

    def next(self, tried: dict[str, MemberFits], seconds: float) -> Member | None:
        """One that should take less than `seconds`. A member whose variations no longer would has no more turns."""
        for _ in range(len(self.turns) * bool(self.most)):
            member = self.turns.popleft()
            names = self.drawn.setdefault(member.name, [member.name])
            ended = [tried[name].result for name in names if name in tried]
            whole = all(each.state == "fitted" and each.rows == 1 for each in ended)
            if ended and not (whole and np.mean([each.seconds for each in ended]) < seconds):
                continue
            self.turns.append(member)
            variation = member.variation(len(names) + 1)
            names.append(variation.name)
            self.most -= 1
            return variation
        return None


def fit_until(deadline: float, members: Sequence[Member], work: Work) -> list[MemberFits]:
    """The members in order, each within its share of the time. Then variations of them, while there is time."""
    options, units = work.options, len(np.unique(work.cache.data.units))
    waiting, tried = list(members), dict[str, MemberFits]()
    variations = _Variations(deque(each for each in members if each.vary), units // _UNITS_FOR_A_VARIATION)
    order, most = [each.name for each in members], len(members) + variations.most * bool(variations.turns)
    running: set[Future[MemberFits]] = set()
    with open_pool(jobs=options.jobs, tasks=_MEMBERS_AT_ONCE, scheduler=options.scheduler) as pool:
        shared = pool.share(work.cache)
        while True:
            while len(running) < pool.slots:
                left = deadline - time.monotonic()
                if waiting:
                    member = waiting.pop(0)
                elif left >= _LEAST_SECONDS and (variation := variations.next(tried, left)):
                    member = variation
                    order.append(member.name)
                else:
                    break
                resort = not running and not any(each.fits for each in tried.values())
                if left < _LEAST_SECONDS and not resort:
                    tried[member.name] = MemberFits(MemberResult(member.name, "no_time"))
                    continue
                planned = left * member.share * min(1, 0.6 * pool.slots)
                allowance = Allowance(planned, left, resort, pool.threads, pool.cores)
                running.add(pool.submit(fit_member, shared, member, work.count(member), work.scored, allowance))
            if not running:
                return [tried[name] for name in order]
            ended, running = wait(running, return_when=FIRST_COMPLETED)
            for fits in (each.result() for each in ended):
                tried[fits.result.name] = fits
                options.notify(MemberEnded(len(tried), most, fits.result))
