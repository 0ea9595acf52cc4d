"""A column's distinct cells, parsed in every way that could apply."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.reading import LOCAL, Reading
from foldbook.data.parsing import numbers
from foldbook.data.parsing.amounts import PREFIX, plain_unit, split_amounts
from foldbook.data.parsing.dates import DATE_WORDS, MOMENT, Moments, parse_dates, years_of
from foldbook.data.parsing.evidence import COMPOUND, DECIMALS, FEW, WAYS, Cell, Evidence, Mark, Marks, are_whole
from foldbook.data.parsing.times import SECONDS, parse_clocks, parse_durations, unit_of_time
from foldbook.data.parsing.words import is_gap
from foldbook.data.parsing.zones import to_utc

_STARTS_A_VALUE = (
    rf"^(?:[^a-zA-Z].*\d|\d|[^\x00-\x7f]|(?:{PREFIX}) ?[-(]?\d"
    rf"|P[T\d.]+[YMWDHS]|(?i:-?inf|{DATE_WORDS})|\pL+\.?(?: (?:de )?\d{{4}}$|-\d\d$)|[\pL-]+[.,]+ \d)"
)

_PART = r"-?\d{1,3}(?:[.,]\d+)?"
# 120/80, 3 x 4 cm, 5.1 ± 0.3 and 12 (40%); or a day, a word and a year. Bands such as 20-24 are labels.
_COMPOUND = (
    rf"^{_PART}(?:(?: ?(?:[/x×±]|\+/?-) ?{_PART}){{1,2}}(?: ?\pL{{1,4}})?| ?[(\[]{_PART}[^\pL]*[)\]])$"
    r"|^(?:\pL+\.?,? )?\d\d?\.? (?:de )?\pL{3,}\.? (?:de )?(?:19|20)\d\d\b"
)


class Spellings:
    """`ways` has the cells' values under each way that understands some of them."""

    def __init__(self, cells: pa.Array) -> None:
        self.cells = cells
        self.ways: dict[str, NDArray[Any]] = dict.fromkeys(DECIMALS, np.full(len(cells), np.nan))
        self._amounts, self._dates, self._shapes, self._spans = None, None, None, None
        self._has_values = bool(pc.match_substring_regex(cells, _STARTS_A_VALUE).true_count)
        if not self._has_values:
            return
        self._dates = parse_dates(cells)
        if self._dates:
            self.ways |= self._dates.local
            if any(np.isnat(each).sum() == cells.null_count for each in self._dates.local.values()):
                return
        self._amounts = split_amounts(cells)
        digits = self._amounts.numbers if self._amounts else cells
        self.ways |= {mark: numbers.parse_numbers(digits, mark) for mark in DECIMALS}
        self.ways["clock"], self._shapes = parse_clocks(cells)
        self.ways["duration"], self._spans = parse_durations(cells)

    def evidence(self, counts: Ints, locate: Callable[[int], Cell]) -> Evidence:
        """`counts` says how often each cell occurs, and `locate` where it first does."""
        cells, first = self.cells, cache(locate)
        gaps = np.asarray(is_gap(cells))
        filled = np.asarray(cells.is_valid()) & ~gaps
        found = Evidence(filled=int(counts[filled].sum()))
        if self._has_values:
            found = self._value_evidence(counts, found.filled, first)
        for way in WAYS:
            left = filled & np.isnan(self.ways[way]) if self._has_values and way in self.ways else filled
            found.parsed[way] = 0 if left is filled else found.filled - int(counts[left].sum())
            rows = np.flatnonzero(left[: 100 * FEW])
            rows = rows if len(rows) > FEW else np.flatnonzero(left)
            found.strays[way] = {cell.value: cell for cell in map(first, rows[: FEW + 1].tolist())}
        if gaps.any():
            found.blanked.update(dict(zip(cells.filter(gaps).to_pylist(), counts[gaps].tolist(), strict=True)))
        found.counts["capitals"] = int(counts[_are_capitals(cells)].sum())
        return found

    def _value_evidence(self, counts: Ints, filled: int, first: Callable[[int], Cell]) -> Evidence:
        cells, point, comma = self.cells, self.ways["."], self.ways[","]
        values = np.where(np.isnan(point), comma, point)
        clocks = self.ways.get("clock", values)
        found = Evidence.of_numbers(values, filled, levels=True)
        found.levels = found.levels or Evidence.of_numbers(clocks, 0, levels=True).levels
        for one, other in (("dmy", "mdy"), ("dmy", "ymd"), ("mdy", "ymd"), DECIMALS):
            if one in self.ways:
                a, b = self.ways[one], self.ways[other]
                if (differs := (a < b) | (a > b)).any():
                    found.two_ways = found.two_ways or first(int(differs.argmax()))
        found.codes = numbers.holds_codes(cells, values)
        found.fractions = {mark for mark in DECIMALS if not are_whole(self.ways[mark])}

        def count(name: str, where: Mask) -> None:
            found.counts[name] = int(counts[where].sum())

        def marks(names: pa.Array | None, sizes: Floats, key: Callable[[str], str] = str) -> Marks:
            return Marks() if names is None else _marks(names, sizes, counts, first, key)

        count("led", np.asarray(pc.match_substring_regex(cells, r"^[-+<>≤≥$€£(=]* ?\d").fill_null(False)))
        count(COMPOUND, compound := np.asarray(pc.match_substring_regex(cells, _COMPOUND).fill_null(False)))
        found.strays[COMPOUND] = {cell.value: cell for cell in map(first, np.flatnonzero(compound)[: FEW + 1].tolist())}
        numeric = ~np.isnan(values)
        if numeric.any():
            digits = self._amounts.numbers if self._amounts else cells
            pointed = np.asarray(pc.match_substring_regex(digits, r"[.,]\d").fill_null(False))
            count("pointed", numeric & pointed)
            count("unpointed", numeric & ~pointed & (values != 0))
        if self._amounts:
            for name in ("below", "above", "lettered"):
                count(name, getattr(self._amounts, name) & numeric)
            # A limit such as <1 is often written without the column's unit.
            bare_limit = (self._amounts.below | self._amounts.above) & np.asarray(
                pc.equal(self._amounts.units, "").fill_null(False)
            )
            found.units = marks(self._amounts.units, np.where(bare_limit, np.nan, values), plain_unit)
        elif numeric.any():
            found.units = marks(pa.repeat("", len(cells)), values)
        found.shapes = marks(self._shapes, clocks)
        found.spans = marks(self._spans, self.ways.get("duration", values))
        if dates := self._dates:
            for order, moments in dates.local.items() if dates.short is not None else ():
                found.years[order] = set((years_of(moments[dates.short & ~np.isnat(moments)]) % 100).tolist())
            moments = dates.local[found.best(list(dates.local))]
            count("timed", moments > moments.astype("datetime64[D]"))
            found.zones = marks(dates.zones, np.where(np.isnat(moments), np.nan, 1))
        return found

    def moments(self, reading: Reading) -> Moments:
        if self._dates is None:
            return np.full(len(self.cells), "NaT", dtype=MOMENT)
        local = self._dates.until(reading.last_year, reading.order or "dmy")
        return local if reading.zone == LOCAL else to_utc(local, self._dates.zones, reading.zone)

    def numbers(self, reading: Reading) -> Floats:
        values = self.ways[reading.decimal or "."]
        if self._amounts:
            values = np.where(self._amounts.below & (values > 0), values * reading.below, values)
            if reading.fractions and not reading.unit:
                values = np.where(pc.equal(self._amounts.units, "%"), values / 100, values)
        unit = unit_of_time(reading.unit)
        if unit and self._spans is not None:
            seconds = self.ways["duration"]
            converted = ~np.isnan(seconds) & (np.isnan(values) | np.asarray(pc.not_equal(self._spans, unit)))
            values = np.where(converted, seconds / SECONDS[unit], values)
        if reading.kind == "clock" and self._shapes is not None:
            scale = np.where(pc.equal(self._shapes, "h:m:s"), 3600 / SECONDS[reading.unit], 1)
            values = np.where(np.isnan(self.ways["clock"]), values, self.ways["clock"] * scale)
        return np.asarray(values)


def _are_capitals(cells: pa.Array) -> Mask:
    letters = pc.ascii_is_alpha(cells)
    if letters.true_count:
        letters = pc.and_(pc.and_(letters, pc.ascii_is_upper(cells)), pc.greater(pc.binary_length(cells), 1))
    return np.asarray(letters.fill_null(False))


def _marks(
    names: pa.Array, sizes: Floats, counts: Ints, first: Callable[[int], Cell], key: Callable[[str], str]
) -> Marks:
    found, at = Marks(), np.flatnonzero(~np.isnan(sizes))
    distinct = names.take(at).dictionary_encode()
    for code, name in enumerate(distinct.dictionary[: 4 * FEW].to_pylist()):
        here = at[distinct.indices.to_numpy() == code]
        sized = here[np.isfinite(sizes[here]) & (sizes[here] != 0)]
        logs = float(counts[sized] @ np.log(np.abs(sizes[sized])))
        only = float(sizes[here[0]]) if (sizes[here] == sizes[here[0]]).all() else None
        totals = int(counts[here].sum()), int(counts[sized].sum())
        found.add(key(name), Mark(name, first(int(here[0])), *totals, logs, only))
    return found
