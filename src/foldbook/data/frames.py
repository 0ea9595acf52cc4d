"""A user's DataFrame, made to look as it would after being saved and read."""

from collections.abc import Collection

import pandas as pd
import pyarrow as pa

from foldbook.core.errors import UserError
from foldbook.data.cells import as_dates, as_numbers
from foldbook.data.parsing.column import TextColumn
from foldbook.data.parsing.decisions import OnDoubt, decide
from foldbook.data.parsing.layout import column_names
from foldbook.data.parsing.options import ReadOptions
from foldbook.data.parsing.words import MISSING


def with_plain_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows are numbered from 0 and columns named as a file's are. A named index, such as a subject, is a column."""
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"The table must be a pandas DataFrame, not a {type(frame).__name__}.")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = column_names(tuple(str(name).strip() for name in frame.columns.tolist()))
    return frame.set_axis(names, axis=1).reset_index(drop=True)


def with_plain_types(
    frame: pd.DataFrame, options: ReadOptions, *, text: Collection[str], on_doubt: OnDoubt
) -> pd.DataFrame:
    """Numbers and dates that pandas holds as strings or objects get their types. The options are `read_table`'s."""
    markers = pa.array([*MISSING, *options.missing])
    typed, unread = {}, {}
    for name, values in with_plain_names(frame).items():
        if values.dtype.kind in "mM":
            values = as_numbers(values) if values.dtype.kind == "m" else as_dates(values)
        elif values.dtype.kind in "OU" and not isinstance(values.dtype, pd.CategoricalDtype):
            cells = pa.table({"cells": values.astype("str")})["cells"].combine_chunks().cast(pa.string())
            unread[name] = TextColumn(cells, markers=markers)
        typed[name] = values
    evidence = {name: cells.evidence() for name, cells in unread.items() if name not in (*text, *options.text)}
    decisions = decide(evidence, options, sep=None, on_doubt=on_doubt)
    typed |= {
        name: decisions[name].apply(cells) if name in decisions else cells.text() for name, cells in unread.items()
    }
    return pd.DataFrame(typed)
