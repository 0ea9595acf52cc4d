"""A user's own file as a Dataset."""

import inspect
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, some
from foldbook.core.settings import call_with, require_known
from foldbook.data.building import as_names, build_dataset
from foldbook.data.reading import ReadOptions, read_table

STUDY_PREFIX = "study:"


def resolve_path(path: str | Path) -> Path:
    """A file's path; `study:cervical/x.csv` names a file of study data."""
    if str(path).startswith(STUDY_PREFIX):
        from foldbook.data.studies import study_path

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
    known = [*inspect.signature(build_dataset).parameters, *inspect.signature(load_table).parameters]
    require_known(roles, known, where="dataset")
    if path is None:
        raise UserError("Set dataset.path to your file, as in: dataset.path=my.csv dataset.target=outcome")
    options = read_options(read)
    text = [*as_names(roles.get("text")), *as_names(roles.get("categories"))]
    unused = as_names(roles.get("drop"))

    def on_doubt(column: str, message: str) -> None:
        if column not in unused:
            raise UserError(message)

    read_file = partial(read_table, options=options, text=text, on_doubt=on_doubt)
    if not isinstance(path, Mapping):
        file = resolve_path(path)
        return build_dataset(read_file(file), name=name or file.stem, **roles)
    parts = {str(label): read_file(resolve_path(file)) for label, file in path.items()}
    return build_dataset(_stacked(parts, source_column), name=name or "table", **roles)


def _stacked(parts: Mapping[str, pd.DataFrame], source_column: str) -> pd.DataFrame:
    columns = next(iter(parts.values())).columns
    if source_column in columns:
        raise UserError(f"The files have a column '{source_column}'. Set dataset.source_column to a new name.")
    for label, part in parts.items():
        if differing := list(columns.symmetric_difference(part.columns)):
            raise UserError(
                f"dataset.path: the columns of '{label}' differ from the first file's in {some(differing)}."
            )
    return pd.concat([part.assign(**{source_column: label}) for label, part in parts.items()], ignore_index=True)
