"""A result as files, and in MLflow."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from foldbook.analysis.result import Result
from foldbook.config.composing import dump
from foldbook.data.writing import write_table
from foldbook.tracking import stored
from foldbook.tracking.outputs import publish, staging
from foldbook.tracking.recorder import Run, TrackingError, recorder
from foldbook.training.storage import save_predictor
from foldbook.workflows.planning import Plan


def flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        elif value is not None and value != []:
            yield f"{prefix}{key}", value


def start_run(plan: Plan) -> Run:
    """Each group's choice is a parameter under the group's name, so that runs sort by `model` or `cv`."""
    config = plan.config
    settings = {
        key: value for key, value in config.items() if key not in ("choices", "output_dir", "tracking")
    }
    params = {**config["choices"], **dict(flattened(settings)), "cv": plan.folds.scheme.kind}
    tags = {"data_hash": plan.data_hash, "fold_hash": plan.folds.hash, "task": plan.data.task.kind}
    return Run(experiment=plan.experiment, name=plan.name, params=params, tags=tags)


def save_result(result: Result, run: Run) -> Path:
    """Write the output folder first, so that the result is safe whatever happens to the store."""
    output_dir = result.config["output_dir"]
    run.log(
        metrics=dict(_metrics(result)),
        tags={"findings": ", ".join(each.code for each in result.findings) or "none"},
    )
    with staging(output_dir) as folder:
        save_predictor(result.outcome.predictor, folder / stored.MODEL)
        described = recorder().call("describe_model", (folder / stored.MODEL).absolute())
        table = result.evaluation.table
        write_table(table.drop(columns="cluster"), folder / stored.PREDICTIONS)
        table.to_parquet(folder / stored.EVALUATION)
        (folder / stored.CONFIG).write_text(dump(result.config | {"output_dir": None}), encoding="utf-8")
        summary = json.dumps(result.summary(run.id), indent=2, ensure_ascii=False, allow_nan=False)
        (folder / stored.SUMMARY).write_text(summary + "\n", encoding="utf-8")
        described.exception()
        paths = publish(folder, name=result.name, in_place=output_dir is not None)
    try:
        described.result()
        run.upload(paths)
        run.wait()
        run.end()
        run.wait()
    except TrackingError as error:
        raise TrackingError(
            f"The run is saved in {paths[0].parent}, but MLflow could not record it: {error}"
        ) from error
    return paths[0].parent


def _metrics(result: Result) -> Iterator[tuple[str, Any]]:
    for name, score in result.scores.items():
        yield from ((name, score.value), (f"{name}_low", score.low), (f"{name}_high", score.high))
        yield from (
            (f"baseline_{name}", result.baseline_values[name]),
            (f"fold_{name}", result.per_fold[name]),
        )
    for target, scores in result.per_target.items():
        yield f"{result.primary}.{target}", scores[result.primary].value
    for horizon, scores in result.per_horizon.items():
        yield f"{result.primary}.horizon {horizon:g}", scores[result.primary].value
