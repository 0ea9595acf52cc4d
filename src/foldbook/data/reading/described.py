"""A table with the record of how it was read, and the steps of reading that need whole columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.outline import Outline
from foldbook.core.reading import Reading
from foldbook.data.cells import read_as
from foldbook.data.labels import as_labels
from foldbook.data.parsing.decisions import Expected
from foldbook.data.parsing.evidence import FEW
from foldbook.data.parsing.notes import Notes, as_sentences, blanked
from foldbook.data.parsing.options import setting
from foldbook.data.reading.missing_codes import date_codes, number_codes
from foldbook.data.reading.outline import find_outline

_AS_LABELS = "the cells look like codes, so they are read as labels. For a quantity, write plain numbers."
_PADDED = r"^(?:[A-Z]{3} )?[-+]?\d{1,15}(?:\.\d+)?[A-Z]?$"


@dataclass(frozen=True, eq=False)
class DescribedTable:
    """A table's values, and how each column was read.

    Attributes:
        notes: What to tell the user of the layout.
        cell_notes: Likewise of each column.
        written: The cells of columns that were read as numbers, but may yet turn out to be ids.
    """

    frame: pd.DataFrame
    readings: Mapping[str, Reading]
    notes: tuple[str, ...] = ()
    cell_notes: Notes = field(default_factory=dict)
    written: Mapping[str, pd.Series] = field(default_factory=dict)
    outline: Outline | None = None

    @property
    def all_notes(self) -> list[str]:
        return [*self.notes, *as_sentences(self.cell_notes)]

    def described(self, data: Dataset) -> Dataset:
        """A data set that was built from this table, with its readings and the notes on the columns that it uses."""
        roles, readings = data.roles, dict(self.readings)
        used = {*roles.features, *data.task.columns, *roles.ids, roles.time, roles.group}
        if data.reshape is None and len(data.source) == len(self.frame):
            numbers = {*roles.of_kind("number"), *data.task.columns, roles.time}
            for name in (name for name in self.written if name not in numbers):
                cells, readings[name] = (
                    as_labels(self.written[name]),
                    Reading(missing=readings[name].missing, title=readings[name].title),
                )
                data = replace(
                    data, frame=data.frame.assign(**{name: cells}), source=data.source.assign(**{name: cells})
                )
                used.discard(name)
        notes = {name: clauses for name, clauses in self.cell_notes.items() if name in used or name not in data.frame}
        notes |= {name: [] for name in (*roles.ids, roles.group) if name and notes.get(name) == [_AS_LABELS]}
        said = (*self.notes, *as_sentences(notes), *data.notes)
        return replace(data, readings=readings | dict(data.readings), outline=self.outline, notes=said)


def completed(table: DescribedTable, expected: Expected) -> DescribedTable:
    """With the values that are written once for several rows copied to each, and with its codes read."""
    if outline := find_outline(table.frame, expected.targets):
        table = replace(table, frame=outline.apply(table.frame), outline=outline, notes=(*table.notes, outline.note))
    return _with_codes_read(table, expected)


def _with_codes_read(table: DescribedTable, expected: Expected) -> DescribedTable:
    """Tells padded numbers from codes, and codes for a missing value from numbers."""
    readings, notes = dict(table.readings), {name: list(clauses) for name, clauses in table.cell_notes.items()}
    changed, written = {}, {}
    for name, values in table.frame.items():
        if not expected.is_open(name):
            continue
        reading, said = readings[name], []
        if reading.kind == "text" and values.dtype == "str" and name not in expected.labels and _is_padded(values):
            if (unit := _unit_of_quantity(values)) is None:
                said.append(_AS_LABELS)
            else:
                numbers = Reading("number", ".", unit=unit, missing=reading.missing, title=reading.title)
                try:
                    changed[name] = read_as(values, numbers)
                except UserError as doubt:
                    expected.on_doubt(name, f"{doubt} To keep the column as text, set {setting('text', name)}.")
                    continue
                written[name], values, reading = values, changed[name], numbers
                said.append(
                    "the cells look like measurements, so they are read as numbers. For codes, set dataset.categories."
                )
        settled = expected.options.codes(name) or name in expected.uncoded
        guessed = not settled and (name not in expected.labels or name in expected.targets)
        if guessed and (codes := _codes(name, values, reading, expected)):
            reading = replace(reading, missing=(*reading.missing, *codes), whole=False)
            changed[name] = read_as(values, replace(reading, zone=None, unit=""))
            real = setting("missing_in", f"{name}:")
            said.append(f"{blanked(codes)} It is far from the other values, like a code. If it is real, set {real}.")
        readings[name] = reading
        if said:
            notes.setdefault(name, []).extend(said)
    frame = table.frame.assign(**changed) if changed else table.frame
    return replace(table, frame=frame, readings=readings, cell_notes=notes, written=written)


def _is_padded(values: pd.Series) -> bool:
    """But for a few words, such as those for a missing value."""
    if not any(isinstance(cell, str) and re.match(_PADDED, cell) for cell in values.array[:200].tolist()):
        return False
    cells = pd.Series(values.dropna().unique())
    others = cells[~cells.str.match(_PADDED)]
    return bool(len(others) <= min(3, len(cells) / 10) and not others.str.contains(r"\d").any())


def _unit_of_quantity(values: pd.Series) -> str | None:
    """The unit of cells such as 045, 220V or KZT 1200, if they vary as a measurement does."""
    cells = pd.Series(values[values.str.match(_PADDED)].unique())
    units, digits = cells.str.strip(" +-0123456789.").unique(), cells.str.replace("[A-Z ]", "", regex=True)
    numbers, widths = digits.astype(float), digits.str.len()
    spread = np.ptp(numbers)
    postal = 2 * len(cells) < values.count() and 10 * len(cells) < spread
    serial = numbers.min() in (0, 1) and len(cells) > 0.9 * spread and widths.min() >= 3
    named = cells.iloc[0][0].isalpha() and (widths.nunique() == 1 or len(cells) > spread / 2)
    return None if len(units) > 1 or len(cells) <= FEW or postal or serial or named else str(units[0])


def _codes(name: str, values: pd.Series, reading: Reading, expected: Expected) -> dict[str, int]:
    if values.dtype.kind == "M":
        return date_codes(values.to_numpy())
    if values.dtype.kind not in "iuf":
        return {}
    codes = number_codes(values.to_numpy(dtype=float, na_value=np.nan), reading.span)
    if reading.limits and reading.span:
        # Cells beyond a limit also heap up at one end.
        codes = {code: count for code, count in codes.items() if float(code) < 0 or "99" in code}
    if name not in expected.targets:
        return codes
    # A feature that is blanked still shows the model which rows held the code. A target loses those rows.
    if codes := {code: count for code, count in codes.items() if code != "0"}:
        listed = ",".join(f"{name}:{code}" for code in codes)
        raise UserError(
            f"The target '{name}' holds {', '.join(codes)} in {sum(codes.values()):,} rows, "
            f"far from its other values. If that is a code for a missing value, set "
            f"{setting('missing_in', listed if len(codes) == 1 else f'[{listed}]')}. "
            f"If it is a real value, set {setting('missing_in', f'{name}:')}."
        )
    return {}
