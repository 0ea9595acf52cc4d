"""Printing. Everything goes through `plain`, so that a user's text is never taken for markup or control codes."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINES_IN_A_LOG, _LONGEST_SILENCE = 8, 60
_LEAST_ROOM_FOR_TEXT = 12


def printable(text: object) -> str:
    """The text with its control codes spelt out."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], str(text))


def plain(text: object, style: str = "") -> Text:
    return Text(printable(text), style)


def say(text: object = "", *, style: str = "", stderr: bool = False) -> None:
    Console(stderr=stderr).print(plain(text, style), soft_wrap=True)


def show_table(cells: "pd.DataFrame", *, left: int = 1, bold: int | None = None) -> None:
    """The first `left` columns align left and the rest right; row number `bold` stands out."""
    headings, rows = list(cells.columns), cells.to_numpy().tolist()
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    console = Console(width=None if Console().is_terminal else 200)
    widths = [3 + max(len(str(cell)) for cell in column) for column in zip(headings, *rows, strict=False)]
    # Text wraps before figures do, as long as it keeps some room.
    whole = sum(widths[left:]) + _LEAST_ROOM_FOR_TEXT * left <= console.width
    for place, heading in enumerate(headings):
        figures = place >= left
        table.add_column(
            plain(heading), justify="right" if figures else "left", overflow="fold", no_wrap=figures and whole
        )
    for place, row in enumerate(rows):
        table.add_row(*map(plain, row), style="bold" if place == bold else None)
    console.print(table)


@contextmanager
def progress_bar(text: str) -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal, and a few lines in a log. Call what it yields with the news and the share that is done."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    last_line, last_time = 0, time.monotonic()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(printable(text), total=1)

        def show(news: str, share: float) -> None:
            nonlocal last_line, last_time
            bar.update(task, description=printable(news), completed=share)
            line, now = int(share * _LINES_IN_A_LOG), time.monotonic()
            if not console.is_terminal and (line > last_line or now - last_time > _LONGEST_SILENCE):
                last_line, last_time = line, now
                say(news, stderr=True)

        yield show


@contextmanager
def progress(what: str, total: int) -> Iterator[Callable[[], None]]:
    """Call what it yields after each of `total` steps."""
    steps = count(1)
    with progress_bar(f"{what}: 0/{total}") as show:
        yield lambda: show(f"{what}: {(done := next(steps))}/{total}", done / total)
