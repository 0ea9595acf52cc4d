"""Blocks of what was recorded at a subject's earlier visits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset, Roles
from foldbook.core.errors import UserError, require_columns, some
from foldbook.core.task import Task
from foldbook.data.cells import as_numbers
from foldbook.data.cohort.timeline import Timeline, at
from foldbook.data.labels import as_labels
from foldbook.features.visits.measurements import logged
from foldbook.features.visits.origins import Origins
from foldbook.features.visits.schedule import require_numbers


def last_of(target: str) -> str:
    return f"{target} last"


def _carried(values: pd.Series, events: Timeline, places: Ints) -> pd.Series:
    typed = values if values.dtype.kind in "iufM" else as_labels(values)
    return typed.iloc[events.rows].reset_index(drop=True).reindex(places).reset_index(drop=True)


def _slopes(scores: Floats, events: Timeline) -> Floats:
    """Up to each event: the recent changes over the time that they took. It is 0 at a subject's first."""
    if not len(scores):
        return scores
    steps = pd.DataFrame({"score": scores, "time": events.times}).groupby(events.subjects).diff()
    recent = steps.groupby(events.subjects).ewm(halflife=2).mean()
    return np.asarray((recent["score"] / recent["time"].where(recent["time"] > 0)).fillna(0))


@dataclass(frozen=True)
class LastKnown:
    """The latest recorded value of each of these columns up to the origin, such as the medication state."""

    columns: Sequence[str]

    def __call__(self, frame: pd.DataFrame, source: pd.DataFrame, task: Task, roles: Roles) -> pd.DataFrame:
        names = [self.columns] if isinstance(self.columns, str) else self.columns
        require_columns(names, source.columns, setting="features: last known columns")
        if targets := [name for name in names if name in task.columns]:
            raise UserError(
                f"{some(targets)} is a target, which the origin's visit would give away. Use features=history."
            )
        origins = Origins.of(frame, source, roles)
        columns = {}
        for name in names:
            events = origins.timeline(source[name].notna().to_numpy())
            latest = origins.latest(events)
            columns[f"{name} last known"] = _carried(source[name], events, latest)
            columns[f"{name} time since known"] = origins.times - at(events.times, latest)
        return pd.DataFrame(columns)


@dataclass(frozen=True)
class History:
    """Each target at the visits before the one predicted and no later than the origin.

    Attributes:
        half_lives: For each, a mean in which a score's weight halves after that many visits.
        log: Take those means on the log scale, which suits a relative error such as SMAPE.
        trend: Also give the number of values, and the change that their recent slope leads to.
        optional: Give nothing, and no error, for an outcome that comes only once.
    """

    half_lives: Sequence[float] = (1, 3)
    log: bool = False
    trend: bool = False
    optional: bool = False
    holds_targets: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require_numbers(self.half_lives, setting="history's `half_lives`", above=0)

    def __call__(self, frame: pd.DataFrame, source: pd.DataFrame, task: Task, roles: Roles) -> pd.DataFrame:
        if not task.recurs and self.optional:
            return pd.DataFrame(index=range(len(frame)))
        if not task.recurs:
            raise UserError(f"A {task.kind} task has no earlier values of its target. Use features=visits.")
        if absent := [name for name in task.targets if name not in source]:
            raise UserError(
                f"This model uses earlier values of {some(absent)}. Give one row for each visit so far, with those "
                "columns, empty where unknown. If they will never be known, train with features=visits."
            )
        origins = Origins.of(frame, source, roles)
        columns, labelled = {}, task.target_kind == "category"
        for target in task.targets:
            values = as_labels(source[target]) if labelled else as_numbers(source[target]).astype(float)
            events = origins.timeline((values.notna() if labelled else np.isfinite(values)).to_numpy())
            # At horizon 0 the origin is the visit predicted.
            latest = events.latest(origins.subjects, origins.times, inclusive=origins.horizons > 0)
            columns[last_of(target)] = _carried(values, events, latest)
            columns[f"{target} time since last"] = origins.times + origins.horizons - at(events.times, latest)
            for half_life in () if labelled else self.half_lives:
                means = self._means(values.to_numpy()[events.rows], events, half_life)
                columns[f"{target} mean (half-life {half_life:g})"] = at(means, latest)
            if self.trend:
                counts = pd.Series(events.subjects).groupby(events.subjects).cumcount().to_numpy() + 1
                columns[f"{target} values so far"] = np.nan_to_num(at(counts, latest))
            if self.trend and not labelled:
                slopes = at(_slopes(values.to_numpy()[events.rows], events), latest)
                columns[f"{target} trend"] = slopes * columns[f"{target} time since last"]
        return pd.DataFrame(columns)

    def _means(self, scores: Floats, events: Timeline, half_life: float) -> Floats:
        if not len(scores):
            return scores
        by_subject = pd.Series(logged(scores) if self.log else scores).groupby(events.subjects)
        return np.asarray(by_subject.ewm(halflife=half_life).mean())


class ChangeFromLast:
    """Learn the change from `History`'s last value, so that trees can follow any level."""

    wording = "the target's change from its last known value"

    def fit_transform(self, data: Dataset) -> Floats:
        self.columns = [last_of(target) for target in data.task.targets]
        if self.columns[0] not in data.frame:
            raise UserError("features.target models the change from the last value, so it needs the history block.")
        self.typical = data.frame[list(data.task.targets)].mean().to_numpy(dtype=float)
        return np.asarray(data.y - self._levels(data.frame))

    def inverse(self, frame: pd.DataFrame, predictions: Floats) -> Floats:
        return predictions + self._levels(frame)

    def _levels(self, frame: pd.DataFrame) -> Floats:
        last = frame[self.columns].to_numpy(dtype=float, na_value=np.nan)
        return np.asarray(np.where(np.isnan(last), self.typical, last))
