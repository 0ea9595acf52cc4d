"""Molecules given as SMILES."""

from foldbook.data.molecules.smiles import as_texts, parse, structure_columns
from foldbook.data.molecules.structures import scaffold_keys, skeleton_keys, smiles_problems, structure_keys

__all__ = [
    "as_texts",
    "parse",
    "scaffold_keys",
    "skeleton_keys",
    "smiles_problems",
    "structure_columns",
    "structure_keys",
]
