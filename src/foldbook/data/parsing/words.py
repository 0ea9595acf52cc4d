"""Cleaning cells of text, and the words that stand for a missing value."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MISSING = (
    *("", "?", "NA", "N/A", "n/a", "NaN", "nan", "-nan", "NaT", "<NA>", "NULL", "null", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
# Among words these are categories ("None", "Na", "-"); among numbers or dates they are gaps.
GAPS = (
    *("none", "na", "n/a", "n.a.", "nan", "null", "missing", "unknown", "not available"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "??"),
    *(f".{letter}" for letter in "_abcdefghijklmnopqrstuvwxyz"),  # As Stata and SAS write them.
)
TRUTHS = dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False) | dict.fromkeys(
    ("true", "t", "yes", "y", "1", "1.0"), True
)
# Besides white space: NUL padding, zero-width spaces and a byte-order mark left by joining files.
PADDING = " \t\r\n\0\u00a0\u2009\u200b\u202f\u3000\ufeff"
NO_TEXT = pa.scalar(None, pa.string())
_GAPS = pa.array(GAPS)
_NO_LENGTH = pa.scalar(0, pa.int32())


def trimmed(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if isinstance(cells, pa.ChunkedArray):
        return pa.chunked_array(map(trimmed, cells.chunks), cells.type)
    # As signed bytes, all that is not ASCII lies below the space. So plain numbers are seen at once to need nothing.
    return pc.utf8_trim(cells, PADDING) if _bytes_of(cells).view(np.int8).min(initial=127) <= ord(" ") else cells


def _bytes_of(cells: pa.Array) -> NDArray[np.uint8]:
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)


def cleaned(cells: pa.Array, missing: Sequence[str], labels: Sequence[str] = ()) -> pa.Array:
    """Cells without outer spaces, and null where they hold one of `missing`, or of `MISSING` but not `labels`."""
    cells = trimmed(cells)
    markers = _markers(tuple(missing), tuple(labels), int(_bytes_of(cells).max(initial=0)))
    marked = pc.is_in(cells, markers) if len(markers) > 1 else pc.equal(pc.binary_length(cells), _NO_LENGTH)
    if not marked.true_count:
        return cells
    if cells.offset or cells.null_count:
        return pc.if_else(marked, NO_TEXT, cells)
    # The same, without a copy of the text.
    return pa.Array.from_buffers(cells.type, len(cells), [pc.invert(marked).buffers()[1], *cells.buffers()[1:]])


@lru_cache
def _markers(missing: tuple[str, ...], labels: tuple[str, ...], highest: int) -> pa.Array:
    """Those with no byte above `highest`. The empty cell is always one."""
    spellings = [
        spelling.replace(".", mark)
        for number in numbers_among(missing)
        for places in range(9)
        if float(spelling := f"{number:.{places}f}") == number
        for mark in (".," if places != 3 else ".")  # 99,000 need not be 99.
    ]
    markers = dict.fromkeys((*(word for word in MISSING if word not in labels), *missing, *spellings))
    return pa.array([marker for marker in markers if max(marker.encode(), default=0) <= highest])


def numbers_among(missing: Sequence[str]) -> list[float]:
    """A marker such as -999 stands for the number, however it is written or stored."""
    numbers = []
    for marker in missing:
        with suppress(ValueError):
            numbers.append(float(marker))
    return numbers


def booleans_among(spellings: Collection[str]) -> tuple[str, str] | None:
    """How false and true are written, if there is one spelling of each and nothing else."""
    distinct = {spelling.lower(): spelling for spelling in spellings}
    meanings = {TRUTHS.get(folded): spelling for folded, spelling in distinct.items()}
    return (meanings[False], meanings[True]) if len(distinct) == 2 and set(meanings) == {False, True} else None


def is_gap(cells: pa.Array) -> pa.Array:
    return pc.is_in(pc.ascii_lower(cells), _GAPS)
