"""A run's model applied to a file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from foldbook.core.errors import UserError
from foldbook.core.outputs import refuse_existing
from foldbook.data.building import as_names
from foldbook.data.reading import INFERRED, ReadOptions, read_batches, read_table
from foldbook.data.submission import as_submission
from foldbook.data.writing import csv_text, write_table
from foldbook.report.terminal import say
from foldbook.tracking.stored import StoredRun
from foldbook.training.schema import Schema
from foldbook.training.unfamiliar import Unfamiliar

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
    trained_on = run.config["dataset"].get("read") or {}
    options = replace(options, missing=(*options.missing, *as_names(trained_on.get("missing"))))
    side_tables = {name: read_table(file) for name, file in (tables or {}).items()}
    templates = getattr(schema.reshape, "submission", None)
    if submission and not templates:
        raise UserError("This run has no submission format. Set dataset.submission and train again.")
    written, unfamiliar = 0, Unfamiliar(schema)

    def predictions() -> Iterator[pd.DataFrame]:
        nonlocal written
        for rows in _batches(path, options, schema):
            table = predictor.predict(rows, side_tables)
            unfamiliar.add(rows)
            table["row"] += rows.index[0]
            table = as_submission(table, rows, templates) if submission and templates else table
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


def reading_for(schema: Schema) -> dict[str, Any]:
    """Keywords for the readers, so that columns get the types they had in training and the rest cannot fail."""

    def on_doubt(column: str, message: str) -> None:
        if column in schema.numbers or column in schema.dates:
            raise UserError(message)

    # An id that is only carried along keeps its spelling: 7 beside a gap would become 7.0.
    ids = [*schema.roles.ids, schema.roles.group] if schema.by_row else schema.roles.ids
    carried = [name for name in ids if name and name not in schema.numbers]
    return {"text": [*schema.labels, *schema.roles.of_kind("text"), *carried], "on_doubt": on_doubt}


def _batches(path: Path, options: ReadOptions, schema: Schema) -> Iterator[pd.DataFrame]:
    # Batches read the file twice, which only a large one is worth.
    if not schema.by_row or not path.is_file() or path.stat().st_size < _MOST_BYTES_AT_ONCE:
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
