"""The few figures that open the page and fill the terminal."""

from collections import Counter

import numpy as np

from foldbook.exploration import Exploration
from foldbook.report.explore.adversarial import verdict
from foldbook.report.explore.columns import column_table
from foldbook.report.explore.correlations import correlation_table, discoveries
from foldbook.report.terminal import say, show_table

_COLUMNS_SHOWN, _CORRELATIONS_SHOWN = 25, 8


def headline(found: Exploration) -> dict[str, str | tuple[str, str]]:
    view = found.view
    rows = len(view.frame)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(view.kinds.values()).most_common())
    facts: dict[str, str | tuple[str, str]] = {"Rows": f"{rows:,}", "Columns": (f"{len(view.kinds):,}", kinds)}
    if found.subjects and len(visits := found.subjects.visits):
        facts[f"{view.word}s".capitalize()] = (
            f"{len(visits):,}",
            f"{visits.min():,} to {visits.max():,} rows, median {np.median(visits):g}",
        )
    incomplete = rows - int(found.missing.by_row.get(0, 0))
    facts["Incomplete rows"] = (f"{incomplete:,}", f"{incomplete / rows:.1%}")
    facts["Repeated rows"] = (f"{len(found.copies.pairs):,}", f"{len(found.copies.pairs) / rows:.1%}")
    return facts


def show_summary(found: Exploration) -> None:
    view = found.view
    say(view.name + (" (simulated)" if view.simulated else ""), style="bold")
    for label, fact in headline(found).items():
        say(f"{label}: {fact if isinstance(fact, str) else f'{fact[0]} ({fact[1]})'}")
    for note in view.notes:
        say(note, style="dim")
    say()
    columns = column_table(found, _COLUMNS_SHOWN)[["Column", "Kind", "Values", "Missing", "Distinct"]]
    show_table(columns, left=3)
    if len(view.kinds) > len(columns):
        say(f"... and {len(view.kinds) - len(columns):,} more on the page.", style="dim")
    for family, table, most in (("", found.correlations, _CORRELATIONS_SHOWN), ("Panel: ", found.panel, 4)):
        if len(table):
            say(f"\n{family}{discoveries(table)}")
            show_table(correlation_table(table.head(most)), left=2)
    if found.contrast:
        say(f"\n{verdict(found.contrast)}")
    if found.findings:
        say()
    for finding in found.findings:
        say(f"! {finding.message}", style="yellow")
