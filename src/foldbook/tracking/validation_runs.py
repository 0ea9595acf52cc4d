"""What MLflow is told of a validation. It has no `fold_hash`, by which training runs are found."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from foldbook.runs.stored_run import VALIDATION_OF
from foldbook.tracking.recorder import TrackedRun, TrackingError, ended_on_error
from foldbook.tracking.training_runs import experiment_of


@contextmanager
def recorded_validation(
    summary: Mapping[str, Any], config: Mapping[str, Any] | None, paths: list[Path]
) -> Iterator[str | None]:
    """Gives the id, and records `paths` when the block has written them. An untracked run has no `config`."""
    if config is None:
        yield None
        return
    of = summary[VALIDATION_OF]
    links = dict.fromkeys((VALIDATION_OF, "mlflow.parentRunId"), of["run_id"]) if of["run_id"] else {}
    findings = ", ".join(each["code"] for each in summary["findings"]) or "none"
    run = TrackedRun(
        experiment=experiment_of(config, of["dataset"], simulated=summary["simulated"]),
        name=summary["name"],
        params={key: summary[key] for key in ("dataset", "rows", "trained_on_rows")},
        tags=links | {"task": summary["task"], "verdict": summary["verdict"], "findings": findings},
    )
    with ended_on_error(run):
        yield run.id
        # Under their plain names, the scores would be sorted among those of the training runs.
        scores = summary["metrics"].items()
        ends = {"value": "", "low": "_low", "high": "_high"}
        run.log(metrics={f"validation_{name}{ends[end]}": score[end] for name, score in scores for end in ends})
        run.upload(paths)
        try:
            run.finish()
        except TrackingError as error:
            message = f"The validation is saved in {paths[0].parent}, but MLflow could not record it: {error}"
            raise TrackingError(message) from error
