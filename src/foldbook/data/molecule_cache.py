"""Work on one SMILES string at a time, done once, in parallel, and kept on disk."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from joblib import Parallel, delayed
from platformdirs import user_cache_path

FORMAT = 1
CHUNK = 250
# Below this many molecules, starting workers costs more than it saves.
PARALLEL_FROM = 2000


def for_each(
    smiles: Sequence[str], compute: Callable[[str], bytes], *, name: str, jobs: int = -1
) -> list[bytes]:
    """`compute` of each string. `name` identifies `compute` and its settings in the cache."""
    prefix = f"{_rdkit_version()}\0{name}\0"
    keys = {text: _digest(prefix + text) for text in smiles}
    stored = _read(list(keys.values()))
    missing = [text for text, key in keys.items() if key not in stored]
    if missing:
        chunks = list(_chunks(missing))
        workers = Parallel(n_jobs=jobs if len(missing) >= PARALLEL_FROM else 1)
        results = workers(delayed(_apply)(compute, chunk) for chunk in chunks)
        fresh = dict(
            zip((keys[text] for text in missing), (x for part in results for x in part), strict=True)
        )
        _write(fresh)
        stored |= fresh
    return [stored[keys[text]] for text in smiles]


def cache_file() -> Path:
    folder = Path(os.environ.get("FOLDBOOK_CACHE") or user_cache_path("foldbook"))
    return folder / f"molecules-v{FORMAT}.sqlite"


@cache
def _rdkit_version() -> str:
    return version("rdkit")


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _chunks(items: Sequence[str]) -> Iterator[Sequence[str]]:
    return (items[start : start + CHUNK] for start in range(0, len(items), CHUNK))


def _apply(compute: Callable[[str], bytes], chunk: Sequence[str]) -> list[bytes]:
    return [compute(text) for text in chunk]


def _connect() -> sqlite3.Connection:
    cache_file().parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_file(), timeout=30)
    database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
    return database


# The cache only saves time, so a read-only, full or damaged one must not stop a prediction.
def _read(keys: Sequence[bytes]) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    with suppress(OSError, sqlite3.Error), closing(_connect()) as database:
        for start in range(0, len(keys), CHUNK):
            part = keys[start : start + CHUNK]
            marks = ",".join("?" * len(part))
            found.update(database.execute(f"SELECT key, value FROM results WHERE key IN ({marks})", part))
    return found


def _write(values: dict[bytes, bytes]) -> None:
    with suppress(OSError, sqlite3.Error), closing(_connect()) as database, database:
        database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", values.items())
