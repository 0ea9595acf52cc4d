"""One column of text, as sparse terms or as a dense summary of them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from foldbook.core.arrays import Floats
from foldbook.core.dataset import Dataset
from foldbook.core.matrix import Feature
from foldbook.features.text.target import TextScores, relevance, scale_columns, weigh_by_others
from foldbook.features.text.terms import Pieces, Words, texts_with_term, tokenize

_MOST_ROWS_FOR_TOPICS = 5_000


class Terms:
    """Texts by terms. Under TF-IDF the words and the pieces each have length 1, so that neither drowns."""

    def __init__(self, *, tfidf: bool, pairs: bool, pieces: bool, negation: bool, most: int) -> None:
        self._tfidf = tfidf
        self._negation = negation
        self._counters: list[Words | Pieces] = [Words(pairs=pairs, most=most)]
        if pieces:
            self._counters.append(Pieces(most=most))

    @property
    def names(self) -> list[str]:
        return [name for counter in self._counters for name in counter.names]

    def fit_transform(self, texts: pd.Series) -> Any:
        tokens = tokenize(texts, negation=self._negation)
        counts = [counter.fit_count(tokens) for counter in self._counters]
        self._rarity = [1 + np.log((1 + len(texts)) / (1 + texts_with_term(block))) for block in counts]
        return self._weigh(counts)

    def transform(self, texts: pd.Series) -> Any:
        tokens = tokenize(texts, negation=self._negation)
        return self._weigh([counter.count(tokens) for counter in self._counters])

    def _weigh(self, counts: list[Any]) -> Any:
        if self._tfidf:
            for block, rarity in zip(counts, self._rarity, strict=True):
                block.data = (1 + np.log(block.data)) * rarity.astype(np.float32)[block.indices]
                inplace_csr_row_normalize_l2(block)
        return sparse.hstack(counts, format="csr")


class SparseTerms:
    """Every term as a feature."""

    def __init__(self, terms: Terms, *, weigh: bool, seed: int) -> None:
        self._terms = terms
        self._seed = seed
        self._weigh = weigh

    def fit_transform(self, data: Dataset, column: str) -> Any:
        terms = self._terms.fit_transform(data.frame[column])
        self.features = [Feature(name, column, "term") for name in self._terms.names]
        if not self._weigh:
            return terms
        y, _ = data.outcomes()
        self._weights = relevance(terms, y)
        return weigh_by_others(terms, y, data.units, seed=self._seed)

    def transform(self, texts: pd.Series) -> Any:
        terms = self._terms.transform(texts)
        return scale_columns(terms, self._weights) if self._weigh else terms


class Summary:
    """A score for each target or class, the leading latent topics, and the length."""

    def __init__(self, terms: Terms, *, weigh: bool, topics: int, seed: int) -> None:
        self._terms = terms
        self._weigh = weigh
        self._topics = topics
        self._seed = seed
        self._scores = TextScores()

    def fit_transform(self, data: Dataset, column: str) -> Floats:
        terms = self._terms.fit_transform(data.frame[column])
        y, labels = data.outcomes()
        scores = self._scores.fit_transform(terms, y, data.units, weigh=self._weigh, seed=self._seed)
        self._axes = self._fit_topics(terms)
        names = [f"score for {label}" for label in labels]
        names += [f"topic {number + 1}" for number in range(self._axes.shape[1])]
        self.features = [Feature(f"{column}: {name}", column, "number") for name in [*names, "log length"]]
        return self._beside(scores, terms, data.frame[column])

    def transform(self, texts: pd.Series) -> Floats:
        terms = self._terms.transform(texts)
        return self._beside(self._scores.transform(terms), terms, texts)

    def _fit_topics(self, terms: Any) -> Floats:
        # Topics of a few texts only describe those texts, and new ones fall far from them.
        topics = min(self._topics, terms.shape[0] // 20, terms.shape[1])
        if not topics:
            return np.zeros((terms.shape[1], 0))
        sample = np.random.default_rng(self._seed).permutation(terms.shape[0])[:_MOST_ROWS_FOR_TOPICS]
        return np.asarray(randomized_svd(terms[sample], topics, n_iter=2, random_state=self._seed)[2].T)

    def _beside(self, scores: Floats, terms: Any, texts: pd.Series) -> Floats:
        length = texts.astype("str").fillna("").str.len().to_numpy(float)
        return np.column_stack([scores, terms @ self._axes, np.log1p(length)])
