"""Writing a table as CSV, TSV, Parquet or xlsx."""

import gzip
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldbook.core.errors import UserError
from foldbook.core.outputs import whole_file
from foldbook.data.reading.formats import PARQUET, is_delimited
from foldbook.data.reading.unpacking import is_packed

_FORMULA = r"^\s*[-+=@＝＋－＠]|^[\t\r]"
# A signed number, or a lone sign as a label, calculates nothing.
_HARMLESS = r"^[-+]*$|^[-+](?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?$"
_SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_ROWS_AT_ONCE = 100_000


def write_table(rows: pd.DataFrame | Iterable[pd.DataFrame], path: str | Path) -> None:
    """Write a frame, or a stream of frames with the same columns, without the index.

    The file appears whole or not at all, and replaces any at `path`. In CSV and TSV, text that a
    spreadsheet would run as a formula gets a leading apostrophe.
    """
    path = Path(path).expanduser()
    with whole_file(path) as file:
        _write([rows] if isinstance(rows, pd.DataFrame) else rows, file, path)


def table_bytes(frame: pd.DataFrame, path: Path) -> bytes:
    """What `write_table` would put in that file."""
    _write([frame], buffer := io.BytesIO(), path)
    return buffer.getvalue()


def csv_text(frame: pd.DataFrame) -> str:
    return table_bytes(frame, Path("table.csv")).decode()


def _write(frames: Iterable[pd.DataFrame], file: Any, path: Path) -> None:
    name, tables = path.name.lower(), map(_to_arrow, frames)
    is_text = is_delimited(path) and (name.endswith(".gz") or not is_packed(path))
    if not (is_text or name.endswith((*PARQUET, ".xlsx"))):
        raise UserError(f"{path} cannot be written. End the name with .csv, .tsv, .csv.gz, .parquet or .xlsx.")
    sep = "\t" if name.removesuffix(".gz").endswith((".tsv", ".tab")) else ","
    if name.endswith(PARQUET):
        _write_parquet(tables, file)
    elif name.endswith(".xlsx"):
        _write_workbook(tables, file)
    elif name.endswith(".gz"):
        with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
            _write_text(tables, packed, sep)
    else:
        _write_text(tables, file, sep)


def _to_arrow(frame: pd.DataFrame) -> pa.Table:
    columns = []
    for _, column in frame.items():
        try:
            cells = pa.array(column, from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError):  # Numbers and words in one column.
            cells = pa.array(column.astype("str"))
        columns.append(cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells)
    return pa.Table.from_arrays(columns, names=[str(name) for name in frame.columns])


def _write_text(tables: Iterable[pa.Table], file: Any, sep: str) -> None:
    for position, table in enumerate(tables):
        if not position:
            file.write((sep.join(_fields(pa.array(table.column_names), sep).to_pylist()) + "\n").encode())
        for batch in table.to_batches(_ROWS_AT_ONCE):
            # An empty line would be no row at all.
            empty = '""' if batch.num_columns == 1 else ""
            fields = [_fields(cells, sep).fill_null(empty) for cells in batch.columns]
            lines = pc.binary_join_element_wise(*fields, sep)
            if len(lines):
                file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer())
                file.write(b"\n")


def _fields(cells: pa.Array, sep: str) -> pa.Array:
    """Cells as they stand in the file. Arrow's own writer would put every text in quotes."""
    kind = cells.type
    if pa.types.is_boolean(kind):
        return pc.if_else(cells, "True", "False")
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"(?: 00:00:00(?:\.0+)?|\.0+)$", "")
    if pa.types.is_nested(kind):
        cells = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
    text = cells.cast(pa.string())
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return text
    if (formulas := pc.match_substring_regex(text, _FORMULA)).true_count:
        formulas = pc.and_not(formulas, pc.match_substring_regex(text, _HARMLESS))
        text = pc.if_else(formulas, pc.binary_join_element_wise("'", text, ""), text)
    # Some spreadsheets split at semicolons and tabs whatever the suffix says.
    if (special := pc.match_substring_regex(text, f'["\\r\\n\\t;{sep}]')).true_count:
        text = pc.if_else(
            special, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text
        )
    return text


def _write_parquet(tables: Iterator[pa.Table], file: Any) -> None:
    from pyarrow import parquet

    first = next(tables, pa.table({}))
    schema = pa.schema(
        field.with_type(pa.large_string()) if pa.types.is_null(field.type) else field for field in first.schema
    )
    with parquet.ParquetWriter(file, schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(schema))


def _write_workbook(tables: Iterable[pa.Table], file: Any) -> None:
    from openpyxl import Workbook

    held: list[pa.Table] = []
    for table in tables:
        held.append(table)
        if sum(map(len, held)) >= _SHEET_ROWS or table.num_columns > _SHEET_COLUMNS:
            raise UserError("The table is too large for a worksheet. Write it as .csv or .parquet.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("table")
    for position, table in enumerate(held):
        header = [] if position else [table.column_names]
        for row in chain(header, zip(*(cells.to_pylist() for cells in table.columns), strict=True)):
            sheet.append([_sheet_cell(sheet, value) for value in row])
    book.save(file)


def _sheet_cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, float | int) and abs(value) >= 1e15:
        # A sheet keeps 15 digits and has no infinity.
        value = str(value) if isinstance(value, int) or abs(value) == float("inf") else value
    elif getattr(value, "tzinfo", None):
        value = value.isoformat()
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "\ufffd", value))
    cell.data_type = "s"  # Never a formula.
    return cell
