"""Finding the columns of a cohort that were filled in at the end of follow-up. Their names play no part."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Mask
from foldbook.data.cohort.endings import ending_columns
from foldbook.data.cohort.timeline import clock
from foldbook.data.roles.units import codes_of

_LEAST_SUBJECTS, _MOST_SUBJECTS, _MOST_COLUMNS, _MOST_LEVELS = 12, 2000, 50, 8
_NEARLY_ALL, _CLOSE, _LEAST_CROSSINGS = 0.95, 0.85, 0.15


def hindsight_columns(
    visits: pd.DataFrame, keys: pd.DataFrame, *, outcomes: Sequence[str], statuses: bool = True
) -> dict[str, str]:
    """Those columns of `visits`, each with the reason. `keys` has each visit's subject and time.

    The `outcomes` are evidence, and are never named. Without `statuses`, a column of few values may go with the end
    of follow-up as closely as it likes, as a risk factor does when that end is what is predicted.
    """
    subjects, times = codes_of(keys.iloc[:, 0]), clock(keys.iloc[:, 1])
    rows = np.lexsort((times, subjects))
    rows = rows[subjects[rows] % (1 + subjects.max(initial=0) // _MOST_SUBJECTS) == 0]
    time = pd.Series(times[rows], subjects[rows])
    if (time.groupby(level=0).nunique() > 1).sum() < _LEAST_SUBJECTS:
        return {}
    others = visits.columns.difference([*outcomes, *keys.columns], sort=False)
    table = visits[[*outcomes, *others]].iloc[rows].set_axis(time.index)
    numbers, owners = _as_numbers(table)
    own = numbers.groupby(level=0)
    changes = (own.max() > own.min()).sum() > (1 - _NEARLY_ALL) * (own.count() > 1).sum()
    # A category changes if any of its flags does.
    changes = changes.groupby(owners).transform("any")
    varying, fixed = numbers.loc[:, changes], own.first().loc[:, ~changes & ~owners.isin(outcomes)]

    ends = _ends(fixed, varying.iloc[:, :_MOST_COLUMNS], time)
    found = dict.fromkeys(_last_visit_marks(table[others], time), "it marks a subject's last visit")
    found |= dict.fromkeys(owners[list(_summaries(fixed, varying.iloc[:, :_MOST_COLUMNS]))], "it sums up later visits")
    found |= dict.fromkeys(owners[_countdowns(varying, time)], "it tells how much follow-up is left")
    found |= dict.fromkeys(owners[ends.columns], "it tells when follow-up ended")
    if statuses:
        state = varying.loc[:, ~owners[varying.columns].isin(found)].iloc[:, :_MOST_COLUMNS]
        places = visits.columns.get_indexer(owners[ends.columns])
        beside = visits.columns[np.isin(np.arange(visits.shape[1]), [*places - 1, *places + 1])]
        constants = table[owners[fixed.columns].unique()].groupby(level=0).first()
        endings = ending_columns(constants, ends, state, time, beside=beside)
        found = dict.fromkeys(endings, "it tells how follow-up ended") | found
    return {name: found[name] for name in others if name in found}


def _as_numbers(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Numbers, dates in days, and flags for a category's commonest labels; and the column that each came from."""
    parts = []
    for name, values in table.items():
        if values.dtype.kind in "iufbM":
            parts.append((name, clock(values)))
        else:
            codes = pd.factorize(values)[0]
            common = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_MOST_LEVELS]
            parts += [(name, np.where(codes < 0, np.nan, codes == code)) for code in common]
    numbers = pd.DataFrame(dict(enumerate(values for _, values in parts)), index=table.index)
    return numbers.where(np.isfinite(numbers)), pd.Series([name for name, _ in parts], dtype=object)


def _lengths(time: pd.Series) -> pd.Series:
    return time.groupby(level=0).max() - time.groupby(level=0).min()


def _closeness(columns: pd.DataFrame, length: pd.Series) -> pd.Series:
    """Each column's rank correlation with `length`, where it is known."""
    own, theirs = columns.rank(), columns.notna().mul(length, axis=0).where(columns.notna()).rank()
    own, theirs = own - own.mean(), theirs - theirs.mean()
    return ((own * theirs).sum() / np.sqrt((own**2).sum() * (theirs**2).sum())).fillna(0)


def _measures(columns: pd.DataFrame, length: pd.Series) -> pd.Series:
    """Whether each is a measure of `length`, in any unit: it follows it closely, or is never the shorter.

    A risk factor also goes with the length, but loosely, and some subjects outlast what it foretells.
    """
    closeness = _closeness(columns, length)
    clear = np.arctanh(closeness.clip(0, 0.999)) * np.sqrt((columns.count() - 3).clip(lower=0)) > 4
    found = clear & (closeness > _CLOSE)
    for name in columns.columns[clear & ~found & (columns.min() >= 0)]:
        limits = _in_unit_of(columns[name], length).dropna()
        # How often a subject's visits would outlast another subject's value.
        found[name] = np.searchsorted(np.sort(limits), length[limits.index]).mean() > _LEAST_CROSSINGS * len(limits)
    return found


def _in_unit_of(ends: pd.Series, length: pd.Series) -> pd.Series:
    """Stretched just enough to reach nearly every subject's `length`."""
    return ends * (length / ends.where(ends > 0)).quantile(0.98, interpolation="higher")


def _ends(fixed: pd.DataFrame, varying: pd.DataFrame, time: pd.Series) -> pd.DataFrame:
    """The columns that tell how long follow-up lasted, each as that time.

    It may be in days or in visits, or be a date or an age, from which the one at the start is to be taken.
    """
    own, length = time.groupby(level=0), _lengths(time)
    # Two or three values that go with the length may be the arms or the waves of the study.
    fixed = fixed.loc[:, fixed.nunique() > 3]
    plain = _measures(fixed, length) | _measures(fixed, own.size())
    # If all are followed until one day, the age or date at entry tells the length too, and it is known at the start.
    plain &= _closeness(fixed, own.min()).abs() < _closeness(fixed, length).combine(_closeness(fixed, own.size()), max)
    ends = dict(fixed.loc[:, plain].items())
    others = fixed.loc[:, ~plain].iloc[:, :_MOST_COLUMNS]
    starts = pd.concat([own.min(), others, varying.groupby(level=0).first()], axis=1, ignore_index=True)
    alone = _closeness(starts, length).abs()
    for name, end in others.items():
        spans = starts.rsub(end, axis=0)
        spans = spans.loc[:, ((spans >= 0).sum() >= _NEARLY_ALL * spans.count()) & (spans.min() < spans.std())]
        if not spans.empty:
            better = _measures(spans, length) & (_closeness(spans, length) > alone[spans.columns] + 0.1)
            if better.any():
                ends[name] = spans[better.idxmax()]
    return pd.DataFrame({name: _in_unit_of(each, length) for name, each in ends.items()}, index=fixed.index)


def _countdowns(varying: pd.DataFrame, time: pd.Series) -> pd.Index:
    """Columns that fall at every visit, from a first value that measures the length of follow-up."""
    steps = varying.groupby(level=0).diff()[time.groupby(level=0).diff().to_numpy() > 0]
    falling = varying.loc[:, (steps < 0).sum() >= _NEARLY_ALL * steps.count()].groupby(level=0).first()
    return falling.columns[_measures(falling, _lengths(time))]


def _summaries(fixed: pd.DataFrame, varying: pd.DataFrame) -> Iterator[int]:
    """Columns that equal another's last, mean, highest or such value, or that cut one in two."""
    own = varying.groupby(level=0)
    first, last = own.first(), own.last()
    kinds = [last, last - first, own.mean(), own.median(), own.max(), own.min(), own.sum()]
    later, at_start = np.hstack(kinds), np.tile(first, len(kinds))
    for name, column in fixed.items():
        rows = column.notna().to_numpy()
        values = column.to_numpy()[rows, None]
        if len(values) < _LEAST_SUBJECTS or not (spread := values.var()):
            continue
        error, start_error = (
            np.nan_to_num(np.square(each[rows] - values), nan=0).mean(axis=0) for each in (later, at_start)
        )
        if ((error < 0.01 * spread) & (error < 0.01 * start_error)).any():
            yield name
        elif column.nunique() == 2:
            high = values[:, 0] == values.max()
            if any((_cuts(later[rows], each) & ~_cuts(at_start[rows], each)).any() for each in (high, ~high)):
                yield name


def _cuts(values: Floats, high: Mask) -> Mask:
    """Whether a threshold on each column gives the `high` rows, and passes through the thick of its values.

    A treatment that parts two groups completely leaves few subjects near the line between them.
    """
    found = np.zeros(values.shape[1], dtype=bool)
    if min(high.sum(), (~high).sum()) >= _LEAST_SUBJECTS:
        for place in np.flatnonzero(np.fmax.reduce(values[~high]) < np.fmin.reduce(values[high])):
            below, above = (
                np.nanquantile(values[~high, place], [0.9, 0.5]),
                np.nanquantile(values[high, place], [0.1, 0.5]),
            )
            near, far = above - below
            found[place] = near < 0.35 * far
    return found


def _last_visit_marks(table: pd.DataFrame, time: pd.Series) -> Iterator[str]:
    """Such as a flag of death on the last row. One that only marks the end of the schedule is known ahead."""
    own = time.groupby(level=0)
    last = (time == own.transform("max")).to_numpy()
    early = last & (time > own.transform("min")).to_numpy() & (time.to_numpy() <= time[~last].max())
    for name, values in table.items():
        codes = pd.factorize(values)[0] + 1
        marked = codes != np.bincount(codes[~last]).argmax()
        if (marked & early).sum() >= 5 and (marked & ~last).sum() <= (1 - _NEARLY_ALL) * marked.sum():
            yield str(name)
