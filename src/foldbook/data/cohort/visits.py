"""From visits and side tables to one row for each visit and horizon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, did_you_mean
from foldbook.core.task import Task
from foldbook.data.cells import as_numbers
from foldbook.data.cohort.landmarks import landmarks
from foldbook.data.cohort.side_tables import SideTable, keys_of, marker, measurement, not_passed
from foldbook.data.cohort.timeline import Timeline, at, clock
from foldbook.data.labels import as_labels
from foldbook.data.roles.units import codes_of
from foldbook.data.series.naive import NaiveForecast

HORIZON = "horizon"


@dataclass(frozen=True)
class Visits:
    """The `Reshape` of a cohort.

    Its source table has the visits, then the samples that were taken between visits. Dated tables stay there,
    for the blocks that look back from a forecast's origin. The columns of other tables are ordinary features.

    Attributes:
        dates: Whether `time` holds dates, in which case horizons and tolerance are days.
        horizons: Empty where each visit is one row, as a landmark for the time to an event.
        tolerance: How far the visit predicted may lie from its horizon: one for all horizons, or one for each.
        submission: The templates for `as_submission`.
    """

    group: str
    time: str
    dates: bool
    targets: tuple[str, ...]
    horizons: tuple[float, ...]
    tolerance: float | tuple[float, ...]
    tables: tuple[SideTable, ...] = ()
    submission: Mapping[str, str] | None = None

    @property
    def methods(self) -> str | None:
        """A sentence for a paper."""
        if not any(self.horizons):
            return None
        unit = "days" if self.dates else f"units of '{self.time}'"
        within = f", taken from the nearest visit within {self.tolerances}" if np.any(self.tolerance) else ""
        horizons = ", ".join(f"{each:g}" for each in self.horizons)
        return f"From each visit, we predicted the value {horizons} {unit} ahead{within}."

    @property
    def within(self) -> dict[float, float]:
        """The tolerance of each horizon."""
        return dict(zip(self.horizons, np.resize(self.tolerance, len(self.horizons)).tolist(), strict=True))

    @property
    def tolerances(self) -> str:
        """In words, for the horizons in their order."""
        each = list(self.within.values())
        return ", ".join(f"{one:g}" for one in (each if len(set(each)) > 1 else each[:1]))

    def __call__(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
        visits, source = self.join(rows, tables)
        return source, self.expand(visits)[0] if self.horizons else visits

    def with_outcomes(self, frame: pd.DataFrame, task: Task) -> pd.DataFrame:
        """For a validation. Rows at a horizon have their outcomes already; a landmark takes its subject's."""
        if self.horizons:
            return frame[frame[list(self.targets)].notna().any(axis=1)]
        target, event = task.columns
        return landmarks(frame, self.keys(frame), target=target, event=event)

    def keys(self, rows: pd.DataFrame, names: Sequence[str] = (), *, where: str = "The visits") -> pd.DataFrame:
        return keys_of(rows, names or (self.group, self.time), time=self.time, dates=self.dates, where=where)

    def join(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The visits with the undated tables' columns, and the source table."""
        known = [side.name for side in self.tables]
        for name in tables:
            if name not in known:
                hint = did_you_mean(name, known) if known else "It takes the visits alone."
                raise UserError(f"This model has no table '{name}'. {hint}")
        keys = self.keys(rows)
        visits = rows if not self.dates else rows.assign(**{self.time: keys[self.time]})
        dated = {}
        for side in self.tables:
            given = side.name in tables and bool(side.columns)
            wide = side.wide(tables[side.name], time=self.time, dates=self.dates) if given else None
            if side.dated:
                dated[side] = wide
            elif wide is not None:
                matched = wide.reindex(pd.MultiIndex.from_frame(self.keys(visits, side.key)))
                visits = pd.concat(
                    [visits.drop(columns=wide.columns, errors="ignore"), matched.set_axis(visits.index)], axis=1
                )
            elif not set(side.columns) <= set(visits.columns):
                raise not_passed(side.name)
        return visits, self._source(visits.assign(**keys), dated)

    def _source(self, visits: pd.DataFrame, dated: Mapping[SideTable, pd.DataFrame | None]) -> pd.DataFrame:
        moments = pd.MultiIndex.from_frame(visits[[self.group, self.time]])
        for wide in dated.values():
            if wide is not None:
                known = wide.index.get_level_values(0).isin(visits[self.group].unique())
                moments = moments.append(wide.index[known & ~wide.index.isin(moments)])
        between = moments[len(visits) :].to_frame(index=False)
        parts = [pd.concat([visits, between], ignore_index=True) if len(between) else visits.reset_index(drop=True)]
        markers = {marker(None): (np.arange(len(moments)) < len(visits)).astype(float)}
        for side, wide in dated.items():
            columns = [measurement(side.name, name) for name in side.columns]
            if wide is None:
                # A table that was not passed is unknown, which differs from having no samples.
                markers[marker(side.name)] = np.full(len(moments), np.nan if columns else 0.0)
                parts.append(pd.DataFrame(np.nan, index=parts[0].index, columns=columns))
            else:
                markers[marker(side.name)] = moments.isin(wide.index).astype(float)
                parts.append(wide.reindex(moments).set_axis(columns, axis=1).reset_index(drop=True))
        return pd.concat([*parts, pd.DataFrame(markers)], axis=1)

    def _moments(self, visits: pd.DataFrame) -> tuple[Ints, Floats]:
        keys = self.keys(visits)
        return codes_of(keys[self.group]), clock(keys[self.time])

    def with_targets(self, visits: pd.DataFrame) -> Timeline:
        """The visits at which any target was recorded."""
        recorded = visits.reindex(columns=list(self.targets)).notna().any(axis=1)
        return Timeline.of(*self._moments(visits), recorded.to_numpy()).distinct()

    def naive_forecasts(self, data: Dataset) -> list[NaiveForecast]:
        """Each target's last value up to the origin; at horizon 0 the origin is what is predicted, so before it."""
        (subjects, times), origins = self._moments(data.source), data.frame.index.to_numpy()
        columns = []
        # A file to validate on may lack some of the targets.
        for _, cells in data.source.reindex(columns=list(self.targets)).items():
            values = as_numbers(cells) if data.task.target_kind == "number" else as_labels(cells).rank(method="dense")
            events = Timeline.of(subjects, times, np.isfinite(values).to_numpy())
            latest = events.latest(subjects[origins], times[origins], inclusive=data.frame[HORIZON].to_numpy() > 0)
            columns.append(at(values.to_numpy()[events.rows], latest))
        last = np.column_stack(columns)
        return [NaiveForecast("last_value", "each subject's last known value", lambda rows, train: last[rows])]

    def expand(self, visits: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        """Each visit once for each horizon, with the targets of the visit then; and whether there was one."""
        (subjects, times), scored = self._moments(visits), self.with_targets(visits)
        outcomes = visits.reindex(columns=list(self.targets)).reset_index(drop=True)
        origins = np.repeat(np.arange(len(visits)), len(self.horizons))
        horizons = np.tile(self.horizons, len(visits))
        within = np.resize(self.tolerance, len(horizons))
        later = scored.nearest(subjects[origins], times[origins] + horizons, within=within, after=times[origins])
        rows = np.where(horizons == 0, origins, np.nan_to_num(at(scored.rows, later), nan=-1)).astype(int)
        columns = {name: values.array for name, values in outcomes.reindex(rows).items()}
        return visits.iloc[origins].assign(**columns, **{HORIZON: horizons}), rows >= 0
