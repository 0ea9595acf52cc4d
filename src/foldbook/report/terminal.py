"""Printing. Everything goes through `plain`, so that a user's text is never taken for markup or control codes."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINES_OF_PROGRESS = 6
_LEAST_ROOM_FOR_TEXT = 12


def printable(text: object) -> str:
    """The text with its control codes spelt out."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], str(text))


def plain(text: object, style: str = "") -> Text:
    return Text(printable(text), style)


def say(text: object = "", *, style: str = "", stderr: bool = False) -> None:
    Console(stderr=stderr).print(plain(text, style), soft_wrap=True)


def show_table(
    headings: Sequence[str], rows: Sequence[Sequence[object]], *, left: int = 1, bold: int | None = None
) -> None:
    """The first `left` columns align left and the rest right; row number `bold` stands out."""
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
def progress(what: str, total: int) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and a few lines in a log. Call what it yields after each step."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(plain(what).plain, total=total)

        def advance() -> None:
            bar.advance(task)
            done = int(bar.tasks[0].completed)
            if not console.is_terminal and (done == total or done % -(-total // _LINES_OF_PROGRESS) == 0):
                say(f"{what}: {done}/{total}", stderr=True)

        yield advance
