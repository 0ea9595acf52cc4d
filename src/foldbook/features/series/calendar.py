"""Calendar and holiday features. They are known for any date, so they suit every forecast horizon."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldbook.core.dataset import Roles
from foldbook.core.errors import UserError, did_you_mean
from foldbook.core.task import Task
from foldbook.data.series.periods import DAY
from foldbook.features.series.history import date_column, dates_of

_HOLIDAY_REACH = 4
_EASTER_REACH = 8


@dataclass(frozen=True)
class Calendar:
    """The parts of the date, and the position in the year as waves, which linear models can use."""

    def __call__(self, frame: pd.DataFrame, source: pd.DataFrame, task: Task, roles: Roles) -> pd.DataFrame:
        times = dates_of(frame, date_column(frame, roles))
        angle = 2 * np.pi * (times.day_of_year - 1) / (365 + times.is_leap_year)
        parts = {
            "calendar weekday": times.day_name(),
            "calendar weekend": times.day_of_week >= 5,
            "calendar hour": times.hour + times.minute / 60,
            "calendar day": times.day,
            # Unlike the day of the year, this is the same for a date in leap years and in others.
            "calendar month and day": times.month * 100 + times.day,
            "calendar year": times.year,
        }
        for turns in (1, 2):
            parts |= {f"calendar sin {turns}": np.sin(turns * angle)}
            parts |= {f"calendar cos {turns}": np.cos(turns * angle)}
        columns = pd.DataFrame({name: np.asarray(part) for name, part in parts.items()}, index=frame.index)
        return columns.astype({"calendar weekend": float})


def unseen_parts(times: pd.Series) -> list[str]:
    """The columns of `Calendar` whose values these times have not repeated often enough to learn from."""
    days = (times.max() - times.min()) / DAY if times.dtype.kind == "M" else 0
    yearly = ["month and day", "sin 1", "cos 1", "sin 2", "cos 2"]
    return [f"calendar {part}" for part in ("year", *["day"] * (days < 180), *yearly * (days < 700))]


@dataclass(frozen=True, kw_only=True)
class Holidays:
    """Public holidays and the days around them.

    Attributes:
        country: An ISO code such as "US" or "JP", or with a region, "DE-BY". None gives no columns.
    """

    country: str | None = None

    def __call__(self, frame: pd.DataFrame, source: pd.DataFrame, task: Task, roles: Roles) -> pd.DataFrame:
        if self.country is None:
            return pd.DataFrame(index=frame.index)
        days = dates_of(frame, date_column(frame, roles)).normalize()
        years = sorted({int(year) + shift for year in days.year.dropna().unique() for shift in (-1, 0, 1)})
        holiday, distance = _nearest(_public_holidays(str(self.country), years), days, _HOLIDAY_REACH)
        easters = pd.Series(
            "Easter", index=pd.DatetimeIndex([pd.Timestamp(year, 1, 1) + pd.offsets.Easter() for year in years])
        )
        columns = {
            "holiday": (distance == 0).astype(float),
            "holiday nearby": holiday,
            "holiday distance": distance,
            "holiday distance from Easter": _nearest(easters, days, _EASTER_REACH)[1],
        }
        return pd.DataFrame(columns).set_axis(frame.index)


def _public_holidays(code: str, years: list[int]) -> pd.Series:
    import holidays

    country, _, region = code.upper().partition("-")
    if not callable(getattr(holidays, country, None)):
        raise UserError(f"No holidays are known for the country '{country}'. Give an ISO code such as US or JP.")
    national = holidays.country_holidays(country)
    if region and region not in national.subdivisions:
        raise UserError(f"'{country}' has no region '{region}'. {did_you_mean(region, national.subdivisions)}")
    # Names are categories, so they must not follow the locale of whichever machine predicts.
    language = national.default_language
    named = holidays.country_holidays(country, subdiv=region or None, years=years, language=language)
    return pd.Series(list(named.values()), index=pd.DatetimeIndex(list(named)), dtype="str").sort_index()


def _nearest(events: pd.Series, days: pd.DatetimeIndex, reach: int) -> tuple[pd.Series, pd.Series]:
    """The event within `reach` days and the days since it; without one, "none" and `reach + 1`."""
    wanted = pd.DataFrame({"day": days.dropna().unique().sort_values()})
    known = pd.DataFrame({"event": events.index.as_unit("us"), "name": events.to_numpy()})
    found = pd.merge_asof(
        wanted,
        known,
        left_on="day",
        right_on="event",
        direction="nearest",
        tolerance=pd.Timedelta(days=reach),
    )
    found = found.set_index("day").reindex(days).reset_index(names="day")
    return found["name"].fillna("none").astype("str"), (found["day"] - found["event"]).dt.days.fillna(reach + 1)
