"""Opening a finished run."""

import json
import re
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from foldbook.core.errors import UserError, some
from foldbook.core.formats import require_readable
from foldbook.core.task import Task
from foldbook.tracking import database

if TYPE_CHECKING:
    from foldbook.training.evaluation import Evaluation
    from foldbook.training.predictor import Predictor

CONFIG, SUMMARY, PREDICTIONS, REPORT, MODEL = (
    "config.yaml",
    "metrics.json",
    "predictions.csv",
    "report.html",
    "model",
)
EVALUATION = "evaluation.parquet"
"""predictions.csv with exact types and each row's cluster, for comparisons."""


@dataclass(frozen=True)
class StoredRun:
    """A run's output folder, or its artifacts in MLflow."""

    folder: Path

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of metrics.json."""
        try:
            summary: dict[str, Any] = json.loads((self.folder / SUMMARY).read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise UserError(f"{self.folder} holds no finished run: its {SUMMARY} is missing or damaged.") from error
        require_readable(summary.get("format_version"), what=f"The run in {self.folder}")
        return summary

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(yaml.safe_load((self.folder / CONFIG).read_text(encoding="utf-8")))

    @property
    def task(self) -> Task:
        return Task(self.summary["task"], tuple(self.summary["targets"]), tuple(self.summary["classes"]))

    @cached_property
    def evaluation(self) -> "Evaluation":
        import pandas as pd

        from foldbook.training.evaluation import Evaluation

        return Evaluation(pd.read_parquet(self.folder / EVALUATION), self.task)

    @cached_property
    def predictor(self) -> "Predictor":
        from foldbook.training.storage import load_predictor

        return load_predictor(self.folder / MODEL)


def open_run(run: str | Path) -> StoredRun:
    """A run by its output folder, its MLflow id, or a unique prefix of that."""
    if Path(run).is_dir():
        stored = StoredRun(Path(run))
    elif re.fullmatch(r"[0-9a-f]{1,32}", str(run)):
        stored = StoredRun(_artifacts(str(run)))
    else:
        raise UserError(f"'{run}' is neither a run's output folder nor an MLflow run id.")
    _ = stored.summary
    return stored


def recent_runs(count: int) -> list[StoredRun]:
    """The latest finished training runs in the store, newest first."""
    return [StoredRun(_local_copy(run)) for run in _search(count)]


def _artifacts(prefix: str) -> Path:
    # Where the store is a local one, looking in its folder saves the seconds that MLflow takes to load.
    file = database.database_file(database.tracking_uri())
    local = file.parent.glob(f"{database.ARTIFACTS}/*/{prefix}*/artifacts/{SUMMARY}") if file else ()
    found: dict[str, Any] = {path.parents[1].name: path.parent for path in local}
    found = found or {run.info.run_id: run for run in _search(None) if run.info.run_id.startswith(prefix)}
    if not found:
        raise UserError(
            f"No finished run has an id that starts with '{prefix}'. Run `foldbook compare` to see the latest."
        )
    if len(found) > 1:
        raise UserError(f"Several runs' ids start with '{prefix}': {some(found)}. Give more of the id.")
    (match,) = found.values()
    return match if isinstance(match, Path) else _local_copy(match)


def _search(count: int | None) -> list[Any]:
    uri = database.tracking_uri()
    if (file := database.database_file(uri)) and not file.exists():
        return []
    import mlflow

    database.prepare(uri)
    client = mlflow.MlflowClient(uri)
    try:
        experiments = [experiment.experiment_id for experiment in client.search_experiments()]
        wanted = "attributes.status = 'FINISHED' and tags.fold_hash LIKE '%'"
        return list(client.search_runs(experiments, wanted, max_results=count or 50_000))
    except mlflow.MlflowException as error:
        raise UserError(f"Cannot read the MLflow store: {str(error)[:300]}") from error


@cache
def _downloads() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="foldbook-")


def _local_copy(run: Any) -> Path:
    from mlflow.artifacts import download_artifacts
    from mlflow.utils.file_utils import local_file_uri_to_path

    if run.info.artifact_uri.startswith(("file:", "/")):
        return Path(local_file_uri_to_path(run.info.artifact_uri))
    place = Path(_downloads().name, run.info.run_id)
    return Path(download_artifacts(run_id=run.info.run_id, dst_path=str(place), tracking_uri=database.tracking_uri()))
