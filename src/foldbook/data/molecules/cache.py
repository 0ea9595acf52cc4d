"""Work on one molecule at a time, done once, in parallel, and kept on disk."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import chain
from typing import Any, TypeAlias

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from foldbook.data.cache import DiskCache
from foldbook.data.molecules.smiles import parse

FORMAT = 2
CHUNK = 125
# Below this many molecules, starting workers costs more than it saves.
PARALLEL_FROM = 2000
# The oldest go first. A molecule has four records, of about 2 KB together.
MOST_RECORDS = 4_000_000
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
    store = DiskCache(f"molecules-v{FORMAT}.sqlite", MOST_RECORDS)
    # A molecule's keys begin alike, so they lie side by side in the index.
    stems = {text: _digest(text, 16) for text in smiles}
    endings = {name: _digest(f"{_rdkit_version()} {name}", 8) for name in parts}
    found = store.read([stem + ending for stem in stems.values() for ending in endings.values()])
    lacking = [(text, name) for text, stem in stems.items() for name in parts if stem + endings[name] not in found]
    if lacking:
        texts, wanted = list(dict.fromkeys(text for text, _ in lacking)), {name: parts[name] for _, name in lacking}
        jobs = (get_active_backend()[1] or -1) if len(texts) >= PARALLEL_FROM else 1
        work = (delayed(_computed)(texts[start : start + CHUNK], wanted) for start in range(0, len(texts), CHUNK))
        values = chain.from_iterable(Parallel(n_jobs=jobs, batch_size=1)(work))
        fresh = dict(zip((stems[text] + endings[name] for text in texts for name in wanted), values, strict=True))
        store.write(fresh)
        found |= fresh
    return {name: [found[stems[text] + ending] for text in smiles] for name, ending in endings.items()}


def _computed(texts: Sequence[str], parts: Parts) -> list[bytes]:
    """Molecule by molecule. The work goes part by part, which keeps each part's code in the processor's cache."""
    from rdkit import rdBase

    molecules = [parse(text) for text in texts]
    with rdBase.BlockLogs():
        by_part = [[b"" if each is None else compute(each) for each in molecules] for compute in parts.values()]
    return list(chain.from_iterable(zip(*by_part, strict=True)))


@cache
def _rdkit_version() -> str:
    return version("rdkit")


def _digest(text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=size).digest()
