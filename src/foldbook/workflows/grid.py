"""Several runs from one command."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from foldbook.config.composing import compose_job
from foldbook.config.launching import launch
from foldbook.config.overrides import is_for_hydra
from foldbook.config.planning import Loaded, Plan, plan_of
from foldbook.config.settings import RunSettings
from foldbook.config.sweeps import Command
from foldbook.core.errors import UserError, describe
from foldbook.core.orphans import no_orphans
from foldbook.core.outputs import plain_name
from foldbook.core.passwords import without_password
from foldbook.learners.pool import cores, worker_threads
from foldbook.report.learners import LearnerReport
from foldbook.report.terminal import say
from foldbook.runs.stored_run import StoredRun
from foldbook.workflows.compare import compare_runs
from foldbook.workflows.grid_workers import started_workers
from foldbook.workflows.train import fit_plan, inspector, run_plan

_LOCAL_LAUNCHERS = ("joblib", "submitit_local")
# Starting a process costs as much as two small runs, and each holds its own copy of the table.
_JOBS_FOR_A_PROCESS, _MOST_PROCESSES, _CELLS_OF_A_SMALL_TABLE = 3, 8, 500_000


@dataclass(frozen=True)
class _Job:
    """`label` holds the settings that set it apart. A step that fails leaves its message in place of its result."""

    label: str
    settings: RunSettings | str
    sweep_dir: str | None = None

    @property
    def scheduler(self) -> str | None:
        return None if isinstance(self.settings, str) else self.settings.scheduler

    def changed(self, **values: Any) -> Self:
        return self if isinstance(self.settings, str) else replace(self, settings=self.settings.changed(**values))


def run_jobs(command: Command) -> list[StoredRun]:
    """Run each combination, and rank the runs. Jobs that fail are named in an error once the others are saved."""
    jobs = [_job(command, place) for place in range(len(command.jobs))]
    if shared := _shared_folder(jobs):
        jobs = [
            job.changed(output_dir=str(Path(shared, f"{place}_{plain_name(job.label)}")))
            for place, job in enumerate(jobs, start=1)
        ]
    sweep_dir = next((job.sweep_dir for job in jobs if job.sweep_dir), None)
    shared = shared or sweep_dir
    results = _launched(jobs, command, sweep_dir) if command.launcher else list(_in_turn(jobs))
    runs = [each for each in results if isinstance(each, StoredRun)]
    if len(runs) > 1:
        say()
        compare_runs(runs, output=shared and Path(shared, f"{datetime.now():%Y-%m-%d_%H%M%S_%f}_leaderboard"))
    if failed := [f"\n  {job.label}: {each}" for job, each in zip(jobs, results, strict=True) if isinstance(each, str)]:
        saved = f"; the other {len(runs)} are saved" if len(runs) > 1 else "; the other is saved" if runs else ""
        raise UserError(f"{len(failed)} of {len(jobs)} jobs failed{saved}.{''.join(failed)}")
    return runs


def _shared_folder(jobs: Sequence[_Job]) -> str | None:
    """The `output_dir` that several jobs were given, in which each then needs a folder of its own."""
    folders = [job.settings.output_dir for job in jobs if not isinstance(job.settings, str) and job.settings.output_dir]
    return folders[0] if len(folders) > 1 and len(set(folders)) == 1 else None


def _failure(error: Exception) -> str:
    if os.environ.get("FOLDBOOK_DEBUG") and not isinstance(error, UserError):
        raise error
    return describe(error)


def _job(command: Command, place: int) -> _Job:
    overrides = [each for each in command.jobs[place] if not is_for_hydra(each)]
    varied = [each for each in overrides if any(each not in other for other in command.jobs)]
    label = " ".join(map(without_password, varied or overrides)) or "the defaults"
    try:
        composed = compose_job(command, place)
        return _Job(label, RunSettings.of(composed.config), composed.sweep_dir)
    except UserError as error:
        return _Job(label, _failure(error))


def _planned(job: _Job, loaded: Loaded) -> Plan | str:
    try:
        return job.settings if isinstance(job.settings, str) else plan_of(job.settings, loaded=loaded)
    except Exception as error:
        return _failure(error)


def _trained(plan: Plan | str, ahead: Future[LearnerReport] | None = None) -> StoredRun | str:
    try:
        return plan if isinstance(plan, str) else run_plan(plan, ahead)
    except Exception as error:
        return _failure(error)


def _in_turn(jobs: Sequence[_Job]) -> Iterator[StoredRun | str]:
    """Results come in the jobs' order. With a scheduler, all the fits are sent ahead."""
    loaded, sender = Loaded(), ThreadPoolExecutor(_jobs_ahead(jobs))
    outages: dict[str, str | None] = {}
    others = _further_processes(jobs, loaded)
    with started_workers(others, _run_in_worker, jobs) as workers, ExitStack() as leaving:
        leaving.callback(sender.shutdown, wait=False, cancel_futures=True)
        sent = {place: _sent(_planned(job, loaded), sender) for place, job in enumerate(jobs) if _goes_ahead(job)}
        for place, job in enumerate(jobs):
            say(f"\nJob {place + 1} of {len(jobs)}: {job.label}", style="bold")
            address, result = job.scheduler or "", workers.result(place)
            if result is None:
                plan, ahead = sent.pop(place) if place in sent else (_planned(job, loaded), None)
                came_back = ahead and ahead.done() and not ahead.exception()
                plan = _beside_others(plan) if others else plan
                # Each job would wait its turn for a scheduler that has gone. Fits that came back are still recorded.
                result = _trained(plan if came_back else outages.get(address) or plan, ahead)
            if isinstance(result, str):
                if address:
                    outages[address] = outages.get(address) or _outage(address)
                say(f"Failed: {result}", style="red", stderr=True)
            yield result


def _further_processes(jobs: Sequence[_Job], loaded: Loaded) -> int:
    """None for jobs that say where to run, fill the machine by themselves, or are being debugged."""
    count = min(cores(None), len(jobs) // _JOBS_FOR_A_PROCESS, _MOST_PROCESSES) - 1
    settings = [job.settings for job in jobs if not isinstance(job.settings, str)]
    if count < 1 or os.environ.get("FOLDBOOK_DEBUG"):
        return 0
    if any(each.jobs or each.scheduler or each.fits_many for each in settings):
        return 0
    plans = (plan for job in jobs if not isinstance(plan := _planned(job, loaded), str))
    return count * all(
        plan.prepared.frame.size <= _CELLS_OF_A_SMALL_TABLE and not plan.settings.fits_many for plan in plans
    )


def _beside_others(plan: Plan | str) -> Plan | str:
    """With one thread for each fit. The stored config stays as it was typed."""
    if isinstance(plan, str):
        return plan
    return replace(plan, settings=replace(plan.settings, jobs=min(cores(None), len(plan.folds))))


_loaded_in_worker = Loaded()


def _run_in_worker(job: _Job) -> StoredRun | str:
    return _trained(_beside_others(_planned(job, _loaded_in_worker)))


def _outage(address: str) -> str | None:
    try:
        worker_threads(address)
    except UserError as error:
        return str(error)
    return None


def _goes_ahead(job: _Job) -> bool:
    """A search or a blend fills the cluster by itself, and runs against a clock."""
    return not isinstance(job.settings, str) and bool(job.scheduler) and not job.settings.fits_many


def _jobs_ahead(jobs: Sequence[_Job]) -> int:
    addresses = {str(job.scheduler) for job in jobs if _goes_ahead(job)}
    return max(2, sum(map(worker_threads, addresses)))


def _sent(plan: Plan | str, sender: ThreadPoolExecutor) -> tuple[Plan | str, Future[LearnerReport] | None]:
    return plan, None if isinstance(plan, str) else sender.submit(fit_plan, plan, inspect=inspector(plan))


def _launched(jobs: Sequence[_Job], command: Command, sweep_dir: str | None) -> list[StoredRun | str]:
    def run(place: int) -> StoredRun | str:
        job = jobs[place]
        if command.launcher in _LOCAL_LAUNCHERS and not isinstance(job.settings, str) and job.settings.jobs is None:
            # The jobs share this machine.
            job = job.changed(jobs=max(1, cores(None) // len(jobs)))
        return _trained(_planned(job, Loaded()))

    say(f"Launching {len(jobs)} jobs with {command.launcher}")
    with no_orphans():
        return launch(run, command, sweep_dir)
