"""A cohort's visits and side tables as a Dataset."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, require_columns, some
from foldbook.data.building import Names, as_names, build_dataset, left_out_notes, optional_column
from foldbook.data.cohort.hindsight import hindsight_columns
from foldbook.data.cohort.joins import TableSettings, side_tables, unmatched_rows
from foldbook.data.cohort.landmarks import landmarks
from foldbook.data.cohort.side_tables import are_dates, contents
from foldbook.data.cohort.spacing import read_horizons, require_every_horizon, tolerance_notes, with_tolerance
from foldbook.data.cohort.submission import check_templates
from foldbook.data.cohort.visits import HORIZON, Visits
from foldbook.data.roles import AUTO, Declared, find_row_ids, subject_column
from foldbook.data.roles.kinds import kinds_of


def build_cohort(
    visits: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame] | None = None,
    *,
    layouts: Mapping[str, TableSettings] | None = None,
    extra: pd.DataFrame | None = None,
    target: Names = None,
    group: str | None = AUTO,
    time: str | None = None,
    event: str | None = AUTO,
    horizons: float | Sequence[float] = 0,
    tolerance: float | Sequence[float] | str = AUTO,
    drop: Names = None,
    keep: Names = None,
    missing_targets: float | None = None,
    submission: Mapping[str, str] | None = None,
    name: str = "cohort",
    simulated: bool = False,
    **roles: Any,
) -> Dataset:
    """One row for each visit and horizon at which the subject was seen again.

    Args:
        layouts: For a table of the same name, its key and long form. One without a table counts as empty.
        event: With it, the target is the time when follow-up ended, and each visit before that is one row.
        extra: Visits that are learned from and never scored.
        tolerance: How far the visit that is predicted may lie from the origin plus the horizon; one number,
            one for each horizon, or auto to judge it from the spacing of the visits.
        missing_targets: A value for the scores that a visit lacks, only to repeat a published protocol.
    """
    visits, tables = visits.reset_index(drop=True), tables or {}
    targets, dropped, kept = as_names(target), as_names(drop), as_names(keep)
    group, time, notes = _roles(visits, targets, group, time)
    dates = are_dates(visits[time])
    within = read_horizons(horizons, tolerance)
    ahead = tuple(within)
    timed = event != AUTO and optional_column(event, visits) is not None
    if timed:
        _require_landmarks(
            visits,
            targets,
            str(event),
            tolerance=any(within.values()) or None,
            missing_targets=missing_targets,
            submission=submission,
        )
    reshape = Visits(group, time, dates, tuple(targets), () if timed else ahead, 0, (), submission)
    if not timed:
        reshape = with_tolerance(reshape, visits, within)
    rows = visits if extra is None else _stacked(visits, extra, reshape)
    layouts = dict.fromkeys(tables, TableSettings()) | dict(layouts or {})
    # Once a row is repeated for each horizon or visit, its id no longer looks like one.
    exempt = {*targets, group, time, *kept, *as_names(roles.get("categories")), *as_names(roles.get("weight"))}
    ids = _row_ids(visits, exempt)
    wide = [table for each, table in tables.items() if layouts[each].names is None]
    side_ids = [column for table in wide for column in _row_ids(table, {*exempt, *visits.columns})]
    sides = side_tables(layouts, tables, rows, reshape, dropped=[*dropped, *side_ids], kept=kept)
    reshape = replace(reshape, tables=sides)
    if submission is not None:
        check_templates(submission)

    joined, source = reshape.join(rows, tables)
    if HORIZON in joined:
        raise UserError(f"The column '{HORIZON}' has the name of the one that is added. Rename it.")
    own = joined[: len(visits)]
    outcomes = [*targets, *[str(event)] * timed]
    later = hindsight_columns(own.drop(columns=ids), reshape.keys(own), outcomes=outcomes, statuses=not timed)
    placed = {*kept, *dropped, *(name for each in ("fold", "weight", "site") for name in as_names(roles.get(each)))}
    later = {name: why for name, why in later.items() if name not in placed}
    for setting in ("text", "categories"):
        roles[setting] = [name for name in as_names(roles.get(setting)) if name not in later]
    # New rows need not hold what is no feature.
    reshape = replace(reshape, tables=tuple(side if side.dated else side.without(later) for side in sides))
    # Each file supplies its own outcomes, so the scored rows are the same with and without the extra ones.
    parts = [part for part in (joined[: len(visits)], joined[len(visits) :]) if len(part)]
    if timed:
        frame = pd.concat(landmarks(part, reshape.keys(part), target=targets[0], event=str(event)) for part in parts)
        roles |= {"start": time, "horizons": None if ahead == (0,) else ahead}
    else:
        frame = pd.concat(expanded[seen] for expanded, seen in map(reshape.expand, parts))
    require_every_horizon(frame[frame.index < len(visits)], reshape, visits)
    if missing_targets is not None:
        if type(missing_targets) not in (int, float):
            raise UserError(f"dataset.missing_targets must be a number, not {missing_targets!r}.")
        frame = frame.fillna(dict.fromkeys(targets, missing_targets))
        notes.append(f"Missing targets are filled with {missing_targets}, so the score includes invented values.")
    brought = ([*table.columns, *contents(table, layouts[each].names)] for each, table in tables.items())
    elsewhere = set[str]().union(*brought).difference(frame.columns)
    data = build_dataset(
        frame,
        target=targets,
        group=group,
        time=time,
        event=event,
        horizon=None if timed else HORIZON,
        smiles=None,
        drop=[*ids, *later, *(column for column in dropped if column not in elsewhere)],
        keep=[column for column in kept if column not in elsewhere],
        name=name,
        simulated=simulated,
        source=source,
        reshape=reshape,
        train_only=frame.index.to_numpy() >= len(visits),
        **roles,
    )
    absent = [each for each in layouts if each not in tables]
    notes += _summary(data, len(visits), reshape, as_names([*ids, *side_ids]), absent=absent)
    notes += tolerance_notes(reshape, visits, chosen=tolerance == AUTO) + left_out_notes(later)
    notes += _baseline_notes(data, own)
    findings = unmatched_rows(reshape, rows, tables)
    data = replace(data, roles=replace(data.roles, ids=tuple(dict.fromkeys([*ids, *data.roles.ids]))))
    data = replace(data, task=data.task.floored(data.y), hindsight=(*data.hindsight, *later))
    return replace(data, notes=(*notes, *data.notes), findings=(*data.findings, *findings))


def _roles(
    visits: pd.DataFrame, targets: Sequence[str], group: str | None, time: str | None
) -> tuple[str, str, list[str]]:
    notes = []
    if not targets or time in (None, AUTO):
        setting = "time to the column that dates each visit" if targets else "target to the column to predict"
        raise UserError(f"Set dataset.{setting}: {some(visits.columns, most=20)}.")
    Declared(targets, group, str(time)).check(visits.columns)
    if group == AUTO and (group := subject_column(visits, visits.columns.difference([*targets, time]))):
        notes.append(f"'{group}' is taken to name the subjects. To override this, set dataset.group.")
    if group in (None, time):
        raise UserError(f"Set dataset.group to the column that names each subject: {some(visits.columns, most=20)}.")
    return str(group), str(time), notes


def _require_landmarks(visits: pd.DataFrame, targets: Sequence[str], event: str, **unused: object) -> None:
    require_columns([event], visits.columns, setting="dataset.event")
    if len(targets) > 1:
        raise UserError("With dataset.event, dataset.target is one column: the time when follow-up ended.")
    if given := [name for name, value in unused.items() if value is not None]:
        raise UserError(f"dataset.{given[0]} has no effect on the time to an event. Leave it out.")


def _row_ids(table: pd.DataFrame, exempt: Collection[str]) -> list[str]:
    kinds = kinds_of(table[[column for column in table.columns if column not in exempt]])
    return [column for column in find_row_ids(table, kinds) if kinds[column] != "text"]


def _stacked(visits: pd.DataFrame, extra: pd.DataFrame, reshape: Visits) -> pd.DataFrame:
    reshape.keys(extra, where="dataset.train_only")
    if extra.columns.intersection(reshape.targets).empty:
        require_columns(reshape.targets, extra.columns, setting="dataset.train_only")
    return pd.concat([visits, extra[extra.columns.intersection(visits.columns)]], ignore_index=True)


def _baseline_notes(data: Dataset, visits: pd.DataFrame) -> list[str]:
    """No data can tell every late entry from a baseline feature, so the user is shown which ones were trusted."""
    features = visits.columns.intersection(list(data.roles.features)).difference([data.roles.group], sort=False)
    some_visits = visits.head(5000)
    fixed = some_visits[features[:200]].groupby(some_visits[data.roles.group]).nunique().max() <= 1
    if not fixed.any() or not data.repeats_subjects:
        return []
    names = some(fixed.index[fixed], most=12)
    return [
        f"These have one value for each subject, and are taken as known from the start: {names}. "
        "If one was filled in later, list it in dataset.drop."
    ]


def _summary(data: Dataset, visits: int, reshape: Visits, ids: Sequence[str], *, absent: Sequence[str]) -> list[str]:
    scored = data.frame.index[~data.train_only]
    note = f"{visits:,} visits at horizons {some(reshape.horizons, most=12)} give {len(scored):,} rows with an outcome"
    if not reshape.horizons:
        note = f"{len(scored):,} of {visits:,} visits come before a known end of follow-up, and each is a landmark"
    elif unused := visits - scored.nunique():
        note += f"; {unused:,} visits have none"
    if data.train_only.any():
        note += f"; {data.train_only.sum():,} more rows are for training only"
    notes = [note + ".", *(f"The optional table '{name}' is absent, so the run goes without it." for name in absent)]
    return notes + ([f"Row ids are not features: {some(ids)}. To use one, list it in dataset.keep."] if ids else [])
