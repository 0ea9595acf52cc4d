"""A result as an output folder."""

import json
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd

from foldbook.core.outputs import WriteError
from foldbook.data.writing import write_table
from foldbook.evaluation.provenance import COLUMNS, column_hashes
from foldbook.evaluation.result import Result
from foldbook.evaluation.validation.development import save_development
from foldbook.runs.own_metric import metric_bytes
from foldbook.runs.publishing import publish, staging
from foldbook.runs.saved_model import save_predictor
from foldbook.runs.stored_run import DEVELOPMENT, EVALUATION, MODEL, OWN_METRIC, PREDICTIONS, SUMMARY, summary_text
from foldbook.screening.measured import save_measured


def write_run(result: Result, complete: Callable[[Path], str | None]) -> list[Path]:
    """`complete` adds the files of other layers to the folder, and returns the run's id. See `publish`."""
    try:
        return _write(result, complete, result.design.output_dir)
    except WriteError as error:
        # Hours of training should not go with a disk that has filled meanwhile.
        with suppress(WriteError, OSError), ExitStack() as undo:
            rescue = tempfile.mkdtemp(prefix="foldbook-")
            undo.callback(shutil.rmtree, rescue)
            _write(result, complete, rescue)
            undo.pop_all()
            error.args = (f"{error} The run is saved in {rescue} instead; move it somewhere safe.",)
        raise


def _write(result: Result, complete: Callable[[Path], str | None], output_dir: str | None) -> list[Path]:
    with staging(output_dir) as folder:
        save_predictor(result.outcome.predictor, result.data, folder / MODEL)
        _write_tables(result, folder)
        if own := result.data.task.own_metric:
            (folder / OWN_METRIC).write_bytes(metric_bytes(own, folder))
        summary = result.summary(complete(folder)) | {"files": sorted(path.name for path in folder.iterdir())}
        (folder / SUMMARY).write_text(summary_text(summary), encoding="utf-8")
        return publish(folder, name=result.name, in_place=output_dir is not None)


def tables_of(result: Result) -> dict[str, pd.DataFrame | None]:
    """By the name of its file."""
    return {
        PREDICTIONS: result.evaluation.predictions,
        "importance.csv": result.importance,
        "coefficients.csv": result.coefficients,
        "learning_curve.csv": result.learning_curves,
    }


def _write_tables(result: Result, folder: Path) -> None:
    for name, table in tables_of(result).items():
        if table is not None:
            write_table(table, folder / name)
    result.evaluation.table.to_parquet(folder / EVALUATION)
    (folder / COLUMNS).write_text(json.dumps(column_hashes(result.data)), encoding="utf-8")
    save_development(result.development, folder / DEVELOPMENT)
    save_measured(result.data, result.outcome.predictor.schema, folder)
