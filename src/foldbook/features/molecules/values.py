"""Fingerprints and descriptors of SMILES strings. Each row depends on its molecule alone."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.data.molecules.cache import Parts, for_each
from foldbook.data.molecules.structures import STRUCTURE_KEY

MORGAN, PAIRS, STEREO, DESCRIPTORS = "Morgan", "atom pair", "stereo", "descriptor"
# These take over half the time of all RDKit's descriptors, and improve no model that we measured.
_SLOWEST = ("qed", "BCUT2D", "Ipc", "AvgIpc", "BertzCT", "Chi2", "Chi3", "Chi4", "Kappa3", "SPS")
# These take two thirds of the remaining time, and say little that a fingerprint does not.
_SLOW: tuple[str, ...] = ("fr_", "SMR_VSA", "SlogP_VSA", "FpDensity", "Phi", "Kappa2", "BalabanJ", "NumRotatableBonds")
_SLOW += ("MaxAbsEState", "MaxEState", "MinAbsEState", "MinEState", "NumHAcceptors")
_ENTRY = np.dtype([("id", "<u4"), ("count", "<u2")])
_NEAR_RADIUS = 2


@dataclass(frozen=True, eq=False)
class Counts:
    """Molecule i holds the substructures `ids[starts[i]:starts[i + 1]]`, each `counts` times."""

    starts: Ints
    ids: Ints
    counts: Ints

    @classmethod
    def of(cls, records: Sequence[bytes]) -> Self:
        entries = np.frombuffer(b"".join(records), _ENTRY)
        return cls(np.cumsum([0, *map(len, records)]) // _ENTRY.itemsize, entries["id"], entries["count"])


@dataclass(frozen=True)
class Calculator:
    """What to compute: Morgan counts of this `radius`, atom pairs, the named descriptors, and stereochemistry."""

    radius: int | None
    pairs: bool
    descriptors: tuple[str, ...]
    stereo: bool = False

    def records(self, smiles: Sequence[str]) -> dict[str, list[bytes]]:
        """By family. What every prediction needs is computed too, to save parsing the molecules again."""
        parts: dict[str, Parts] = {
            MORGAN: {} if self.radius is None else _morgan_part(self.radius),
            PAIRS: {PAIRS: _atom_pairs} if self.pairs else {},
            STEREO: {STEREO: _stereo} if self.stereo else {},
            DESCRIPTORS: {repr(self.descriptors): partial(_describe, self.descriptors)} if self.descriptors else {},
        }
        wanted = (*parts.values(), STRUCTURE_KEY, _morgan_part(_NEAR_RADIUS))
        found = for_each(smiles, {name: compute for part in wanted for name, compute in part.items()})
        return {family: found[name] for family, part in parts.items() for name in part}

    def __call__(self, smiles: Sequence[str]) -> tuple[dict[str, Counts], Floats]:
        """Unfolded fingerprints by family, and molecules by descriptors.

        A descriptor that is undefined or infinite is NaN. An invalid SMILES has only those, and no substructure.
        """
        records = self.records(smiles)
        blank = np.full(len(self.descriptors), np.nan, "<f4").tobytes()
        values = np.frombuffer(b"".join(each or blank for each in records.pop(DESCRIPTORS, ())), "<f4")
        values = np.where(np.isfinite(values), values, np.nan).reshape(len(smiles), len(self.descriptors))
        return {family: Counts.of(own) for family, own in records.items()}, values


def environments(smiles: Sequence[str]) -> list[bytes]:
    """The Morgan counts by which molecules are called near or far, whatever a model's features. See `Counts.of`."""
    (records,) = for_each(smiles, _morgan_part(_NEAR_RADIUS)).values()
    return records


def descriptor_names(*, quick: bool) -> tuple[str, ...]:
    return tuple(name for name in _descriptor_functions() if not name.startswith(_SLOWEST + _SLOW * quick))


@cache
def _descriptor_functions() -> dict[str, Callable[[Any], float]]:
    from rdkit.Chem import Descriptors

    # RDKit would compute all fourteen bins for each of them.
    bins = {f"PEOE_VSA{number + 1}": partial(_charged_area, number) for number in range(14)}
    return dict(Descriptors.descList) | bins


def _charged_area(number: int, molecule: Any) -> float:
    if not hasattr(molecule, "charged_areas"):
        from rdkit.Chem.rdMolDescriptors import PEOE_VSA_

        molecule.charged_areas = PEOE_VSA_(molecule)
    return float(molecule.charged_areas[number])


@cache
def _generator(kind: str, **settings: Any) -> Any:
    from rdkit.Chem import rdFingerprintGenerator

    return getattr(rdFingerprintGenerator, f"Get{kind}Generator")(**settings)


def _counted(molecule: Any, kind: str, **settings: Any) -> Any:
    return _generator(kind, **settings).GetSparseCountFingerprint(molecule).GetNonzeroElements()


def _entries(counts: Mapping[int, int]) -> Any:
    entries = np.empty(len(counts), _ENTRY)
    entries["id"] = np.fromiter(counts, np.uint32)
    entries["count"] = np.minimum(np.fromiter(counts.values(), np.int64), 2**16 - 1)
    return entries


def _morgan_part(radius: int) -> Parts:
    return {f"{MORGAN} {radius}": partial(_morgan, radius)}


def _morgan(radius: int, molecule: Any) -> bytes:
    return bytes(_entries(_counted(molecule, "Morgan", radius=radius)).tobytes())


def _atom_pairs(molecule: Any) -> bytes:
    entries = _entries(_counted(molecule, "AtomPair"))
    # A pair's id is packed, not hashed, and would fold badly. This mixing is one to one.
    mixed = entries["id"] * np.uint32(2654435761)
    entries["id"] = mixed ^ (mixed >> 16)
    return bytes(entries.tobytes())


def _stereo(molecule: Any) -> bytes:
    """The atom environments that stereochemistry changes, and the number of R, S, E and Z marks."""
    from rdkit import Chem
    from rdkit.Chem.rdCIPLabeler import AssignCIPLabels

    if not any(mark in Chem.MolToSmiles(molecule, canonical=False) for mark in "@/\\"):
        return b""
    AssignCIPLabels(molecule := Chem.Mol(molecule))
    marked = (each for each in (*molecule.GetAtoms(), *molecule.GetBonds()) if each.HasProp("_CIPCode"))
    labels = Counter(ord(each.GetProp("_CIPCode")[0]) for each in marked)
    flat, chiral = (Counter(_counted(molecule, "Morgan", radius=2, includeChirality=on)) for on in (False, True))
    return bytes(_entries(chiral - flat + labels).tobytes())


def _describe(names: tuple[str, ...], molecule: Any) -> bytes:
    functions, values = _descriptor_functions(), []
    with np.errstate(all="ignore"):
        for name in names:
            try:
                values.append(functions[name](molecule))
            except (ArithmeticError, RuntimeError, ValueError):
                values.append(np.nan)
        return np.array(values, "<f4").tobytes()
