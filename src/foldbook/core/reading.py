"""How one column's cells became values. It is learned once, and stored with the model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

LOCAL = "local"


@dataclass(frozen=True)
class Reading:
    """The default leaves a column as text.

    Attributes:
        kind: A `clock` time (14:30) and a `duration` (2 h 30 min) become a number of `unit`.
        decimal: The decimal mark, if the cells or the options showed it.
        order: `dmy`, `mdy` or `ymd`, likewise.
        last_year: The latest year that two digits can stand for.
        zone: None if dates named no zone. `LOCAL` if each was a local midnight, and so a day whose offset is
            ignored. Otherwise the values are in UTC, and this is the zone they were written in, such as `+01:00`.
        unit: What stood beside the numbers, such as `mm`, `CHF` or `%`. 40% is read as 40.
        span: The lowest and the highest number.
        limits: Some cells were beyond a limit, as `<5` and `>100` are.
        whole: The values are integers.
        day_numbers: The dates were written as numbers, such as 45306 or 20240115.
        missing: Further cells that mean "missing" in this column.
        labels: Cells such as `NA` that are labels in this column, though missing in others.
        booleans: How false and true were written, if the column held nothing else.
        value_labels: The codes and labels that the file declared. New rows may give either.
        title: The variable's label in the file.
    """

    kind: Literal["text", "number", "date", "clock", "duration"] = "text"
    decimal: str | None = None
    order: str | None = None
    last_year: int = 2068
    zone: str | None = None
    unit: str = ""
    span: tuple[float, float] | None = None
    limits: bool = False
    whole: bool = False
    day_numbers: bool = False
    missing: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    booleans: tuple[str, str] | None = None
    value_labels: tuple[tuple[str, str], ...] = ()
    title: str = ""

    @property
    def fractions(self) -> bool:
        """Whether no number was beyond 1 in size, so that a new `40%` means 0.4."""
        return self.span is not None and self.span[0] >= -1 and self.span[1] <= 1

    @property
    def below(self) -> float:
        """The share of its limit that `<5` is read as. Half is usual for amounts, but wrong for a pH or an age."""
        return 0.5 if self.span is None or 0 <= 3 * self.span[0] <= self.span[1] else 1


def titles_of(readings: Mapping[str, Reading]) -> dict[str, str]:
    return {name: reading.title for name, reading in readings.items() if reading.title not in ("", name)}
