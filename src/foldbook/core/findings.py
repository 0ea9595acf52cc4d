"""Something that the reader of a score should know."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from foldbook.core.errors import some


class Severity(IntEnum):
    NOTICE = 0
    """The score stands, but is easy to misread."""
    INPUT = 1
    """The file, or the search, was not used as the user may think."""
    UNPROVEN = 2
    """The score shows less than it seems to."""
    FLATTERING = 3
    """The score may be too good."""


_SEVERITIES = {
    Severity.FLATTERING: (
        "leaky_feature",
        "units_split",
        "target_follows_time",
        "target_follows_order",
        "tuned_on_these_rows",
        "trained_on_these_rows",
        "overlap_unchecked",
        "ids_reused",
    ),
    Severity.UNPROVEN: ("no_better_than_baseline", "few_events", "few_rows", "few_at_risk", "narrow_intervals"),
    Severity.NOTICE: ("class_imbalance", "sources_overlap", "constant_columns", "copied_columns"),
}


def severity_of(code: str) -> Severity:
    """By code, so that it also ranks the findings of a stored run."""
    return next((severity for severity, codes in _SEVERITIES.items() if code in codes), Severity.INPUT)


@dataclass(frozen=True)
class Finding:
    """`code` is stable, for scripts. `facts` is a typed value whose `str` says what was seen and what to do."""

    code: str
    facts: object
    columns: tuple[str, ...] = ()

    @property
    def severity(self) -> Severity:
        return severity_of(self.code)

    @property
    def message(self) -> str:
        return str(self.facts)

    def to_dict(self) -> dict[str, Any]:
        """As in metrics.json."""
        return {"code": self.code, "message": self.message, "columns": self.columns}


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The most serious first."""
    return tuple(sorted(findings, key=lambda finding: -finding.severity))


@dataclass(frozen=True)
class RowsLeftOut:
    """`reason` follows "because"."""

    rows: tuple[int, ...]
    reason: str

    def __str__(self) -> str:
        return (
            f"{len(self.rows):,} rows are left out because {self.reason} (rows {some(self.rows, most=20)}, counted "
            "from 0). To use them, correct them in the file."
        )
