"""A molecule with one atom taken away, to ask any model what that atom does."""

from typing import Any

import pandas as pd

from foldbook.data.molecules.smiles import parse

_SILICON, _GERMANIUM = 14, 32


def without_each_atom(smiles: str) -> pd.DataFrame:
    """Two rows for each `atom`, with its `element`: the SMILES of the molecule with it deleted, and replaced.

    Deleting breaks rings and chains, and replacing keeps the size, so each misses what the other shows. The
    stand-in is silicon, which takes most atoms' bonds and is rare in training sets. A `variant` may be invalid.
    Equivalent atoms share a `symmetry`.
    """
    from rdkit import Chem

    molecule, rows = parse(smiles), []
    symmetry = list(Chem.CanonicalRankAtoms(molecule, breakTies=False))
    Chem.Kekulize(molecule, clearAromaticFlags=True)
    for atom in molecule.GetAtoms():
        at, stand_in = atom.GetIdx(), _GERMANIUM if atom.GetAtomicNum() == _SILICON else _SILICON
        deleted, replaced = Chem.RWMol(molecule), Chem.RWMol(molecule)
        for neighbour in deleted.GetAtomWithIdx(at).GetNeighbors():
            neighbour.SetNoImplicit(False)
        deleted.RemoveAtom(at)
        replaced.ReplaceAtom(at, Chem.Atom(stand_in))
        rows += [(at, atom.GetSymbol(), symmetry[at], _written(each)) for each in (deleted, replaced)]
    return pd.DataFrame(rows, columns=["atom", "element", "symmetry", "variant"])


def _written(molecule: Any) -> str:
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        failed = Chem.SanitizeMol(molecule, catchErrors=True)
    return "" if failed else str(Chem.MolToSmiles(molecule))
