"""Blending finished runs into a new one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from foldbook.config.blending import plan_again, plan_blend
from foldbook.config.building import build_design, derived_blocks
from foldbook.config.planning import Plan
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, some
from foldbook.core.findings import Finding
from foldbook.evaluation.provenance import column_hashes, same_rows
from foldbook.evaluation.result import BlendedRun
from foldbook.learners.cross_validation import validate_and_fit
from foldbook.learners.interface import Outcome
from foldbook.learners.run_blend import RunBlend
from foldbook.metrics import require_metric
from foldbook.predictors.combined import require_same_reading
from foldbook.report.learners import LearnerReport
from foldbook.report.search_sections import blend_section
from foldbook.runs.stored_run import CONFIG
from foldbook.workflows.compare import distinct_runs, entrants_of
from foldbook.workflows.run import Run, RunLike, Trained
from foldbook.workflows.train import checked_result, tracked_run

_OUTCOME = ("task", "targets", "classes", "task_details", "weight_hash")
_ONE_RUN = (
    "The saved model is that one run. The score can differ from its own, because each fold chose its own weights."
)


def blend_runs(
    runs: Sequence[RunLike],
    *,
    data: Any = None,
    cv: Any = None,
    metric: str | None = None,
    name: str | None = None,
    folder: Path | None = None,
    track: bool = True,
) -> Run:
    """`foldbook.blend` explains the arguments."""
    named = _by_name(distinct_runs(runs))
    _require_blendable(named, folder, track=track)
    plan = _shared_plan(named, data=data, cv=cv)
    require_metric(metric := metric or plan.metric, plan.data.task)
    predictors = {label: run.predictor for label, run in named.items()}
    learner = RunBlend(predictors, [run.evaluation for run in named.values()], metric, plan.design.postprocess)
    blocks = (block for run in named.values() for block in derived_blocks(run.config["features"]))
    plan = plan_blend(
        plan,
        learner,
        runs=[run.summary["run_id"] or label for label, run in named.items()],
        derived=list(dict.fromkeys(blocks)),
        name=name or f"blend on {plan.settings.preset or plan.data.name}",
        folder=folder,
    )
    fit = _report(validate_and_fit(learner, plan.prepared, plan.folds), named, plan)
    if not track:
        return Run(None, Trained(plan, fit, checked_result(plan, fit, plan.settings.report)))
    done: Future[LearnerReport] = Future()
    done.set_result(fit)
    return tracked_run(plan, done)


def _by_name(runs: Sequence[Run]) -> dict[str, Run]:
    """Runs that share a name are told apart as in a comparison, or else by their places in the list."""
    entrants = entrants_of(runs)
    counts = Counter(names := [each.summary["name"] + each.suffix for each in entrants])
    labels = [
        name + (f" ({each.short_id})" if each.short_id else f" #{place}") * (counts[name] > 1)
        for place, (name, each) in enumerate(zip(names, entrants, strict=True), start=1)
    ]
    return dict(zip(labels, runs, strict=True))


def _require_blendable(named: Mapping[str, Run], folder: Path | None, *, track: bool) -> None:
    if len(named) < 2:
        raise UserError("A blend needs at least two different runs. Name them by their ids or output folders.")
    if folder and not track:
        raise UserError("output_dir has no effect with track=False. Leave it out.")
    (first, reference), *others = named.items()
    for label, run in others:
        own, theirs = reference.summary, run.summary
        if any(own.get(key) != theirs.get(key) for key in _OUTCOME):
            problem = "have different targets, tasks or weights. Train them on the same outcome"
        elif own["rows"] != theirs["rows"] or not _on_rows(run, own["data_hash"], reference.column_hashes):
            problem = "were trained on different rows. Train them on the same table"
        elif own["cv"]["hash"] != theirs["cv"]["hash"]:
            problem = "were scored on different folds or rows. Train them on one table with the same cv and seed"
        else:
            continue
        raise UserError(f"'{first}' and '{label}' cannot be blended: they {problem}.")
    for label, run in named.items():
        if folder and run.folder and run.folder.resolve() == folder.resolve():
            raise UserError(f"{folder} holds '{label}', which the blend would replace. Choose another folder.")
    require_same_reading({label: run.predictor.schema for label, run in named.items()})


def _on_rows(run: Run, data_hash: str, columns: Mapping[str, int]) -> bool:
    return run.summary["data_hash"] == data_hash or same_rows(run.column_hashes, columns)


def _shared_plan(named: Mapping[str, Run], *, data: Any, cv: Any) -> Plan:
    """The first run's, with the columns that only the others use, and with their warnings of tuning."""
    first, *others = named.values()
    plan = _plan_of(first, data=data, cv=cv)
    table = plan.data
    used = {name: kind for name, kind in first.summary["features"].items() if name in table.frame}
    table = replace(table, roles=replace(table.roles, features=used))
    for run in others:
        if run.summary["features"].keys() - table.roles.features.keys():
            table = _with_columns(table, _plan_of(run, data=data, cv=cv).data, run.summary["features"])
    if lacking := {name for run in named.values() for name in run.summary["features"]} - table.roles.features.keys():
        raise UserError(f"No run's table has {some(sorted(lacking))}. In place of a blend, name the runs in it.")
    found = {each["code"]: each["message"] for run in named.values() for each in run.summary["findings"]}
    tuned = found.keys() & {"tuned_on_these_rows"} - {each.code for each in table.findings}
    findings = (*table.findings, *(Finding(code, found[code]) for code in tuned))
    return replace(plan, data=replace(table, findings=findings))


def _plan_of(run: Run, *, data: Any, cv: Any) -> Plan:
    if run.in_memory and data is None and cv is None:
        return run.trained.plan
    plan = plan_again(run.config, run.stored.folder / CONFIG, run.stored.task, data=data, cv=cv)
    if plan.folds.hash != run.summary["cv"]["hash"] or not _on_rows(run, plan.data_hash, column_hashes(plan.data)):
        raise UserError(
            f"The table no longer gives the rows and folds that '{run.summary['name']}' was scored on. Give the "
            "table as it was (--data FILE, or data= in Python), or train the runs again."
        )
    return plan


def _with_columns(table: Dataset, other: Dataset, features: Mapping[str, Any]) -> Dataset:
    added = {name: kind for name, kind in features.items() if name not in table.roles.features and name in other.frame}
    columns = other.frame[list(added)]
    if not columns.index.equals(table.frame.index):
        raise UserError("These runs learned from different rows and different columns. Train them on the same rows.")
    frame = pd.concat([table.frame.drop(columns=list(added), errors="ignore"), columns], axis=1)
    source = table.source.join(other.source.drop(columns=table.source.columns, errors="ignore"))
    roles = replace(table.roles, features={**table.roles.features, **added})
    return replace(table, frame=frame, source=source, roles=roles)


def _report(outcome: Outcome, named: Mapping[str, Run], plan: Plan) -> LearnerReport:
    shares = outcome.details
    assert isinstance(shares, dict)
    rows = [
        (label, shares[label], run.evaluation.value(plan.metric), run.summary["run_id"]) for label, run in named.items()
    ]
    table = pd.DataFrame(rows, columns=["member", "weight", plan.metric, "run_id"])
    used = {label: weight for label, weight in sorted(shares.items(), key=lambda each: -each[1]) if weight}
    listed = ", ".join(f"{label} {weight:.0%}" for label, weight in used.items())
    how = (
        "Each fold was scored with weights learned from the predictions for earlier folds, or else with equal weights."
        if plan.data.forward
        else "Each held-out row was scored with weights that were learned from other held-out rows."
    )
    methods = f"The model is a weighted mean ({listed}) from {len(named)} runs on the same folds. {how}"
    return LearnerReport(
        outcome,
        methods=methods,
        summary={"blend": used, "blend_of": [run.summary["run_id"] for run in named.values()]},
        tables={"blend.csv": table},
        sections=[blend_section(table, methods)],
        notes=[f"Blend: {listed}.", *[_ONE_RUN] * (len(used) == 1)],
        members={
            label: BlendedRun(build_design(run.config), run.predictor, run.summary)
            for label, run in named.items()
            if label in used
        },
        inherited=[each for run in named.values() for each in run.development[:-1]],
    )
