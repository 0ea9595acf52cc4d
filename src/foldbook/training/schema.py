"""What a predictor expects of raw rows, and how they become modelling rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from foldbook.core.dataset import Dataset, Reshape, Roles
from foldbook.core.errors import UserError, did_you_mean, some
from foldbook.core.task import Task
from foldbook.data.cells import as_dates, as_numbers
from foldbook.data.frames import with_plain_names
from foldbook.data.labels import as_labels
from foldbook.features.protocols import Derivation
from foldbook.features.spec import with_derived


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns of the training rows, and the steps that came before their encoding.

    Attributes:
        needed: The columns that rows must have, after reshaping and before derivations.
        numbers, dates, labels: The columns that had these types in training.
        levels: The labels that the model has seen, for each of its categories.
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

    @classmethod
    def of(cls, data: Dataset, derivations: Sequence[Derivation], used: Sequence[str]) -> Self:
        roles, derived = data.roles, set(data.derived or ())
        ordering = [roles.group, roles.time] if derivations else []
        needed = [name for name in dict.fromkeys([*used, *ordering]) if name and name not in derived]
        # Derivations may read any column, the earlier targets included.
        read = set(data.frame.columns) - derived - set(roles.ids) if derivations else set(needed)
        types = {name: dtype for name, dtype in data.frame.dtypes.items() if name in read}
        labels = {name for name in types if roles.features.get(name) == "category" or name == roles.group}
        labels = {name for name in labels if types[name] == "str"}
        numbers = {name for name, dtype in types.items() if dtype.kind in "iuf"}
        dates = {name for name, dtype in types.items() if dtype.kind == "M"}
        levels = {name: data.frame[name].unique() for name in needed if name in labels and name != roles.group}
        kinds = frozenset(numbers), frozenset(dates), frozenset(labels)
        return cls(data.task, roles, data.reshape, derivations, needed, *kinds, levels)

    @property
    def by_row(self) -> bool:
        """Whether each row can be predicted without the others, and so in batches."""
        return self.reshape is None and not self.derivations

    @property
    def carried(self) -> list[str]:
        """The columns that say which row a prediction is for."""
        return [name for name in dict.fromkeys([*self.roles.ids, self.roles.group, self.roles.time]) if name]

    def modelling_rows(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """The index of the result holds positions in `rows`."""
        source = frame = with_plain_names(rows)
        if self.reshape is not None:
            source, frame = self.reshape(source, tables)
        elif tables:
            raise UserError(f"This model takes one table, so it has no use for {some(tables)}.")
        self._require_columns(frame.columns)
        typed = self._typed(frame)
        source = typed if source is frame else self._typed(source) if self.derivations else source
        return with_derived(self.derivations, typed, source, self.task, self.roles)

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
        if not changed:
            return frame
        return pd.concat([frame.drop(columns=list(changed)), pd.DataFrame(changed, index=frame.index)], axis=1)
