"""Reading a table from a file of any supported format."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from foldbook.core.errors import UserError
from foldbook.core.memory import release_memory
from foldbook.core.reading import LOCAL, Reading
from foldbook.data.parsing.column import Column, make_column, values_of
from foldbook.data.parsing.decisions import Expected, OnDoubt, Stored, decide, refuse
from foldbook.data.parsing.evidence import Evidence
from foldbook.data.parsing.notes import notes_on
from foldbook.data.parsing.options import ReadOptions
from foldbook.data.parsing.value_labels import labelled, recoded
from foldbook.data.reading.described import DescribedTable, completed
from foldbook.data.reading.layout import column_names
from foldbook.data.reading.sources import Source, open_source
from foldbook.data.reading.threads import for_columns

__all__ = ["ReadOptions", "read_batches", "read_described", "read_table"]

INFERRED = ReadOptions()
OnNote = Callable[[str], None]


def read_table(
    path: str | Path,
    options: ReadOptions = INFERRED,
    *,
    text: Container[str] = (),
    on_doubt: OnDoubt = refuse,
    stored: Stored | None = None,
    on_note: OnNote = lambda note: None,
) -> pd.DataFrame:
    """The file's data rows, with numbers as int64 or float64, dates as datetime64 and the rest as str.

    Args:
        path: The suffix tells the format; anything unknown is delimited text.
        options: Overrides of what is inferred.
        text: Columns that stay text, if the file has them.
        on_doubt: Called with a column's name and a message if it holds numbers or dates with stray words,
            or can be read in two ways. If it returns, the column is read as text.
        stored: Gives the reading that a column of this name had in training, if any. It is read that way again.
        on_note: Called with each note on the file's rows, such as those that are left out.
    """
    table = _read_whole(path, Expected(options, text, on_doubt=on_doubt, stored=stored))[0]
    for note in table.notes:
        on_note(note)
    return table.frame


def read_described(path: str | Path, options: ReadOptions = INFERRED, **known: Any) -> DescribedTable:
    """A table for training, with how each column was read. `known` takes the fields of `Expected`.

    It does more than `read_table`, so show its notes. Missing-value codes such as -999 become missing. Padded
    numbers such as 045 become numbers. A value that is written once for several rows is copied to each.
    """
    return completed(*_read_whole(path, Expected(options, **known)))


def read_batches(
    path: str | Path,
    options: ReadOptions = INFERRED,
    *,
    text: Container[str] = (),
    on_doubt: OnDoubt = refuse,
    stored: Stored | None = None,
    on_note: OnNote = lambda note: None,
    rows: int = 100_000,
) -> Iterator[pd.DataFrame]:
    """What `read_table` gives, in pieces of `rows` rows whose index runs on from one to the next.

    The file is read twice: a column's type depends on all of it, and a bad cell is reported before any
    rows are given out.
    """
    given = Expected(options, text, on_doubt=on_doubt, stored=stored)
    with _open(path, given, whole=False) as (source, expected):
        batches = (columns for _, columns in _batches(source, expected, rows))
        readings, _ = _decide(batches, source, expected, whole_file=False)
    for note in source.notes:
        on_note(note)
    with _open(path, given, whole=False) as (source, expected):
        for first_row, columns in _batches(source, expected, rows):
            yield _frame(columns, readings, expected, first_row)


@contextmanager
def _open(path: str | Path, expected: Expected, *, whole: bool) -> Iterator[tuple[Source, Expected]]:
    """The file with its value labels applied, and what is expected once its declarations are known."""
    with open_source(Path(path).expanduser(), expected.options, whole=whole) as source:
        if source.declared:
            columns, declared = {}, {}
            for name, cells, own in zip(source.header, next(source.blocks).columns, source.declared, strict=True):
                stored = expected.stored(name) if expected.stored else None
                columns[name], declared[name] = labelled(
                    cells.combine_chunks(), own, stored, expected.missing(name), quantity=name in expected.quantities
                )
            source, expected = replace(source, blocks=iter([pa.table(columns)])), replace(expected, declared=declared)
        yield source, expected


def _read_whole(path: str | Path, given: Expected) -> tuple[DescribedTable, Expected]:
    with _open(path, given, whole=True) as (source, expected):
        blocks = list(source.blocks)
        _require_rows(sum(block.num_rows for block in blocks))
        columns = _columns(pa.concat_tables(blocks), source, expected)
        blocks.clear()
        readings, evidence = _decide([columns], source, expected, whole_file=True)
        frame = _frame(columns, readings, expected, 0)
    release_memory(frame.size)
    return DescribedTable(frame, readings, tuple(source.notes), notes_on(readings, evidence)), expected


def _require_rows(count: int) -> None:
    if not count:
        raise UserError("The file has a header but no data rows.")


def _batches(source: Source, expected: Expected, rows: int) -> Iterator[tuple[int, dict[str, Column]]]:
    given = 0
    held = None
    for block in source.blocks:
        held = block if held is None else pa.concat_tables([held, block])
        while held.num_rows >= rows:
            yield given, _columns(held[:rows], source, expected, given)
            held, given = held[rows:], given + rows
    left = 0 if held is None else held.num_rows
    _require_rows(given + left)
    if left:
        yield given, _columns(held, source, expected, given)


def _columns(table: pa.Table, source: Source, expected: Expected, first_row: int = 0) -> dict[str, Column]:
    cells = dict(zip(column_names(source.header), table.itercolumns(), strict=True))

    def column(name: str) -> Column:
        joined = recoded(cells[name].combine_chunks(), expected.stored_for(name))
        return make_column(joined, missing=expected.missing(name), first_row=first_row)

    return for_columns(column, cells, rows=table.num_rows)


def _decide(
    batches: Iterable[Mapping[str, Column]], source: Source, expected: Expected, *, whole_file: bool
) -> tuple[dict[str, Reading], dict[str, Evidence]]:
    names = column_names(source.header)
    expected.options.require_columns(names)
    evidence = {name: Evidence() for name in names if expected.is_open(name)}
    for columns in batches:
        for name, later in _evidence(columns, evidence, expected, levels=not whole_file).items():
            if whole_file:
                evidence[name] = later
            else:
                evidence[name].add(later)
    # A separator at the end of each line makes a column with neither a name nor a value.
    while len(names) > 1 and not source.header[len(names) - 1] and _is_empty(evidence.get(names[-1])):
        names.pop()
    return decide(names, evidence, expected, sep=source.sep), evidence


def _evidence(
    columns: Mapping[str, Column], names: Collection[str], expected: Expected, *, levels: bool
) -> dict[str, Evidence]:
    def of(name: str) -> Evidence:
        return columns[name].evidence(levels=levels, spelling=expected.minds_spelling(name))

    return for_columns(of, names, rows=_rows(columns))


def _rows(columns: Mapping[str, Column]) -> int:
    return max(map(len, columns.values()), default=0)


def _is_empty(found: Evidence | None) -> bool:
    return found is not None and not found.filled and not found.strays


def _frame(
    columns: dict[str, Column], readings: Mapping[str, Reading], expected: Expected, first_row: int
) -> pd.DataFrame:
    values = for_columns(lambda name: values_of(columns.pop(name), readings[name]), readings, rows=_rows(columns))
    if expected.stored:
        values |= {name: _unmistakable(values[name], readings[name]) for name in values if expected.stored_for(name)}
    frame = pd.DataFrame(values)
    frame.index = pd.RangeIndex(first_row, first_row + len(frame))
    return frame


def _unmistakable(values: Any, reading: Reading) -> Any:
    """The model applies its reading again. It would take a time without a zone as local, and 0.5 as a fraction."""
    if reading.zone not in (None, LOCAL):
        return pd.DatetimeIndex(values, tz="UTC").array
    if reading.unit == "%" and not (values > 1).any():
        return (pd.Series(values).astype("str") + "%").array
    return values
