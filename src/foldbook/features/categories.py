"""The encoder for categories, however many."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.matrix import Feature, Inputs, Matrix
from foldbook.data.labels import as_labels
from foldbook.features.plain import KindEncoder
from foldbook.splits.shuffled import deal

MOST_CODES = 64
_PRIOR_ROWS = 5.0


class CategoryEncoder(KindEncoder):
    """Codes for the commonest levels. A column with more also gets each level's count and mean target."""

    kind = "category"

    def fit_transform(self, data: Dataset, columns: Sequence[str], inputs: Inputs, seed: int) -> Matrix:
        self.levels: dict[str, pd.Index] = {}
        self.summaries: dict[str, Floats] = {}
        features, values = [], []
        for name in columns:
            counts = _labels(data.frame[name]).value_counts().sort_index().sort_values(ascending=False, kind="stable")
            self.levels[name] = counts.index
            codes = self._codes(data.frame, name)
            features.append(Feature(name, name, "category", tuple(counts.index[:MOST_CODES])))
            values.append(_common(codes))
            if len(counts) > MOST_CODES:
                outcomes, outcome_names = data.outcomes()
                self.summaries[name] = _summarise(codes, outcomes, len(counts))
                values.append(_cross_fitted(codes, outcomes, data.units, len(counts), seed))
                parts = ("share", *(f"mean of {outcome}" for outcome in outcome_names))
                features += [Feature(f"{name} ({part})", name, "number") for part in parts]
        self.features = tuple(features)
        return Matrix(np.hstack(values), self.features)

    def transform(self, frame: pd.DataFrame) -> Matrix:
        values = []
        for name in self.levels:
            codes = self._codes(frame, name)
            values.append(_common(codes))
            if name in self.summaries:
                values.append(self.summaries[name][codes])
        return Matrix(np.hstack(values), self.features)

    def _codes(self, frame: pd.DataFrame, name: str) -> Ints:
        return np.asarray(self.levels[name].get_indexer(_labels(frame[name])))


def _labels(values: pd.Series) -> pd.Series:
    return values if values.dtype == "str" else as_labels(values)


def _common(codes: Ints) -> Floats:
    return np.where((codes < 0) | (codes >= MOST_CODES), np.nan, codes)[:, None]


def _summarise(codes: Ints, outcomes: Floats, levels: int) -> Floats:
    """For each level its share of the rows and its shrunken means. The last row, at -1, is an unseen level's."""
    seen = codes >= 0
    columns = [np.bincount(codes[seen], minlength=levels + 1) / max(1, len(codes))]
    for outcome in outcomes.T:
        known = ~np.isnan(outcome)
        overall = outcome[known].mean() if known.any() else 0.0
        used = known & seen
        excess = np.bincount(codes[used], weights=outcome[used] - overall, minlength=levels + 1)
        columns.append(excess / (np.bincount(codes[used], minlength=levels + 1) + _PRIOR_ROWS))
    return np.column_stack(columns)


def _cross_fitted(codes: Ints, outcomes: Floats, units: Ints, levels: int, seed: int) -> Floats:
    """Each training row's summary comes from other units, as a new row's will."""
    part_of = deal(units, None, 5, np.random.default_rng(seed))
    values = np.empty((len(codes), 1 + outcomes.shape[1]))
    for part in np.unique(part_of):
        own = part_of == part
        values[own] = _summarise(codes[~own], outcomes[~own], levels)[codes[own]]
    return values
