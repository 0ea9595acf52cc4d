"""A table's header, in one row or two, and the row where its data begins."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from foldbook.data.parsing.options import ReadOptions
from foldbook.data.parsing.words import PADDING
from foldbook.data.reading.layout import Corner, Row, is_value, usual_width


@dataclass(frozen=True)
class Layout:
    """`header` has one entry for each column, empty where it has no name. Data begins at row `start`."""

    header: tuple[str, ...]
    start: int
    notes: tuple[str, ...] = ()


def find_layout(rows: Sequence[Row], options: ReadOptions, *, row_names: bool = False) -> Layout:
    """The header and the first data row, below any title, notes, group names or units."""
    width = usual_width(rows)
    sample = Corner(rows, width, options)
    position = sample.first if options.skip is not None else sample.top_of_table()
    if not (sample.is_header(position) if options.header is None else options.header):
        return Layout(("",) * width, position if sample.has_title(position) else 0)
    header = [_name(cell) for cell in rows[position]]
    notes: tuple[str, ...] = ()
    for upper in (position, position - 1):
        if names := _two_row_names(rows, upper, sample):
            header, position = names, upper + 1
            notes = (
                "The header takes two rows. Columns are named by the lower row, with the upper name where needed.",
            )
            break
    if len(header) > width and header[0] == "#":  # As NumPy writes it.
        del header[0]
    while len(header) > width and not header[-1]:
        header.pop()
    if len(header) == width - 1 and len(body := sample.body(position)) > 1:
        # Either each row ends with a separator, or it starts with a row name as R writes them.
        ends_empty = not any(rows[below][-1].strip() for below in body)
        header = [*header, ""] if ends_empty else ["", *header] if row_names else header
    for below in sample.body(position)[:2]:
        if not sample.describes_columns(below):
            break
        position = below
    return Layout(tuple(header), position + 1, notes)


def _two_row_names(rows: Sequence[Row], at: int, sample: Corner) -> list[str] | None:
    """The names, if row `at` has groups that span columns and the next row tells those columns apart."""
    if at not in sample.used or at + 1 not in sample.used or sample.holds_units(at + 1):
        return None
    upper, lower = ([*map(_name, row), *[""] * sample.width][: sample.width] for row in rows[at : at + 2])
    spanned = [n for n in range(1, sample.width) if upper[n] in ("", upper[n - 1]) and any(upper[:n]) and lower[n]]
    alone = [n for n in range(sample.width) if upper[n] and not lower[n]]
    groups = {*spanned, *(n - 1 for n in spanned)}
    below = [rows[other] for other in sample.body(at + 1)]
    if not below or not (spanned or (alone and any(lower) and not all(upper))):
        return None
    if any(is_value(lower[n]) for n in range(sample.width)):
        # Years or visit numbers under a group's name; the row is no data if it is empty wherever there is no group.
        if not alone or any(lower[n] for n in range(sample.width) if n not in groups) or not spanned:
            return None
        if not all(row[n].strip() for row in below[:20] for n in alone):
            return None
    elif not sample.only_words(at + 1) or any(row[n] == lower[n] != "" for row in below for n in groups):
        return None
    elif len(set(upper) - {""}) == 1 and upper[0]:
        return None  # A title.
    # A number, or a name that comes again, says little without its group.
    counts, group = Counter(lower), [next(filter(None, upper[n::-1]), "") for n in range(sample.width)]
    return [
        f"{above} {name}".strip() if name and (is_value(name) or counts[name] > 1) else name or own
        for name, own, above in zip(lower, upper, group, strict=True)
    ]


def _name(cell: str) -> str:
    """A name that can be typed: on one line, with plain spaces and accents."""
    return unicodedata.normalize("NFC", re.sub(r"\s*\n\s*|\u00a0", " ", cell.strip(PADDING)))
