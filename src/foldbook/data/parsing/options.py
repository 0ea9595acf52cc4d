"""What a user can say about a file, in place of what is inferred."""

import codecs
from dataclasses import dataclass

from foldbook.core.errors import UserError, did_you_mean

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
DECIMAL_NAMES = {"point": ".", "comma": ",", ".": ".", ",": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")


def setting(name: str, value: str) -> str:
    """An option as it is typed for training and for the other commands."""
    return f"dataset.read.{name}={value} (or --{name.replace('_', '-')} {value})"


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left as None is inferred from the file.

    Attributes:
        sep: One character, or `tab`, `comma`, `semicolon`, `pipe` or `space` (any run of spaces).
        header: Whether the first row of the table names its columns.
        encoding: A Python codec, such as `cp1252`. The default is UTF-8.
        decimal: `point` or `comma`, for numbers such as 1,234 that can be read both ways.
        date_order: `dmy`, `mdy` or `ymd`, for dates such as 01/02/2024.
        sheet: A workbook's sheet, by name or by position from 1.
        skip: The number of lines above the table.
        missing: Further cell values that mean "missing".
        text: Columns to keep as text, whatever they look like.
    """

    sep: str | None = None
    header: bool | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    sheet: str | None = None
    skip: int | None = None
    missing: tuple[str, ...] = ()
    text: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Values arrive from YAML and command lines, so names, lists and numbers are brought to one form.
        for name, value in {
            "sep": SEPARATOR_NAMES.get(str(self.sep), self.sep),
            "decimal": DECIMAL_NAMES.get(str(self.decimal), self.decimal),
            "sheet": None if self.sheet is None else str(self.sheet),
            "missing": _strings(self.missing),
            "text": _strings(self.text),
        }.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        if self.sep is not None and not (isinstance(self.sep, str) and _separates(self.sep)):
            raise UserError(
                f"sep must be one ASCII character, or tab, comma, semicolon, pipe or space; not '{self.sep}'."
            )
        if self.header is not None and not isinstance(self.header, bool):
            raise UserError(f"header must be true or false, not '{self.header}'.")
        if self.decimal not in (None, ".", ","):
            raise UserError(f"decimal must be point or comma, not '{self.decimal}'.")
        if self.date_order not in (None, *DATE_ORDERS):
            hint = did_you_mean(str(self.date_order), DATE_ORDERS)
            raise UserError(f"There is no date order '{self.date_order}'. {hint}")
        if self.skip is not None and not (isinstance(self.skip, int) and self.skip >= 0):
            raise UserError(f"skip must be a number of lines, not '{self.skip}'.")
        try:
            codecs.lookup(str(self.encoding or "utf-8"))
        except LookupError:
            raise UserError(
                f"There is no encoding '{self.encoding}'. Common ones are utf-8, utf-16, cp1252 and cp932."
            ) from None


def _separates(sep: str) -> bool:
    return len(sep) == 1 and sep.isascii() and sep not in '"\r\n'


def _strings(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    items = value if hasattr(value, "__iter__") and not isinstance(value, str) else [value]
    return tuple(str(item) for item in items)
