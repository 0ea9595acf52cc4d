"""Keeping within the machine's memory, past which the system kills the process without a word."""

import ctypes
import sys

import psutil

from foldbook.core.errors import UserError

_MANY_CELLS = 1_000_000


def require_memory(needed: float, *, what: str, fix: str) -> None:
    """`needed` is the least that the work takes, in bytes."""
    total = psutil.virtual_memory().total
    if needed > total:
        raise UserError(f"{what} needs at least {needed / 1e9:,.1f} GB, and this machine has {total / 1e9:,.1f}. {fix}")


def release_memory(cells: int) -> None:
    """Around work on a table of many `cells`, give freed memory back to the system.

    Each library and thread would keep its own, and their peaks would add up.
    """
    if cells < _MANY_CELLS:
        return
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
