"""What a predictor expects of raw rows, and how they become modelling rows."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.dataset import Dataset, Reshape, Roles
from foldbook.core.errors import UserError, did_you_mean, some
from foldbook.core.outline import Outline
from foldbook.core.reading import Reading
from foldbook.core.task import Task
from foldbook.data.cells import as_dates, as_numbers, read_as
from foldbook.data.cohort.visits import Visits
from foldbook.data.labels import as_labels
from foldbook.data.molecules import structure_columns
from foldbook.data.reading.frames import with_plain_names
from foldbook.data.series.dates import Dating
from foldbook.features.derivations import with_derived
from foldbook.features.protocols import Derivation
from foldbook.features.visits.history import History
from foldbook.predictors.neighbours import Neighbours
from foldbook.predictors.ranges import Ranges

HISTORY = "history"
"""The name of the side table that holds a forecaster's newer values."""


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns of the training rows, and the steps that came before their encoding.

    Attributes:
        needed: The columns that rows must have, after reshaping and before derivations.
        numbers, dates, labels: The columns that had these types in training.
        levels: The labels that the model has seen, for each of its categories.
        columns: Every column of the training table, used or not.
        readings: How the columns that the model reads were read in training; `table_readings` are the side tables'.
        outline: The values that the training table gave once for several rows.
        neighbours: The training rows' values, for each column whose values can be near or far.
    """

    task: Task
    roles: Roles
    reshape: Reshape | None
    derivations: Sequence[Derivation]
    needed: Sequence[str]
    numbers: frozenset[str]
    dates: frozenset[str]
    labels: frozenset[str]
    levels: Mapping[str, Collection[str]]
    columns: frozenset[str]
    ranges: Ranges
    readings: Mapping[str, Reading]
    table_readings: Mapping[str, Mapping[str, Reading]]
    outline: Outline | None
    neighbours: Mapping[str, Neighbours]

    @classmethod
    def of(cls, data: Dataset, derivations: Sequence[Derivation], used: Sequence[str]) -> Self:
        roles, derived = data.roles, set(data.derived or ())
        ordering = [roles.group, *roles.keys, roles.time] if derivations else []
        needed = [name for name in dict.fromkeys([*used, *ordering]) if name and name not in derived]
        # Derivations may read any column, the earlier targets included.
        read = set(data.frame.columns) - derived - set(roles.ids) if derivations else set(needed)
        types = {name: dtype for name, dtype in data.frame.dtypes.items() if name in read}
        labels = {name for name in types if roles.features.get(name) == "category" or name == roles.group}
        labels = {name for name in labels if types[name] == "str"}
        numbers = {name for name, dtype in types.items() if dtype.kind in "iuf"}
        dates = {name for name, dtype in types.items() if dtype.kind == "M"}
        levels = {name: data.frame[name].unique() for name in needed if name in labels and name != roles.group}
        # A forecast's time lies outside the training range by design.
        measured = [name for name in needed if name not in (roles.time, roles.group, roles.horizon)]
        ranges = Ranges.of(data.frame[[name for name in measured if name in numbers or name in dates]])
        if data.reshape is not None and roles.time:
            read.add(roles.time)
        return cls(
            data.task,
            roles,
            data.reshape,
            derivations,
            needed,
            frozenset(numbers),
            frozenset(dates),
            frozenset(labels),
            levels,
            frozenset(data.source.columns),
            ranges,
            {name: reading for name, reading in data.readings.items() if name in read},
            data.table_readings,
            data.outline,
            {name: Neighbours.of(data.frame[name]) for name in roles.of_kind("smiles") if name in needed},
        )

    def __or__(self, other: Self) -> Self:
        """For a blend, whose members may have selected other columns, or learned from other rows."""
        levels = {**self.levels, **other.levels}
        levels |= {name: pd.Index(own).union(levels[name], sort=False).array for name, own in self.levels.items()}
        neighbours = {**self.neighbours, **other.neighbours}
        return replace(
            self,
            neighbours=neighbours | {name: own | neighbours[name] for name, own in self.neighbours.items()},
            needed=list(dict.fromkeys([*self.needed, *other.needed])),
            numbers=self.numbers | other.numbers,
            dates=self.dates | other.dates,
            labels=self.labels | other.labels,
            levels=levels,
            ranges=self.ranges | other.ranges,
            readings={**self.readings, **other.readings},
        )

    @property
    def by_row(self) -> bool:
        """Whether each row can be predicted without the others, and so in batches."""
        return self.reshape is None and not self.derivations

    @property
    def carried(self) -> list[str]:
        """The columns that say which row a prediction is for."""
        roles = self.roles
        return [name for name in dict.fromkeys([*roles.ids, roles.group, *roles.keys, roles.time]) if name]

    def with_similarity(self, table: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
        """Adds how near each row is to the training rows, from 0 to 1. `table` is indexed as `long_table` left it."""
        if not self.neighbours:
            return table
        least = np.min([own.similarity(frame[name]) for name, own in self.neighbours.items()], axis=0)
        return table.assign(similarity=least.repeat(self.task.lines_per_row)[table.index])

    @property
    def remembered(self) -> tuple[str, ...]:
        """The targets whose earlier values in a subject's rows the model reads."""
        reads = self.task.recurs and any(isinstance(each, History) for each in self.derivations)
        return self.task.targets if reads else ()

    @property
    def needs(self) -> str:
        """What new rows must hold, in words."""
        cohort = self.reshape if isinstance(self.reshape, Visits) else None
        sides = [side for side in (cohort.tables if cohort else ()) if side.columns]
        elsewhere = {self.roles.horizon, *(name for side in sides if not side.dated for name in side.columns)}
        keys = [cohort.group, cohort.time] if cohort else []
        names = [name for name in dict.fromkeys([*keys, *self.needed]) if name not in elsewhere]
        parts = [f"New rows need the columns {some(names, most=20)}."]
        if cohort:
            parts.append("Give one row for each of a subject's visits so far.")
        if self.remembered:
            parts.append(f"They also need the earlier values of {some(self.remembered)}, empty where unknown.")
        if sides:
            parts.append(f"The model was trained with the side tables {some([side.name for side in sides])}.")
        return " ".join(parts)

    def name_for(self, header: str) -> str:
        """The one training column that differs from `header` only in case and spacing, or else `header`."""
        return header if header in self.columns else self._by_loose_name.get(_loose(header), header)

    def respelt(self, headers: Collection[str]) -> dict[str, str]:
        """The headers that stand for a training column which is not there under its own name."""
        names = {header: self.name_for(header) for header in headers}
        claims = Counter(names.values())
        return {header: name for header, name in names.items() if name != header and claims[name] == 1}

    @cached_property
    def _by_loose_name(self) -> dict[str, str]:
        counts = Counter(map(_loose, self.columns))
        return {_loose(name): name for name in self.columns if counts[_loose(name)] == 1}

    def modelling_rows(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """Rows from a file, Python or a request, read as in training. The index holds positions in `rows`."""
        return self.source_and_rows(rows, tables)[1]

    def source_and_rows(
        self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """As a data set's `source` and `frame`, with the derived columns."""
        if HISTORY in tables and not self.roles.horizon:
            raise UserError(f"Only predict takes newer values. Leave out the table '{HISTORY}'.")
        frame = with_plain_names(rows)
        frame = frame.rename(columns=self.respelt(frame.columns))
        frame = self._with_structures_named(frame)
        if isinstance(self.reshape, Dating) and (month := self.reshape.month) in {*self.levels, *self.numbers}:
            frame = self.reshape.with_months_as(frame, self.levels.get(str(month)))
        frame = _read(frame, self.readings)
        source = frame = frame if self.outline is None else self.outline.apply(frame)
        tables = {name: _read(table, self.table_readings.get(name, {})) for name, table in tables.items()}
        if self.reshape is not None:
            source, frame = self.reshape(source, tables)
        elif tables:
            raise UserError(f"This model takes one table, so it has no use for {some(tables)}.")
        self._require_columns(frame.columns)
        typed = self._typed(frame)
        source = typed if source is frame else self._typed(source) if self.derivations else source
        return source, with_derived(self.derivations, typed, source, self.task, self.roles)

    def _with_structures_named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A catalogue names its structures as it likes. They are found if no other column could be meant."""
        lacking = [name for name in self.neighbours if name not in frame]
        found = structure_columns(frame.drop(columns=list(self.needed), errors="ignore")) if len(lacking) == 1 else []
        return frame.assign(**{lacking[0]: frame[found[0]]}) if len(found) == 1 else frame

    def _require_columns(self, columns: Collection[str]) -> None:
        present, known = set(columns), {*self.needed, *self.task.targets, *self.carried}
        if missing := [name for name in self.needed if name not in present]:
            unused = [name for name in columns if name not in known]
            hint = did_you_mean(missing[0], unused) if unused else ""
            raise UserError(
                f"The table lacks columns that the model needs: {some(missing, most=20)}."
                + (f" It has these, which the model does not use: {some(unused, most=20)}." if unused else "")
                + (f" {hint}" if hint.endswith("?") else "")
            )

    def _typed(self, frame: pd.DataFrame) -> pd.DataFrame:
        changed = {}
        for name, dtype in frame.dtypes.items():
            if name in self.labels:
                changed[name] = as_labels(frame[name])
            elif name in self.numbers and dtype.kind not in "iuf":
                changed[name] = as_numbers(frame[name])
            elif name in self.dates and not pd.api.types.is_datetime64_dtype(dtype):
                changed[name] = as_dates(frame[name])
        return _with(frame, changed)


def _read(frame: pd.DataFrame, readings: Mapping[str, Reading]) -> pd.DataFrame:
    changed = {}
    for name, column in frame.items():
        # Thousands of columns of plain numbers come back as they are, and need no copy.
        if name in readings and (read := read_as(column, readings[name])) is not column:
            changed[name] = read
    return _with(frame, changed)


def _with(frame: pd.DataFrame, changed: Mapping[str, pd.Series]) -> pd.DataFrame:
    if not changed:
        return frame
    return pd.concat([frame.drop(columns=list(changed)), pd.DataFrame(changed, index=frame.index)], axis=1)


def _loose(name: str) -> str:
    return re.sub(r"[\s_]+", "", name).casefold()
