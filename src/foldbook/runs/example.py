"""A made-up row that shows what a model takes."""

import math
from typing import Any

import numpy as np
import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.data.cohort.visits import Visits
from foldbook.predictors.schema import Schema

_SAMPLE = 1000
# A label that fewer subjects share could say who they are.
_FEWEST_SUBJECTS = 10
_WORD = "example"


def example_tables(schema: Schema, data: Dataset) -> dict[str, dict[str, Any]]:
    """One row under "rows", and one under the name of each of a cohort's side tables."""
    row = example_row(schema, data)
    tables = {"rows": row}
    for side in schema.reshape.tables if isinstance(schema.reshape, Visits) else ():
        keys = {name: row.setdefault(name, _WORD) for name in side.key}
        if side.names is None:
            tables[side.name] = keys | {name: row.pop(name, None) for name in side.columns}
        elif side.columns:
            tables[side.name] = keys | {side.names: side.columns[0], str(side.values): 1.0}
    return tables


def example_row(schema: Schema, data: Dataset) -> dict[str, Any]:
    """Rounded typical values, as JSON would hold them. It is no row of `data`."""
    roles = schema.roles
    names = [*schema.needed, *schema.remembered]
    if not schema.by_row:
        names += [name for name in (roles.group, roles.time) if name]
    if schema.derivations:
        names += [name for name in roles.features if name not in (data.derived or ())]
    names = [name for name in dict.fromkeys(names) if name in data.frame and name != roles.horizon]
    step = max(1, len(data) // _SAMPLE)
    rows, units = data.frame.iloc[::step][names], data.units[::step]
    numbers = rows.select_dtypes("number").astype(float)
    spreads = (numbers.max() - numbers.min()).to_dict()
    row: dict[str, Any] = {name: _rounded(value, spreads[name]) for name, value in numbers.median().dropna().items()}
    for name in names:
        if name == roles.group:
            row[name] = int(data.frame[name].max()) + 1 if name in row else _WORD
        elif name == roles.time and data.forward and name not in row:
            row[name] = _next_date(data.frame[name])
        elif name not in row:
            row[name] = _typical(rows[name], units, roles.features.get(name))
    while names and row[names[0]] is not None and _is_among(row, data.frame):
        row[names[0]] = _other(row[names[0]], rows[names[0]], roles.features.get(names[0]))
    return {name: row[name] for name in names}


def _rounded(value: float, spread: float) -> float:
    """To between a tenth and a hundredth of the column's range."""
    return round(float(value), 1 - math.floor(math.log10(spread)) if 0 < spread < math.inf else 0)


def _typical(column: pd.Series, units: Any, kind: str | None) -> Any:
    if column.isna().all():
        return None
    if column.dtype.kind == "M":
        return f"{column.median():%Y-%m}-01"
    if kind in ("smiles", "text"):
        return "CCO" if kind == "smiles" else _WORD
    subjects = pd.Series(units).groupby(column.to_numpy()).nunique()
    return np.asarray(subjects.idxmax()).item() if subjects.max() >= _FEWEST_SUBJECTS else _WORD


def _next_date(times: pd.Series) -> str:
    last = times.drop_duplicates().nlargest(2)
    return str((last.max() + (last.max() - last.min())).isoformat())


def _other(value: Any, column: pd.Series, kind: str | None) -> Any:
    if column.dtype.kind == "M":
        return (pd.Timestamp(value) + pd.Timedelta(hours=1)).isoformat()
    if isinstance(value, str):
        return f"C{value}" if kind == "smiles" else _WORD if _WORD not in value else f"{value}s"
    return value + max(0.01, abs(value) * 1e-9)


def _is_among(row: dict[str, Any], frame: pd.DataFrame) -> bool:
    """Typical values of a few coarse columns are easily someone's."""
    alike = np.arange(len(frame))
    for name, value in row.items():
        alike = alike[frame[name].iloc[alike].eq(value).to_numpy(dtype=bool, na_value=False)]
        if not len(alike):
            return False
    return True
