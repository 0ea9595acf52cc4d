"""Errors and warnings for users, and helpers that word them."""

import sys
import warnings
from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """A mistake in the input or the settings. The message names the cause and the fix."""


def did_you_mean(name: str, choices: Iterable[str], *, most: int = 12) -> str:
    """A sentence that offers the closest of `choices`, or lists the first few."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    return f"Choose from {some(by_folded.values(), most=most)}."


def some(items: Iterable[object], *, most: int = 5) -> str:
    """The first few items as text, with a count of the rest."""
    listed = [f"'{item}'" if isinstance(item, str) else str(item) for item in items]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def require_columns(wanted: Iterable[str], present: Iterable[str], *, setting: str) -> None:
    """Refuse a column name that the table lacks; `setting` is where the user typed it."""
    columns = dict.fromkeys(present)
    for name in wanted:
        if name not in columns:
            several = "," in name and all(part.strip() in columns for part in name.split(","))
            hint = f"Several columns go in brackets: [{name}]." if several else did_you_mean(name, columns)
            raise UserError(f"{setting}: there is no column '{name}'. {hint}")


def describe(error: Exception) -> str:
    """One line; foldbook's own messages need no class name."""
    own = type(error).__module__.startswith("foldbook.")
    return " ".join((str(error) if own else f"{type(error).__name__}: {error}").split())[:600]


class FoldbookWarning(UserWarning):
    """A warning for the user. The commands print these, and hide the warnings of other libraries."""


class UnfamiliarRowsWarning(FoldbookWarning):
    """New rows hold values far outside the training range, or labels that training did not."""


def hide_library_warnings() -> None:
    # Users can do nothing about the warnings of the libraries underneath; findings say what they can.
    warnings.simplefilter("ignore")
    warnings.simplefilter("default", FoldbookWarning)
    # Fits in threads can reset those filters for a moment, so the choice is made again here.
    warnings.showwarning = _show_own_warning


def _show_own_warning(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
    if issubclass(category, FoldbookWarning):
        print(f"Warning: {message}", file=sys.stderr)
