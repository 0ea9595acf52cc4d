"""Delimited text, split into cells.

Arrow splits each block that is regular. The csv module takes any other, record by record, so that a stray
quote cannot swallow the rows below it and a row of the wrong length is named.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TextIO

import pyarrow as pa
from pyarrow import csv as arrow_csv

from foldbook.core.errors import UserError
from foldbook.data.parsing.header import find_layout
from foldbook.data.parsing.options import ReadOptions, setting
from foldbook.data.parsing.words import PADDING
from foldbook.data.reading.layout import (
    SAMPLE_ROWS,
    Row,
    is_blank,
    is_value,
    usual_width,
)
from foldbook.data.reading.quotes import quotes_are_regular
from foldbook.data.reading.rows import MOST_FOOTNOTES, footnotes_note, is_prose
from foldbook.data.reading.threads import thread_count

BLOCK_CHARACTERS = 1 << 22
_SAMPLE_CHARACTERS = 1 << 18
# On a tie the earlier wins: commas also stand in numbers and sentences, and tabs rarely do.
_SEPARATORS = "\t;|,"
_NOT_TABLE = re.compile(r"```\w*\s*|\x1a\s*")
_WHOLLY_QUOTED = re.compile(r'\s*"([^"]*)"\s*')


class DelimitedText:
    """The header of an open text file, and then its cells in blocks."""

    def __init__(self, stream: TextIO, options: ReadOptions) -> None:
        self._stream = stream
        self._line = sum(1 for _ in islice(stream, options.skip or 0))
        head = _read_head(stream)
        sep = options.sep
        if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*?', head[0])):
            sep, head[0] = sep or declared[1], "\n"
        if head and "\0" in head[0].strip(PADDING):
            raise UserError(f"This looks like UTF-16 text. Name its encoding with {setting('encoding', 'utf-16-le')}.")
        self.sep = sep or _find_separator(head, options)
        records = list(_records(iter(head), self.sep))
        rows = [row for _, row in records]
        if all(is_blank([cell.strip(_SEPARATORS) for cell in row]) for row in rows):
            raise UserError("The file is empty.")
        layout = find_layout(rows, options, row_names=self.sep != ",")
        self.header, self.notes = layout.header, list(layout.notes)
        above = sum(lines for lines, _ in records[: layout.start])
        self._line += above
        # Text that has left the stream, but is not split yet.
        self._pending = io.StringIO("".join(head[above:]))

    def blocks(self) -> Iterator[pa.Table]:
        first = self._next_block()
        yield from self._split_ahead(first) if len(first) >= BLOCK_CHARACTERS else self._split(first)
        while block := self._next_block():
            yield from self._split(block)

    def _next_block(self) -> str:
        return "".join([self._pending.read(), self._stream.read(BLOCK_CHARACTERS), self._stream.readline()])

    def _split(self, block: str) -> Iterator[pa.Table]:
        if (table := self._split_regular(block)) is not None:
            self._line += block.count("\n")
            yield table
        elif block:
            yield text_table(list(self._split_carefully(block)), len(self.header))

    def _split_ahead(self, block: str) -> Iterator[pa.Table]:
        """In threads, up to the first block that is not regular. Its last record may run on into the next."""
        waiting: deque[tuple[str, Future[pa.Table | None]]] = deque()
        with ThreadPoolExecutor(count := thread_count()) as threads:
            while block or waiting:
                if block:
                    waiting.append((block, threads.submit(self._split_regular, block)))
                    block = self._next_block()
                if block and len(waiting) <= count:
                    continue
                text, split = waiting.popleft()
                if (table := split.result()) is None:
                    self._pending = io.StringIO("".join([*(later for later, _ in waiting), block]))
                    yield from self._split(text)
                    return
                self._line += text.count("\n")
                yield table

    def _split_regular(self, block: str) -> pa.Table | None:
        data = block.encode()
        if self.sep in (" ", "\n") or (b'"' in data and not quotes_are_regular(data, self.sep)):
            return None
        names = [str(position) for position in range(len(self.header))]
        try:
            return arrow_csv.read_csv(
                pa.py_buffer(data),
                arrow_csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
                arrow_csv.ParseOptions(delimiter=self.sep, newlines_in_values=True),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None

    def _split_carefully(self, block: str) -> Iterator[Row]:
        width = len(self.header)
        lines = re.findall(r"[^\n]*\n|[^\n]+", block)
        records = _records(iter(lines), self.sep, width=width, rest=chain(self._pending, self._stream))
        for count, row in records:
            if len(row) >= width and is_blank(row[width:]):
                yield row[:width]
            elif not is_blank(row):
                below = [row, *islice((row for _, row in records if not is_blank(row)), MOST_FOOTNOTES)]
                if len(below) <= MOST_FOOTNOTES and _are_footnotes(below, width) and not self._next_block():
                    self.notes.append(footnotes_note(len(below)))
                    return
                raise UserError(
                    f"Line {self._line + 1:,} has {len(row):,} {'cell' if len(row) == 1 else 'cells'} where "
                    f"the table has {width:,}. Correct or delete the line. If "
                    f"{self.sep!r} is not the separator, name that with {setting('sep', 'CHARACTER')}; if "
                    f"the table starts further down, use {setting('skip', 'LINES')}."
                )
            self._line += count


def _are_footnotes(rows: Sequence[Row], width: int) -> bool:
    """Sentences split at their own commas. A row that was cut short has values, or too many cells for a sentence."""
    for row in rows:
        first, *rest = [text for cell in row if (text := cell.strip(PADDING))]
        if is_value(first) or (any(map(is_value, rest)) and (len(row) >= width - 1 and ":" not in first)):
            return False
    return any(is_prose(row[0].strip(PADDING)) for row in rows)


def text_table(rows: Sequence[Row], width: int) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pa.table({str(position): pa.array(cells, pa.string()) for position, cells in enumerate(columns)})


def _read_head(stream: TextIO) -> list[str]:
    head: list[str] = []
    size = 0
    while len(head) < SAMPLE_ROWS and (size < _SAMPLE_CHARACTERS or len(head) < 20):
        if not (line := stream.readline()):
            break
        head.append(line)
        size += len(line)
    return head


def _find_separator(head: Sequence[str], options: ReadOptions) -> str:
    """The character that splits the most lines alike. A line break stands for "none": a single column."""
    shares = {sep: _regularity(head, sep, options) for sep in _SEPARATORS}
    best = max(shares, key=lambda sep: shares[sep])
    if shares[best]:
        return best
    return " " if _regularity(head, " ", options) > 0.7 else "\n"


def _regularity(head: Sequence[str], sep: str, options: ReadOptions) -> float:
    if not any(sep in line for line in head):
        return 0
    records = [row for _, row in _records(iter(head), sep)]
    rows = [row for row in records if not is_blank(row)]
    if not rows:
        return 0
    width = usual_width(rows)
    if width == 1:
        return 0
    if len(rows[0]) == 1 or sep == " ":
        # One column of sentences, or of decimal commas, also splits; but into no table with a header.
        has_values = any(is_value(cell.strip()) for cell in rows[-1])
        if sep in ", " and not has_values and (sep == " " or len(set(map(len, rows[1:]))) > 2):
            return 0
        if len(rows[0]) == 1 and width == 2 and not any(find_layout(records, options).header):
            return 0
    return sum(len(row) == width for row in rows) / len(rows)


def _records(
    lines: Iterator[str], sep: str, *, width: int | None = None, rest: Iterable[str] = ()
) -> Iterator[tuple[int, Row]]:
    """Each record and the number of lines it spans. A record left open by `lines` is closed from `rest`."""
    again: list[str] = []

    def following(taken: list[str]) -> Iterator[str]:
        while line := (again.pop() if again else next(chain(lines, rest), "")):
            taken.append(line)
            yield line

    while line := (again.pop() if again else next(lines, "")):
        if '"' not in line:
            yield 1, [] if _NOT_TABLE.fullmatch(line) else _split_plainly(line, sep)
            continue
        taken: list[str] = []
        first = line.strip() + "\n" if sep == " " else line
        row = _split_quoted(chain([first], following(taken)), sep, strict=True)
        # Tab-separated text is often written without any quoting, so two stray quotes may pair up.
        paired_strays = (
            sep == "\t" and row and taken and all(part.count(sep) == len(row) - 1 for part in (line, *taken))
        )
        if row is None or paired_strays or (taken and width is not None and len(row) != width):
            again.extend(reversed(taken))
            yield 1, _split_stray_quotes(line, sep, width)
        else:
            yield 1 + len(taken), row


def _split_plainly(line: str, sep: str) -> Row:
    return line.split() if sep == " " else line.removesuffix("\n").split(sep) if line != "\n" else []


def _split_quoted(lines: Iterable[str], sep: str, *, strict: bool) -> Row | None:
    delimiter = "\x1f" if sep == "\n" else sep
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict))
    except csv.Error:
        return None


def _split_stray_quotes(line: str, sep: str, width: int | None) -> Row:
    """Quotes count as text, unless they enclose a whole cell or the row's length shows that they quote."""
    row = [match[1] if (match := _WHOLLY_QUOTED.fullmatch(cell)) else cell for cell in _split_plainly(line, sep)]
    if len(row) != width and len(lenient := _split_quoted([line], sep, strict=False) or ()) == width:
        return lenient
    return row
