"""The further tables of a cohort, made wide and joined to its visits."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.errors import UserError, require_columns, some
from foldbook.data.cells import as_dates, as_numbers
from foldbook.data.labels import as_labels


def marker(table: str | None) -> str:
    """The column of `Dataset.source` that is 1 on the rows of a dated table, or for None on the visits."""
    return f"[{table or ''}]"


def measurement(table: str, name: str) -> str:
    """The column of `Dataset.source` for one thing that a dated table measures."""
    return f"{table}[{name}]"


def contents(table: pd.DataFrame, names: str | None) -> list[str]:
    """A wide table's columns, or what a long one measures by its column of `names`."""
    return list(table.columns) if names is None else sorted(as_labels(table[names].drop_duplicates()).dropna().unique())


def are_dates(times: pd.Series) -> bool:
    """Whether these date a cohort's visits, if only as 20200131, and do not count its months or rounds."""
    return not pd.api.types.is_numeric_dtype(times) or bool(times.dropna().between(1900_01_01, 2099_12_31).all())


def not_passed(table: str) -> UserError:
    return UserError(f"This model needs the table '{table}'. Pass it, as in: --table {table}=FILE")


def keys_of(rows: pd.DataFrame, names: Sequence[str], *, time: str, dates: bool, where: str) -> pd.DataFrame:
    """These columns in one spelling, so that 7, 7.0 and '7' match across files."""
    require_columns(names, rows.columns, setting=where)
    keys = pd.DataFrame({name: rows[name] if name == time else as_labels(rows[name]) for name in names})
    if time in keys:
        keys[time] = as_dates(keys[time]) if dates else as_numbers(keys[time])
    for name in names:
        if len(blank := keys.index[keys[name].isna()]):
            wanted = "value" if name != time else "date" if dates else "number"
            raise UserError(
                f"{where}: '{name}' has no {wanted} in rows {some(blank.tolist())} (counted from 0). "
                "Fill it in, or remove those rows."
            )
    return keys


@dataclass(frozen=True)
class SideTable:
    """How one table is read.

    Attributes:
        key: The columns that say whose values a row holds. A table with the subject and the time is dated.
        names, values: In a long table, the column that names each measurement and the one that holds it.
        columns: What the table gave in training, so that new data gets the same columns.
    """

    name: str
    key: tuple[str, ...]
    dated: bool
    names: str | None = None
    values: str | None = None
    columns: tuple[str, ...] = ()

    @property
    def setting(self) -> str:
        return f"dataset.tables.{self.name}"

    def with_columns_of(self, table: pd.DataFrame, *, without: Collection[str]) -> Self:
        if self.names is not None:
            require_columns([self.names], table.columns, setting=f"{self.setting}.names")
        return replace(self, columns=tuple(contents(table, self.names))).without(without)

    def without(self, names: Collection[str]) -> Self:
        return replace(self, columns=tuple(name for name in self.columns if name not in names))

    def wide(self, table: pd.DataFrame, *, time: str, dates: bool) -> pd.DataFrame:
        """One row for each key, which is the index. Repeated measurements in a long table are averaged."""
        require_columns(self.key, table.columns, setting=self.setting)
        table = table.reset_index(drop=True)
        # A long table repeats its keys and names a million times, so only the distinct ones are spelt.
        as_written = table.groupby(list(self.key), sort=False, dropna=False).ngroup()
        distinct = table.loc[as_written.drop_duplicates().index, list(self.key)]
        keys = keys_of(distinct, self.key, time=time, dates=dates, where=self.setting)
        codes = keys.groupby(list(self.key), sort=False).ngroup().to_numpy()[as_written]
        index = pd.MultiIndex.from_frame(keys.drop_duplicates())
        if self.names is None:
            require_columns(self.columns, table.columns, setting=self.setting)
            if len(index) < len(table):
                repeated = index[np.bincount(codes).argmax()]
                raise UserError(
                    f"{self.setting}: several rows have {some(self.key)} = {some(repeated)}. Keep one, or for a "
                    f"long table set {self.setting}.names and .values."
                )
            return table[list(self.columns)].set_axis(index)
        require_columns([self.names, str(self.values)], table.columns, setting=self.setting)
        named, names = pd.factorize(table[self.names], use_na_sentinel=False)
        column = pd.Index(self.columns, dtype="str").get_indexer(as_labels(pd.Series(names)))[named]
        if len(table) and self.columns and column.max() < 0:
            raise UserError(
                f"{self.setting}: '{self.names}' has none of the names seen in training: {some(self.columns)}."
            )
        values = as_numbers(table[self.values]).to_numpy(dtype=float, na_value=np.nan)
        usable = (column >= 0) & np.isfinite(values)
        cells, shape = (codes * len(self.columns) + column)[usable], (len(index), len(self.columns))
        totals, counts = (np.bincount(cells, each, shape[0] * shape[1]) for each in (values[usable], None))
        means = totals / np.where(counts, counts, np.nan)
        return pd.DataFrame(means.reshape(shape), index=index, columns=list(self.columns))
