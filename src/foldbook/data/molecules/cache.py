"""Work on one SMILES string at a time, done once, in parallel, and kept on disk."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from foldbook.core.cache import cache_folder

FORMAT = 1
CHUNK = 250
# Below this many molecules, starting workers costs more than it saves.
PARALLEL_FROM = 2000
# The oldest go first. A molecule has two records, of about 2 KB together.
MOST_RECORDS = 2_000_000
Item = TypeVar("Item")


def for_each(smiles: Sequence[str], compute: Callable[[str], bytes], *, name: str) -> list[bytes]:
    """`compute` of each string. `name` identifies `compute` and its settings in the cache.

    All cores are used, unless `joblib.parallel_config(n_jobs=...)` says otherwise.
    """
    prefix = _digest(f"{_rdkit_version()} {name}", b"")
    keys = {text: _digest(text, prefix) for text in smiles}
    stored = _read(list(keys.values()))
    if missing := [text for text, key in keys.items() if key not in stored]:
        jobs = (get_active_backend()[1] or -1) if len(missing) >= PARALLEL_FROM else 1
        parts = Parallel(n_jobs=jobs)(delayed(_apply)(compute, chunk) for chunk in _chunks(missing))
        fresh = dict(zip((keys[text] for text in missing), chain.from_iterable(parts), strict=True))
        _write(fresh)
        stored |= fresh
    return [stored[keys[text]] for text in smiles]


def cache_file() -> Path:
    return cache_folder() / f"molecules-v{FORMAT}.sqlite"


@cache
def _rdkit_version() -> str:
    return version("rdkit")


def _digest(text: str, prefix: bytes) -> bytes:
    return hashlib.blake2b(prefix + text.encode(), digest_size=16).digest()


def _chunks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + CHUNK] for start in range(0, len(items), CHUNK))


def _apply(compute: Callable[[str], bytes], chunk: Sequence[str]) -> list[bytes]:
    return [compute(text) for text in chunk]


def _connect() -> sqlite3.Connection:
    cache_file().parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_file(), timeout=30)
    database.execute("PRAGMA page_size = 16384")
    database.execute("PRAGMA cache_size = -32000")
    database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
    return database


# The cache only saves time, so a read-only, full or damaged one must not stop a prediction.
def _read(keys: Sequence[bytes]) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    with suppress(OSError, sqlite3.Error), closing(_connect()) as database:
        for part in _chunks(keys):
            marks = ",".join("?" * len(part))
            found.update(database.execute(f"SELECT key, value FROM results WHERE key IN ({marks})", part))
    return found


def _write(values: dict[bytes, bytes]) -> None:
    with suppress(OSError, sqlite3.Error), closing(_connect()) as database, database:
        database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", values.items())
        database.execute("DELETE FROM results WHERE rowid <= (SELECT max(rowid) FROM results) - ?", [MOST_RECORDS])
