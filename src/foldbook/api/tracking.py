"""MLflow's store, and its UI."""

from collections.abc import Iterable
from pathlib import Path

from foldbook.workflows.run import Run, RunLike, as_runs


def record(runs: Iterable[RunLike] | None = None) -> list[Run]:
    """Record saved runs that MLflow lacks, as `foldbook record` does, and give those that it lacked.

    Args:
        runs: Tracked runs, or folders with runs in or under them. By default every run under outputs/.

    Example:
        >>> foldbook.record(["outputs/example"])
        []
    """
    from foldbook.workflows.record import record_runs

    named = as_runs(runs or ())
    if runs is not None and not named:
        return []
    places = [each if isinstance(each, str | Path) else Run.of(each).stored.folder for each in named]
    return [Run.of(stored.folder) for stored, _ in record_runs(places)]


def ui(port: int = 5000) -> None:
    """Serve MLflow's UI on 127.0.0.1 until it is interrupted, as `foldbook ui` does.

    Args:
        port: Where to serve it.

    Example:
        >>> foldbook.ui(port=-1)
        Traceback (most recent call last):
        foldbook.core.errors.UserError: Port -1 cannot be used ...
    """
    from foldbook.tracking.ui import serve_ui

    serve_ui(port)
