"""Counts of the words, pairs of words and pieces of words in texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from foldbook.core.arrays import Ints, Mask

# These scripts put no space between words, so each character is a token and pairs stand in for words.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_TOKEN = rf"({_UNSPACED}\pM*|[!?\p{{So}}])"
_SEPARATOR = r"[^\pL\pM\pN\p{So}'!?]+"
_PIECE_LENGTHS = (3, 4, 5)


@dataclass(frozen=True)
class Tokens:
    """Every token of some texts in order: the text that it is in, and its position in `words`."""

    texts: int
    rows: Ints
    codes: Ints
    words: pd.Index

    @property
    def unspaced(self) -> Mask:
        return np.asarray(pc.match_substring_regex(pa.array(self.words), _UNSPACED), dtype=bool)


def tokenize(texts: pd.Series) -> Tokens:
    """Lower-case words, emoji, "!" and "?". Full-width and decomposed letters equal their plain forms."""
    runs = pc.utf8_split_whitespace(pa.array(texts.astype("str").fillna("").to_numpy(), pa.large_string()))
    # Runs between spaces repeat a great deal, so each distinct one is cleaned only once.
    distinct = runs.flatten().dictionary_encode()
    clean = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(distinct.dictionary, "NFKC")), "’", "'")
    clean = pc.replace_substring_regex(pc.replace_substring_regex(clean, _SEPARATOR, " "), _TOKEN, r" \1 ")
    parts = pc.ascii_split_whitespace(clean)
    words = pc.utf8_trim(parts.flatten(), "'")
    words = pc.if_else(pc.equal(words, ""), None, words).dictionary_encode()
    in_order = pa.ListArray.from_arrays(parts.offsets, words.indices.fill_null(-1)).take(distinct.indices)
    rows = np.asarray(runs.value_parent_indices())[np.asarray(in_order.value_parent_indices())]
    codes = np.asarray(in_order.flatten())
    return Tokens(len(texts), rows[codes >= 0], codes[codes >= 0], pd.Index(words.dictionary, dtype="str"))


class Words:
    """Single words, then pairs of neighbours. Without `pairs`, only unspaced scripts get pairs."""

    def __init__(self, *, pairs: bool, most: int) -> None:
        self.pairs = pairs
        self.most = most

    def fit_count(self, tokens: Tokens) -> Any:
        self._words = tokens.words
        rows, keys = self._keys(tokens, tokens.codes)
        columns, seen = pd.factorize(keys)
        counts = _tally(rows, columns, (tokens.texts, len(seen)))
        kept = _commonest(counts, most=self.most, least=1)
        self._keys_kept = pd.Index(seen[kept])
        first, second = np.divmod(seen[kept], max(len(self._words), 1))
        words, joined = self._words.to_numpy(), tokens.unspaced
        self.names = [
            words[b] if a < 0 else words[a] + ("" if joined[a] and joined[b] else " ") + words[b]
            for a, b in zip((first - 1).tolist(), second.tolist(), strict=True)
        ]
        return counts[:, kept]

    def count(self, tokens: Tokens) -> Any:
        rows, keys = self._keys(tokens, self._words.get_indexer(tokens.words)[tokens.codes])
        return _tally(rows, self._keys_kept.get_indexer(keys), (tokens.texts, len(self.names)))

    def _keys(self, tokens: Tokens, codes: Ints) -> tuple[Ints, Ints]:
        """A number for each word and each pair, so that no pair is ever spelt out to be counted."""
        known = codes >= 0
        pairable = known if self.pairs else known & tokens.unspaced[tokens.codes]
        starts = np.flatnonzero(pairable[:-1] & pairable[1:] & (tokens.rows[:-1] == tokens.rows[1:]))
        pairs = (codes[starts].astype(np.int64) + 1) * len(self._words) + codes[starts + 1]
        return np.r_[tokens.rows[known], tokens.rows[starts]], np.r_[codes[known], pairs]


class Pieces:
    """Runs of three to five characters within a word, which tie together its endings and misspellings.

    A piece is named in brackets, with a space where the word starts or ends: "[ bad]", "[ful ]".
    """

    def __init__(self, *, most: int) -> None:
        self.most = most

    def fit_count(self, tokens: Tokens) -> Any:
        owners, pieces = _pieces(tokens.words)
        columns, seen = pieces.factorize()
        counts = _through_words(tokens, _tally(owners, columns, (len(tokens.words), len(seen))))
        kept = _commonest(counts, most=self.most, least=2)
        self._pieces = seen[kept]
        self.names = [f"[{piece}]" for piece in self._pieces.tolist()]
        return counts[:, kept]

    def count(self, tokens: Tokens) -> Any:
        owners, pieces = _pieces(tokens.words)
        columns = self._pieces.get_indexer(pieces)
        return _through_words(tokens, _tally(owners, columns, (len(tokens.words), len(self.names))))


def texts_with_term(counts: Any) -> Ints:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _pieces(words: pd.Index) -> tuple[Ints, pd.Index]:
    """The pieces of each word, and the position of the word that each came from."""
    spelt = [
        [padded[start : start + size] for size in _PIECE_LENGTHS for start in range(len(padded) - size + 1)]
        for padded in (f" {word} " for word in words.tolist())
    ]
    owners = np.repeat(np.arange(len(spelt)), [len(pieces) for pieces in spelt])
    return owners, pd.Index([piece for pieces in spelt for piece in pieces], dtype=object)


def _through_words(tokens: Tokens, pieces_by_word: Any) -> Any:
    """Texts by pieces as a product, so that a word is cut up once however often it occurs."""
    return _tally(tokens.rows, tokens.codes, (tokens.texts, len(tokens.words))) @ pieces_by_word


def _tally(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
    """How often each (row, column) occurs; column -1 is left out."""
    known = columns >= 0
    return sparse.csr_matrix((np.ones(known.sum(), np.float32), (rows[known], columns[known])), shape=shape)


def _commonest(counts: Any, *, most: int, least: int) -> Ints:
    frequency = texts_with_term(counts)
    ranked = np.argsort(-frequency, kind="stable")[:most]
    return np.sort(ranked[frequency[ranked] >= least])
