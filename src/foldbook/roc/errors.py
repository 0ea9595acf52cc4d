"""The error that ROC analysis raises, and the checks of its options."""

from collections.abc import Collection, Iterable
from numbers import Integral


class RocError(ValueError):
    """A mistake in the data or the options. The message names the cause and the fix."""

    def __init__(self, message: str, *, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option
        """The option that fixes it. The command line spells options differently."""


class GuessedCaseWarning(UserWarning):
    """Nothing but the labels' counts said which of them is the case."""


def listing(items: Iterable[object], *, most: int = 8) -> str:
    shown = [repr(item) for item in items]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def require_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise RocError(f"{option} cannot be {value!r}. Choose from {listing(choices, most=30)}.")


def require_fraction(option: str, value: float) -> None:
    if not 0 < value < 1:
        raise RocError(f"{option} must lie strictly between 0 and 1, not {value}.")


def require_count(option: str, value: object, *, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise RocError(f"{option} must be a whole number of at least {least}, not {value!r}.")
