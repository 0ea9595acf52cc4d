"""Parts of the scored rows: samples, folds, and subgroups by a column."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints, Mask
from foldbook.core.dataset import Dataset
from foldbook.data.labels import as_labels
from foldbook.metrics import Metric, Scored, Undefined
from foldbook.training.evaluation import Evaluation

_MOST_NUMBERS = 10
_MOST_SUBGROUPS = 20
_MISSING, _OTHERS = "(missing)", "(all others)"


def take(rows: Scored, chosen: Ints | Mask) -> Scored:
    return Scored(**{name: None if values is None else values[chosen] for name, values in vars(rows).items()})  # type: ignore[arg-type]


def balanced_sample(data: Dataset, rows: int, rng: np.random.Generator) -> Ints:
    """The positions of up to so many scored rows. Classes are drawn alike, so that a rare one is not lost."""
    order = rng.permutation(np.flatnonzero(~data.train_only))
    if len(order) <= rows or not data.task.classifies:
        return order[:rows]
    place_in_class = pd.Series(order).groupby(data.y[order, 0]).cumcount().to_numpy()
    return np.asarray(order[np.argsort(place_in_class, kind="stable")[:rows]])


def each_fold(evaluation: Evaluation) -> Iterator[tuple[int, int, Scored]]:
    """The repeat, the fold and its rows."""
    for repeat, rows in enumerate(evaluation.repeats):
        order = np.argsort(rows.fold, kind="stable")
        folds, starts = np.unique(rows.fold[order], return_index=True)
        for fold, positions in zip(folds, np.split(order, starts[1:]), strict=True):
            yield repeat, int(fold), take(rows, positions)


def count_rows(table: pd.DataFrame) -> int:
    """The modelling rows in part of an out-of-fold table, however many targets and repeats each has."""
    return len(table.drop_duplicates(["row", "horizon"])) if "horizon" in table else int(table["row"].nunique())


def value_of(metric: Metric, rows: Scored) -> float | None:
    try:
        value = metric.compute(rows).value
    except Undefined:
        return None
    return value if np.isfinite(value) else None


def subgroup_masks(data: Dataset, evaluation: Evaluation, column: str) -> dict[str, Mask]:
    """Each subgroup's rows of the out-of-fold table. Numbers and dates with many values are cut at quartiles."""
    table, horizon = evaluation.table, data.roles.horizon
    labels = _subgroup_labels(data.frame[column])
    keys, wanted = data.frame.index, pd.Index(table["row"])
    if horizon:
        keys = pd.MultiIndex.from_arrays([keys, data.frame[horizon]])
        wanted = pd.MultiIndex.from_arrays([wanted, table["horizon"]])
    first = ~keys.duplicated()
    codes = labels.codes[first][keys[first].get_indexer(wanted)]
    return {str(labels.categories[code]): codes == code for code in np.unique(codes)}


def _subgroup_labels(values: pd.Series) -> pd.Categorical:
    ordered = pd.api.types.is_numeric_dtype(values) or pd.api.types.is_datetime64_any_dtype(values)
    if ordered and values.nunique() > _MOST_NUMBERS:
        # Ties stay together, so a column that is mostly one value has fewer than four parts.
        quarters = np.floor(4 * (values.rank() - 0.5) / values.count())
        ends = values.groupby(quarters).agg(["min", "max"]).map(_end)
        names = ends["min"].where(ends["min"] == ends["max"], ends["min"] + " to " + ends["max"])
        labels, levels = quarters.map(names), list(dict.fromkeys(names))
    else:
        labels = as_labels(values)
        levels = list(labels.value_counts().index[:_MOST_SUBGROUPS])
        levels = sorted(levels) if not ordered else [*as_labels(values.dropna().drop_duplicates().sort_values())]
    named = labels.astype("str").where(labels.isin(levels), _OTHERS).where(values.notna(), _MISSING)
    return pd.Categorical(named, list(dict.fromkeys([*levels, _OTHERS, _MISSING])))


def _end(value: object) -> str:
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else f"{value:.6g}"
