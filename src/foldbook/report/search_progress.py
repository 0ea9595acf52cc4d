"""A search's progress in the terminal."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from foldbook.report.terminal import printable, say

_LINES_IN_A_LOG = 10
_LONGEST_SILENCE = 60


@contextmanager
def search_progress(total: float, *, seconds: float | None, done: int = 0) -> Iterator[Callable[[str], None]]:
    """A bar on a terminal, and a few lines in a log. After each step, call what it yields with the news.

    The work ends after `total` steps, which may be infinite, or after `seconds`.
    """
    console, started = Console(stderr=True), time.monotonic()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    last_line, last_time = 0, started
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)

        def advance(news: str) -> None:
            nonlocal done, last_line, last_time
            done, now = done + 1, time.monotonic()
            share = min(1.0, max(done / total, (now - started) / (seconds or math.inf)))
            text = f"{news}: {done}" + (f"/{total:.0f}" if math.isfinite(total) else "")
            bar.update(task, description=printable(text), completed=share)
            line = math.floor(share * _LINES_IN_A_LOG)
            if not console.is_terminal and (line > last_line or now - last_time > _LONGEST_SILENCE):
                last_line, last_time = line, now
                say(text, stderr=True)

        yield advance
