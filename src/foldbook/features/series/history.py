"""The training targets as a function of time, which lags and trends are made from."""

from collections.abc import Sequence

import pandas as pd

from foldbook.core.arrays import Floats
from foldbook.core.dataset import Dataset, Roles
from foldbook.core.errors import UserError
from foldbook.data.series.periods import DAY

WEEK = 7 * DAY
# Whole weeks, so that a year earlier is the same weekday.
YEAR = 52 * WEEK


def require_days(value: object, *, setting: str) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
        raise UserError(f"{setting} must be a number of days above 0, not {value!r}.")


def date_column(frame: pd.DataFrame, roles: Roles) -> str:
    if roles.time is None or not pd.api.types.is_datetime64_any_dtype(frame[roles.time]):
        raise UserError(
            "Calendar, lag and trend features need a column of dates. "
            "Use dataset=series, or name the column with dataset.time=COLUMN."
        )
    return roles.time


def dates_of(frame: pd.DataFrame, column: str) -> pd.DatetimeIndex:
    """Wall-clock times, since weekdays and holidays are local."""
    return pd.DatetimeIndex(frame[column]).tz_localize(None).as_unit("us")


def require_quantity(data: Dataset) -> None:
    if not data.task.predicts_quantity:
        raise UserError(
            f"Lags and trends need a numeric target, but '{data.task.targets[0]}' holds classes. "
            "Use features=calendar, or dataset.task=regression if it is a count."
        )


def history_of(times: pd.DatetimeIndex, y: Floats, targets: Sequence[str]) -> list[pd.Series]:
    """Each target's known values in order of time, averaged where times repeat."""
    by_time = pd.DataFrame(y, columns=targets).groupby(times).mean()
    return [by_time[target].dropna() for target in targets]


def histories(data: Dataset) -> tuple[str, list[pd.Series]]:
    """The date column, and the history of each target."""
    column = date_column(data.frame, data.roles)
    require_quantity(data)
    known = history_of(dates_of(data.frame, column), data.y, data.task.targets)
    for history in known:
        if history.empty:
            raise UserError(f"'{history.name}' has no value in a fold's training rows. Use fewer cv.folds.")
    return column, known
