"""Checking new cells against the reading that their column had in training."""

from collections.abc import Collection
from dataclasses import replace

from foldbook.core.errors import UserError
from foldbook.core.reading import LOCAL, Reading
from foldbook.data.parsing.amounts import is_currency, names_unit, plain_unit
from foldbook.data.parsing.choices import choose, choose_zone, describe_strays
from foldbook.data.parsing.evidence import DECIMALS, Evidence, Mark
from foldbook.data.parsing.options import DATE_ORDERS
from foldbook.data.parsing.times import unit_of_time
from foldbook.data.parsing.words import TRUTHS

_FORMAT_AS_DATES = "If these are a spreadsheet's day numbers, format the column as dates and save the file again."


def adapt(name: str, found: Evidence, stored: Reading, preferred: Collection[str | None] = ()) -> Reading:
    """The reading that puts these cells on the scale of `stored`. They may be spelt in another way."""
    stored = replace(stored, whole=False, day_numbers=False)
    if not found.filled:
        return stored
    if stored.kind == "date":
        return _dates(name, found, stored, preferred)
    times = (*["clock"] * (stored.kind == "clock"), *["duration"] * bool(unit_of_time(stored.unit)))
    if found.fitting(times):
        return stored
    if not (fits := found.fitting(DECIMALS)):
        if stored.span == (0, 1) and all(cell.lower() in TRUTHS for cell in found.strays.get(".", "?")):
            return Reading()  # `read_as` turns yes and no into 1 and 0.
        raise UserError(describe_strays(name, found, found.best((*times, *DECIMALS)), may_be_text=False))
    units = found.units.named()
    for unit in units:
        if not _converts(name, unit, stored) or (len(units) > 1 and not stored.unit):
            trained = f"in {stored.unit}" if stored.unit else "without a unit"
            raise UserError(
                f"Column '{name}': {unit.first.quoted(name)} has a different unit from the training rows, which were "
                f"{trained}. Convert the column to their unit."
            )
    bare_fractions = not units and found.low >= 0 and 0 < found.high <= 1
    if stored.unit == "%" and bare_fractions and stored.span and stored.span[0] > 1:
        raise UserError(
            f"Column '{name}' held percentages from {stored.span[0]:g}% to {stored.span[1]:g}% in training, and "
            f"now has {found.high:g}. If that is a fraction, write it as {100 * found.high:g}%."
        )
    return replace(stored, decimal=choose(name, found, fits, [*preferred, stored.decimal]))


def _converts(name: str, unit: Mark, stored: Reading) -> bool:
    if not stored.unit:
        return unit.spelling == "%" or is_currency(unit.spelling) or names_unit(name, unit.spelling)
    both_times = unit_of_time(stored.unit) and unit_of_time(unit.spelling)
    return bool(both_times) or plain_unit(unit.spelling) == plain_unit(stored.unit)


def _dates(name: str, found: Evidence, stored: Reading, preferred: Collection[str | None]) -> Reading:
    if fits := found.fitting(DATE_ORDERS):
        zone = stored.zone or (LOCAL if choose_zone(name, found) == LOCAL else None)
        return replace(stored, order=choose(name, found, fits, [*preferred, stored.order]), zone=zone)
    marks = found.fitting(DECIMALS)
    if marks and found.day_numbers:
        return replace(stored, decimal=marks[0], day_numbers=True)
    if marks:
        raise UserError(f"Column '{name}' holds numbers such as {found.high:g}, and not dates. {_FORMAT_AS_DATES}")
    raise UserError(describe_strays(name, found, found.best(DATE_ORDERS), may_be_text=False))
