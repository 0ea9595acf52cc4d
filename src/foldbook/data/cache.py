"""Results that are slow to compute, kept on disk under a hash of what they depend on."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from foldbook.core.cache import cache_folder

_KEYS_IN_A_QUERY = 250


@dataclass(frozen=True)
class DiskCache:
    """Past `most_records`, the oldest go. It only saves time, so a read-only, full or damaged file stops nothing."""

    file_name: str
    most_records: int

    @property
    def file(self) -> Path:
        return cache_folder() / self.file_name

    def _connect(self) -> sqlite3.Connection:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.file, timeout=30)
        database.execute("PRAGMA page_size = 16384")
        database.execute("PRAGMA cache_size = -32000")
        database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
        return database

    def read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as database:
            for start in range(0, len(keys), _KEYS_IN_A_QUERY):
                part = keys[start : start + _KEYS_IN_A_QUERY]
                marks = ",".join("?" * len(part))
                found.update(database.execute(f"SELECT key, value FROM results WHERE key IN ({marks})", part))
        return found

    def write(self, values: dict[bytes, bytes]) -> None:
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", values.items())
            oldest = "DELETE FROM results WHERE rowid <= (SELECT max(rowid) FROM results) - ?"
            database.execute(oldest, [self.most_records])
