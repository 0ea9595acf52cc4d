"""Cleaning cells of text, and the words that stand for a missing value."""

import pyarrow as pa
import pyarrow.compute as pc

MISSING = (
    *("", "?", "NA", "N/A", "n/a", "NaN", "nan", "-nan", "NaT", "<NA>", "NULL", "null", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
# Among words these are categories ("None", "Na", "-"); among numbers or dates they are gaps.
GAPS = (
    *("none", "na", "n/a", "n.a.", "nan", "null", "missing", "unknown", "not available"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "??"),
)
# Besides white space: NUL padding, zero-width spaces and a byte-order mark left by joining files.
PADDING = " \t\r\n\0\u00a0\u2009\u200b\u202f\u3000\ufeff"
NO_TEXT = pa.scalar(None, pa.string())


def cleaned(cells: pa.Array, markers: pa.Array) -> pa.Array:
    """Cells without outer spaces, and null where they hold one of the `markers`."""
    cells = pc.utf8_trim(cells, PADDING)
    marked = pc.is_in(cells, markers)
    return pc.if_else(marked, NO_TEXT, cells) if marked.true_count else cells


def is_gap(cells: pa.Array) -> pa.Array:
    return pc.is_in(pc.utf8_lower(cells), pa.array(GAPS))
