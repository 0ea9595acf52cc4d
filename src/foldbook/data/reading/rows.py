"""Leaving out the rows that are no observations: blank ones, repeated headers, footnotes and summaries."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldbook.core.errors import UserError, some
from foldbook.data.parsing.column import cells_of
from foldbook.data.parsing.words import PADDING, trimmed
from foldbook.data.reading.grid import TOTAL_WORD
from foldbook.data.reading.layout import SAMPLE_ROWS, Row, is_value
from foldbook.data.reading.summaries import deciding_columns, find_summaries

MOST_FOOTNOTES = 30
_PROSE = re.compile(r"[*†‡§#¹²³].*|.*:|.*[^\W\d_].*\s.*|.*\s.*[^\W\d_].*|\(.*\)", re.DOTALL)


def observations(blocks: Iterable[pa.Table], header: Row, notes: list[str], *, whole: bool) -> Iterator[pa.Table]:
    """The blocks without such rows, which are described in `notes`. Only a `whole` table can be added up."""
    held: list[pa.Table] = []
    for block in _without_headers(map(_without_blank_rows, blocks), header, notes):
        if held and not whole and block.num_rows > MOST_FOOTNOTES:
            yield pa.concat_tables(held)
            held = []
        held.append(block)
    if not held:
        return
    table = pa.concat_tables(held)
    if count := _footnotes(table):
        notes.append(footnotes_note(count))
        table = table[:-count]
    if len(summaries := find_summaries(table)):
        notes.append(_summaries_note(summaries))
        table = table.take(np.delete(np.arange(table.num_rows), summaries))
    _refuse_stale_total(table)
    yield table


def without_summaries(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A DataFrame without the footnotes and summaries that its file would lose, and the notes that say so."""
    part = frame.iloc[:, deciding_columns(frame.shape[1])]
    # Making text of every number is slow, and tables that people add up by hand are small.
    if not 2 < len(frame) <= 100_000 or part.empty:
        return frame, []
    cells = [cells_of(values, "iuf").cast(pa.string()).fill_null("") for _, values in part.items()]
    table, notes = pa.table(cells, names=[str(at) for at in range(len(cells))]), []
    if count := _footnotes(table):
        notes.append(footnotes_note(count))
    rows = np.arange(len(frame) - count)
    if len(summaries := find_summaries(table[: len(rows)])):
        notes.append(_summaries_note(summaries))
    return frame.iloc[np.delete(rows, summaries)].reset_index(drop=True) if notes else frame, notes


def is_prose(cell: str) -> bool:
    return bool(_PROSE.fullmatch(cell)) and not is_value(cell)


def footnotes_note(count: int) -> str:
    return f"The notes below the table are left out: its last {'row' if count == 1 else f'{count} rows'}."


def _summaries_note(rows: Sequence[int] | np.ndarray) -> str:
    listed = some([int(row) + 1 for row in rows])
    if len(rows) == 1:
        return f"Data row {listed} holds the totals or means of other rows, so it is left out."
    return f"Data rows {listed} hold the totals or means of other rows, so they are left out."


def _rows(table: pa.Table) -> list[list[str]]:
    columns = [table.column(at).to_pylist() for at in deciding_columns(table.num_columns)]
    return [[cell.strip(PADDING) for cell in row] for row in zip(*columns, strict=True)]


def _footnotes(table: pa.Table) -> int:
    """How many of the last rows are notes: nearly empty, and with text that is unlike the rest of its column."""
    if table.num_columns < 2 or table.num_rows < 3:
        return 0
    rows = _rows(table[-SAMPLE_ROWS:])
    most = min(MOST_FOOTNOTES, len(rows) - 2)
    body = rows[: max(len(rows) - most, (len(rows) + 1) // 2)]
    columns = [set(filter(None, cells)) for cells in zip(*body, strict=True)]
    count = 0
    while count < most and _is_note(rows[-1 - count], columns):
        count += 1
    notes = [list(filter(None, row)) for row in rows[len(rows) - count :]]
    legend = count > 1 and not any(is_value(cell) for note in notes for cell in note)
    return count if legend or any(is_prose(note[0]) for note in notes) else 0


def _is_note(row: Row, columns: Sequence[set[str]]) -> bool:
    filled = [(cell, column) for cell, column in zip(row, columns, strict=True) if cell]
    if not filled or any(cell in column and not is_value(cell) for cell, column in filled):
        return False
    (first, column), rest = filled[0], filled[1:]
    # A new sample has an id of another style, and a structure or a name, but no measurements yet.
    fitting = [not is_prose(cell) and not (own and all(map(is_value, own))) for cell, own in rest or filled]
    if all(fitting) and not is_prose(first):
        return False
    words = len(first.split())
    # A sentence may split at a comma before a year, but "not measured" stands beside real values.
    sentence = all(map(is_value, column)) and (words > 3 or ": " in first)
    if any(is_value(cell) for cell, _ in rest) and 2 * len(filled) > len(row) and not sentence:
        return False
    unlike = (
        first[0] in "*†‡§¹²³"
        or all(map(is_value, column))
        or words > 2 * max(len(cell.split()) for cell in column)
        or (words > 1 and all(len(cell.split()) == 1 for cell in column) and not rest)
        or (all(re.search(r"\d", cell) for cell in column) and not re.search(r"\d", first))
        or (":" in first and not any(":" in cell for cell in column))
    )
    return unlike and not is_value(first)


def _without_headers(blocks: Iterable[pa.Table], header: Row, notes: list[str]) -> Iterator[pa.Table]:
    """Files that were joined, and reports with pages, repeat the header."""
    named = {at: header[at] for at in deciding_columns(len(header)) if header[at] and not is_value(header[at])}
    repeats = 0
    for block in blocks:
        kept = _without_rows_like(block, named) if len(named) > 1 else block
        repeats += block.num_rows - kept.num_rows
        yield kept
    if repeats:
        notes.append(f"The header is repeated in {repeats:,} of the rows, which are left out.")


def _refuse_stale_total(table: pa.Table) -> None:
    if table.num_rows < 3:
        return
    row = _rows(table[-1:])[0]
    at, label = next(((at, cell) for at, cell in enumerate(row) if cell), (0, ""))
    word = label.removesuffix(":").strip()
    if TOTAL_WORD.fullmatch(word) and any(map(is_value, row)):
        # Where the word also stands higher up, it is a category.
        column = table.column(deciding_columns(table.num_columns)[at])
        if pc.sum(pc.equal(trimmed(column), label)).as_py() == 1:
            raise UserError(
                f"The last row, '{label}', is labelled as a summary, but the other rows do not add up to it. "
                "Delete it, or rename it if it is an observation."
            )


def _without_blank_rows(table: pa.Table) -> pa.Table:
    """In a single column an empty cell is a missing value, so it stays."""
    return _without_rows_like(table, dict.fromkeys(range(table.num_columns), "")) if table.num_columns > 1 else table


def _without_rows_like(table: pa.Table, cells: Mapping[int, str]) -> pa.Table:
    """Drop the rows that have all of these cells, which are given by the position of their column."""
    same = None
    for at, cell in cells.items():
        equal = pc.equal(trimmed(table.column(at)), cell)
        same = equal if same is None else pc.and_(same, equal)
        if not pc.any(same).as_py():
            return table
    return table.filter(pc.invert(same))
