"""Morgan fingerprints and RDKit descriptors of SMILES strings. Each row depends on its molecule alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.data.molecule_cache import for_each
from foldbook.data.molecules import parse


@dataclass(frozen=True, eq=False)
class Substructures:
    """Molecule `rows[i]` holds the atom environment with the 32-bit hash `ids[i]`, `counts[i]` times."""

    rows: Ints
    ids: Ints
    counts: Ints


def substructures(smiles: Sequence[str], *, radius: int) -> Substructures:
    """Unfolded Morgan counts. An invalid SMILES has none."""
    records = for_each(smiles, partial(_morgan, radius=radius), name=f"morgan {radius}")
    pairs = np.frombuffer(b"".join(records), dtype="<u4").reshape(-1, 2)
    rows = np.repeat(np.arange(len(records)), [len(record) // 8 for record in records])
    return Substructures(rows, pairs[:, 0], pairs[:, 1])


def descriptors(smiles: Sequence[str], *, names: tuple[str, ...]) -> Floats:
    """Molecules by descriptors, NaN where one is undefined or infinite, or the SMILES is invalid."""
    records = for_each(smiles, partial(_describe, names=names), name=f"descriptors {_label(names)}")
    return np.frombuffer(b"".join(records), dtype="<f4").reshape(len(records), len(names))


def descriptor_names() -> tuple[str, ...]:
    return tuple(_descriptor_functions())


def _label(names: tuple[str, ...]) -> str:
    import hashlib

    return hashlib.sha256(" ".join(names).encode()).hexdigest()


@cache
def _descriptor_functions() -> dict[str, Callable[[Any], float]]:
    from rdkit.Chem import Descriptors

    return dict(Descriptors.descList)


@cache
def _generator(radius: int) -> Any:
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    return GetMorganGenerator(radius=radius)


def _morgan(text: str, *, radius: int) -> bytes:
    if (molecule := parse(text)) is None:
        return b""
    counts = _generator(radius).GetSparseCountFingerprint(molecule).GetNonzeroElements()
    return np.array(list(counts.items()), dtype="<u4").tobytes()


def _describe(text: str, *, names: tuple[str, ...]) -> bytes:
    from rdkit import rdBase

    values = np.full(len(names), np.nan)
    if (molecule := parse(text)) is not None:
        functions = _descriptor_functions()
        with rdBase.BlockLogs(), np.errstate(all="ignore"):
            for position, name in enumerate(names):
                try:
                    values[position] = functions[name](molecule)
                except (ArithmeticError, RuntimeError, ValueError):
                    continue
    values[~(np.abs(values) < np.finfo(np.float32).max)] = np.nan
    return values.astype("<f4").tobytes()
