"""Fingerprints and descriptors of SMILES strings. Each row depends on its molecule alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.data.molecules import parse
from foldbook.data.molecules.cache import for_each

MORGAN, PAIRS, DESCRIPTORS = "Morgan", "atom pair", "descriptor"
# These take over half the time of all RDKit's descriptors, and improve no model that we measured.
_SLOW = ("qed", "BCUT2D", "Ipc", "AvgIpc", "BertzCT", "Chi2", "Chi3", "Chi4", "Kappa3", "SPS")
_ENTRY = np.dtype([("id", "<u4"), ("count", "<u2")])


@dataclass(frozen=True, eq=False)
class Counts:
    """Molecule i holds the substructures `ids[starts[i]:starts[i + 1]]`, each `counts` times."""

    starts: Ints
    ids: Ints
    counts: Ints


@dataclass(frozen=True)
class Calculator:
    """What to compute: Morgan counts of this `radius`, atom-pair counts, and the named descriptors."""

    radius: int | None
    pairs: bool
    descriptors: tuple[str, ...]

    @property
    def fingerprints(self) -> list[str]:
        return [MORGAN] * (self.radius is not None) + [PAIRS] * self.pairs

    def records(self, smiles: Sequence[str]) -> list[bytes]:
        return for_each(smiles, self._record, name=repr(self))

    def __call__(self, smiles: Sequence[str]) -> tuple[dict[str, Counts], Floats]:
        """Unfolded fingerprints by name, and molecules by descriptors.

        A descriptor that is undefined or infinite is NaN. An invalid SMILES has only those, and no substructure.
        """
        records = self.records(smiles)
        head = np.dtype([("values", "<f4", (len(self.descriptors),)), ("sizes", "<u4", (len(self.fingerprints),))])
        heads = np.frombuffer(b"".join([record[: head.itemsize] for record in records]), head)
        entries = np.frombuffer(b"".join([record[head.itemsize :] for record in records]), _ENTRY)
        sizes = heads["sizes"].astype(np.int64)
        owners = np.repeat(np.tile(np.arange(sizes.shape[1], dtype=np.int8), len(sizes)), sizes.ravel())
        found = {}
        for position, name in enumerate(self.fingerprints):
            own = owners == position
            found[name] = Counts(np.r_[0, sizes[:, position].cumsum()], entries["id"][own], entries["count"][own])
        return found, heads["values"]

    def _record(self, text: str) -> bytes:
        """The descriptors, the number of entries in each fingerprint, then the entries."""
        molecule = parse(text)
        fingerprints = [_entries(molecule, name, self.radius) for name in self.fingerprints]
        sizes = np.array([len(entries) for entries in fingerprints], dtype="<u4")
        return b"".join(part.tobytes() for part in (_describe(molecule, self.descriptors), sizes, *fingerprints))


def descriptor_names() -> tuple[str, ...]:
    return tuple(name for name in _descriptor_functions() if not name.startswith(_SLOW))


@cache
def _descriptor_functions() -> dict[str, Callable[[Any], float]]:
    from rdkit.Chem import Descriptors

    return dict(Descriptors.descList)


@cache
def _generator(name: str, radius: int | None) -> Any:
    from rdkit.Chem.rdFingerprintGenerator import GetAtomPairGenerator, GetMorganGenerator

    return GetMorganGenerator(radius=radius) if name == MORGAN else GetAtomPairGenerator()


def _entries(molecule: Any, name: str, radius: int | None) -> Any:
    if molecule is None:
        return np.empty(0, _ENTRY)
    found = _generator(name, radius).GetSparseCountFingerprint(molecule).GetNonzeroElements()
    entries = np.empty(len(found), _ENTRY)
    entries["id"] = np.fromiter(found, np.uint32)
    entries["count"] = np.fromiter(found.values(), np.int64).clip(max=2**16 - 1)
    if name == PAIRS:
        # A pair's id is packed, not hashed, and would fold badly. This mixing is one to one.
        entries["id"] *= np.uint32(2654435761)
        entries["id"] ^= entries["id"] >> 16
    return entries[np.argsort(entries["id"])]


def _describe(molecule: Any, names: tuple[str, ...]) -> Floats:
    from rdkit import rdBase

    values = np.full(len(names), np.nan)
    if molecule is not None and names:
        functions = _descriptor_functions()
        with rdBase.BlockLogs(), np.errstate(all="ignore"):
            for position, name in enumerate(names):
                try:
                    values[position] = functions[name](molecule)
                except (ArithmeticError, RuntimeError, ValueError):
                    continue
    values[~(np.abs(values) < np.finfo(np.float32).max)] = np.nan
    return values.astype("<f4")
