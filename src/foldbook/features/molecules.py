"""Features of the SMILES columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, did_you_mean
from foldbook.core.matrix import Feature, Inputs, Matrix
from foldbook.data.molecules import as_texts, smiles_problems
from foldbook.features import molecule_values

# Substructures that training never saw still make a molecule less like the training set, so they are kept,
# folded into this many columns.
UNSEEN_COLUMNS = 512
DENSE_SIZE = 2048


@dataclass(kw_only=True)
class MoleculeEncoder:
    """Morgan fingerprints and RDKit descriptors.

    Attributes:
        fingerprint: Whether each substructure is present ("bits"), how often ("counts"), or None.
        radius: Of the atom environments; 2 corresponds to ECFP4.
        size: The number of columns to fold into. None gives each substructure of the training set its own
            column if the model takes sparse input, and folds into 2048 otherwise.
        descriptors: Add RDKit's descriptors, on a signed log scale that tames their long tails.
    """

    fingerprint: Literal["bits", "counts"] | None = "counts"
    radius: int = 2
    size: int | None = None
    descriptors: bool = True
    _vocabularies: dict[str, Ints] = field(default_factory=dict, init=False, repr=False)
    _folded: int = field(default=0, init=False, repr=False)
    _names: tuple[str, ...] = field(default=(), init=False, repr=False)
    _features: tuple[Feature, ...] = field(default=(), init=False, repr=False)

    def __post_init__(self) -> None:
        if self.fingerprint not in ("bits", "counts", None):
            hint = did_you_mean(str(self.fingerprint), ["bits", "counts", "null"])
            raise UserError(f"There is no fingerprint '{self.fingerprint}'. {hint}")
        if self.fingerprint is None and not self.descriptors:
            raise UserError("Molecules need a fingerprint or descriptors; both are switched off.")
        if self.radius < 0 or (self.size is not None and self.size < 1):
            raise UserError("A fingerprint's radius must be 0 or more, and its size 1 or more.")

    def choose(self, data: Dataset, free: Sequence[str]) -> list[str]:
        return [name for name in free if data.roles.features.get(name) == "smiles"]

    def problems(self, frame: pd.DataFrame) -> pd.Series:
        reasons = pd.Series(None, index=frame.index, dtype="str")
        for column in self._vocabularies:
            reasons = reasons.where(reasons.notna(), smiles_problems(frame[column]).to_numpy())
        return reasons

    def fit_transform(self, data: Dataset, columns: Sequence[str], inputs: Inputs, seed: int) -> Matrix:
        unfolded = self.fingerprint is not None and self.size is None and inputs.sparse
        self._folded = UNSEEN_COLUMNS if unfolded else self.size or DENSE_SIZE
        self._names = molecule_values.descriptor_names() if self.descriptors else ()
        self._vocabularies = {
            column: np.unique(self._substructures(as_texts(data.frame[column]) if unfolded else []).ids)
            for column in columns
        }
        self._features = tuple(feature for column in columns for feature in self._features_of(column))
        return self.transform(data.frame)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        blocks = []
        for column, vocabulary in self._vocabularies.items():
            smiles = as_texts(frame[column])
            if self.fingerprint:
                blocks.append(self._fingerprints(smiles, vocabulary))
            if self.descriptors:
                blocks.append(_signed_log(molecule_values.descriptors(smiles, names=self._names)))
        if not self.fingerprint:
            return Matrix(np.hstack(blocks), self._features)
        return Matrix(sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr"), self._features)

    def _substructures(self, smiles: Sequence[str]) -> molecule_values.Substructures:
        return molecule_values.substructures(smiles, radius=self.radius)

    def _fingerprints(self, smiles: Sequence[str], vocabulary: Ints) -> Any:
        found = self._substructures(smiles)
        known = pd.Index(vocabulary).get_indexer(found.ids)
        columns = np.where(known >= 0, known, len(vocabulary) + found.ids % self._folded)
        shape = (len(smiles), len(vocabulary) + self._folded)
        matrix = sparse.csr_matrix((found.counts.astype(float), (found.rows, columns)), shape=shape)
        if self.fingerprint == "bits":
            matrix.data[:] = 1
        return matrix

    def _features_of(self, column: str) -> list[Feature]:
        labels = [f"substructure {identifier}" for identifier in self._vocabularies[column]]
        labels += [f"bit {bit}" for bit in range(self._folded)] if self.fingerprint else []
        return [Feature(f"{column}: {label}", column, "fingerprint") for label in labels] + [
            Feature(f"{column}: {name}", column, "number") for name in self._names
        ]


def _signed_log(values: Floats) -> Floats:
    return np.asarray(np.sign(values) * np.log1p(np.abs(values), dtype=float))
