"""A result as files, and then in MLflow."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UnfamiliarRowsWarning
from foldbook.evaluation.result import Result
from foldbook.runs.example import example_tables
from foldbook.runs.requirements import needs_of
from foldbook.runs.stored_run import MODEL, StoredRun
from foldbook.runs.writing import write_run
from foldbook.splits import Folds
from foldbook.tracking.model_files import ModelDescription
from foldbook.tracking.recorder import TrackedRun, TrackingError
from foldbook.tracking.training_runs import finish_run, start_run


def start_tracking(name: str, config: Mapping[str, Any], data: Dataset, data_hash: str, folds: Folds) -> TrackedRun:
    facts = {"name": name, "dataset": data.name, "simulated": data.simulated, "task": data.task.kind}
    scheme = {"kind": folds.scheme.kind, "hash": folds.hash}
    return start_run(config, facts | {"data_hash": data_hash, "cv": scheme}, rows=len(data.source))


def save_result(result: Result, run: TrackedRun, write_documents: Callable[[Path], None]) -> Path:
    """Write the output folder first, so that the result is safe whatever happens to the store."""
    # The recorder's process makes these while this one draws the report.
    model_files = run.model_files(_description(result))

    def complete(folder: Path) -> str | None:
        write_documents(folder)
        for name, content in ({} if model_files.exception() else model_files.result()).items():
            (file := folder / MODEL / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        return run.id

    paths = write_run(result, complete)
    folder = paths[0].parent
    try:
        finish_run(run, StoredRun(folder).summary, paths)
    except TrackingError as error:
        raise TrackingError(
            f"The run is saved in {folder}, but MLflow could not record it: {error} `foldbook record` can add it later."
        ) from error
    return folder


def _description(result: Result) -> ModelDescription:
    predictor = result.outcome.predictor
    example, outputs = {}, {}
    # A user's own columns or feature block may refuse a made-up row, which must not cost the run.
    # Its made-up labels are unfamiliar by design.
    with suppress(Exception), warnings.catch_warnings(action="ignore", category=UnfamiliarRowsWarning):
        example = example_tables(predictor.schema, result.data)
        tables = {name: pd.DataFrame([row]) for name, row in example.items()}
        predicted, _ = predictor.predict_checked(tables.pop("rows"), tables)
        outputs = {name: dtype.kind for name, dtype in predicted.dtypes.items()}
    required = predictor.schema.needed if predictor.schema.reshape is None else ()
    return ModelDescription(example, required, outputs, *needs_of(predictor))
