"""Reading SMILES: which are valid, which spell one structure, and which share a scaffold."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import pandas as pd

from foldbook.data.molecules.cache import for_each


def structure_keys(smiles: pd.Series) -> pd.Series:
    """One key for each structure however it is spelt, missing where the SMILES is invalid or empty.

    The key is the standard InChIKey, which also joins tautomers that differ by a mobile hydrogen.
    Stereoisomers, isotopes and salt forms keep their own keys.
    """
    return _keys(smiles, _structure_key, name="structure")


def scaffold_keys(smiles: pd.Series) -> pd.Series:
    """The Bemis-Murcko scaffold as SMILES, "acyclic" where there is no ring, missing where invalid."""
    scaffolds = _keys(smiles, _scaffold_key, name="scaffold")
    # Tautomers can differ in their scaffolds, and one structure must have one scaffold.
    return scaffolds.groupby(structure_keys(smiles).to_numpy()).transform("min").astype("str")


def smiles_problems(smiles: pd.Series) -> pd.Series:
    """Why each SMILES cannot be used, or missing where it can."""
    invalid = structure_keys(smiles).isna().to_numpy()
    reasons = pd.Series(None, index=smiles.index, dtype="str")
    reasons[invalid] = [_reason(text) for text in as_texts(smiles[invalid])]
    return reasons


def as_texts(smiles: pd.Series) -> list[str]:
    """The cells without the spaces around them, and "" for a missing one."""
    return [text.strip() for text in smiles.astype("str").fillna("").tolist()]


def parse(text: str, *, sanitize: bool = True) -> Any:
    """An RDKit molecule, or None if `text` is not exactly one valid SMILES."""
    from rdkit import Chem, rdBase

    # RDKit would read "" as a molecule, and drop whatever follows a space or a foreign character.
    if not (text and text.isascii() and text.isprintable()):
        return None
    options = Chem.SmilesParserParams()
    options.parseName, options.sanitize = False, sanitize
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(text, options)
    if molecule is not None and ":" in text:
        for atom in molecule.GetAtoms():
            atom.SetAtomMapNum(0)
    return molecule if molecule is not None and molecule.GetNumAtoms() else None


def _keys(smiles: pd.Series, key_of: Callable[[str], bytes], *, name: str) -> pd.Series:
    return _recent_keys(tuple(as_texts(smiles)), key_of, name).set_axis(smiles.index)


# A block of rows is asked for twice in a row: to find its invalid SMILES, and to tell which are measured.
@lru_cache(maxsize=1)
def _recent_keys(texts: tuple[str, ...], key_of: Callable[[str], bytes], name: str) -> pd.Series:
    return pd.Series([key.decode() or None for key in for_each(texts, key_of, name=name)], dtype="str")


def _structure_key(text: str) -> bytes:
    from rdkit import Chem, rdBase

    if (molecule := parse(text)) is None:
        return b""
    with rdBase.BlockLogs():
        # InChI has no key for wildcard atoms or dative bonds.
        return str(Chem.MolToInchiKey(molecule) or Chem.MolToSmiles(molecule)).encode()


def _scaffold_key(text: str) -> bytes:
    from rdkit import Chem
    from rdkit.Chem.Scaffolds.MurckoScaffold import GetScaffoldForMol

    if (molecule := parse(text)) is None:
        return b""
    Chem.RemoveStereochemistry(molecule)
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
