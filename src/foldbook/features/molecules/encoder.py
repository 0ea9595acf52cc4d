"""Features of the SMILES columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldbook.core.arrays import Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.matrix import Feature, Inputs, Matrix
from foldbook.core.settings import require_choice, require_whole
from foldbook.data.molecules import as_texts, smiles_problems
from foldbook.features.molecules.values import DESCRIPTORS, Calculator, Counts, descriptor_names

FOLDED_SIZE = 2048
_SETTING = "features.encoders.molecules"


@dataclass(kw_only=True)
class MoleculeEncoder:
    """Morgan and atom-pair fingerprints, and RDKit's descriptors.

    Attributes:
        morgan: Whether each atom environment is present ("bits"), how often ("counts"), or None.
        radius: Of the atom environments; 2 corresponds to ECFP4.
        pairs: Add counts of pairs of atom types by the number of bonds between them.
        descriptors: Add the descriptors, on a signed log scale that tames their long tails.
        size: The number of columns that each fingerprint is folded into. With None, and a model that takes
            sparse input, each substructure of the training set has its own column and only the others are
            folded: they still make a molecule less like the training set.
    """

    morgan: str | None = "counts"
    radius: int = 2
    pairs: bool = True
    descriptors: bool = True
    size: int | None = None
    _calculator: Calculator = field(init=False, repr=False, compare=False)
    _vocabularies: dict[str, dict[str, Ints]] = field(init=False, repr=False, compare=False)
    _features: tuple[Feature, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.morgan is not None:
            require_choice(self.morgan, ("bits", "counts"), setting=f"{_SETTING}.morgan")
        require_whole(self.radius, least=0, setting=f"{_SETTING}.radius")
        if self.size is not None:
            require_whole(self.size, least=1, setting=f"{_SETTING}.size")
        if not (self.morgan or self.pairs or self.descriptors):
            raise UserError(f"{_SETTING}: switch on at least one of morgan, pairs and descriptors.")

    def choose(self, data: Dataset, free: Sequence[str]) -> list[str]:
        return [name for name in free if data.roles.features.get(name) == "smiles"]

    def warm(self, frame: pd.DataFrame, columns: Sequence[str]) -> None:
        """Fill the cache, so that the folds do not each compute the same values."""
        for column in columns:
            self._new_calculator().records(as_texts(frame[column]))

    def problems(self, frame: pd.DataFrame) -> pd.Series:
        reasons = pd.Series(None, index=frame.index, dtype="str")
        for column in self._vocabularies:
            reasons = reasons.where(reasons.notna(), smiles_problems(frame[column]).to_numpy())
        return reasons

    def fit_transform(self, data: Dataset, columns: Sequence[str], inputs: Inputs, seed: int) -> Matrix:
        self._calculator = self._new_calculator()
        unfolded = self.size is None and inputs.sparse
        self._vocabularies = {}
        for column in columns:
            fingerprints, _ = self._calculator(as_texts(data.frame[column]) if unfolded else [])
            self._vocabularies[column] = {name: np.unique(found.ids) for name, found in fingerprints.items()}
        self._features = tuple(feature for column in columns for feature in self._features_of(column))
        return self.transform(data.frame)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        blocks = []
        for column, vocabularies in self._vocabularies.items():
            fingerprints, values = self._calculator(as_texts(frame[column]))
            blocks += [self._columns(fingerprints[name], vocabulary) for name, vocabulary in vocabularies.items()]
            if self.morgan == "bits":
                blocks[-len(vocabularies)].data[:] = 1
            blocks.append(np.sign(values) * np.log1p(np.abs(values), dtype=float))
        if not self._calculator.fingerprints:
            return Matrix(np.hstack(blocks), self._features)
        return Matrix(sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr"), self._features)

    def _new_calculator(self) -> Calculator:
        names = descriptor_names() if self.descriptors else ()
        return Calculator(self.radius if self.morgan else None, bool(self.pairs), names)

    @property
    def _folded(self) -> int:
        return self.size or FOLDED_SIZE

    def _columns(self, found: Counts, vocabulary: Ints) -> Any:
        known = pd.Index(vocabulary).get_indexer(found.ids)
        columns = np.where(known >= 0, known, len(vocabulary) + found.ids % self._folded)
        shape = (len(found.starts) - 1, len(vocabulary) + self._folded)
        matrix = sparse.csr_matrix((found.counts.astype(float), columns, found.starts), shape=shape)
        matrix.sum_duplicates()
        return matrix

    def _features_of(self, column: str) -> list[Feature]:
        features = []
        for family, vocabulary in self._vocabularies[column].items():
            labels = [*(f"#{each}" for each in vocabulary.tolist()), *(f"bit {each}" for each in range(self._folded))]
            features += [Feature(f"{column}: {family} {each}", column, "fingerprint", family=family) for each in labels]
        names = self._calculator.descriptors
        return features + [Feature(f"{column}: {name}", column, "number", family=DESCRIPTORS) for name in names]
