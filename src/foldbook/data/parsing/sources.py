"""Opening a file of any supported format as a header and blocks of cells."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from foldbook.core.errors import UserError, did_you_mean, some
from foldbook.data.parsing.delimited import DelimitedText, text_table
from foldbook.data.parsing.layout import SAMPLE_ROWS, find_layout, is_blank, is_value
from foldbook.data.parsing.options import ReadOptions, setting
from foldbook.data.parsing.words import PADDING

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TOTALS = re.compile(r"(?i)(?:(?:grand )?totals?|sum|summe|gesamt|mean|average|итого|合計|合计)\s?:?")
PARQUET = (".parquet", ".pq")
_OTHER_FORMATS = (".json", ".jsonl", ".sav", ".dta", ".sas7bdat", ".rds", ".rdata", ".pkl", ".pdf", ".docx")


@dataclass(frozen=True)
class Source:
    header: tuple[str, ...]
    blocks: Iterator[pa.Table]
    sep: str | None = None


@contextmanager
def open_source(path: Path, options: ReadOptions) -> Iterator[Source]:
    """Whatever goes wrong with the file while it is open becomes a UserError that names it."""
    _require_file(path)
    suffix = path.suffix.lower()
    try:
        if suffix in PARQUET:
            with path.open("rb") as file:
                yield _parquet(file)
        elif suffix in WORKBOOKS:
            yield _workbook(path, options)
        elif suffix in _OTHER_FORMATS:
            raise UserError(f"{suffix} files cannot be read. Save the table as CSV, Parquet or xlsx.")
        else:
            binary = _UNPACKERS.get(suffix, _open_plain)(path)
            with io.TextIOWrapper(binary, encoding=options.encoding or "utf-8-sig") as stream:
                text = DelimitedText(stream, options)
                yield Source(text.header, _data_rows(text.blocks()), text.sep)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except UnicodeError:
        raise UserError(
            f"{path} is not {options.encoding or 'UTF-8'} text. Save it as CSV UTF-8, or name its encoding "
            f"with {setting('encoding', 'cp1252')}: cp1252 for Western Windows, cp1251 for Cyrillic, cp932 "
            "for Japanese, gb18030 for Chinese, cp949 for Korean, utf-16 for Excel's Unicode Text."
        ) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise UserError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        beside = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix]
        raise UserError(f"There is no file {path}. {did_you_mean(path.name, beside) if beside else ''}".strip())


def _open_plain(path: Path) -> Any:
    return path.open("rb")


def _open_zipped(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise UserError(f"The archive holds {len(names)} files, not one: {some(names)}. Unpack it first.")
        return archive.open(names[0])


_UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zipped,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
}


def _data_rows(blocks: Iterable[pa.Table]) -> Iterator[pa.Table]:
    last = None
    for block in map(_without_blank_rows, blocks):
        last = block if block.num_rows else last
        yield block
    if last is not None and last.num_rows > 2:
        _refuse_totals(last)


def _refuse_totals(table: pa.Table) -> None:
    row = [cells[-1].as_py().strip(PADDING) for cells in table.itercolumns()]
    at, label = next(((at, cell) for at, cell in enumerate(row) if cell), (0, ""))
    if _TOTALS.fullmatch(label) and any(map(is_value, row)):
        # Where the word also stands higher up, it is a category.
        times = pc.sum(pc.equal(pc.utf8_trim(table.column(at), PADDING), label)).as_py()
        if times == 1:
            raise UserError(f"The last row, '{label}', sums up the others and is no observation. Delete it.")


def _without_blank_rows(table: pa.Table) -> pa.Table:
    """In a single column an empty cell is a missing value, so it stays."""
    if table.num_columns == 1:
        return table
    blank = None
    for cells in table.itercolumns():
        empty = pc.equal(pc.utf8_trim(cells, PADDING), "")
        blank = empty if blank is None else pc.and_(blank, empty)
        if not pc.any(blank).as_py():
            return table
    return table.filter(pc.invert(blank))


def _parquet(file: Any) -> Source:
    from pyarrow import parquet

    stored = parquet.ParquetFile(file)
    header = tuple("" if name.startswith("__index_level_") else name.strip() for name in stored.schema_arrow.names)
    batches = stored.iter_batches(use_threads=False)
    return Source(header, (pa.Table.from_batches([batch]) for batch in batches))


def _workbook(path: Path, options: ReadOptions) -> Source:
    cells = _read_sheet(path, options.sheet)[options.skip or 0 :]
    rows = [[_cell_text(cell) for cell in row] for row in cells]
    while rows and is_blank(rows[0]):
        rows.pop(0)
    if not rows:
        raise UserError("The sheet is empty.")
    # A table need not start in column A.
    margin = min(next((at for at, cell in enumerate(row) if cell), len(row)) for row in rows)
    rows = [row[margin:] for row in rows] if margin else rows
    layout = find_layout(rows[:SAMPLE_ROWS], options)
    return Source(layout.header, _data_rows([text_table(rows[layout.start :], len(layout.header))]))


def _read_sheet(path: Path, sheet: str | None) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            load = partial(book.get_sheet_by_name, load_merged_cells=False)
            if sheet is None:
                shown = [
                    about.name
                    for about in book.sheets_metadata
                    if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
                ]
                if len(shown) > 1:
                    shown = [name for name in shown if load(name).width > 1] or shown
                if len(shown) > 1:
                    raise UserError(f"There are sheets {some(shown)}. Choose with {setting('sheet', 'NAME')}.")
                sheet = (shown or names)[0]
            elif sheet not in names:
                if not (sheet.isdecimal() and 1 <= int(sheet) <= len(names)):
                    raise UserError(f"There is no sheet '{sheet}'. {did_you_mean(sheet, names)}")
                sheet = names[int(sheet) - 1]
            return load(sheet).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise UserError(f"The workbook cannot be opened ({error}). Save it again as xlsx or CSV.") from None


def _cell_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
