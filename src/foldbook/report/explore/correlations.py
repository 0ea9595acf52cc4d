"""Correlations with the targets, and between columns."""

import numpy as np
import pandas as pd
from matplotlib import colormaps

from foldbook.exploration import Exploration
from foldbook.report.figures import BLUE, ORANGE, WIDE, Plot, new_axes, row_axes
from foldbook.report.labels import further_lines, wrapped
from foldbook.report.numbers import p_value
from foldbook.report.page import Block, Note, Section, Table

RATE = 0.05
_MOST_BARS, _MOST_PLOTS, _MOST_ROWS = 12, 6, 15


def discoveries(table: pd.DataFrame) -> str:
    spearman, pearson = ((table[f"{method}_q"] < RATE).sum() for method in ("spearman", "pearson"))
    return (
        f"Correlations with a target that hold at a false discovery rate of {RATE:.0%}: {spearman:,} of {len(table):,} "
        f"by Spearman, {pearson:,} by Pearson."
    )


def correlation_table(table: pd.DataFrame) -> pd.DataFrame:
    columns = {"Target": table["target"], "Column": table["column"], "Rows": table["rows"].map("{:,}".format)}
    for method in ("spearman", "pearson"):
        columns[method.title()] = table[method].map("{:+.3f}".format)
        columns[f"q ({method[0].upper()})"] = table[f"{method}_q"].map(p_value)
    return pd.DataFrame(columns)


def correlations_section(found: Exploration) -> Section:
    table, view = found.correlations, found.view
    blocks: list[Block] = []
    if len(table):
        method = "q is the p-value adjusted for all these tests (Benjamini and Hochberg)."
        method += f" The tests take {table.attrs['units']} as independent."
        method += " If a few rows decide a correlation, Fisher's exact test or a permutation test is used."
        if sampled := table.attrs["rows"]:
            method += f" The figures are from a random sample of {sampled:,} rows."
        blocks += [discoveries(table), Note(method)]
        targets = [target for target in view.outcomes if (table["target"] == target).any()]
        blocks += [_strongest(target, table[table["target"] == target]) for target in targets[:_MOST_PLOTS]]
        blocks.append(_table("Strongest correlations", table, "", _MOST_ROWS))
    if len(found.panel):
        blocks.append(
            _table("The panel", found.panel, f"{discoveries(found.panel)} Here q is over the panel only.", 25)
        )
    if len(found.matrix) > 1:
        blocks.append(_matrix(found.matrix))
    return Section("Correlations", blocks)


def _table(title: str, table: pd.DataFrame, caption: str, most: int) -> Table:
    caption = f"The first {most} of {len(table):,}; the CSV has them all. " * (len(table) > most) + caption
    data = table.drop(columns="source")
    for name in data.select_dtypes("float"):
        data[name] = data[name].map("{:.5g}".format).astype(float)
    return Table(title, correlation_table(table.head(most)), caption, left=2, most=most, data=data)


def _strongest(target: str, table: pd.DataFrame) -> Plot:
    shown = table.head(_MOST_BARS)
    figure, axes = row_axes(shown["column"].tolist(), "correlation")
    places = np.arange(len(shown))
    axes.barh(places, shown["spearman"], color=np.where(shown["spearman_q"] < RATE, BLUE, "#c5cad1").tolist())
    axes.plot(shown["pearson"], places, "D", color=ORANGE, markersize=3.5)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.locator_params(axis="x", nbins=4)
    caption = f"Bars are Spearman's, blue where q < {RATE}. Diamonds are Pearson's."
    return Plot(f"Correlation with {target}", figure, shown.drop(columns="source"), caption)


def _matrix(matrix: pd.DataFrame) -> Plot:
    names = wrapped(matrix, 26, lines=2)
    count = len(names)
    cell = 0.34 if count > 10 else 0.5
    figure, axes = new_axes(
        width=WIDE,
        height=0.5 + (0.27 + further_lines(names) / 2) * count,
        left=2.3,
        bottom=0.3,
        right=WIDE - 2.3 - cell * count,
    )
    axes.pcolormesh(np.ma.masked_invalid(matrix.to_numpy()), cmap=colormaps["RdBu"], vmin=-1, vmax=1)
    places = np.arange(count) + 0.5
    axes.set_yticks(places, [f"{name} ({place})" for place, name in enumerate(names, 1)])
    axes.set_xticks(places, [str(place) for place in range(1, count + 1)])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for row, column in zip(*np.tril_indices(count, -1), strict=True):
        if abs(value := matrix.iat[row, column]) >= (0.5 if count > 10 else 0):
            color = "white" if abs(value) > 0.55 else "black"
            axes.text(places[column], places[row], f"{value:z.2f}", ha="center", va="center", size=7, color=color)
    caption = f"Spearman's correlation of {count} columns of numbers: blue is positive and red negative."
    return Plot("Between columns", figure, matrix.round(4).reset_index(names="", allow_duplicates=True), caption)
