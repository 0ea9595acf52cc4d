"""Writing runs to MLflow."""

import itertools
import json
import math
import re
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput, Metric, Param, RunTag
from mlflow.exceptions import MlflowException
from mlflow.models import Model

from foldbook.core.versions import library_versions
from foldbook.tracking import database
from foldbook.tracking.client import PROCESS_TAG, open_client, process_identity

_PARENT_TAG = "mlflow.parentRunId"
_LONGEST_VALUE = 5000


class RunWriter:
    """The runs of the process `owner`. Runs that stay open after its end are closed by a later run."""

    def __init__(self, uri: str, *, owner: int) -> None:
        self.uri = uri
        self.process = process_identity(owner)
        self.open_runs: set[str] = set()
        self.experiments: dict[str, str] = {}

    @cached_property
    def client(self) -> Any:
        return open_client(self.uri)

    def start_run(
        self,
        *,
        experiment: str,
        name: str,
        params: Mapping[str, Any],
        tags: Mapping[str, Any],
        parent: str | None = None,
        started: float | None = None,
    ) -> str:
        """A run that `started` earlier is recorded again, and so not from today's commit and libraries."""
        origin = {_PARENT_TAG: parent} if parent else {} if started else self._provenance
        every_tag = {**origin, **tags, PROCESS_TAG: self.process}
        run = self.client.create_run(
            self._experiment(experiment), started and int(started * 1000), _as_text(every_tag), name[:200]
        )
        run_id: str = run.info.run_id
        self.open_runs.add(run_id)
        self.log(run_id, params=params)
        return run_id

    def log(
        self,
        run_id: str,
        *,
        metrics: Mapping[str, float | Sequence[float | None] | None] | None = None,
        params: Mapping[str, Any] | None = None,
        tags: Mapping[str, Any] | None = None,
        model_id: str | None = None,
    ) -> None:
        """A metric that is a sequence is logged step by step. What is missing or infinite is left out."""
        now = int(time.time() * 1000)
        series = (value if isinstance(value, Sequence) else [value] for value in (metrics or {}).values())
        self.client.log_batch(
            run_id,
            metrics=[
                Metric(key, value, now, step, model_id=model_id)
                for key, values in zip(_valid_keys(metrics or {}), series, strict=True)
                for step, value in enumerate(values)
                if value is not None and math.isfinite(value)
            ],
            params=[Param(*pair) for pair in _as_text(params or {}).items()],
            tags=[RunTag(*pair) for pair in _as_text(tags or {}).items()],
        )

    def log_data(self, run_id: str, *, name: str, digest: str, source: str, rows: int) -> None:
        """For the UI's Dataset column."""
        table = Dataset(
            name[:500], digest, "local", json.dumps({"uri": source}), profile=json.dumps({"num_rows": rows})
        )
        client = self.client
        # MLflow looks for the table and then adds it, so two first runs would both add it.
        with database.exclusive(self.uri):
            client.log_inputs(run_id, [DatasetInput(table, [InputTag("mlflow.data.context", "training")])])

    def upload(self, run_id: str, paths: Sequence[Path]) -> None:
        """Files and folders, in this order."""
        for path in paths:
            self.client.log_artifact(run_id, str(path))

    def log_model(self, run_id: str, folder: Path, *, metrics: Mapping[str, float | None]) -> None:
        """A saved model, for the Models tab and the registry. `metrics` are logged for it and for the run."""
        run = self.client.get_run(run_id)
        # Under the folder's name, runs:/ID/model means it too.
        logged = self.client.create_logged_model(run.info.experiment_id, folder.name, run_id, params=run.data.params)
        self.client.log_model_artifacts(logged.model_id, str(folder))
        described = Model.load(folder)
        described.run_id, described.model_id = run_id, logged.model_id
        with tempfile.TemporaryDirectory() as scratch:
            described.save(Path(scratch, "MLmodel"))
            self.client.log_model_artifacts(logged.model_id, scratch)
        self.client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])
        self.log(run_id, metrics=metrics, model_id=logged.model_id)
        self.client.finalize_logged_model(logged.model_id, "READY")

    def end_run(self, run_id: str, status: str = "FINISHED") -> None:
        self.client.set_terminated(run_id, status)
        self.open_runs.discard(run_id)

    def adopt(self, run_id: str, *, study: str, names: Sequence[str]) -> set[str]:
        """Make this run the parent of the study's trials with these names whose own parent never finished."""
        place = [self.client.get_run(run_id).info.experiment_id]
        parents = self.client.search_runs(place, f"tags.study = '{study}' and attributes.status != 'FINISHED'")
        unfinished = {parent.info.run_id for parent in parents}
        adopted = set()
        for trial in self.client.search_runs(place, f"tags.trial_of = '{study}'", max_results=50_000):
            name, whole = trial.info.run_name, trial.info.status in ("FINISHED", "FAILED")
            if trial.data.tags[_PARENT_TAG] in unfinished and name in names and name not in adopted:
                if whole:
                    self.client.set_tag(trial.info.run_id, _PARENT_TAG, run_id)
                    adopted.add(name)
                else:
                    # It was cut off while being written, and will be written again.
                    self.client.delete_run(trial.info.run_id)
        return adopted

    def _experiment(self, name: str) -> str:
        if name not in self.experiments:
            client = self.client
            with database.exclusive(self.uri):
                # The name of a deleted experiment stays taken, and restoring it would undo the user's choice.
                # One that a server made keeps its files where only that server can write.
                for attempt in itertools.count(1):
                    found = _find_or_create(client, name if attempt == 1 else f"{name} ({attempt})", self.uri)
                    if found.lifecycle_stage == "active" and database.reaches(self.uri, found.artifact_location):
                        break
            self.experiments[name] = found.experiment_id
        return self.experiments[name]

    @cached_property
    def _provenance(self) -> dict[str, str]:
        tags = {f"version.{name}": version for name, version in library_versions().items()}
        # The project's commit, or else that of the checkout which foldbook runs from.
        for folder in (Path.cwd(), Path(__file__).parent):
            with suppress(OSError, subprocess.CalledProcessError):
                commit = subprocess.run(
                    ["git", "rev-parse", "HEAD"], cwd=folder, capture_output=True, text=True, check=True
                )
                return tags | {"mlflow.source.git.commit": commit.stdout.strip()}
        return tags


def _find_or_create(client: Any, name: str, uri: str) -> Any:
    if (found := client.get_experiment_by_name(name)) is not None:
        return found
    tags = {"mlflow.experimentKind": "custom_model_development"}
    location = None
    if (file := database.database_file(uri)) is not None:
        tags[database.HOME_TAG] = str(file.parent)
        location = (file.parent / database.ARTIFACTS / uuid.uuid4().hex[:8]).as_uri()
    try:
        return client.get_experiment(client.create_experiment(name, location, tags))
    except MlflowException:
        # On a server, another run may have got there first.
        if (found := client.get_experiment_by_name(name)) is None:
            raise
        return found


def _valid_keys(keys: Iterable[str]) -> list[str]:
    """One key that MLflow rejects would lose the whole batch."""
    valid: dict[str, None] = {}
    for key in keys:
        stem = re.sub(r"[^\w. -]", "_", key)[:240].strip(".") or "_"
        numbered = (stem if number == 1 else f"{stem} {number}" for number in itertools.count(1))
        valid[next(name for name in numbered if name not in valid)] = None
    return list(valid)


def _as_text(values: Mapping[str, Any]) -> dict[str, str]:
    return dict(zip(_valid_keys(values), (str(value)[:_LONGEST_VALUE] for value in values.values()), strict=True))
