"""Reading SMILES, and finding the columns that hold them."""

import re
from typing import Any

import pandas as pd

_SAMPLE = 50
# Brackets, or the letters and signs that may stand outside them. It spares ordinary tables the loading of RDKit.
_SPELLING = re.compile(r"(?:\[[^\]]+\]|Cl|Br|[BCNOFPSIbcnops*])(?:\[[^\]]+\]|Cl|Br|[BCNOFPSIbcnops*\d()=#%.:/\\<>-])*")
# Codes such as NO, CO or SNP are valid SMILES by chance, but they have no branch, ring, bracket or multiple bond.
_SYNTAX = re.compile(r"[(\[=#]|\d.+\d")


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
    # Looking for hydrogens to remove takes a third of the time.
    options.parseName, options.sanitize, options.removeHs = False, sanitize, "H" in text
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(text, options)
    if molecule is not None and ":" in text:
        for atom in molecule.GetAtoms():
            atom.SetAtomMapNum(0)
    return molecule if molecule is not None and molecule.GetNumAtoms() else None


def structure_columns(frame: pd.DataFrame, *, least: int = 1) -> list[str]:
    """The columns whose cells are mostly SMILES, of `least` or more different ones. The most varied comes first."""
    texts = (name for name, dtype in frame.dtypes.items() if dtype.kind == "O")
    found = [name for name in texts if _are_structures(frame[name], least)]
    return sorted(found, key=lambda name: -frame[name].nunique())


def _are_structures(cells: pd.Series, least: int) -> bool:
    sample = {str(cell).strip() for cell in cells.array[:: 1 + len(cells) // _SAMPLE] if isinstance(cell, str)} - {""}
    spelt = [text for text in sample if _SPELLING.fullmatch(text.split()[0])]
    if not any(map(_SYNTAX.search, spelt)):
        return False
    valid = [text for text in spelt if parse(text) is not None]
    return len(valid) >= max(least, 0.7 * len(sample)) and sum(map(bool, map(_SYNTAX.search, valid))) >= len(valid) / 5
