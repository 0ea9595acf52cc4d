"""Opening a file of any supported format as a header and blocks of cells."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from foldbook.core.errors import UserError, did_you_mean
from foldbook.core.reading import Reading
from foldbook.data.parsing.header import find_layout
from foldbook.data.parsing.options import ReadOptions, setting
from foldbook.data.reading.delimited import DelimitedText, text_table
from foldbook.data.reading.formats import PARQUET, SDF, STATISTICAL, WORKBOOKS, require_known_format, require_text
from foldbook.data.reading.layout import SAMPLE_ROWS, is_blank
from foldbook.data.reading.rows import observations
from foldbook.data.reading.sdf import read_sdf
from foldbook.data.reading.statistical import read_statistical
from foldbook.data.reading.unpacking import format_suffix, open_text, require_room
from foldbook.data.reading.workbooks import read_sheet


@dataclass(frozen=True)
class Source:
    """`notes` say what was left out or filled in. They are complete once the blocks are used up.

    A file that has `declared` something of each column comes in one block.
    """

    header: tuple[str, ...]
    blocks: Iterator[pa.Table]
    sep: str | None = None
    notes: list[str] = field(default_factory=list)
    declared: Sequence[Reading] = ()


@contextmanager
def open_source(path: Path, options: ReadOptions, *, whole: bool = True) -> Iterator[Source]:
    """Whatever goes wrong with the file while it is open becomes a UserError that names it.

    `whole` says that all the blocks will be in memory at once.
    """
    _require_file(path)
    suffix = path.suffix.lower()
    try:
        require_known_format(path)
        if suffix in PARQUET:
            with path.open("rb") as file:
                yield _parquet(file, whole=whole)
        elif suffix in WORKBOOKS:
            yield _workbook(path, options)
        elif suffix in STATISTICAL:
            table, declared, notes = read_statistical(path, options.encoding)
            yield Source(tuple(table.column_names), iter([table]), notes=notes, declared=declared)
        elif format_suffix(path) in SDF:
            with open_text(path, options.encoding, whole=False) as stream:
                table, notes = read_sdf(stream)
            yield Source(tuple(table.column_names), iter([table]), notes=notes)
        else:
            require_text(path, options.encoding)
            with open_text(path, options.encoding, whole=whole) as stream:
                text = DelimitedText(stream, options)
                blocks = observations(text.blocks(), text.header, text.notes, whole=whole)
                yield Source(text.header, blocks, text.sep, text.notes)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except UnicodeError:
        raise UserError(
            f"{path} is not {options.encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding "
            f"with {setting('encoding', 'cp1252')}: cp1252 for Western Windows, cp1251 for Cyrillic, cp932 "
            "for Japanese, gb18030 for Chinese, cp949 for Korean."
        ) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise UserError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        beside = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix]
        raise UserError(f"There is no file {path}. {did_you_mean(path.name, beside) if beside else ''}".strip())


def _parquet(file: Any, *, whole: bool) -> Source:
    from pyarrow import parquet

    stored = parquet.ParquetFile(file)
    if whole:
        about = stored.metadata
        unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        # A run of equal values takes no room in the file, but 8 bytes for each in the table.
        require_room(max(unpacked, 4 * about.num_rows * about.num_columns))
    header = tuple("" if name.startswith("__index_level_") else name.strip() for name in stored.schema_arrow.names)
    batches = stored.iter_batches(use_threads=False)
    return Source(header, (pa.Table.from_batches([batch]) for batch in batches))


def _workbook(path: Path, options: ReadOptions) -> Source:
    sheet = read_sheet(path, options.sheet)
    top = next((at for at in range(options.skip or 0, len(sheet.rows)) if not is_blank(sheet.rows[at])), None)
    if top is None:
        raise UserError("The sheet is empty.")
    # A table need not start in column A.
    margin = min(next((at for at, cell in enumerate(row) if cell), len(row)) for row in sheet.rows[top:])
    layout = find_layout([row[margin:] for row in sheet.rows[top : top + SAMPLE_ROWS]], options)
    notes = list(layout.notes)
    if merged := sheet.unmerge(top + layout.start):
        notes.append(f"{merged:,} merged cells were split, and each part has their value.")
    table = text_table([row[margin:] for row in sheet.rows[top + layout.start :]], len(layout.header))
    return Source(layout.header, observations([table], layout.header, notes, whole=True), notes=notes)
