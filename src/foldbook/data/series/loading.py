"""`dataset=series`: one or several files of dated values, as one row for each series and date."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, require_columns, some
from foldbook.core.findings import Finding
from foldbook.core.reading import LOCAL, Reading
from foldbook.core.settings import require_choice
from foldbook.data.building import Names, as_names, build_dataset
from foldbook.data.cells import as_numbers
from foldbook.data.labels import as_labels
from foldbook.data.parsing.zones import to_utc
from foldbook.data.reading.described import DescribedTable
from foldbook.data.reading.files import read_described
from foldbook.data.roles import AUTO
from foldbook.data.series import periods
from foldbook.data.series.dates import Dating, date_and_hour, find_date_columns
from foldbook.data.series.keys import find_keys, series_codes
from foldbook.data.series.merging import RULES, disagreement, merge_sources
from foldbook.data.table import read_options, resolve_path


def load_series(
    *,
    path: str | Path | Mapping[str, str] | None = None,
    target: Names = None,
    time: Names = None,
    series: Names = AUTO,
    unit: str | None = None,
    timezone: str | None = None,
    keep: Names = None,
    overlap: str = "last",
    resample: str | None = None,
    aggregate: str = "mean",
    read: Mapping[str, Any] | None = None,
    name: str | None = None,
) -> Dataset:
    """See conf/dataset/series.yaml for the options."""
    if not path or not as_names(target):
        raise UserError("Name the file and its column to forecast: dataset.path=my.csv dataset.target=sales")
    files = path if isinstance(path, Mapping) else {Path(str(path)).stem: path}
    targets, known = as_names(target), as_names(keep)
    keys = None if series == AUTO else [] if str(series).lower() == "none" else as_names(series)
    found = keys is None
    sources, tables, datings, unused = {}, [], [], set()
    for label, file in files.items():
        used = [*known, *as_names(time)]
        tables.append(_read(resolve_path(file), read, targets, used, keys or [], dated=bool(as_names(time))))
        frame = tables[-1].frame
        require_columns(targets, frame.columns, setting="dataset.target")
        require_columns(known, frame.columns, setting="dataset.keep")
        columns = as_names(time) or find_date_columns(frame)
        if len(columns) == 1 and (hourly := date_and_hour(frame.drop(columns=targets)))[:1] == columns and not resample:
            columns = hourly
        dating = Dating.of(frame, columns, unit, _zone(timezone, tables[-1].readings.get(columns[0])))
        if dating.name in (*targets, *known):
            raise UserError(f"'{dating.name}' is the date, so leave it out of dataset.target and dataset.keep.")
        datings.append(dating)
        dates = dating.dates(frame).rename(datings[0].name)
        if keys is None:
            keys = [] if resample else find_keys(frame.drop(columns=[*targets, *columns]), dates)
        require_columns(keys, frame.columns, setting="dataset.series")
        if clashes := [key for key in keys if key in (*targets, *columns)]:
            raise UserError(f"dataset.series: {some(clashes)} is the target or the date. Name the series' labels.")
        unused |= set(frame.columns) - {*targets, *known, *keys, *columns}
        values = frame[[name for name in known if name not in keys]]
        values = values.assign(**{column: as_numbers(frame[column]) for column in targets})
        values = values.set_index([*(as_labels(frame[key]) for key in keys), dates])
        if resample is not None:
            values = _resampled(values, keys, resample, aggregate)
        _require_single(values.index, str(label))
        sources[str(label)] = values

    require_choice(overlap, RULES, setting="dataset.overlap")
    keys = keys or []
    # One file keeps its order, so that the rows of predictions.csv are the file's.
    table = (merge_sources(sources, rule=overlap) if len(sources) > 1 else values).reset_index()
    period, at_end = (resample, False) if resample else periods.period_of(table[datings[0].name])
    data = build_dataset(
        table,
        target=targets,
        task="regression",
        event=None,
        group=None,
        time=datings[0].name,
        smiles=None,
        keep=known,
        categories=keys,
        name=name or (next(iter(sources)) if len(sources) == 1 else "series"),
        reshape=replace(datings[0], period=period, at_end=at_end, timed=period in (None, "hour")),
    )
    readings = _for_new_rows(tables[0].readings, datings[0])
    data = replace(tables[0], readings=readings, notes=tuple(note for each in tables for note in each.notes)).described(
        data
    )
    roles = replace(data.roles, keys=tuple(keys), series=keys[0] if len(keys) == 1 else None)
    dates = table[datings[0].name]
    notes = [f"The dates run from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}."]
    if datings[0].with_hour:
        notes.append(f"The time is the date in '{datings[0].name}' plus the hour in '{datings[0].columns[1]}'.")
    if keys:
        count, undo = series_codes(table, keys).max() + 1, " To override this, set dataset.series." * found
        notes.append(f"There are {count:,} series, told apart by {some(keys)}.{undo}")
    if unused:
        notes.append(
            f"Only the date is known ahead, so these are not features: {some(sorted(unused))}. "
            "List any that are known ahead in dataset.keep."
        )
    if resample is not None:
        partial = " A period that lacks some of its values is left out." if aggregate == "sum" else ""
        notes.append(f"Each row is the {aggregate} of one {resample} (dataset.aggregate).{partial}")
    findings = [_overlap_finding(pair, overlap) for pair in disagreement(sources).itertuples()]
    return replace(data, roles=roles, notes=(*notes, *data.notes), findings=(*findings, *data.findings))


def _resampled(values: pd.DataFrame, keys: list[str], period: str, how: str) -> pd.DataFrame:
    if not keys:
        return periods.resample(values, period, how=how)
    by_series = values.groupby(level=keys, dropna=False)
    return by_series.apply(lambda own: periods.resample(own.droplevel(keys), period, how=how))


def _zone(timezone: str | None, reading: Reading | None) -> str | None:
    """Days and weekdays are local, so times that were written with an offset go back to it."""
    written = None if reading is None else reading.zone
    if written == LOCAL:
        return None
    if timezone or written is None or "/" in written:
        return timezone or written
    # An abbreviation such as EST stands for one offset.
    local = np.array(["2000-01-01"], dtype="datetime64[m]")
    minutes = int((local - to_utc(local, None, written)).astype(int)[0])
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}" if minutes else None


def _for_new_rows(readings: Mapping[str, Reading], dating: Dating) -> dict[str, Reading]:
    """`Dating` itself reads a time that is in numbers, as new rows may give dates instead."""
    kept = {name: each for name, each in readings.items() if name not in dating.columns or each.kind == "date"}
    # An offset changes with the season, and so a new time without one is taken to be in the named zone.
    if (own := kept.get(dating.name)) and own.zone not in (None, LOCAL, "Z", "UTC", "+00:00") and dating.timezone:
        kept[dating.name] = replace(own, zone=dating.timezone)
    return kept


def _read(
    file: Path, read: Mapping[str, Any] | None, targets: list[str], used: list[str], keys: list[str], *, dated: bool
) -> DescribedTable:
    """A doubtful column matters if it is used, or if it may be the date that is yet to be found."""

    def refuse_if_used(column: str, message: str) -> None:
        if column in (*targets, *used) or not dated:
            raise UserError(message)

    return read_described(file, read_options(read), on_doubt=refuse_if_used, targets=targets, text=keys)


def _require_single(dates: pd.Index, label: str) -> None:
    if not dates.is_unique:
        repeated = dates[dates.duplicated()].get_level_values(-1).unique()
        raise UserError(
            f"'{label}' has several rows for one date: {some(repeated.astype(str), most=3)}. To combine "
            "them, set dataset.resample=day (or hour, week, month) and dataset.aggregate=sum or mean. If they "
            "belong to several series, name the columns that tell these apart, as in dataset.series=[shop,product]."
        )


def _overlap_finding(pair: Any, rule: str) -> Finding:
    shared = (
        f"'{pair.earlier}' and '{pair.later}' share {pair.dates:,} dates ({pair.start:%Y-%m-%d} to {pair.end:%Y-%m-%d})"
    )
    if not pair.differing:
        return Finding("sources_overlap", f"{shared} and agree on '{pair.column}'.", (pair.column,))
    message = (
        f"{shared} and differ in '{pair.column}' on {pair.differing:,}: '{pair.later}' is "
        f"{'higher' if pair.mean > 0 else 'lower'} by {abs(pair.mean):.5g} on average (sd {pair.sd:.4g}). "
        f"There {RULES[rule]}; change that with dataset.overlap."
    )
    return Finding("sources_disagree", message, (pair.column,))
