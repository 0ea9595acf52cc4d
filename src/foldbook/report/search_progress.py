"""The progress of fits, trials and a blend's members, in the terminal."""

import math
import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from foldbook.learners.blending.members import MemberEnded, MemberResult
from foldbook.learners.interface import Progress
from foldbook.learners.tuning.results import StudyOpened, TrialEnded
from foldbook.learners.tuning.trials import best, complete
from foldbook.metrics import label_of
from foldbook.report.numbers import number
from foldbook.report.terminal import progress_bar, say

_NOT_FITTED = {
    "no_time": "skipped: no time left",
    "too_many_rows": "skipped: too many rows",
    "too_slow": "skipped: too slow for the budget",
    "stopped": "stopped: too slow for the budget",
}


def member_note(member: MemberResult) -> str:
    if member.state == "fitted":
        drawn = ", ".join(f"{name}={value}" for name, value in (member.drawn or {}).items())
        return drawn if member.rows == 1 else f"learned from as little as {member.rows:.1%} of the rows"
    return f"failed: {member.error}" if member.state == "failed" else _NOT_FITTED[member.state]


@contextmanager
def shown_progress(metric: str, *, seconds: float | None) -> Iterator[Callable[[Progress], None]]:
    """Yields a learner's `notify`. A search or a blend ends after `seconds` at the latest."""
    started = time.monotonic()

    def notify(step: Progress) -> None:
        if isinstance(step, StudyOpened):
            _show_study(step)
            return
        clock = 0 if type(step) is Progress else (time.monotonic() - started) / (seconds or math.inf)
        total = f"/{step.total:.0f}" if math.isfinite(step.total) else ""
        show(f"{_news(step, metric)}: {step.done}{total}", min(1.0, max(step.done / step.total, clock)))

    with progress_bar("Fitting") as show:
        yield notify


def _show_study(step: StudyOpened) -> None:
    if step.set_aside:
        say(f"Earlier trials score differently now, so the search starts afresh. They stay in study {step.set_aside}.")
    elif step.resumed:
        say(f"Resuming after {len(step.resumed)} trials. tune.resume=false starts afresh.")
    if step.storage:
        storage = repr(step.storage)
        if "://" not in step.storage:
            storage = f"optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend({storage}))"
        say(f"See the study with: optuna-dashboard {shlex.quote(step.storage)}")
        say(f"Or in Python: optuna.load_study(study_name={step.study!r}, storage={storage})")


def _news(step: Progress, metric: str) -> str:
    if isinstance(step, MemberEnded):
        note = "fitted" if step.member.state == "fitted" else member_note(step.member)
        return f"Portfolio ({step.member.name} {note})"
    if not isinstance(step, TrialEnded) or not complete(step.trials):
        return "Fitting"
    leader = best(step.trials)
    return f"Tuning (best so far: trial {leader.number}, optimistic {label_of(metric)} {number(leader.score)})"
