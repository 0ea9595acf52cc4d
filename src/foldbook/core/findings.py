"""Something that the reader of a score should know."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """`message` says what was seen and what to do; `code` is stable, for scripts."""

    code: str
    message: str
    columns: tuple[str, ...] = ()
