"""What to look at in a table before it is modelled."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from foldbook.core.errors import some
from foldbook.core.findings import Finding
from foldbook.exploration.copies import Copies
from foldbook.exploration.profiles import Profile
from foldbook.exploration.subjects import Subjects
from foldbook.exploration.view import View

_WORDS = {
    "empty_columns": "No values in {columns}. Check the export.",
    "constant_columns": "Only one value in {columns}. A model can learn only from where it is missing.",
    "infinite_values": "Infinite values in {columns} are left out of the figures here. Look for a division by zero.",
    "copied_rows": "{count:,} of {rows:,} rows repeat an earlier one, apart from ids. Check for double entry.",
    "repeated_visits": "{count:,} rows have the same {columns} as an earlier one. Check that this is intended.",
}


@dataclass(frozen=True)
class Oddity:
    """`count` and `rows` fill the message, if it has a place for them."""

    code: str
    columns: tuple[str, ...] = ()
    count: int = 0
    rows: int = 0

    def __str__(self) -> str:
        return _WORDS[self.code].format(**vars(self) | {"columns": some(self.columns)})


@dataclass(frozen=True)
class MissingTargets:
    counts: Mapping[str, int]
    rows: int

    def __str__(self) -> str:
        counts = ", ".join(f"'{name}' in {count:,}" for name, count in self.counts.items())
        return f"A missing target is not scored: {counts} of {self.rows:,} rows."


@dataclass(frozen=True)
class EqualColumns:
    sets: Sequence[Sequence[str]]

    def __str__(self) -> str:
        listed = "; ".join(map(some, self.sets[:3])) + "; and more" * (len(self.sets) > 3)
        return f"These columns are equal: {listed}. One of each is enough."


def find_oddities(
    view: View, profiles: Mapping[str, Profile], copies: Copies, subjects: Subjects | None
) -> Iterator[Finding]:
    rows = len(view.frame)
    own = {name: found for name, found in profiles.items() if name != view.total}
    checks: dict[str, Callable[[Profile], bool]] = {
        "empty_columns": lambda found: found.missing == rows,
        "constant_columns": lambda found: found.distinct == 1 and rows > 1,
        "infinite_values": lambda found: found.infinite > 0,
    }
    for code, applies in checks.items():
        if names := [name for name, found in own.items() if applies(found)]:
            yield _finding(code, names)
    if gaps := {name: own[name].missing for name in view.targets if name in own and own[name].missing}:
        yield Finding("target_missing", MissingTargets(gaps, rows), tuple(gaps))
    if copies.columns:
        names = [name for names in copies.columns for name in names]
        yield Finding("copied_columns", EqualColumns(copies.columns), tuple(names))
    if len(copies.pairs):
        yield _finding("copied_rows", count=len(copies.pairs), rows=rows)
    if subjects and subjects.repeats:
        yield _finding("repeated_visits", [str(view.group), str(view.time)], count=subjects.repeats)


def _finding(code: str, columns: Sequence[str] = (), **facts: int) -> Finding:
    return Finding(code, Oddity(code, tuple(columns), **facts), tuple(columns))
