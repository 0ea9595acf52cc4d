"""Each row's follow-up time, and the horizons within it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.errors import UserError, some
from foldbook.data.cells import as_dates, as_numbers
from foldbook.survival.curves import default_horizons

_DAY = pd.Timedelta(days=1)


def elapsed(end: pd.Series, start: pd.Series | None) -> pd.Series:
    """From `start`, if there is one. Dates and durations count in days."""
    dated = [column.dtype.kind == "M" for column in (end, start) if column is not None]
    if not any(dated):
        span = _as_number(end) - (0 if start is None else _as_number(start))
        return span.replace([np.inf, -np.inf], np.nan)
    if start is None:
        raise UserError(
            f"The target '{end.name}' holds dates. Set dataset.start to the column of the dates when follow-up began."
        )
    if any(column.dtype.kind in "iuf" for column in (end, start)):
        raise UserError(
            f"Of '{start.name}' and '{end.name}', one holds dates and the other numbers. The time to the event is "
            "their difference, so give both in one form."
        )
    return (as_dates(end) - as_dates(start)) / _DAY


def _as_number(column: pd.Series) -> pd.Series:
    return column / _DAY if column.dtype.kind == "m" else as_numbers(column)


def follow_up(frame: pd.DataFrame, target: str, start: str | None) -> pd.Series:
    time = elapsed(frame[target], None if start is None else frame[start])
    if len(rows := time.index[time < 0]):
        what = f"'{target}' is negative" if start is None else f"'{target}' comes before '{start}'"
        raise UserError(
            f"{what} in {len(rows):,} rows (rows {some(rows, most=10)}, counted from 0). A follow-up time cannot "
            "be negative. Correct these rows, or leave the time empty if it is unknown."
        )
    return time


def horizons_within(wanted: float | Sequence[float] | None, time: Floats, event: Ints) -> tuple[float, ...]:
    """The times at which risks are predicted."""
    if not time.max() > 0:
        raise UserError("Every follow-up time is 0. Check dataset.target.")
    usual = default_horizons(time, event)
    if wanted is None or wanted in ([], ()):
        return usual
    listed = list(wanted) if isinstance(wanted, Sequence) and not isinstance(wanted, str) else [wanted]
    example = f"dataset.horizons=[{','.join(f'{each:g}' for each in usual)}]"
    if not all(isinstance(each, int | float) and not isinstance(each, bool) and each > 0 for each in listed):
        raise UserError(f"dataset.horizons takes times above 0, in the target's unit (days for dates): {example}.")
    if max(listed) > time.max():
        raise UserError(
            f"The horizon {max(listed):g} is past the follow-up: the longest time is {time.max():g}. Horizons are in "
            f"the target's unit (days for dates), as in {example}."
        )
    if min(listed) < (first := time[event == 1].min()):
        raise UserError(
            f"No row has the event by the horizon {min(listed):g}: the first comes at {first:g}. Horizons are in the "
            f"target's unit (days for dates), as in {example}."
        )
    return tuple(sorted({float(each) for each in listed}))
