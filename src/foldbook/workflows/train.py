"""One run, from its config to its files. `fit_plan` and `checked_result` compute; `run_plan` shows and records."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from foldbook.config.composing import dump
from foldbook.config.planning import Plan
from foldbook.core.errors import UserError, require_columns
from foldbook.core.findings import ranked
from foldbook.core.outputs import DEFAULT_FOLDER
from foldbook.evaluation.checks import check
from foldbook.evaluation.importance import Shuffler
from foldbook.evaluation.result import Result
from foldbook.evaluation.settings import ReportSettings
from foldbook.learners.cross_validation import cross_validate, validate_and_fit
from foldbook.learners.interface import Progress
from foldbook.learners.pool import worker_threads
from foldbook.learners.tuning.results import Tuning
from foldbook.report.learners import LearnerReport, learner_report
from foldbook.report.run_files import write_report
from foldbook.report.run_summary import show_plan, show_result
from foldbook.report.search_progress import shown_progress
from foldbook.report.terminal import say
from foldbook.runs.publishing import staging
from foldbook.runs.stored_run import CONFIG, StoredRun
from foldbook.tracking.recorder import TrackedRun, ended_on_error
from foldbook.tracking.saving import save_result, start_tracking
from foldbook.tracking.trial_runs import TrialRuns
from foldbook.workflows.run import Run, Trained

STUDIES = ".studies"


def run_plan(plan: Plan, ahead: Future[LearnerReport] | None = None) -> StoredRun:
    return tracked_run(plan, ahead).stored


def untracked_run(plan: Plan) -> Run:
    """It prints, writes and records nothing."""
    plan.settings.require_untracked()
    require_columns(plan.settings.report.columns, plan.data.frame.columns, setting="report.by")
    fit = fit_plan(plan, inspect=inspector(plan))
    return Run(None, Trained(plan, fit, checked_result(plan, fit, plan.settings.report)))


def tracked_run(plan: Plan, ahead: Future[LearnerReport] | None = None) -> Run:
    """`ahead` gives the plan's fit, if a grid has already sent it to a cluster."""
    report = plan.settings.report
    require_columns(report.columns, plan.data.frame.columns, setting="report.by")
    # A folder that cannot be written should cost no training time.
    with staging(plan.settings.output_dir):
        show_plan(plan.name, plan.prepared, plan.folds)
    with ended_on_error(start_tracking(plan.name, plan.config, plan.data, plan.data_hash, plan.folds)) as run:
        fit = ahead.result() if ahead else _fit_in_view(plan, run)
        result = checked_result(plan, fit, report)
        show_result(result, notes=fit.notes)
        folder = save_result(result, run, partial(_write_documents, plan, result, fit))
    say(f"Run {run.id} is in {folder}")
    return Run(StoredRun(folder), Trained(plan, fit, result))


def _write_documents(plan: Plan, result: Result, fit: LearnerReport, folder: Path) -> None:
    for name, config in {CONFIG: plan.config, **fit.configs}.items():
        (folder / name).write_text(dump(config | {"output_dir": None}), encoding="utf-8")
    write_report(result, fit, folder, threshold=plan.settings.report.threshold)


def _fit_in_view(plan: Plan, run: TrackedRun) -> LearnerReport:
    settings, trial_runs = plan.settings, TrialRuns(run, plan.settings.of_trial, plan.metric)
    if address := settings.scheduler:
        count = worker_threads(address)
        say(f"Fitting on {count} worker threads at {address}" if count else f"Waiting for workers to join {address}")
    studies = Path(settings.output_dir or DEFAULT_FOLDER).expanduser() / STUDIES
    with shown_progress(plan.metric, seconds=settings.seconds) as show:

        def notify(step: Progress) -> None:
            show(step)
            trial_runs.notify(step)

        fit = fit_plan(plan, inspect=inspector(plan), notify=notify, studies=studies)
    trial_runs.conclude(fit.outcome.details)
    return fit


def fit_plan(plan: Plan, **options: Any) -> LearnerReport:
    """Cross-validate any learner and fit all rows. Without further `Options`, it prints and writes nothing."""
    # A budget covers reading the data, and the checks, the report and saving after the last fit.
    budget = {"started": plan.started, "seconds_after": 1.2 + 1e-5 * len(plan.data) * plan.folds.scheme.repeats}
    outcome = validate_and_fit(plan.learner, plan.prepared, plan.folds, **budget, **plan.where, **options)
    settings, details, forward = plan.settings, outcome.details, plan.data.forward
    fit = learner_report(
        outcome, plan.folds, metric=plan.metric, budget=settings.seconds, tunes=settings.tunes, forward=forward
    )
    return replace(fit, configs=settings.after_search(details, plan.data_hash)) if isinstance(details, Tuning) else fit


def inspector(plan: Plan) -> Shuffler:
    """What looks at each fold's model, for the report."""
    return Shuffler.of(plan.prepared, plan.folds, seed=plan.settings.seed)


def checked_result(plan: Plan, fit: LearnerReport, report: ReportSettings) -> Result:
    if plan.data.task.metrics[plan.metric].needs_std and "std" not in fit.outcome.evaluation.table:
        raise UserError(f"metric={plan.metric} needs a model with error bars, such as model=gp.")
    baseline = cross_validate(plan.baseline, plan.data, plan.folds, jobs=1)
    result = Result(
        plan.name,
        plan.design,
        plan.data,
        plan.data_hash,
        plan.folds,
        fit.outcome,
        baseline,
        report.columns,
        fit.summary,
        inherited=fit.inherited,
        members=fit.members,
    )
    result.findings.extend(ranked([*check(result), *fit.findings]))
    return result
