"""Molecules as features."""

from foldbook.features.molecules.encoder import MoleculeEncoder

__all__ = ["MoleculeEncoder"]
