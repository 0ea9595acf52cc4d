"""Reading the files of a cohort."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.settings import call_with, require_known
from foldbook.data.building import as_names
from foldbook.data.cohort import TableSettings, build_cohort
from foldbook.data.reading import read_table
from foldbook.data.table import read_options, resolve_path

SIMULATED = "SIMULATED.txt"
"""A file of this name beside the visits labels the cohort as simulated."""
_ROLES = ("task", "positive", "fold", "text", "categories", "keep")


Reader = Callable[[TableSettings, Sequence[str]], pd.DataFrame | None]
"""Gives a table, with the named columns left as text; None for an optional one that is absent."""


def read_file(settings: TableSettings, text: Sequence[str]) -> pd.DataFrame | None:
    try:
        file = resolve_path(str(settings.path))
    except UserError:
        if settings.optional:
            return None
        raise
    if settings.optional and not file.exists():
        return None
    return read_table(file, read_options(settings.read), text=text)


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
    text = [*as_names(options.get("text")), *as_names(options.get("drop"))]
    layouts = {
        str(name): call_with(TableSettings, settings, where=f"dataset.tables.{name}")
        for name, settings in (tables or {}).items()
        if settings is not None
    }
    if unplaced := [name for name, layout in layouts.items() if layout.path is None]:
        raise UserError(f"Set dataset.tables.{unplaced[0]}.path to that table's file.")
    visits = reader(TableSettings(str(path), read=read), text)
    extra = None if train_only is None else reader(TableSettings(train_only, read=read), text)
    sides = {name: table for name, layout in layouts.items() if (table := reader(layout, text)) is not None}
    options["name"] = options.get("name") or PurePath(path).stem
    return build_cohort(visits, sides, layouts=layouts, extra=extra, **options)
