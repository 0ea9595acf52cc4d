"""A table whose columns have roles."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Protocol, Self, TypeAlias

import pandas as pd

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.findings import Finding
from foldbook.core.outline import Outline
from foldbook.core.reading import Reading
from foldbook.core.task import Task

ColumnKind: TypeAlias = Literal["number", "category", "date", "text", "smiles"]


@dataclass(frozen=True)
class Roles:
    """What each column is for. A column that is named nowhere here is carried along and never used."""

    features: Mapping[str, ColumnKind]
    ids: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    fold: str | None = None
    horizon: str | None = None
    series: str | None = None
    """The column that tells a panel's series apart. It may also be a feature."""
    weight: str | None = None
    site: str | None = None
    keys: tuple[str, ...] = ()
    """All the columns that tell the series apart, such as a shop and a product. `series` names a single one."""

    def of_kind(self, kind: ColumnKind) -> list[str]:
        return [name for name, its_kind in self.features.items() if its_kind == kind]


class Reshape(Protocol):
    """Turns raw tables into modelling rows, alike in training and in prediction. It is saved with a model."""

    def __call__(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """`rows` joined with the named side `tables`, and the modelling rows made from that.

        The second table's index holds positions in the first, repeated where a row is expanded.
        """


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows to model.

    Attributes:
        frame: One row for each case. The index is the 0-based position among the file's data rows.
        source: The table before rows were expanded or left out, for features of a row's own past.
        units: One code for each row. Rows that share a code (a subject's visits, copies of a row, one
            structure) stay in one fold and count as one observation in intervals.
        train_only: Rows that models may learn from but that are never scored.
        forward: Whether rows are split in time order, in which case inner splits are too.
        derived: The columns that derivations added, or None until they have run.
        notes: Decisions that were taken for the user, each with the way to override it.
        findings: Problems that were met while loading, such as rows left out.
        readings: How each column of the file or DataFrame was read.
        table_readings: Likewise for each side table, by its name.
        outline: Values that the table gave once for several rows, and that were copied.
        hindsight: Other columns that are only known once the outcome is.
    """

    frame: pd.DataFrame
    source: pd.DataFrame
    task: Task
    roles: Roles
    units: Ints
    train_only: Mask
    name: str = "table"
    simulated: bool = False
    reshape: Reshape | None = None
    forward: bool = False
    derived: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    readings: Mapping[str, Reading] = field(default_factory=dict)
    table_readings: Mapping[str, Mapping[str, Reading]] = field(default_factory=dict)
    outline: Outline | None = None
    hindsight: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def y(self) -> Floats:
        return self.task.y(self.frame)

    @cached_property
    def weights(self) -> Floats | None:
        """The sampling weights, as the table has them."""
        return self.frame[self.roles.weight].to_numpy(dtype=float) if self.roles.weight else None

    @property
    def strata(self) -> Ints | None:
        return self.task.strata(self.y)

    @cached_property
    def repeats_subjects(self) -> bool:
        """Whether the rows are mostly repeated visits. A group column with only a few duplicates does not count."""
        return bool(self.roles.group) and len(pd.unique(self.units)) <= 0.9 * len(self)

    def outcomes(self) -> tuple[Floats, list[str]]:
        return self.task.outcomes(self.y)

    def take(self, positions: Ints) -> Self:
        """The rows at these positions."""
        return replace(
            self,
            frame=self.frame.iloc[positions],
            units=self.units[positions],
            train_only=self.train_only[positions],
        )
