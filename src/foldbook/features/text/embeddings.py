"""The encoder that describes texts by a pretrained sentence model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from foldbook.core.arrays import Floats
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.extras import modules_of, require_extra
from foldbook.core.matrix import Feature, Inputs, Matrix
from foldbook.core.pretrained import Pretrained
from foldbook.features.text.target import TextScores
from foldbook.features.text.vectors import vectors_of

_FILES = (
    *("config.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json"),
    *("tokenizer.json", "model.safetensors"),
)
# Beside a text's words, which have a length of about 1.
_LENGTH = 1.0
_COMPONENTS = 8


@dataclass(kw_only=True)
class EmbeddingEncoder:
    """Every dimension for the models that take every word, and a few dense columns for the others.

    Attributes:
        model: A name on the Hugging Face hub, or a folder.
        revision: A commit, tag or branch on the hub. None takes the copy on this machine, or else the newest.
        prefix: Put before each text. None gives "query: " to E5 models, which were trained with it.
    """

    model: str
    revision: str | None = None
    prefix: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.prefix, str | None):
            raise UserError(f"features.encoders.embeddings.prefix must be text or null, not {self.prefix!r}.")

    @cached_property
    def weights(self) -> Pretrained:
        """Found at first use, and saved with a fitted model."""
        require_extra("embeddings", needed_by="features=embeddings")
        return Pretrained.find(self.model, self.revision, _FILES, setting="features.encoders.embeddings.model")

    @property
    def imports(self) -> tuple[str, ...]:
        return (*modules_of("embeddings"), "joblib", "platformdirs")

    @property
    def methods(self) -> str:
        summary = f", reduced to a linear score and up to {_COMPONENTS} principal components" * (not self._whole)
        return f"Sentence embeddings of the texts came from the pretrained model {self.weights}{summary}."

    def choose(self, data: Dataset, free: Sequence[str]) -> list[str]:
        """Also the columns that the words have taken."""
        return data.roles.of_kind("text")

    def warm(self, frame: pd.DataFrame, columns: Sequence[str]) -> None:
        for name in columns:
            self._vectors(frame[name])

    def fit_transform(self, data: Dataset, columns: Sequence[str], inputs: Inputs, seed: int) -> Matrix:
        self._whole = inputs.sparse and not inputs.unscaled
        self._columns = {name: EmbeddedColumn(whole=self._whole) for name in columns}
        blocks = [
            column.fit_transform(self._vectors(data.frame[name]), data, name, seed)
            for name, column in self._columns.items()
        ]
        return self._join(blocks)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        return self._join([column.transform(self._vectors(frame[name])) for name, column in self._columns.items()])

    def _vectors(self, texts: pd.Series) -> Floats:
        usual = "query: " if re.search(r"\be5\b", Path(str(self.model)).name) else ""
        return vectors_of(texts, self.weights, usual if self.prefix is None else self.prefix)

    def _join(self, blocks: list[Floats]) -> Matrix:
        return Matrix(np.hstack(blocks), tuple(each for column in self._columns.values() for each in column.features))


class EmbeddedColumn:
    """Centred and scaled together, since one model's vectors lie much closer to each other than another's."""

    def __init__(self, *, whole: bool) -> None:
        self._scores = None if whole else TextScores()

    def fit_transform(self, vectors: Floats, data: Dataset, column: str, seed: int) -> Floats:
        self._centre = vectors.mean(axis=0)
        spread = float(np.sqrt(vectors.var(axis=0).sum()))
        # Equal texts differ by rounding alone.
        self._factor = _LENGTH / spread if spread > 1e-4 else 0.0
        scaled = self._scaled(vectors)
        if self._scores is None:
            self.features = [Feature(f"{column}: embedding {at + 1}", column, "term") for at in range(scaled.shape[1])]
            return scaled
        y, labels = data.outcomes()
        scores = self._scores.fit_transform(sparse.csr_matrix(scaled), y, data.units, weigh=False, seed=seed)
        count = min(_COMPONENTS, len(scaled) // 20, scaled.shape[1])
        self._axes: Any = randomized_svd(scaled, count, random_state=seed)[2].T if count else scaled[:0].T
        names = [*(f"score for {label}" for label in labels), *(f"component {at + 1}" for at in range(count))]
        self.features = [Feature(f"{column}: embedding {name}", column, "number") for name in names]
        return np.column_stack([scores, scaled @ self._axes])

    def transform(self, vectors: Floats) -> Floats:
        scaled = self._scaled(vectors)
        if self._scores is None:
            return scaled
        return np.column_stack([self._scores.transform(scaled), scaled @ self._axes])

    def _scaled(self, vectors: Floats) -> Floats:
        return np.asarray((vectors - self._centre) * self._factor)
