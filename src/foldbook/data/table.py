"""A user's own file as a Dataset."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, some
from foldbook.core.settings import call_with, require_known
from foldbook.data.building import as_names, build_dataset
from foldbook.data.parsing.amounts import plain_unit
from foldbook.data.reading.described import DescribedTable
from foldbook.data.reading.files import ReadOptions, read_described
from foldbook.data.reading.frames import read_frame
from foldbook.data.roles.names import Naming, named_as_id, naming_of
from foldbook.data.roles.targets import holds_labels

STUDY_PREFIX = "study:"
_FOR_LOADERS = ("frame", "source", "reshape", "train_only", "horizon")
_ROLES = [name for name in inspect.signature(build_dataset).parameters if name not in _FOR_LOADERS]


def resolve_path(path: str | Path) -> Path:
    """A file's path; `study:cervical/x.csv` names a file of study data."""
    if str(path).startswith(STUDY_PREFIX):
        from foldbook.data.studies.catalogue import study_path

        return study_path(str(path).removeprefix(STUDY_PREFIX))
    return Path(str(path)).expanduser()


def read_options(settings: Mapping[str, Any] | None) -> ReadOptions:
    return call_with(ReadOptions, settings or {}, where="dataset.read")


def load_table(
    *,
    path: str | Path | Mapping[str, str] | None = None,
    read: Mapping[str, Any] | None = None,
    source_column: str = "source",
    name: str | None = None,
    **roles: Any,
) -> Dataset:
    """Read one file, or stack several given by name, with that name in `source_column`."""
    require_known(roles, [*_ROLES, *inspect.signature(load_table).parameters], where="dataset")
    if not path:
        raise UserError("Set dataset.path to your file, as in: dataset.path=my.csv dataset.target=outcome")
    options, reading = read_options(read), reading_keywords(roles)
    if not isinstance(path, Mapping):
        file = resolve_path(path)
        table = read_described(file, options, **reading)
        return _built(table, roles, name=name or file.stem)
    parts = {str(label): read_described(resolve_path(file), options, **reading) for label, file in path.items()}
    frame = _stacked(parts, source_column)
    return _built(_as_one(frame, list(parts.values())), roles, name=name or "table")


def load_frame(frame: pd.DataFrame, *, read: Mapping[str, Any] | None = None, **roles: Any) -> Dataset:
    """A DataFrame gives the same data set as its file would."""
    require_known(roles, _ROLES, where="dataset")
    table = read_frame(frame, read_options(read), **reading_keywords(roles))
    return _built(table, roles)


def _built(table: DescribedTable, roles: Mapping[str, Any], **more: str) -> Dataset:
    """A column of numbers with a unit is never taken for an id, even if its values count up."""
    taken = {
        name
        for setting in ("target", "event", "drop", "fold", "group", "weight", "site")
        for name in as_names(roles.get(setting))
    }
    measured = [
        name for name, reading in table.readings.items() if reading.unit and name not in (*taken, *table.written)
    ]
    keep = [*as_names(roles.get("keep")), *(name for name in measured if table.frame[name].is_unique)]
    return table.described(build_dataset(table.frame, **{**roles, **more, "keep": keep}))


def reading_keywords(roles: Mapping[str, Any]) -> dict[str, Any]:
    """What `read_described` and `read_frame` need to know of the columns' roles."""
    labels, targets = _Labels.of(roles), as_names(roles.get("target"))
    text = [*as_names(roles.get("text")), *as_names(roles.get("categories"))]
    measured = [name for name in targets if roles.get("task") and name not in labels.declared]
    weight = as_names(roles.get("weight"))
    numbers = {"quantities": [*measured, *as_names(roles.get("time")), *weight], "uncoded": weight}
    return {"text": text, "labels": labels, "targets": targets, "on_doubt": labels.on_doubt, **numbers}


@dataclass(frozen=True)
class _Labels:
    """Columns of labels or ids, and unused ones. They keep their spelling, and may mix words with numbers."""

    declared: Collection[str]
    quantities: Collection[str]

    @classmethod
    def of(cls, roles: Mapping[str, Any]) -> Self:
        timed = str(roles.get("event")).lower() not in ("none", "false", "auto")
        labelled = not timed and (
            holds_labels(roles.get("task")) or roles.get("positive") is not None or roles.get("order")
        )
        settings = [
            "drop",
            "group",
            "fold",
            "site",
            "categories",
            *(["target"] if labelled else ["event"] if timed else []),
        ]
        quantities = [
            name for setting in ("target", "start", "keep", "time", "weight") for name in as_names(roles.get(setting))
        ]
        return cls({name for setting in settings for name in as_names(roles.get(setting))}, quantities)

    def __contains__(self, column: str) -> bool:
        return column in self.declared or (column not in self.quantities and _named_as_label(column))

    def on_doubt(self, column: str, message: str) -> None:
        if column not in self.declared and not _named_as_label(column):
            raise UserError(message)


def _named_as_label(column: str) -> bool:
    return named_as_id(column) or naming_of(column) >= Naming.SUBJECT


def _stacked(parts: Mapping[str, DescribedTable], source_column: str) -> pd.DataFrame:
    first = next(iter(parts.values()))
    if source_column in first.frame:
        raise UserError(f"The files have a column '{source_column}'. Set dataset.source_column to a new name.")
    for label, part in parts.items():
        if differing := list(first.frame.columns.symmetric_difference(part.frame.columns)):
            raise UserError(
                f"dataset.path: the columns of '{label}' differ from the first file's in {some(differing)}."
            )
        for name, reading in part.readings.items():
            units = reading.unit, first.readings[name].unit
            if plain_unit(units[0]) != plain_unit(units[1]) and (all(units) or "%" in units):
                raise UserError(
                    f"dataset.path: '{name}' has the unit '{units[0]}' in '{label}', and '{units[1]}' in the first "
                    "file. Give it the same unit in every file."
                )
    return pd.concat([part.frame.assign(**{source_column: label}) for label, part in parts.items()], ignore_index=True)


def _as_one(frame: pd.DataFrame, parts: Sequence[DescribedTable]) -> DescribedTable:
    """New rows are read as the first file was, with the missing-value codes of all."""
    readings = {}
    for name, reading in parts[0].readings.items():
        codes = dict.fromkeys(code for part in parts for code in part.readings[name].missing)
        span = (float(frame[name].min()), float(frame[name].max())) if frame[name].dtype.kind in "iuf" else None
        readings[name] = replace(reading, missing=tuple(codes), span=span)
    notes = dict.fromkeys(note for part in parts for note in part.all_notes)
    return DescribedTable(frame, readings, tuple(notes), outline=parts[0].outline)
