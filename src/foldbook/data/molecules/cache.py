"""Work on one molecule at a time, done once, in parallel, and kept on disk."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from foldbook.core.cache import cache_folder
from foldbook.data.molecules.smiles import parse

FORMAT = 2
CHUNK = 250
# Below this many molecules, starting workers costs more than it saves.
PARALLEL_FROM = 2000
# The oldest go first. A molecule has four records, of about 2 KB together.
MOST_RECORDS = 4_000_000
Item = TypeVar("Item")
Parts: TypeAlias = Mapping[str, Callable[[Any], bytes]]
"""Functions of an RDKit molecule, each by a name that identifies it and its settings in the cache."""


def for_each(smiles: Sequence[str], parts: Parts) -> dict[str, list[bytes]]:
    """Each part for each SMILES, which is parsed once for them all. The parts of an invalid one are empty.

    All cores are used, unless `joblib.parallel_config(n_jobs=...)` says otherwise.
    """
    recent = _recent(tuple(smiles))
    if lacking := {name: compute for name, compute in parts.items() if name not in recent}:
        recent |= _stored_or_computed(smiles, lacking)
    return {name: recent[name] for name in parts}


@lru_cache(maxsize=1)
def _recent(smiles: tuple[str, ...]) -> dict[str, list[bytes]]:
    """One block of rows is asked for several times in a row: for its problems, features and neighbours."""
    return {}


def _stored_or_computed(smiles: Sequence[str], parts: Parts) -> dict[str, list[bytes]]:
    # A molecule's keys begin alike, so they lie side by side in the index.
    stems = {text: _digest(text, 16) for text in smiles}
    endings = {name: _digest(f"{_rdkit_version()} {name}", 8) for name in parts}
    found = _read([stem + ending for stem in stems.values() for ending in endings.values()])
    wanted = ((text, [name for name in parts if stem + endings[name] not in found]) for text, stem in stems.items())
    if missing := [(text, names) for text, names in wanted if names]:
        jobs = (get_active_backend()[1] or -1) if len(missing) >= PARALLEL_FROM else 1
        work = (delayed(_computed)(chunk, parts) for chunk in _chunks(missing))
        values = chain.from_iterable(Parallel(n_jobs=jobs, batch_size=1)(work))
        fresh = dict(
            zip((stems[text] + endings[name] for text, names in missing for name in names), values, strict=True)
        )
        _write(fresh)
        found |= fresh
    return {name: [found[stems[text] + ending] for text in smiles] for name, ending in endings.items()}


def _computed(chunk: Sequence[tuple[str, list[str]]], parts: Parts) -> list[bytes]:
    from rdkit import rdBase

    parsed = ((parse(text), names) for text, names in chunk)
    with rdBase.BlockLogs():
        return [b"" if molecule is None else parts[name](molecule) for molecule, names in parsed for name in names]


def cache_file() -> Path:
    return cache_folder() / f"molecules-v{FORMAT}.sqlite"


@cache
def _rdkit_version() -> str:
    return version("rdkit")


def _digest(text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=size).digest()


def _chunks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + CHUNK] for start in range(0, len(items), CHUNK))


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
