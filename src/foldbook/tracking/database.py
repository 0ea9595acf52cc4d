"""The store's database. It stays usable after a crash, concurrent starts or a move of its folder."""

import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import unquote

from foldbook.core.cache import cached_bytes
from foldbook.core.errors import UserError
from foldbook.core.outputs import whole_file

DEFAULT_URI = "sqlite:///mlflow.db"
ARTIFACTS = "mlruns"
HOME_TAG = "foldbook.home"
_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_URI


def _kind(uri: str) -> str:
    """`postgresql` for postgresql+psycopg://..."""
    return uri.partition(":")[0].partition("+")[0]


def is_server(uri: str) -> bool:
    return _kind(uri) in ("http", "https")


def database_file(uri: str) -> Path | None:
    return Path(unquote(uri.partition(":///")[2].partition("?")[0])).absolute() if _kind(uri) == "sqlite" else None


def reaches(uri: str, artifact_location: str) -> bool:
    """Files that a server keeps for its clients can be reached only through a server."""
    return is_server(uri) or not artifact_location.startswith("mlflow-artifacts:/")


@contextmanager
def exclusive(uri: str) -> Iterator[None]:
    """Keep other foldbook processes from setting up the same database meanwhile."""
    if file := database_file(uri):
        from filelock import FileLock

        with FileLock(f"{file}.lock"):
            yield
    elif _kind(uri) in ("postgresql", "mysql"):
        from sqlalchemy import NullPool, create_engine

        # The database's own lock holds across machines, and ends with the connection.
        lock = "pg_advisory_lock({})" if _kind(uri) == "postgresql" else "GET_LOCK('{}', 600)"
        with create_engine(uri, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
            connection.exec_driver_sql(f"SELECT {lock.format(zlib.crc32(b'foldbook'))}")
            yield
    else:
        yield


def prepare(file: Path) -> None:
    if not file.exists() or not file.stat().st_size:
        _create(file)
    try:
        with closing(sqlite3.connect(file, timeout=60)) as database:
            _follow_move(database, file.parent)
    except sqlite3.Error as error:
        raise UserError(
            f"{file} cannot be used: {error}. If it is damaged, move it away; `foldbook record` fills a new one."
        ) from error


def _create(file: Path) -> None:
    """An interrupted first migration breaks a database for good, so a finished one is copied into place."""
    empty = cached_bytes("empty.db", _empty_database, library="mlflow")
    with whole_file(file) as arriving:
        arriving.write(empty)


def _empty_database() -> bytes:
    from mlflow import MlflowClient

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "mlflow.db")
        MlflowClient(f"sqlite:///{draft}").search_experiments()
        # MLflow adds its default experiment when it opens a store, with a path in that store's folder.
        with closing(sqlite3.connect(draft)) as database, database:
            database.execute("DELETE FROM experiments")
        return draft.read_bytes()


def _follow_move(database: sqlite3.Connection, home: Path) -> None:
    """Point the paths under the folder's old place at its new one.

    This is SQL because MLflow stores absolute paths to artifacts, and has no call that changes one.
    """
    with database:
        moved = "FROM experiment_tags WHERE key = ? AND value != ?"
        for (old,) in database.execute(f"SELECT DISTINCT value {moved}", (HOME_TAG, str(home))).fetchall():
            places = {"old": f"{Path(old, ARTIFACTS).as_uri()}/", "new": f"{(home / ARTIFACTS).as_uri()}/"}
            for table, column in _PATH_COLUMNS:
                database.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column}, 1, length(:old)) = :old",
                    places,
                )
            database.execute(
                "UPDATE experiment_tags SET value = ? WHERE key = ? AND value = ?", (str(home), HOME_TAG, old)
            )
