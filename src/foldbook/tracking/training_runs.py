"""What MLflow is told of a training run: when it starts, and from its output folder when it has finished."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from foldbook.core.outputs import whole_file
from foldbook.core.settings import flattened
from foldbook.core.type_names import stable_name, with_types_renamed
from foldbook.runs.stored_run import EARLIER_IDS, MODEL, SUMMARY, StoredRun, summary_text
from foldbook.tracking.recorder import TrackedRun, ended_on_error

_MOST_FOLDS_SHOWN = 50
_NO_PARAMETERS = ("choices", "format_version", "output_dir", "tracking")


def parameters_of(config: Mapping[str, Any]) -> dict[str, Any]:
    """Each group's choice is a parameter under the group's name, so that runs sort by `model` or `cv`."""
    settings = {key: value for key, value in config.items() if key not in _NO_PARAMETERS}
    return {**config["choices"], **dict(flattened(with_types_renamed(settings, stable_name)))}


def experiment_of(config: Mapping[str, Any], dataset: str, *, simulated: bool) -> str:
    """Runs on one data set share an experiment, where they can be sorted and compared."""
    named = config["tracking"]["experiment"] or os.environ.get("MLFLOW_EXPERIMENT_NAME")
    return str(named or dataset + " (simulated)" * simulated)


def start_run(
    config: Mapping[str, Any], facts: Mapping[str, Any], *, rows: int, started: float | None = None
) -> TrackedRun:
    """`facts` are the parts of metrics.json that are known before the first fit."""
    script = Path(sys.argv[0]).name
    tags = {"data_hash": facts["data_hash"], "fold_hash": facts["cv"]["hash"], "task": facts["task"]}
    tags |= {"mlflow.source.name": "foldbook" if script == "__main__.py" else script, "mlflow.source.type": "LOCAL"}
    experiment = experiment_of(config, facts["dataset"], simulated=facts["simulated"])
    params = parameters_of(config) | {"cv": facts["cv"]["kind"]}
    run = TrackedRun(experiment=experiment, name=facts["name"], params=params, tags=tags, started=started)
    source = str(config["dataset"].get("path") or facts["dataset"])
    run.log_data(name=facts["dataset"], digest=facts["data_hash"], source=source, rows=rows)
    return run


def finish_run(run: TrackedRun, summary: Mapping[str, Any], paths: list[Path]) -> None:
    """Record the scores, the files and the model. Raises TrackingError, and leaves the run open, if any is not."""
    scores, metrics = {name: score["value"] for name, score in summary["metrics"].items()}, dict(_details(summary))
    findings = ", ".join(each["code"] for each in summary["findings"]) or "none"
    run.log(metrics=metrics, tags={"findings": findings, "baseline": summary.get("baseline_name", "dummy")})
    run.upload(paths)
    if ((model := paths[0].parent / MODEL) / "MLmodel").exists():
        run.log_model(model, metrics=scores)
    else:
        run.log(metrics=scores)
    run.finish()


def record_again(stored: StoredRun) -> str:
    """MLflow chooses ids, so the run gets a new one. Its folder and a tag keep the old, which still finds it."""
    summary, saved_at = stored.summary, stored.saved_at
    with ended_on_error(start_run(stored.config, summary, rows=summary["rows"], started=saved_at)) as run:
        run.wait()
        # A comma marks the start of each, so that the store can be searched for a prefix.
        run.log(tags={EARLIER_IDS: "".join(f",{each}" for each in stored.ids)})
        summary = summary | {"run_id": run.id, EARLIER_IDS: stored.ids}
        with whole_file(stored.folder / SUMMARY) as file:
            file.write(summary_text(summary).encode())
        os.utime(stored.folder / SUMMARY, (saved_at, saved_at))
        finish_run(run, summary, stored.paths)
    return str(run.id)


def _details(summary: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, score in summary["metrics"].items():
        yield from ((f"{name}_low", score["low"]), (f"{name}_high", score["high"]))
        yield f"baseline_{name}", summary["baseline"][name]
    primary = summary["primary"]
    for target, scores in summary["per_target"].items():
        yield f"{primary}.{target}", scores[primary]["value"]
    for horizon, scores in summary["per_horizon"].items():
        yield f"{primary}.horizon {horizon}", scores[primary]["value"]
    # As the steps of one metric, the last fold's score would be shown as the run's.
    if len(folds := summary["per_fold"][primary]) <= _MOST_FOLDS_SHOWN:
        yield from ((f"{primary}.fold {number}", score) for number, score in enumerate(folds))
