"""Finding a finished run: by its folder, under outputs/, or in MLflow."""

import os
import re
import sqlite3
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from foldbook.core.errors import UserError, some
from foldbook.runs.stored_run import SUMMARY, StoredRun, runs_under
from foldbook.tracking.database import database_file, tracking_uri
from foldbook.tracking.local_runs import LocalRuns
from foldbook.tracking.recorder import TrackingError, recorder

# An id prefix of this length is almost always unique, so a match under outputs/ needs no check in MLflow.
_SURELY_UNIQUE = 6


def open_run(run: str | Path) -> StoredRun:
    """A run by its output folder, its id, a unique prefix of that, or an address such as models:/name/1."""
    if (folder := Path(os.path.expanduser(run))).is_dir():  # noqa: PTH111 (Path raises for an unknown ~user.)
        stored = StoredRun(folder)
    elif str(run).startswith("models:/"):
        if not _has_store():
            raise UserError(f"There is no MLflow store here in which to find {run}. Set MLFLOW_TRACKING_URI.")
        run_id = _ask("run_of_model", str(run), failure=f"{run} cannot be opened")
        stored = _in_outputs().get(run_id) or _from_store(run_id)
    elif named := re.fullmatch(r"([0-9a-f]{1,32})|runs:/([0-9a-f]{1,32})(?:/model)?/?", str(run)):
        stored = _by_prefix(named[1] or named[2])
    else:
        raise UserError(f"'{run}' is neither a run's output folder, an MLflow run id nor a models:/ address.")
    _ = stored.summary
    return stored


def recent_runs(count: int, *, fold_hash: str | None = None) -> list[StoredRun]:
    """The latest finished training runs, in the store or under outputs/; newest first."""
    saved, times = runs_under(), {}
    local = {run_id: run for run in saved for run_id in run.ids}
    deleted = set(_ask("deleted_runs")) if _has_store() else set()
    for run in saved:
        if fold_hash in (None, run.summary["cv"]["hash"]) and deleted.isdisjoint(run.ids):
            times[run] = run.saved_at
    for run_id, started in finished_runs(fold_hash=fold_hash or "%", count=count).items():
        # A run whose files are gone, or are kept by a server that is not in use, cannot be compared.
        with suppress(TrackingError):
            if ((run := local.get(run_id) or _from_store(run_id)).folder / SUMMARY).exists():
                times.setdefault(run, started)
    return sorted(times, key=times.__getitem__, reverse=True)[:count]


def unrecorded(runs: list[StoredRun]) -> list[StoredRun]:
    """The runs that the store has never had. A run that was deleted there does not count."""
    known = {*finished_runs(), *(_ask("deleted_runs") if _has_store() else ())}
    return [run for run in runs if known.isdisjoint(run.ids)]


def finished_runs(**which: Any) -> dict[str, float]:
    """See `RunReader.finished_runs`."""
    return dict(_ask("finished_runs", **which)) if _has_store() else {}


def load_mlflow_meanwhile() -> None:
    """For a command that will search the store, to call before its own imports."""
    if database_file(tracking_uri()) is None:
        recorder()


def _by_prefix(prefix: str) -> StoredRun:
    found: dict[str, StoredRun | None] = {key: run for key, run in _in_outputs().items() if key.startswith(prefix)}
    if not found or len(prefix) < _SURELY_UNIQUE:
        found = dict.fromkeys(finished_runs(prefix=prefix)) | found
    if not found:
        raise UserError(
            f"No finished run has an id that starts with '{prefix}'. `foldbook compare` lists the latest. If you "
            "trained in another working folder, give the run's output folder."
        )
    if len(found) > 1:
        raise UserError(f"Several runs' ids start with '{prefix}': {some(found)}. Give more of the id.")
    ((run_id, run),) = found.items()
    return run or _from_store(run_id)


def _in_outputs() -> dict[str, StoredRun]:
    return {run_id: run for run in runs_under() for run_id in run.ids}


def _has_store() -> bool:
    """Looking for a run must not make one."""
    file = database_file(tracking_uri())
    return file is None or file.exists()


def _from_store(run_id: str) -> StoredRun:
    return StoredRun(_ask("artifacts", run_id, Path(_downloads().name)))


@cache
def _downloads() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="foldbook-")


def _ask(method: str, *arguments: Any, failure: str = "Cannot read from MLflow", **options: Any) -> Any:
    if (file := database_file(uri := tracking_uri())) and hasattr(LocalRuns, method):
        with suppress(sqlite3.Error, LookupError, OSError, UserError):
            return getattr(LocalRuns(uri, file), method)(*arguments, **options)
    try:
        return recorder().call(method, *arguments, **options).result()
    except TrackingError as error:
        raise TrackingError(f"{failure}: {error}") from error
