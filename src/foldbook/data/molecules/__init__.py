"""Molecules given as SMILES."""

from foldbook.data.molecules.structures import as_texts, parse, scaffold_keys, smiles_problems, structure_keys

__all__ = ["as_texts", "parse", "scaffold_keys", "smiles_problems", "structure_keys"]
