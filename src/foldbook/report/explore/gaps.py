"""Missing values and duplicates."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from foldbook.exploration import Exploration
from foldbook.exploration.missing import Missing
from foldbook.report.figures import BLUE, WIDE, Plot, new_axes, row_axes
from foldbook.report.page import Block, Note, Section, Table

_MOST_COLUMNS, _MOST_PAIRS = 15, 1000


def missing_section(found: Exploration) -> Section:
    missing, rows = found.missing, len(found.view.frame)
    if missing.by_column.empty:
        return Section("Missing values", ["No value is missing."])
    note = Note(
        "A side table counts as one column here. The table of columns has the missing values of each measurement."
    )
    plots = [_by_column(missing, rows), _by_row(missing), _together(missing) if len(missing.by_column) > 1 else None]
    return Section("Missing values", [*plots, note if found.view.tables else None])


def _by_column(missing: Missing, rows: int) -> Plot:
    data = missing.by_column.rename_axis("column").reset_index(name="missing")
    data["percent"] = 100 * data["missing"] / rows
    shown = data.head(_MOST_COLUMNS)
    figure, axes = row_axes(shown["column"].tolist(), "% of rows")
    bars = axes.barh(range(len(shown)), shown["percent"], color=BLUE)
    axes.bar_label(bars, [f"{count:,}" for count in shown["missing"]], padding=3, size=8)
    axes.margins(x=0.2)
    caption = f"The first {len(shown)} of {len(data):,} columns with missing values." if len(data) > len(shown) else ""
    return Plot("Missing by column", figure, data, caption)


def _by_row(missing: Missing) -> Plot:
    figure, axes = new_axes("values missing in a row", "rows", height=2.6)
    most = int(missing.by_row.index.max())
    edges = np.arange(missing.by_row.index.min(), most + 2 + most // 40, 1 + most // 40) - 0.5
    axes.stairs(np.histogram(missing.by_row.index, edges, weights=missing.by_row)[0], edges, fill=True, color=BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    return Plot("Missing by row", figure, missing.by_row.rename_axis("missing").reset_index(name="rows"))


def _together(missing: Missing) -> Plot:
    names = missing.by_column.index[:_MOST_COLUMNS].tolist()
    figure, axes = row_axes(names, "rows with this combination", width=WIDE)
    lacks = np.array([[name in columns for columns, _ in missing.combinations] for name in names])
    rows, places = np.indices(lacks.shape)
    axes.scatter(places.ravel(), rows.ravel(), s=70, c=np.where(lacks.ravel(), BLUE, "#e4e7eb"))
    axes.set_xticks(range(lacks.shape[1]), [f"{count:,}" for _, count in missing.combinations])
    axes.set_xlim(-0.5, max(lacks.shape[1], 6) - 0.5)
    data = pd.DataFrame(
        [(count, "; ".join(columns)) for columns, count in missing.combinations], columns=["rows", "missing"]
    )
    caption = f"A dark dot is a missing value. These are the commonest {len(data)} of {missing.kinds:,} combinations."
    return Plot("Missing together", figure, data, caption)


def copies_section(found: Exploration) -> Section:
    copies = found.copies
    counts = f"{copies.exact:,} rows are exact copies of an earlier row."
    if found.view.ids:
        counts += f" If row ids are ignored, {len(copies.pairs):,} are."
    if copies.conflicts:
        counts += f" {copies.conflicts:,} rows have the same features as another row but a different target."
    blocks: list[Block] = [counts]
    if len(copies.pairs):
        caption = "Rows count from 0." + f" Only the first {_MOST_PAIRS:,} are kept." * (
            len(copies.pairs) > _MOST_PAIRS
        )
        blocks.append(Table("Repeated rows", copies.pairs.head(_MOST_PAIRS), caption, left=0, most=5))
    if copies.columns:
        sets = pd.DataFrame({"Columns that are equal in every row": [", ".join(names) for names in copies.columns]})
        blocks.append(Table("Repeated columns", sets, most=10))
    return Section("Duplicates", blocks)
