"""A run's model applied to a file."""

import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from foldbook.config.stored import side_table_reading
from foldbook.core.errors import FoldbookWarning, UserError
from foldbook.core.outputs import refuse_existing
from foldbook.data.cohort.submission import as_plain_submission, as_submission
from foldbook.data.parsing.dates import names_a_date
from foldbook.data.reading.files import INFERRED, ReadOptions, read_batches, read_table
from foldbook.data.reading.unpacking import is_packed
from foldbook.data.table import resolve_path
from foldbook.data.writing import csv_text, write_table
from foldbook.predictors.schema import HISTORY, Schema
from foldbook.predictors.unfamiliar import Unfamiliar
from foldbook.report.terminal import say
from foldbook.runs.stored_run import StoredRun
from foldbook.workflows.run import Run

Rows: TypeAlias = pd.DataFrame | str | Path

_CELLS_IN_A_BATCH = 5_000_000
_MOST_BYTES_AT_ONCE = 2_000_000


def predict_file(
    run: StoredRun,
    path: Path,
    output: Path,
    *,
    options: ReadOptions = INFERRED,
    tables: Mapping[str, Path] | None = None,
    submission: bool = False,
    force: bool = False,
) -> int:
    """Write a prediction for each row of `path`, and return the number of rows written.

    An existing `output` is replaced only if it holds earlier predictions with the same columns, or with `force`.
    """
    predictor = run.predictor
    schema = predictor.schema
    side_tables = read_side_tables(run, tables or {}, options)
    written, unfamiliar = 0, Unfamiliar(schema)

    def predictions() -> Iterator[pd.DataFrame]:
        nonlocal written, unfamiliar
        for rows in _batches(path, options, schema):
            current, frame = predictor.reading(rows, side_tables)
            if not written:
                # Newer values may have made more series known.
                unfamiliar = Unfamiliar(current.schema, trained=schema)
            unfamiliar.add(frame, rows.columns)
            table = current.tabulate(frame)
            table["row"] += rows.index[0]
            table = submission_for(table, rows, schema) if submission else table
            written += len(table)
            yield table

    batches = predictions()
    first = next(batches)
    if not force:
        require_replaceable(output, path, first)
    write_table(chain([first], batches), output)
    for note in unfamiliar.notes():
        say(note)
    return written


def submission_for(predictions: pd.DataFrame, rows: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """Only cohorts have templates."""
    if hasattr(schema.reshape, "submission"):
        return as_submission(predictions, rows, submission_templates(schema))
    return as_plain_submission(predictions, schema.task, schema.carried)


def submission_templates(schema: Schema) -> Any:
    if not (templates := getattr(schema.reshape, "submission", None)):
        raise UserError("This run has no submission format. Set dataset.submission and train again.")
    return templates


def read_rows(rows: Rows, schema: Schema, options: ReadOptions = INFERRED) -> pd.DataFrame:
    """A DataFrame as it is, or a file with the types that its columns had in training."""
    if not isinstance(rows, str | Path):
        return rows
    # The Python interface prints nothing, and the commands print these warnings.
    warn = partial(warnings.warn, category=FoldbookWarning)
    reading: dict[str, Any] = reading_for(schema) | {"on_note": warn}
    return read_table(resolve_path(rows), options, **reading)


def read_side_tables(run: Run | StoredRun, tables: Mapping[str, Rows], options: ReadOptions) -> dict[str, pd.DataFrame]:
    return {
        name: _side_table(run, name, resolve_path(table), options) if isinstance(table, str | Path) else table
        for name, table in tables.items()
    }


def _side_table(run: Run | StoredRun, name: str, path: Path, options: ReadOptions) -> pd.DataFrame:
    """It takes the options that say how values are written, but not those for one file's layout."""
    if name == HISTORY and not run.predictor.schema.roles.horizon:
        return read_rows(path, run.predictor.schema, options)
    shared = ReadOptions(
        encoding=options.encoding, decimal=options.decimal, date_order=options.date_order, missing=options.missing
    )
    reading = side_table_reading(run.config, name)
    reading["text"] = [*reading["text"], *_undated(run.predictor.schema)]
    return read_table(path, shared, stored=run.predictor.schema.table_readings.get(name, {}).get, **reading)


def _undated(schema: Schema) -> list[str]:
    """Columns that were numbers in training, and that the reader could take for a spreadsheet's dates."""
    return list(filter(names_a_date, schema.numbers))


def reading_for(schema: Schema) -> dict[str, Any]:
    """Keywords for the readers, so that columns get the types they had in training and the rest cannot fail."""

    def on_doubt(column: str, message: str) -> None:
        if schema.name_for(column) in schema.numbers | schema.dates:
            raise UserError(message)

    # An id that is only carried along keeps its spelling: 7 beside a gap would become 7.0.
    ids = [*schema.roles.ids, schema.roles.group] if schema.by_row else schema.roles.ids
    carried = [name for name in ids if name and name not in schema.numbers]
    text = {*schema.labels, *schema.roles.of_kind("text"), *carried, *_undated(schema)}
    return {
        "text": _Headers(schema, text),
        "on_doubt": on_doubt,
        "on_note": say,
        "stored": lambda header: schema.readings.get(schema.name_for(header)),
    }


@dataclass(frozen=True)
class _Headers:
    """Holds each header that stands for one of the model's columns `names`."""

    schema: Schema
    names: Collection[str]

    def __contains__(self, header: str) -> bool:
        return self.schema.name_for(header) in self.names


def _batches(path: Path, options: ReadOptions, schema: Schema) -> Iterator[pd.DataFrame]:
    # Batches read the file twice, which only a large one is worth.
    large = path.is_file() and path.stat().st_size * (100 if is_packed(path) else 1) >= _MOST_BYTES_AT_ONCE
    if not large or not schema.by_row or schema.outline is not None:
        return iter([read_table(path, options, **reading_for(schema))])
    heavy = schema.roles.of_kind("text") or schema.roles.of_kind("smiles")
    rows = 10_000 if heavy else min(100_000, _CELLS_IN_A_BATCH // max(1, len(schema.needed)))
    return read_batches(path, options, rows=rows, **reading_for(schema))


def require_replaceable(output: Path, source: Path, predictions: pd.DataFrame) -> None:
    if not output.is_file() or not output.stat().st_size:
        return
    header = csv_text(predictions.head(0)).encode()
    with output.open("rb") as file:
        earlier = file.read(len(header)) == header
    if not earlier or output.samefile(source):
        refuse_existing(output)
