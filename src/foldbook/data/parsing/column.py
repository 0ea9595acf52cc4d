"""One column of one batch of rows: the evidence on how to read it, and its values under a reading."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldbook.core.arrays import Floats, Ints
from foldbook.core.reading import LOCAL, Reading
from foldbook.data.parsing import numbers
from foldbook.data.parsing.dates import Moments, from_day_numbers
from foldbook.data.parsing.evidence import Cell, Evidence, Mark, are_whole
from foldbook.data.parsing.options import DATE_ORDERS
from foldbook.data.parsing.spellings import Spellings
from foldbook.data.parsing.times import SECONDS, unit_of_time
from foldbook.data.parsing.words import PADDING, cleaned, is_gap, numbers_among
from foldbook.data.parsing.zones import to_utc

_SAMPLE = 1000
TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
# Only a number like 1.234, or a whole one, could also have been written with a decimal comma.
_ALSO_WITH_COMMA = re.compile(numbers.number_pattern(","))
_AS_A_NUMBER_PRINTS = r"^-?\d+(?:[.,]0+|[.,]\d*[1-9])?$"


class TextColumn:
    """Cells of text. Anything but plain numbers is parsed once for each distinct value."""

    def __init__(self, cells: pa.Array, *, missing: Sequence[str] = (), first_row: int = 0) -> None:
        self._written, self._missing = cells, missing
        self._cells = cleaned(cells, missing)
        self._first_row = first_row

    def __len__(self) -> int:
        return len(self._cells)

    @cached_property
    def _plain(self) -> Floats | None:
        return numbers.plain_numbers(self._cells)

    @cached_property
    def _distinct(self) -> pa.DictionaryArray:
        cells = self._cells
        if len(cells) > _SAMPLE and _are_names(cells[:_SAMPLE]):
            # Looking for repeats among a million ids takes longer than parsing them all.
            return pa.DictionaryArray.from_arrays(np.arange(len(cells)), cells)
        return cells.dictionary_encode(null_encoding="encode")

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self._distinct.dictionary)

    def evidence(self, *, levels: bool = False, spelling: bool = False) -> Evidence:
        """`levels` asks for them even from a column of plain numbers, as later batches may hold words.

        `spelling` asks for the count of cells that would be `respelt` as numbers, as 250.10 and 1e3 would.
        """
        found = self.full_evidence() if self._plain is None else self._plain_evidence(self._plain, levels or spelling)
        if self._missing and self._cells.null_count:
            marked = pc.and_(self._cells.is_null(), cleaned(self._written, ()).is_valid())
            found.blanked += Counter(pc.utf8_trim(self._written.filter(marked), PADDING).to_pylist())
        if spelling:
            kept = pc.or_(pc.match_substring_regex(self._cells, _AS_A_NUMBER_PRINTS), is_gap(self._cells))
            found.counts["respelt"] = kept.false_count
            twins = pc.replace_substring_regex(self._cells.filter(pc.invert(kept)).unique(), r"(\.\d+?)0+$", r"\1")
            found.counts["twins"] = pc.is_in(twins, self._cells.filter(kept)).true_count if len(twins) else 0
        return found

    def _plain_evidence(self, values: Floats, levels: bool) -> Evidence:
        filled = len(self._cells) - self._cells.null_count
        found = Evidence.of_numbers(values, filled, levels=levels)
        found.codes = numbers.holds_codes(self._cells, values)
        if not all(map(_ALSO_WITH_COMMA.match, filter(None, self._cells[:8].to_pylist()))):
            return found
        pointed = pc.match_substring(self._cells, ".")
        if not pointed.true_count:
            found.parsed[","] = filled
            found.counts["unpointed"] = int(np.count_nonzero(values)) - self._cells.null_count
        elif not pc.match_substring_regex(self._cells, _ALSO_WITH_COMMA.pattern).false_count:
            found.parsed[","], found.two_ways = filled, self._cell(pc.index(pointed, True).as_py())
            if not self._cells.null_count:
                found.fractions.discard(",")
            found.counts["unpointed"] = pc.and_not(pc.not_equal(self._cells, "0"), pointed).true_count
        return found

    def full_evidence(self) -> Evidence:
        codes = self._distinct.indices.to_numpy()
        counts = np.bincount(codes, minlength=len(self._distinct.dictionary))
        found = self._spellings.evidence(counts, lambda code: self._cell(_first(codes, code)))
        if self._cells.null_count and "NA" not in self._missing:
            found.counts["NA"] = pc.equal(self._written, "NA").true_count
        return found

    def _cell(self, position: int) -> Cell:
        return Cell(self._first_row + int(position), self._cells[position].as_py())

    def numbers(self, reading: Reading) -> Floats:
        if reading.decimal != "," and self._plain is not None:
            return self._plain
        return np.asarray(self._spellings.numbers(reading)[self._distinct.indices.to_numpy()])

    def moments(self, reading: Reading) -> Moments:
        return np.asarray(self._spellings.moments(reading)[self._distinct.indices.to_numpy()])

    def text(self, reading: Reading) -> pd.api.extensions.ExtensionArray:
        cells = cleaned(self._written, self._missing, reading.labels) if reading.labels else self._cells
        if pc.string_is_ascii(cells).false_count:
            # An accent is one character on most systems and two on macOS.
            cells = pc.replace_substring(pc.utf8_normalize(cells, "NFC"), "\u00a0", " ")
        return pd.array(cells, dtype=TEXT)


class TypedColumn:
    """Numbers, dates or durations from a format that stores them as such."""

    def __init__(self, cells: pa.Array, *, missing: Sequence[str] = ()) -> None:
        self._dates = pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)
        self._zone = getattr(cells.type, "tz", None)
        self._blanked: Counter[str] = Counter()
        if not pa.types.is_temporal(cells.type):
            values = cells.to_numpy(zero_copy_only=False)
            coded = np.isin(values, numbers_among(missing)) if missing else np.zeros(len(values), dtype=bool)
            self._blanked.update(str(value).removesuffix(".0") for value in values[coded].tolist())
            if (marked := np.isnan(values) | coded).any():
                cells = pc.if_else(marked, pa.scalar(None, cells.type), cells)
        self._cells = cells

    def __len__(self) -> int:
        return len(self._cells)

    def evidence(self, *, levels: bool = False, spelling: bool = False) -> Evidence:
        filled = len(self._cells) - self._cells.null_count
        if self._dates:
            found = Evidence(filled=filled, parsed=Counter(dict.fromkeys(DATE_ORDERS, filled)))
            if self._zone:
                local = self.moments(Reading("date", zone=LOCAL))
                found.counts["timed"] = int((local > local.astype("datetime64[D]")).sum())
                found.zones.add(self._zone, Mark(self._zone, Cell(0, ""), filled))
            return found
        if pa.types.is_duration(self._cells.type):
            found = Evidence(filled=filled, parsed=Counter(duration=filled))
            found.spans.add("day", Mark("day", Cell(0, ""), filled))
            return found
        values = self.numbers(Reading("number"))
        found = Evidence.of_numbers(values, filled, levels=levels)
        found.parsed[","], found.blanked = filled, self._blanked
        found.codes = pa.types.is_integer(self._cells.type) and not are_whole(values[~np.isnan(values)])
        return found

    def numbers(self, reading: Reading) -> Floats:
        if self._dates:
            return np.full(len(self._cells), np.nan)
        if pa.types.is_duration(self._cells.type):
            unit = np.timedelta64(int(1000 * SECONDS[unit_of_time(reading.unit) or "day"]), "ms")
            return np.asarray(self._cells.to_numpy(zero_copy_only=False) / unit)
        return numbers.floats(pc.cast(self._cells, pa.float64(), safe=False))

    def moments(self, reading: Reading) -> Moments:
        cells = pc.local_timestamp(self._cells) if self._zone and reading.zone == LOCAL else self._cells
        moments = pc.cast(cells if self._dates else pa.nulls(len(cells)), pa.timestamp("us"), safe=False)
        values = np.asarray(moments.to_numpy(zero_copy_only=False))
        return values if self._zone or reading.zone in (None, LOCAL) else to_utc(values, None, reading.zone)

    def text(self, reading: Reading) -> pd.api.extensions.ExtensionArray:
        return pd.array(pc.cast(self._cells, pa.string()), dtype=TEXT)


Column = TextColumn | TypedColumn


def make_column(cells: pa.Array, *, missing: Sequence[str] = (), first_row: int = 0) -> Column:
    kind = cells.type
    if pa.types.is_string(kind):
        return TextColumn(cells, missing=missing, first_row=first_row)
    if pa.types.is_dictionary(kind):
        return make_column(cells.dictionary_decode(), missing=missing, first_row=first_row)
    if (
        pa.types.is_floating(kind)
        or pa.types.is_integer(kind)
        or (pa.types.is_temporal(kind) and not pa.types.is_time(kind))
    ):
        return TypedColumn(cells, missing=missing)
    if pa.types.is_boolean(kind):
        cells = pc.if_else(cells, "True", "False")
    elif pa.types.is_nested(kind) or pa.types.is_binary(kind):
        cells = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
    return TextColumn(pc.cast(cells, pa.string()), missing=missing, first_row=first_row)


def cells_of(values: pd.Series, typed_kinds: str = "iufmM") -> pa.Array:
    """As text, unless their type is of one of these kinds."""
    values = values.sparse.to_dense() if isinstance(values.dtype, pd.SparseDtype) else values
    typed = values.dtype.kind in typed_kinds
    cells = pa.array(values if typed else values.astype("str"), from_pandas=True)
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return cells if typed else cells.cast(pa.string())


def column_of(values: pd.Series, *, missing: Sequence[str] = ()) -> Column:
    """Batches of a file keep their place in it."""
    first_row = values.index.start if isinstance(values.index, pd.RangeIndex) else 0
    return make_column(cells_of(values), missing=missing, first_row=first_row)


def values_of(column: Column, reading: Reading) -> Any:
    if reading.kind == "text":
        return column.text(reading)
    if reading.kind != "date":
        values = column.numbers(reading)
        if reading.whole:
            return values.astype(np.int64)
        return np.where(np.isin(values, numbers_among(reading.missing)), np.nan, values) if reading.missing else values
    moments = from_day_numbers(column.numbers(reading)) if reading.day_numbers else column.moments(reading)
    codes = [code for code in reading.missing if re.fullmatch(r"\d{4}-\d\d-\d\d", code)]
    if codes:
        marked = np.isin(np.datetime_as_string(moments, "D"), codes)
        return np.where(marked, np.datetime64("NaT", "us"), moments)
    return moments


def _first(codes: Ints, code: int) -> int:
    early = codes[:_SAMPLE] == code
    return int((early if early.any() else codes == code).argmax())


def _are_names(cells: pa.Array) -> bool:
    """Whether the cells all differ, and none is a number or a date."""
    return len(cells.unique()) == len(cells) and all(np.isnan(each).all() for each in Spellings(cells).ways.values())
