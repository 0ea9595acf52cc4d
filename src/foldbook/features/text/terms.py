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
_CLEANING = (
    ("’", "'"),
    ("[,;:。、]", "."),
    (r"[^\pL\pM\pN\p{So}'.!?]+", " "),
    (rf"({_UNSPACED}\pM*|[.!?\p{{So}}])", r" \1 "),
)
# English, Russian, German, French, Spanish, Italian and Portuguese.
_NEGATORS = "not|no|never|cannot|without|.+n't|не|нет|без|nicht|kein(?:e[mnrs]?)?|pas|jamais|nunca|non|não"
_NEGATED = "¬"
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


def tokenize(texts: pd.Series, *, negation: bool) -> Tokens:
    """Lower-case words, emoji, "!" and "?". Full-width and decomposed letters equal their plain forms.

    With `negation`, the three words after a "not" in its clause are words of their own: "¬good".
    """
    runs = pc.utf8_split_whitespace(pa.array(texts.astype("str").fillna("").to_numpy(), pa.large_string()))
    # Runs between spaces repeat a great deal, so each distinct one is cleaned only once.
    distinct = runs.flatten().dictionary_encode()
    clean = pc.utf8_lower(pc.utf8_normalize(distinct.dictionary, "NFKC"))
    for pattern, replacement in _CLEANING:
        clean = pc.replace_substring_regex(clean, pattern, replacement)
    parts = pc.ascii_split_whitespace(clean)
    encoded = pc.utf8_trim(parts.flatten(), "'").dictionary_encode()
    in_order = pa.ListArray.from_arrays(parts.offsets, encoded.indices).take(distinct.indices)
    rows = np.asarray(runs.value_parent_indices())[np.asarray(in_order.value_parent_indices())]
    codes, words = np.asarray(in_order.flatten()), pd.Index(encoded.dictionary, dtype="str")
    spelt = np.asarray(words != "")[codes]
    rows, codes = rows[spelt], codes[spelt]
    if negation:
        codes = codes + len(words) * _negated(rows, codes, words)
        words = words.append(_NEGATED + words)
    kept = np.asarray(words != ".")[codes]
    codes, used = pd.factorize(codes[kept])
    return Tokens(len(texts), rows[kept], codes, words[used])


def _negated(rows: Ints, codes: Ints, words: pd.Index) -> Mask:
    stops = words.isin([".", "!", "?"])[codes]
    clauses = rows + np.cumsum(stops)
    negators = np.asarray(words.str.fullmatch(_NEGATORS), dtype=bool)[codes]
    negated = np.zeros(len(codes), dtype=bool)
    for reach in (1, 2, 3):
        negated[reach:] |= negators[:-reach] & (clauses[:-reach] == clauses[reach:])
    return negated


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
    """The pieces of each word, and the position of the word that each came from. Negated words have none."""
    spelt = [
        [padded[start : start + size] for size in _PIECE_LENGTHS for start in range(len(padded) - size + 1)]
        for padded in ("" if word[0] == _NEGATED else f" {word} " for word in words.tolist())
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
