"""One column of dates from text, from Unix time, or from the year, month and day in columns of their own."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from zoneinfo import available_timezones

import numpy as np
import pandas as pd

from foldbook.core.errors import UserError, did_you_mean, require_columns, some
from foldbook.core.settings import require_choice
from foldbook.data.cells import as_dates, as_numbers
from foldbook.data.parsing.dates import are_day_numbers
from foldbook.data.series.periods import dated_by

# Each part, with the headers that it is recognised by.
_PARTS = {
    "year": r"year|yr|年",
    "month": r"month|mon|mnth|月",
    "day": r"day|(day|date)[\s_]?of[\s_]?month|日",
    "hour": r"hour|hr|時",
    "minute": r"minute|分",
}
# These may follow the year in the month's place.
_QUARTER, _WEEK = r"quarter|qtr|q|四半期", r"(?:iso[\s_]?)?week|wk|週"
_TIME_OF_DAY = r"hours?|hr|h|time|(?:hour|time)[\s_]?of[\s_]?day|hour[\s_]?ending|時|時刻"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# The least and greatest value of a part that is not named as one, and how many values it must have.
_SPANS = {"year": (1600, 2100, 1), "month": (1, 12, 9), "day": (1, 31, 25), "hour": (0, 23, 24)}
_OFFSET = re.compile(r"[-+]\d\d:\d\d")
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


@dataclass(frozen=True)
class Dating:
    """Where a table's dates come from. As a `Reshape`, it dates the rows given to a saved model likewise.

    Attributes:
        columns: One column of dates or numbers; the year, month, day, hour and minute in that order; or the
            year and a column named as a quarter or an ISO week. Or, `with_hour`, the date and the hour.
        unit: Of Unix time; None tells it from the size of the numbers.
        timezone: Where the times were recorded, if they are given in UTC, as Unix time is.
        period: What each training row stood for, such as a month. New dates are moved to their period's start,
            or with `at_end` to its last day.
        timed: The training rows had times of day, so a new midnight is a time in UTC too, and no plain date.
    """

    columns: tuple[str, ...]
    unit: str | None = None
    timezone: str | None = None
    period: str | None = None
    at_end: bool = False
    timed: bool = False
    with_hour: bool = False

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: Sequence[str], unit: str | None = None, zone: str | None = None) -> Self:
        require_columns(columns, frame.columns, setting="dataset.time")
        return cls(tuple(columns), unit, zone, with_hour=len(columns) == 2 and frame[columns[0]].dtype.kind == "M")

    def __post_init__(self) -> None:
        if len(self.columns) > len(_PARTS):
            raise UserError(f"dataset.time takes one column, or at most these parts: {', '.join(_PARTS)}.")
        if self.unit is not None:
            require_choice(self.unit, _PER_SECOND, setting="dataset.unit")
        if (
            self.timezone
            and not _OFFSET.fullmatch(self.timezone)
            and self.timezone not in (known := available_timezones())
        ):
            raise UserError(f"There is no time zone '{self.timezone}'. {did_you_mean(self.timezone, known)}")

    @property
    def name(self) -> str:
        return self.columns[0] if len(self.columns) == 1 or self.with_hour else "date"

    def __call__(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
        if tables:
            raise UserError(f"This model takes one table, so it has no use for {some(tables)}.")
        whole = self.name in rows and not set(self.columns) <= set(rows.columns)
        dates = (Dating((self.name,)) if whole else self).dates(rows)
        if self.period is not None:
            dates = dated_by(dates, self.period, at_end=self.at_end)
        dated = rows.assign(**{self.name: dates})
        return dated, dated

    @property
    def month(self) -> str | None:
        """The column of the month, or of the quarter or week in its place."""
        return self.columns[1] if len(self.columns) > 1 and not self.with_hour else None

    def with_months_as(self, rows: pd.DataFrame, labels: Collection[str] | None) -> pd.DataFrame:
        """With each month or quarter spelt as the first of `labels` that means it. With none, as its number."""
        if self.month is None or self.month not in rows:
            return rows
        column = rows[self.month]
        spelt = _numbered(column)
        if labels is not None:
            known = pd.Series(list(labels), name=self.month).dropna()
            spelt = spelt.map(known.groupby(_numbered(known).to_numpy()).first())
        return rows.assign(**{self.month: spelt if spelt.notna().all() else spelt.astype(object).fillna(column)})

    def dates(self, frame: pd.DataFrame) -> pd.Series:
        """Each row's local date and time. A row without one is a UserError."""
        require_columns(self.columns, frame.columns, setting="dataset.time")
        first = frame[self.columns[0]]
        if self.with_hour:
            hours = as_numbers(frame[self.columns[1]])
            clock = pd.to_timedelta(hours.where(hours.between(0, 24)), "h").dt.round("s")
            dates = as_dates(first).dt.normalize() + clock
        elif len(self.columns) > 1:
            dates = _from_parts(frame[list(self.columns)])
        elif self.unit is not None or pd.api.types.is_numeric_dtype(first):
            dates = _from_numbers(as_numbers(first), self.unit)
        else:
            dates = as_dates(first)
        if len(undated := np.flatnonzero(dates.isna())):
            cells = frame[list(self.columns)].iloc[undated[0]].tolist()
            raise UserError(
                f"Rows {some(undated)} (counted from 0) have no valid date in {some(self.columns)}; "
                f"the first holds {some(cells)}. Mend or remove them."
            )
        if self.timezone is not None and (self.timed or (dates != dates.dt.normalize()).any()):
            dates = dates.dt.tz_localize("UTC").dt.tz_convert(self.timezone).dt.tz_localize(None)
        return dates.dt.as_unit("us").rename(self.name)


def find_date_columns(frame: pd.DataFrame) -> list[str]:
    """The table's one column of dates, with that of the hour; or else the columns that are named as parts of a date."""
    dated = [name for name, dtype in frame.dtypes.items() if dtype.kind == "M"]
    if len(dated) == 1:
        return date_and_hour(frame) or dated
    if not dated and (parts := date_parts(frame)):
        return parts
    raise UserError(
        f"Set dataset.time to the column of dates, or to its parts as in dataset.time=[year,month,day]. "
        f"The {'date ' * bool(dated)}columns are {some(dated or frame.columns, most=12)}."
    )


def date_and_hour(frame: pd.DataFrame) -> list[str]:
    """A column of plain dates that repeat, and the hour that parts their rows: by its name, or else by its values."""
    dated = [name for name, dtype in frame.dtypes.items() if dtype.kind == "M"]
    if len(dated) != 1 or (dates := frame[dated[0]].dropna()).is_unique or (dates != dates.dt.normalize()).any():
        return []
    found = _named(frame, _TIME_OF_DAY) or [name for name in frame if _fills_the_day(frame[name])]
    found = [name for name in found if frame[name].dtype.kind in "iuf" and frame[name].between(0, 24).all()]
    return [*dated, *found] if len(found) == 1 and frame[found[0]].nunique() > 1 else []


def _fills_the_day(column: pd.Series) -> bool:
    """Whether the values are each hour, or each equal part of an hour, about equally often."""
    if column.dtype.kind not in "iuf" or not 0 <= column.iloc[:1].astype(float).max() <= 24:
        return False
    counts = column.value_counts()
    whole_day = len(counts) in (24, 48, 96, 144, 288) and np.ptp(counts.index) >= 23
    return bool(whole_day and counts.min() > counts.max() / 2)


def date_parts(frame: pd.DataFrame) -> list[str]:
    """The year's column and those of its parts, longest first: each by its name, or else by its values."""
    parts: list[str] = []
    for part, pattern in _PARTS.items():
        found = _named(frame, pattern) or [name for name in frame if name not in parts and _holds(part, frame[name])]
        if len(found) != 1:
            break
        parts += found
    if len(parts) == 1:
        parts += (_named(frame, _WEEK) or _named(frame, _QUARTER))[:1]
    return parts


def _holds(part: str, column: pd.Series) -> bool:
    if part not in _SPANS or column.dtype.kind not in "iu" or column.hasnans or column.empty:
        return False
    low, high, levels = _SPANS[part]
    # The first row rules out most columns of a wide table at no cost.
    return bool(low <= column.iloc[0] <= high and column.between(low, high).all() and column.nunique() >= levels)


def _named(frame: pd.DataFrame, pattern: str) -> list[str]:
    return [name for name in frame.columns if re.fullmatch(pattern, name, re.IGNORECASE)]


def _from_parts(columns: pd.DataFrame) -> pd.Series:
    parts = dict(zip(_PARTS, (columns[name] for name in columns), strict=False))
    if len(parts) == 2 and _named(columns, _WEEK):
        year, week = map(as_numbers, parts.values())
        fourth = _assembled({"year": year, "day": pd.Series(4, year.index)})
        days = 7 * (week.where(week.isin(range(1, 54))) - 1) - fourth.dt.day_of_week
        return fourth + pd.to_timedelta(days, "D")
    if len(parts) == 2 and _named(columns, _QUARTER):
        parts["month"] = 3 * _numbered(parts["month"]) - 2
    else:
        parts["month"] = _numbered(parts["month"])
    return _assembled({part: as_numbers(values) for part, values in parts.items()})


def _numbered(column: pd.Series) -> pd.Series:
    """The number of each month, or of each quarter in a column that is named so."""
    if re.fullmatch(_QUARTER, str(column.name), re.IGNORECASE):
        return column.astype("str").str.extract(r"([1-4])(?:\.0)?$", expand=False).astype(float)
    if pd.api.types.is_numeric_dtype(column):
        return as_numbers(column)
    text = column.astype("str").str.strip()
    numbers = {name: str(number) for number, name in enumerate(_MONTHS, start=1)}
    return as_numbers(text.str[:3].str.lower().map(numbers).fillna(text))


def _assembled(parts: Mapping[str, pd.Series]) -> pd.Series:
    table = pd.DataFrame({"month": 1, "day": 1, **parts})
    # pandas reads the parts as the digits of one number, so a day of 101 would pass for the next month.
    sound = (table % 1 == 0).all(axis=1) & table["year"].between(1000, 9999)
    sound &= table["month"].between(1, 12) & table["day"].between(1, 31)
    return pd.to_datetime(table[sound].astype(int), errors="coerce").reindex(table.index)


def _from_years(years: pd.Series) -> pd.Series:
    """Whole years, or with a fraction as R writes a series' times: 1949.25 is April."""
    months = (12 * years).round()
    if ((12 * years - months).dropna().abs() < 0.01).all():
        return _assembled({"year": months // 12, "month": months % 12 + 1})
    raise UserError(
        f"The years in '{years.name}' have fractions that are not months. Give dates, or use dataset=table with "
        "dataset.time."
    )


def _from_numbers(numbers: pd.Series, unit: str | None) -> pd.Series:
    if unit is None:
        known = numbers.dropna()
        if known.between(1000, 2999).all():
            return _from_years(numbers)
        if known.between(100001, 299912).all():
            return _assembled({"year": numbers // 100, "month": numbers % 100})
        if known.between(10000101, 29991231).all():
            return _assembled({"year": numbers // 10000, "month": numbers // 100 % 100, "day": numbers % 100})
        if are_day_numbers(known.to_numpy()):
            return as_dates(numbers)
        # Only one unit puts the latest time between 1973 and 2128.
        unit = next((name for name, size in _PER_SECOND.items() if 1e8 <= known.abs().max() / size < 5e9), None)
    if unit is None:
        raise UserError(
            f"The numbers in '{numbers.name}' are not plainly dates. For Unix time set dataset.unit=s or ms; "
            "for a count of steps use dataset=table with dataset.time."
        )
    seconds = numbers / _PER_SECOND[unit]
    return pd.to_datetime(numbers.where(seconds.abs() < 9e9), unit=unit)
