"""Finding the columns of a cohort that were filled in at the end of follow-up."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats
from foldbook.data.cohort.endings import ending_columns
from foldbook.data.cohort.timeline import clock
from foldbook.data.roles.units import codes_of

_LEAST_SUBJECTS, _MOST_SUBJECTS, _MOST_COLUMNS, _MOST_LEVELS = 12, 1000, 50, 8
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
        own = length[limits.index]
        # How often a subject's visits would outlast another subject's value.
        by_chance = np.searchsorted(np.sort(limits), own).mean() / len(limits)
        found[name] = by_chance > _LEAST_CROSSINGS and (own <= limits + 1e-9).mean() >= _NEARLY_ALL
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
    found = fixed.loc[:, plain]
    closest = np.maximum(_closeness(found, length), _closeness(found, own.size()))
    ends = dict(found.loc[:, _closeness(found, own.min()).abs() < closest].items())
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
    values, count = fixed.to_numpy(), fixed.notna().to_numpy(dtype=float).T @ np.isfinite(at_start)
    error, start_error = (_distances(values, each) / np.maximum(count, 1) for each in (later, at_start))
    spread = fixed.var().to_numpy()[:, None]
    equal = (
        (count >= _LEAST_SUBJECTS) & (error < 0.01 * spread) & (start_error > np.maximum(100 * error, 0.01 * spread))
    )
    yield from fixed.columns[equal.any(axis=1)]
    flags = fixed.loc[:, fixed.nunique() == 2]
    alike = np.abs(_standardised(flags).T @ _standardised(pd.DataFrame(later))) > len(later) / 3
    for flag, summary in zip(*np.nonzero(alike), strict=True):
        column = flags.iloc[:, flag].reset_index(drop=True)
        if _cuts(column, later[:, summary]) and not _cuts(column, at_start[:, summary]):
            yield flags.columns[flag]


def _distances(left: Floats, right: Floats) -> Floats:
    """The sum of squared differences of each pair of columns, over the rows where both are known."""
    one, other = np.nan_to_num(left), np.nan_to_num(right)
    return np.asarray(
        np.square(one).T @ np.isfinite(right) + np.isfinite(left).T @ np.square(other) - 2 * one.T @ other
    )


def _standardised(columns: pd.DataFrame) -> Floats:
    ranks = columns.rank()
    return np.asarray(((ranks - ranks.mean()) / ranks.std()).fillna(0).to_numpy(dtype=float))


def _cuts(flag: pd.Series, values: Floats) -> bool:
    """Whether a threshold on the values gives the flag, and passes through the thick of them.

    A treatment that parts two groups completely leaves few subjects near the line between them.
    """
    groups = sorted((own.dropna() for _, own in pd.Series(values).groupby(flag)), key=pd.Series.mean)
    below, above = groups
    if min(map(len, groups)) < _LEAST_SUBJECTS or below.max() >= above.min():
        return False
    return bool(above.quantile(0.1) - below.quantile(0.9) < 0.35 * (above.median() - below.median()))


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
