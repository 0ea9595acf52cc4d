"""From the evidence on whole columns to one way of reading each."""

from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass, field, replace

from foldbook.core.errors import UserError
from foldbook.core.reading import Reading
from foldbook.data.parsing.amounts import is_measure
from foldbook.data.parsing.choices import MixedUnits, choose, choose_zone, describe_strays, quantities
from foldbook.data.parsing.dates import last_year_for, names_a_date
from foldbook.data.parsing.evidence import COMPOUND, DECIMALS, FEW, Evidence
from foldbook.data.parsing.new_cells import adapt
from foldbook.data.parsing.options import DATE_ORDERS, ReadOptions, setting
from foldbook.data.parsing.words import MISSING, booleans_among

OnDoubt = Callable[[str, str], None]
"""Takes a column's name and a message."""
Stored = Callable[[str], Reading | None]


class UnclearClass(UserError):
    """A doubt that reading the column as text does not settle."""


def refuse(column: str, message: str) -> None:
    raise UserError(message)


@dataclass(frozen=True)
class Expected:
    """What the caller knows of the columns. For `text`, `on_doubt` and `stored`, see `read_table`.

    Attributes:
        labels: Columns of ids or classes. They keep their spelling.
        targets: A missing-value code in one of these is an error, and is not blanked.
        quantities: These stay numbers, even if the file has a label for each value.
        uncoded: In these, no number is taken for a missing-value code.
        declared: What an SPSS, Stata or SAS file says of each column.
    """

    options: ReadOptions
    text: Container[str] = ()
    labels: Container[str] = ()
    targets: Collection[str] = ()
    on_doubt: OnDoubt = refuse
    stored: Stored | None = None
    quantities: Container[str] = ()
    uncoded: Container[str] = ()
    declared: Mapping[str, Reading] = field(default_factory=dict)

    def stored_for(self, name: str) -> Reading | None:
        return self.stored(name) if self.stored and name not in self.text else None

    def missing(self, name: str) -> tuple[str, ...]:
        earlier = reading.missing if (reading := self.stored_for(name)) else ()
        declared = self.declared[name].missing if name in self.declared else ()
        return tuple(filter(None, (*self.options.missing, *self.options.codes(name), *earlier, *declared)))

    def is_open(self, name: str) -> bool:
        """Whether the column's cells have a say in how it is read."""
        reading = self.stored_for(name) or self.declared.get(name)
        return name not in self.text and name not in self.options.text and (not reading or reading.kind != "text")

    def minds_spelling(self, name: str) -> bool:
        return name in self.labels or name in self.targets


def decide(
    names: Collection[str], evidence: Mapping[str, Evidence], expected: Expected, *, sep: str | None = None
) -> dict[str, Reading]:
    """A column that fits two ways follows the options, or else the file's other columns."""
    options = expected.options
    shown = {
        fits[0]
        for found in evidence.values()
        if len(fits := found.fitting((*DECIMALS, *DATE_ORDERS))) == 1 and not found.counts["lettered"]
    }
    preferred = [
        choice or (marks[0] if len(marks := [mark for mark in family if mark in shown]) == 1 else None)
        for choice, family in ((options.decimal, DECIMALS), (options.date_order, DATE_ORDERS))
    ]
    readings = {}
    for name in names:
        stored = expected.stored_for(name)
        reading = Reading(labels=MISSING[1:]) if name in options.text else stored or Reading()
        try:
            if name in evidence and stored:
                reading = adapt(name, evidence[name], stored, preferred)
            elif name in evidence:
                reading = _decide_column(name, evidence[name], expected, preferred, semicolons=sep == ";")
        except UnclearClass:
            raise
        except UserError as doubt:
            expected.on_doubt(name, str(doubt))
            reading = Reading()
        if not stored and (declared := expected.declared.get(name)):
            reading = replace(reading, value_labels=declared.value_labels, title=declared.title)
        readings[name] = replace(reading, missing=missing) if (missing := expected.missing(name)) else reading
    return readings


def _decide_column(
    name: str, found: Evidence, expected: Expected, preferred: Collection[str | None], *, semicolons: bool
) -> Reading:
    if not found.filled:
        # Only a column of words such as "None" has been through the slow path without a filled cell.
        return Reading("text" if found.strays else "number")
    best = found.best()
    if best in DATE_ORDERS and found.parsed[best] == found.filled:
        order = choose(name, found, found.fitting(DATE_ORDERS), preferred)
        years = found.years.get(order or "dmy")
        last_year = last_year_for(years) if years else Reading.last_year
        return Reading("date", order=order, last_year=last_year, zone=choose_zone(name, found))
    if found.counts[COMPOUND] > 0.9 * found.filled and len(cells := found.strays[COMPOUND]) > FEW:
        raise UserError(
            f"Column '{name}' holds several numbers in a cell, or dates that cannot be read, as in "
            f"{next(iter(cells.values())).quoted(name)}. Give each number a column of its own, or write dates as "
            f"2024-01-31. If the cells are labels, set {setting('text', name)}."
        )
    if not found.parsed[best] or _are_labels(name, found, expected):
        return _words(name, found, expected)
    if found.parsed[best] < found.filled:
        if _has_few_strays(found, best):
            raise UserError(describe_strays(name, found, best))
        return _words(name, found, expected)
    try:
        reading = quantities(name, found, best, preferred, semicolons=semicolons)
    except MixedUnits:
        bare = found.units[""].count if "" in found.units else 0
        measures = 2 * sum(is_measure(unit.spelling) for unit in found.units.named()) >= len(found.units.named())
        # A unit goes with many numbers, and the name of an option with one.
        options = found.is_scale and not measures and all(unit.only is not None for unit in found.units.named())
        if options or (len(found.units) > FEW and bare < 0.9 * found.filled):
            return Reading()  # Options such as `1 poor` and `3 or more`, or addresses.
        raise
    if reading.kind == "number" and found.day_numbers and not reading.unit and names_a_date(name):
        return Reading("date", reading.decimal, day_numbers=True)
    return reading


def _are_labels(name: str, found: Evidence, expected: Expected) -> bool:
    """Whether cells that could be read as numbers are codes, or options such as 0, 1, 2, 3+."""
    if found.counts["respelt"] and (name in expected.labels or 0 < len(found.levels) <= 2):
        return True
    if found.counts["twins"] and found.is_scale:
        raise UserError(
            f"Column '{name}' has values that differ only in final zeros, as the codes 250.1 and 250.10 do. "
            "Set dataset.task=multiclass to keep them apart, or dataset.task=regression to read them as numbers."
        )
    if found.best() not in DECIMALS:
        return False
    # However rare, 136A beside 136 is an id with a suffix. Suffixes start at A, unlike the units of 220V and 12K.
    suffixed = found.counts["lettered"] > (0 if "a" in found.units else 0.1 * found.filled)
    if found.codes or (suffixed and not found.counts["pointed"]):
        return True
    counts_up = not found.counts["pointed"] and found.high - found.low <= len(found.levels)
    few = len(found.levels) <= 2 or counts_up or found.limits == found.parsed[found.best()]
    return bool(found.limits) and found.is_scale and few and not _are_mostly_beyond_a_limit(found)


def _are_mostly_beyond_a_limit(found: Evidence) -> bool:
    """Whether the few exact values hardly repeat, unlike the options of a scale."""
    return 1 < found.parsed[found.best()] - found.limits < 2 * (len(found.levels) - 1)


def _words(name: str, found: Evidence, expected: Expected) -> Reading:
    booleans = booleans_among(found.strays.get("clock", ()))
    if not found.counts["NA"] or 2 * found.counts["capitals"] <= found.filled or booleans:
        return Reading(booleans=booleans)
    # Among EU and AS it is North America; among CR and PD it is not available. A feature loses nothing as a label.
    if name in expected.targets:
        raise UnclearClass(
            f"'NA' in '{name}' ({found.counts['NA']:,} rows) could be a class like the others, or a missing value. "
            f"For a class, set {setting('text', name)}. For a missing value, set {setting('missing_in', f'{name}:NA')}."
        )
    return Reading(labels=("NA",))


def _has_few_strays(found: Evidence, way: str) -> bool:
    """Whether a column is numbers or dates with slips, rather than codes or categories with some digits."""
    strays, kinds = found.filled - found.parsed[way], len(found.strays.get(way, ()))
    if len(found.units) > FEW and strays > 0.02 * found.filled:
        return False
    if strays >= found.parsed[way]:
        return way in DECIMALS and kinds <= 3 and len(found.levels) > FEW  # Mostly "ND", and measured otherwise.
    if strays <= max(1, 0.02 * found.filled):
        return True
    if way not in DATE_ORDERS and found.is_scale:
        return False
    return strays <= 0.1 * found.filled or kinds <= FEW
