"""How often each bin turns up when its rows are drawn with replacement."""

import numpy as np

from foldbook.roc.arrays import Array

_TABLE = 2**16
_LARGEST_TABLED = 24
_FEWEST_FOR_TABLES = 400
_ROWS_PER_BINOMIAL = 16
"""One binomial variate costs about as much as drawing this many rows."""


class Multinomial:
    """Draws `sizes.sum()` rows from bins that hold `sizes` rows each.

    Independent Poisson counts are multinomial given their total. So most rows come from one Poisson count
    per bin, at a rate a little under 1, and the few still lacking are drawn one by one. The Poisson counts
    are looked up from 16 random bits, which rounds their probabilities to 1/65536.
    """

    def __init__(self, sizes: Array) -> None:
        self.sizes = np.rint(sizes).astype(np.int64)
        self.total = int(self.sizes.sum())
        self.by_binomials = self.total > _ROWS_PER_BINOMIAL * len(sizes)
        if self.by_binomials:
            return
        self.bin_of_row = np.repeat(np.arange(len(sizes)), self.sizes)
        self.rate = 1 - 3 / self.total**0.5 if self.total >= _FEWEST_FOR_TABLES else 0
        if self.rate:
            tabled = np.minimum(self.sizes, _LARGEST_TABLED)
            self.large = np.flatnonzero(self.sizes > _LARGEST_TABLED)
            self.table_start = (tabled - 1) * _TABLE
            self.tables = np.concatenate([_quantiles(self.rate * (size + 1)) for size in range(tabled.max())])

    def draw(self, rng: np.random.Generator, replicates: int) -> Array:
        if self.by_binomials:
            # Floats, because products of heavily weighted counts would overflow integers.
            return rng.multinomial(self.total, self.sizes / self.total, replicates).astype(float)
        bins = len(self.sizes)
        counts = self._poisson(rng, replicates) if self.rate else np.zeros((replicates, bins), np.int64)
        lacking = self.total - counts.sum(axis=1)
        overshot = lacking < 0
        counts[overshot], lacking[overshot] = 0, self.total
        cells = self.bin_of_row.take(rng.integers(self.total, size=lacking.sum()))
        cells += np.repeat(np.arange(replicates) * bins, lacking)
        np.add.at(counts.ravel(), cells, 1)
        return counts

    def _poisson(self, rng: np.random.Generator, replicates: int) -> Array:
        cells = replicates * len(self.sizes)
        bits = rng.bit_generator.random_raw(cells // 4 + 1).view(np.uint16)[:cells].reshape(replicates, -1)
        counts: Array = self.tables.take(bits + self.table_start).astype(np.int64)
        counts[:, self.large] = rng.poisson(self.rate * self.sizes[self.large], (replicates, len(self.large)))
        return counts


def _quantiles(mean: float) -> Array:
    """A Poisson distribution as equally likely values."""
    outcomes = np.arange(128, dtype=np.uint8)
    chances = np.exp(-mean) * np.cumprod(np.append(1, mean / outcomes[1:]))
    return np.repeat(outcomes, np.diff(np.rint(chances.cumsum() * _TABLE), prepend=0).astype(int))
