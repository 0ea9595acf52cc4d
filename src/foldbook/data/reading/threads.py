"""Threads for a large file. Arrow and NumPy release the interpreter's lock while they work."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")
_LEAST_ROWS = 50_000
# Each holds a block or a column twice over, and more of them gain little.
_MOST_THREADS = 4


def thread_count() -> int:
    """Within the run's `jobs`, which a plan passes on through joblib."""
    import joblib

    return min(_MOST_THREADS, int(joblib.parallel.get_active_backend()[1] or joblib.cpu_count()))


def for_columns(work: Callable[[Item], Made], columns: Collection[Item], *, rows: int) -> dict[Item, Made]:
    """What `work` makes of each column, in their order."""
    if rows < _LEAST_ROWS:
        return {column: work(column) for column in columns}
    with ThreadPoolExecutor(thread_count()) as threads:
        return dict(zip(columns, threads.map(work, columns), strict=True))
