"""How the size of a model's errors varies between rows: a product of a few simple curves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from foldbook.core.arrays import Floats, Ints

_FALSE_ALARMS = 0.01
_ROWS_TO_A_BIN, _MOST_BINS = 40, 10
_MOST_CURVES, _SHORTLIST, _ROWS_TO_SHORTLIST = 4, 8, 1000
# Errors of exactly 0 in one bin do not promise them for new rows.
_LEAST_FACTOR = 0.02
# Of the log of the errors, over the whole range of similarity. A far row is never the safer one.
_SLOPES, _USUAL_SLOPE = np.linspace(0.3, 5, 48), 1.5


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The log of a factor on the errors, at some values of a column. Numbers in between are interpolated."""

    column: str
    at: pd.Index
    logs: Floats

    def __call__(self, values: pd.Series) -> Floats:
        if self.at.dtype.kind != "f":
            return np.asarray(np.append(self.logs, 0)[self.at.get_indexer(values.astype(str))])
        return np.asarray(np.nan_to_num(np.interp(values.to_numpy(float, na_value=np.nan), self.at, self.logs)))


def scale_of(curves: Sequence[ErrorCurve], columns: pd.DataFrame) -> Floats:
    return np.asarray(np.exp(sum((curve(columns[curve.column]) for curve in curves), np.zeros(len(columns)))))


def growth(sizes: Floats, lead: pd.Series) -> list[ErrorCurve]:
    """Forecast errors as a power of the distance ahead, which carries on past the distances that were scored."""
    from scipy.stats import linregress

    if lead.nunique() < 2 or len(lead) < 3 or not sizes.any():
        return []
    line = linregress(np.log(lead), np.log(sizes + _LEAST_FACTOR * sizes.mean()))
    if not (line.slope > 0 and line.pvalue < _FALSE_ALARMS):
        return []
    at = np.geomspace(lead.min(), 100 * lead.max(), 50)
    return [ErrorCurve(str(lead.name), pd.Index(at), min(line.slope, 1) * np.log(at / lead.mean()))]


def remoteness(sizes: Floats, similarity: pd.Series, *, rows: int, unaided: float) -> ErrorCurve:
    """Errors that grow as the similarity to the training rows falls from 1 to 0. `rows` counts repeats once.

    Below the similarities that were scored, nothing shows that the model helps. There the errors go on to
    the size that they have `unaided`, if that is larger.
    """
    lowest, highest = np.quantile(similarity, [0.02, 0.98])
    distance = similarity.mean() - similarity.clip(lowest, highest).to_numpy()
    # The most probable slope for Laplace errors. Few rows cannot show one, so they get about the usual.
    scaled = np.array([np.mean(sizes * np.exp(-slope * distance)) for slope in _SLOPES])
    costs = rows * (np.log(scaled) + _SLOPES * distance.mean()) + np.square(_SLOPES - _USUAL_SLOPE) / 2
    best = np.argmin(costs)
    at = np.unique([0, lowest, highest])
    logs = _SLOPES[best] * (similarity.mean() - at)
    logs[0] = max(logs[0], np.log(max(unaided / scaled[best], 1)) if lowest > 0 else 0)
    return ErrorCurve(str(similarity.name), pd.Index(at), logs)


def fit_curves(
    sizes: Floats, likely: pd.DataFrame, others: pd.DataFrame, clusters: Ints, rows: int
) -> list[ErrorCurve]:
    """Curves in the columns that clearly move the errors, the clearest first. `rows` counts repeats once.

    The `likely` columns, such as the prediction, are spared the price of searching among the `others`.
    """
    from scipy.stats import rankdata

    count = int(min(max(rows // _ROWS_TO_A_BIN, 2), _MOST_BINS))
    columns = {name: (values, likely.shape[1]) for name, values in likely.items()}
    columns |= {name: (others[name], likely.shape[1] + others.shape[1]) for name in _shortlist(sizes, others)}
    binned = {name: _bins(values, count) for name, (values, _) in columns.items()}
    curves: list[ErrorCurve] = []
    while binned and len(curves) < _MOST_CURVES and rows >= _ROWS_TO_A_BIN and sizes.any():
        ranks = np.square(rankdata(sizes) / len(sizes))
        chances = {name: _chance(ranks, bins, clusters) * columns[name][1] for name, bins in binned.items()}
        name = min(chances, key=chances.__getitem__)
        if chances[name] > _FALSE_ALARMS:
            break
        values = columns[name][0]
        curves.append(_curve(sizes, values, binned.pop(name), repeats=len(sizes) / rows))
        sizes = sizes / np.exp(curves[-1](values))
    return curves


def _shortlist(sizes: Floats, columns: pd.DataFrame) -> Iterator[str]:
    """The first categories, and the numbers whose rank, or distance from the middle, best follows the sizes."""
    from scipy.stats import rankdata

    numbers = columns.select_dtypes("number")
    yield from columns.columns.difference(numbers.columns, sort=False)[: 4 * _SHORTLIST]
    step = max(1, len(sizes) // _ROWS_TO_SHORTLIST) if numbers.shape[1] > 4 * _SHORTLIST else 1
    places = np.nan_to_num(numbers[::step].rank(pct=True).to_numpy(float) - 0.5)
    ranks = rankdata(sizes[::step]) - (len(places) + 1) / 2
    strength = np.maximum(*(np.abs(ranks @ each) / (each.std(axis=0) + 1e-9) for each in (places, np.abs(places))))
    yield from numbers.columns[np.argsort(-strength, kind="stable")[:_SHORTLIST]]


def _bins(values: pd.Series, count: int) -> Ints:
    """Codes from 0, in order for numbers; -1 for a missing or rare value."""
    if pd.api.types.is_numeric_dtype(values):
        return np.asarray(pd.factorize(np.floor(count * (values.rank() - 0.5) / values.count()), sort=True)[0])
    return np.asarray(values.value_counts().index[: 3 * count].get_indexer(values))


def _chance(ranks: Floats, bins: Ints, clusters: Ints) -> float:
    """The p-value of a trend over the bins, or of one bin apart from the rest, with clusters as observations."""
    known = bins >= 0
    if bins.max() < 1 or (count := len(pd.unique(clusters[known]))) < 3:
        return np.inf
    bins, ranks, clusters = bins[known], ranks[known] - ranks[known].mean(), pd.factorize(clusters[known])[0]
    contrasts = [bins, *(bins == each for each in range(bins.max() + 1))]
    totals = np.array([np.bincount(clusters, weights=ranks * (each - each.mean())) for each in contrasts])
    t = np.abs(totals.mean(axis=1)) * np.sqrt(count) / (totals.std(axis=1, ddof=1) + 1e-12)
    trend, *apart = 2 * stdtr(count - 1, -t)
    return float(2 * min(trend, min(apart) * len(apart)))


def _curve(sizes: Floats, values: pd.Series, bins: Ints, *, repeats: float) -> ErrorCurve:
    """A bin's factor follows its larger errors, since those decide a 95% interval."""

    def large(own: Floats) -> float:
        return float(np.sort(own)[-max(1, len(own) // 4) :].mean())

    members = [np.flatnonzero(bins == each) for each in range(bins.max() + 1)]
    logs = np.log(np.maximum([large(sizes[own]) / large(sizes) for own in members], _LEAST_FACTOR))
    logs *= [min(1, 2 * len(own) / repeats / _ROWS_TO_A_BIN) for own in members]
    if not pd.api.types.is_numeric_dtype(values):
        return ErrorCurve(str(values.name), pd.Index([str(values.iloc[own[0]]) for own in members]), logs)
    at = np.array([values.min(), *(values.iloc[own].median() for own in members), values.max()], dtype=float)
    # The outer halves of the outer bins carry on the slope, but only upwards.
    logs = np.r_[logs[0] + max(0, logs[0] - logs[1]) / 2, logs, logs[-1] + max(0, logs[-1] - logs[-2]) / 2]
    kept = np.r_[at[0] < at[1], [True] * len(members), at[-1] > at[-2]]
    return ErrorCurve(str(values.name), pd.Index(at[kept]), logs[kept])
