"""A user's DataFrame, made to look as it would after being saved and read."""

from dataclasses import replace
from typing import Any

import pandas as pd

from foldbook.core.errors import UserError
from foldbook.core.reading import Reading
from foldbook.data.cells import without_codes
from foldbook.data.parsing.column import column_of, values_of
from foldbook.data.parsing.decisions import Expected, decide
from foldbook.data.parsing.notes import notes_on
from foldbook.data.parsing.options import ReadOptions
from foldbook.data.parsing.words import booleans_among
from foldbook.data.reading.described import DescribedTable, completed
from foldbook.data.reading.layout import column_names
from foldbook.data.reading.rows import without_summaries


def with_plain_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows are numbered from 0 and columns named as a file's are. A named index, such as a subject, is a column."""
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"The table must be a pandas DataFrame, not a {type(frame).__name__}.")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = column_names(tuple(str(name).strip() for name in frame.columns.tolist()))
    return frame.set_axis(names, axis=1).reset_index(drop=True)


def read_frame(frame: pd.DataFrame, options: ReadOptions, **known: Any) -> DescribedTable:
    """What `read_described` gives for the DataFrame's file."""
    expected = Expected(options, **known)
    frame, notes = without_summaries(with_plain_names(frame))
    return completed(replace(_typed(frame, expected), notes=tuple(notes)), expected)


def _typed(frame: pd.DataFrame, expected: Expected) -> DescribedTable:
    expected.options.require_columns(frame.columns)
    typed = dict(frame.items())
    # Booleans and categories are already what their owner meant them to be.
    given = {name for name, values in typed.items() if values.dtype.kind == "b" or values.dtype == "category"}
    columns = {name: column_of(typed[name], missing=expected.missing(name)) for name in typed if name not in given}
    evidence = {
        name: column.evidence(spelling=expected.minds_spelling(name))
        for name, column in columns.items()
        if expected.is_open(name) or typed[name].dtype.kind in "mM"
    }
    readings = decide(typed, evidence, expected)
    for name, values in typed.items():
        reading = readings[name]
        if name in given:
            readings[name] = Reading(
                missing=reading.missing, booleans=booleans_among(values.dropna().unique().astype(str))
            )
        if name in given or (values.dtype.kind in "iuf" and reading.kind != "date"):
            typed[name] = without_codes(values, reading.missing)
        else:
            typed[name] = values_of(columns[name], reading)
    return DescribedTable(pd.DataFrame(typed), readings, cell_notes=notes_on(readings, evidence))
