"""Three of `RunReader`'s answers, read straight from a SQLite store. Loading MLflow would take two seconds."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from foldbook.tracking import database

_FINISHED = """
    SELECT run_uuid, start_time FROM runs JOIN experiments USING (experiment_id) JOIN tags USING (run_uuid)
    WHERE status = 'FINISHED' AND key = 'fold_hash' AND value LIKE :folds
"""
_ACTIVE = """
    AND runs.lifecycle_stage = 'active' AND experiments.lifecycle_stage = 'active' AND (
        run_uuid LIKE :prefix || '%'
        OR run_uuid IN (SELECT run_uuid FROM tags WHERE key = 'earlier_run_ids' AND value LIKE '%,' || :prefix || '%')
    ) ORDER BY start_time DESC, run_uuid LIMIT :count
"""


class LocalRuns:
    """After any error, ask MLflow: the store may be damaged, read-only, or of a later layout."""

    def __init__(self, uri: str, file: Path) -> None:
        if not os.access(file, os.W_OK):
            raise PermissionError(file)
        self._file = file
        with database.exclusive(uri):
            database.prepare(file)

    def _rows(self, query: str, **values: object) -> list[Any]:
        with closing(sqlite3.connect(self._file, timeout=60)) as store:
            return store.execute(query, values).fetchall()

    def finished_runs(self, *, prefix: str = "", fold_hash: str = "%", count: int | None = None) -> dict[str, float]:
        rows = self._rows(_FINISHED + _ACTIVE, folds=fold_hash, prefix=prefix, count=count or -1)
        return {run_id: started / 1000 for run_id, started in rows}

    def deleted_runs(self) -> list[str]:
        return [run_id for run_id, _ in self._rows(_FINISHED + "AND runs.lifecycle_stage = 'deleted'", folds="%")]

    def artifacts(self, run_id: str, _downloads: Path) -> Path:
        (address,) = self._rows("SELECT artifact_uri FROM runs WHERE run_uuid = :run", run=run_id)[0]
        if (place := urlparse(address)).scheme not in ("", "file"):
            raise LookupError(address)
        return Path(url2pathname(place.path))
