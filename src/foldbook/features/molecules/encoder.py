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
from foldbook.core.matrix import IN_COMMON_UNITS, Feature, Inputs, Matrix
from foldbook.core.settings import require_choice, require_whole
from foldbook.data.molecules import as_texts, skeleton_keys, smiles_problems, structure_keys
from foldbook.features.molecules.values import DESCRIPTORS, Calculator, Counts, descriptor_names

FOLDED_SIZE = 2048
_SETTING = "features.encoders.molecules"
# Lipophilicity, size and polarity, which most measured properties follow smoothly. Each is counted in steps that
# matter about equally.
_PROPERTY_STEPS = {
    "MolLogP": 1.0,
    "MolMR": 30.0,
    "MolWt": 120.0,
    "HeavyAtomCount": 8.0,
    "TPSA": 40.0,
    "NOCount": 3.0,
    "NumHDonors": 1.5,
    "RingCount": 1.5,
    "FractionCSP3": 0.4,
}


@dataclass(kw_only=True)
class MoleculeEncoder:
    """Morgan and atom-pair fingerprints, and RDKit's descriptors.

    Attributes:
        morgan: Whether each atom environment is present ("bits"), how often ("counts"), or None.
        radius: Of the atom environments; 2 corresponds to ECFP4.
        pairs: Add counts of pairs of atom types by the number of bonds between them.
        descriptors: Add the descriptors, on a signed log scale that tames their long tails. "quick" leaves out the
            slower ones. A few bulk properties are added on their own scale too.
        stereo: Add a fingerprint of the stereocentres and double bonds. "auto" does so if the training rows hold
            stereoisomers of one compound.
        size: The number of columns that each fingerprint is folded into. With None, and a model that takes
            sparse input, each substructure of the training set has its own column and only the others are
            folded: they still make a molecule less like the training set.
    """

    morgan: str | None = "counts"
    radius: int = 2
    pairs: bool = True
    descriptors: bool | str = "quick"
    stereo: bool | str = "auto"
    size: int | None = None
    _properties: dict[str, float] = field(init=False, repr=False, compare=False)
    _calculator: Calculator = field(init=False, repr=False, compare=False)
    _vocabularies: dict[str, dict[str, Ints]] = field(init=False, repr=False, compare=False)
    _features: tuple[Feature, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.morgan is not None:
            require_choice(self.morgan, ("bits", "counts"), setting=f"{_SETTING}.morgan")
        require_whole(self.radius, least=0, setting=f"{_SETTING}.radius")
        for name, word in (("descriptors", "quick"), ("stereo", "auto")):
            if getattr(self, name) not in (True, False, None, word):
                raise UserError(f"{_SETTING}.{name} must be true, false or {word}, not {getattr(self, name)!r}.")
        if self.size is not None:
            require_whole(self.size, least=1, setting=f"{_SETTING}.size")
        if not (self.morgan or self.pairs or self.descriptors):
            raise UserError(f"{_SETTING}: switch on at least one of morgan, pairs and descriptors.")

    def choose(self, data: Dataset, free: Sequence[str]) -> list[str]:
        return [name for name in free if data.roles.features.get(name) == "smiles"]

    def warm(self, frame: pd.DataFrame, columns: Sequence[str]) -> None:
        """Fill the cache, so that the folds do not each compute the same values."""
        calculator = self._new_calculator(frame, columns)
        for column in columns:
            calculator.records(as_texts(frame[column]))

    def problems(self, frame: pd.DataFrame) -> pd.Series:
        reasons = pd.Series(None, index=frame.index, dtype="str")
        for column in self._vocabularies:
            # The features come next, and one parsing serves both.
            self._calculator.records(as_texts(frame[column]))
            reasons = reasons.where(reasons.notna(), smiles_problems(frame[column]).to_numpy())
        return reasons

    def fit_transform(self, data: Dataset, columns: Sequence[str], inputs: Inputs, seed: int) -> Matrix:
        self._calculator = self._new_calculator(data.frame, columns)
        self._properties = dict(_PROPERTY_STEPS) if self.descriptors else {}
        unfolded = self.size is None and inputs.sparse
        self._vocabularies = {}
        for column in columns:
            fingerprints, _ = self._calculator(as_texts(data.frame[column]) if unfolded else [])
            self._vocabularies[column] = {name: np.unique(found.ids) for name, found in fingerprints.items()}
        self._features = tuple(feature for column in columns for feature in self._features_of(column))
        return self.transform(data.frame)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        blocks, names = [], self._calculator.descriptors
        properties, steps = [names.index(name) for name in self._properties], list(self._properties.values())
        for column, vocabularies in self._vocabularies.items():
            fingerprints, values = self._calculator(as_texts(frame[column]))
            blocks += [self._columns(fingerprints[name], vocabulary) for name, vocabulary in vocabularies.items()]
            if self.morgan == "bits":
                blocks[-len(vocabularies)].data[:] = 1
            blocks.append(np.sign(values) * np.log1p(np.abs(values), dtype=float))
            blocks.append(values[:, properties] / np.array(steps))
        if not any(self._vocabularies.values()):
            return Matrix(np.hstack(blocks), self._features)
        return Matrix(sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr"), self._features)

    def _new_calculator(self, frame: pd.DataFrame, columns: Sequence[str]) -> Calculator:
        names = descriptor_names(quick=self.descriptors == "quick") if self.descriptors else ()
        stereo = any(_has_stereoisomers(frame[name]) for name in columns) if self.stereo == "auto" else self.stereo
        return Calculator(self.radius if self.morgan else None, bool(self.pairs), names, bool(stereo))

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
        for name in self._calculator.descriptors:
            features.append(Feature(f"{column}: {name}", column, "number", family=DESCRIPTORS))
        for name, step in self._properties.items():
            features.append(Feature(f"{column}: {name} / {step:g}", column, "number", family=IN_COMMON_UNITS))
        return features


def _has_stereoisomers(smiles: pd.Series) -> bool:
    """Only marked structures count, since a copy without marks is the same compound written with less care."""
    marked = smiles[smiles.astype("str").str.contains(r"[@/\\]", na=False).to_numpy(bool)]
    return len(marked) > 1 and bool(structure_keys(marked).nunique() > skeleton_keys(marked).nunique())
