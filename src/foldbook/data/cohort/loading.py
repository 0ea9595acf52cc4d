"""Reading the files of a cohort."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.settings import call_with, require_known, require_mapping
from foldbook.data.building import as_names
from foldbook.data.cohort.building import build_cohort
from foldbook.data.cohort.joins import TableSettings
from foldbook.data.reading.described import DescribedTable
from foldbook.data.reading.files import read_described
from foldbook.data.table import read_options, reading_keywords, resolve_path

SIMULATED = "SIMULATED.txt"
"""A file of this name beside the visits labels the cohort as simulated."""
_ROLES = ("task", "positive", "order", "censored", "fold", "weight", "site", "text", "categories")


Reader = Callable[[TableSettings, Mapping[str, Any]], DescribedTable | None]
"""Gives a table of the cohort that has these settings; None for an optional one that is absent."""


def reading_of(cohort: Mapping[str, Any], *, values: str | None = None) -> dict[str, Any]:
    """Keywords for the reader of one of a cohort's files. A long table is read for its times and `values` alone."""
    refuse = reading_keywords(cohort)["on_doubt"]

    def on_doubt(column: str, message: str) -> None:
        if values is None or column in (values, cohort.get("time")):
            refuse(column, message)

    return {"text": [*as_names(cohort.get("text")), *as_names(cohort.get("drop"))], "on_doubt": on_doubt}


def read_file(settings: TableSettings, cohort: Mapping[str, Any]) -> DescribedTable | None:
    try:
        file = resolve_path(str(settings.path))
    except UserError:
        if settings.optional:
            return None
        raise
    if settings.optional and not file.exists():
        return None
    keywords = reading_keywords(cohort) | reading_of(cohort, values=settings.values)
    return read_described(file, read_options(settings.read), **keywords)


def load_cohort(**settings: Any) -> Dataset:
    """The loader of `dataset=cohort`."""
    data = read_cohort(read_file, **settings)
    return replace(data, simulated=True) if resolve_path(settings["path"]).with_name(SIMULATED).exists() else data


def read_cohort(
    reader: Reader,
    /,
    *,
    path: str | PurePath | None = None,
    tables: Mapping[str, Mapping[str, Any] | None] | None = None,
    train_only: str | None = None,
    read: Mapping[str, Any] | None = None,
    **options: Any,
) -> Dataset:
    """Read the visits, the side tables and the visits for training only. See `build_cohort` for the rest."""
    own = [*inspect.signature(read_cohort).parameters, *inspect.signature(build_cohort).parameters, *_ROLES]
    require_known(
        options,
        [name for name in own if name not in ("reader", "visits", "extra", "layouts", "options", "roles")],
        where="dataset",
    )
    if not isinstance(path, str | PurePath):
        raise UserError("Set dataset.path to the one file of visits, with dataset.target, .group and .time.")
    require_mapping(tables or {}, setting="dataset.tables")
    layouts = {
        str(name): call_with(TableSettings, settings, where=f"dataset.tables.{name}")
        for name, settings in (tables or {}).items()
        if settings is not None
    }
    if unplaced := [name for name, layout in layouts.items() if layout.path is None]:
        raise UserError(f"Set dataset.tables.{unplaced[0]}.path to that table's file.")
    visits = reader(TableSettings(str(path), read=read), options)
    extra = None if train_only is None else reader(TableSettings(train_only, read=read), options)
    untargeted = options | {"target": None}
    sides = {name: table for name, layout in layouts.items() if (table := reader(layout, untargeted)) is not None}
    options["name"] = options.get("name") or PurePath(path).stem
    assert visits is not None
    frames = {name: side.frame for name, side in sides.items()}
    data = build_cohort(visits.frame, frames, layouts=layouts, extra=None if extra is None else extra.frame, **options)
    notes = [f"Table '{name}': {note}" for name, side in sides.items() for note in side.all_notes]
    readings = {name: side.readings for name, side in sides.items()}
    return visits.described(replace(data, table_readings=readings, notes=(*notes, *data.notes)))
