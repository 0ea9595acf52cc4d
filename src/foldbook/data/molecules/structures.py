"""Which SMILES are valid, which spell one structure, and which share a skeleton or a scaffold."""

from typing import Any

import pandas as pd

from foldbook.data.molecules.cache import Parts, for_each
from foldbook.data.molecules.smiles import as_texts, parse


def structure_keys(smiles: pd.Series) -> pd.Series:
    """One key for each structure however it is spelt, missing where the SMILES is invalid or empty.

    The key is the standard InChIKey, which also joins tautomers that differ by a mobile hydrogen.
    Stereoisomers, isotopes and salt forms keep their own keys.
    """
    return _keys(smiles, STRUCTURE_KEY)


def skeleton_keys(smiles: pd.Series) -> pd.Series:
    """The first block of each structure's key, which its stereoisomers share."""
    return structure_keys(smiles).str.replace(r"^([A-Z]{14})-[A-Z]{10}-[A-Z]$", r"\1", regex=True)


def scaffold_keys(smiles: pd.Series) -> pd.Series:
    """The Bemis-Murcko scaffold as SMILES, "acyclic" where there is no ring, missing where invalid."""
    scaffolds = _keys(smiles, {"scaffold": _scaffold_key})
    # Tautomers can differ in their scaffolds, and one structure must have one scaffold.
    return scaffolds.groupby(structure_keys(smiles).to_numpy()).transform("min").astype("str")


def smiles_problems(smiles: pd.Series) -> pd.Series:
    """Why each SMILES cannot be used, or missing where it can."""
    invalid = structure_keys(smiles).isna().to_numpy()
    reasons = pd.Series(None, index=smiles.index, dtype="str")
    reasons[invalid] = [_reason(text) for text in as_texts(smiles[invalid])]
    return reasons


def _keys(smiles: pd.Series, part: Parts) -> pd.Series:
    (keys,) = for_each(as_texts(smiles), part).values()
    return pd.Series([key.decode() or None for key in keys], index=smiles.index, dtype="str")


def _structure_key(molecule: Any) -> bytes:
    from rdkit import Chem

    # InChI has no key for wildcard atoms or dative bonds.
    return str(Chem.MolToInchiKey(molecule, "-AuxNone") or Chem.MolToSmiles(molecule)).encode()


STRUCTURE_KEY: Parts = {"structure": _structure_key}


def _scaffold_key(molecule: Any) -> bytes:
    from rdkit import Chem
    from rdkit.Chem.Scaffolds.MurckoScaffold import GetScaffoldForMol

    Chem.RemoveStereochemistry(molecule := Chem.Mol(molecule))
    return str(Chem.MolToSmiles(GetScaffoldForMol(molecule), isomericSmiles=False) or "acyclic").encode()


def _reason(text: str) -> str:
    from rdkit import Chem, rdBase

    if not text:
        return "empty SMILES"
    if (molecule := parse(text, sanitize=False)) is None:
        return "invalid SMILES: " + ("it holds a space" if len(text.split()) > 1 else "it cannot be parsed")
    with rdBase.BlockLogs():
        faults = Chem.DetectChemistryProblems(molecule)
    return "invalid SMILES: " + (" ".join(faults[0].Message().split()) if faults else "impossible chemistry")
