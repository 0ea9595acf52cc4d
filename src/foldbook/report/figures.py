"""Plots: a Matplotlib figure with its data, as SVG for a page or as PNG.

Margins are set by hand and pyplot is never loaded, because layout passes would double a plot's cost.
"""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogFormatter, LogLocator, NullFormatter

from foldbook.report.labels import further_lines, label_room, wrapped

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c6d31")
BLUE, ORANGE, GREY = COLORS[0], COLORS[1], "#8a8f98"
DOTTED: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":"}
"""The style of a reference line, such as the diagonal."""
WIDE = 9.4
"""Inches, for a plot that takes the page's width. The default width puts two side by side."""

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "foldbook",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.prop_cycle": f"cycler(color={list(COLORS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": "black",
    "ytick.labelcolor": "black",
    "savefig.bbox": "standard",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
_SPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


@dataclass(frozen=True, eq=False)
class Plot:
    """`data` holds the figures that were drawn. A page sets `title` above the plot and `caption` below it."""

    title: str
    figure: Figure
    data: pd.DataFrame
    caption: str = ""

    @property
    def wide(self) -> bool:
        return self.figure.get_figwidth() > 6.5

    @cached_property
    def markup(self) -> str:
        """`svg`, drawn once for the page and for the stored blocks."""
        return self.svg()

    def svg(self) -> str:
        """Markup for a page or a file. Labels stay text, so the browser's fonts show any script."""
        drawn = io.StringIO()
        with _literal_text(self.figure):
            self.figure.savefig(drawn, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        markup = drawn.getvalue()
        markup = re.sub(
            r'^.*?<svg [^>]*?(viewBox="[^"]*")[^>]*>', rf"<svg {_SPACES} \1>", markup, count=1, flags=re.DOTALL
        )
        # These ids would repeat from plot to plot.
        return re.sub(r'<g id="[^"]*"', "<g", markup)

    def save_png(self, path: str | Path | io.BytesIO, *, dpi: int = 130) -> None:
        """Write the plot under its title, replacing any file at `path`."""
        title = self.figure.text(0.5, 1.01, self.title, ha="center", va="bottom", size=10, weight="bold")
        with _literal_text(self.figure):
            self.figure.savefig(path, format="png", dpi=dpi, bbox_inches="tight")
        title.remove()


@contextmanager
def _literal_text(figure: Figure) -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            # A log axis would write its powers as mathematics.
            if isinstance(axis.get_major_formatter(), LogFormatter):
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
                low, high = sorted(axis.get_view_interval())
                if high < 100 * low:
                    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
                axis.set_minor_formatter(NullFormatter())
        for text in figure.findobj(Text):
            text.set_parse_math(False)
        yield


def new_axes(
    xlabel: str = "",
    ylabel: str = "",
    *,
    width: float = 4.6,
    height: float = 3.5,
    left: float = 0.75,
    bottom: float = 0.55,
    right: float = 0.2,
    top: float = 0.2,
) -> tuple[Figure, Axes]:
    """A figure with one set of axes in the pages' style. Sizes and margins are in inches."""
    (xlabel,), (ylabel,) = wrapped([xlabel], int(13 * (width - left))), wrapped([ylabel], int(13 * (height - bottom)))
    left, bottom, height = (
        left + further_lines([ylabel]),
        bottom + further_lines([xlabel]),
        height + further_lines([xlabel]),
    )
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=(width, height))
        inner = (1 - (left + right) / width, 1 - (bottom + top) / height)
        axes = figure.add_axes((left / width, bottom / height, *inner))
        axes.set_xlabel(xlabel)
        axes.set_ylabel(ylabel)
    axes.tick_params(labelsize=9, color=GREY)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_major_locator().set_params(nbins=6)  # type: ignore[call-arg]
    return figure, axes


def row_axes(labels: Sequence[object], xlabel: str = "", *, width: float = 4.6) -> tuple[Figure, Axes]:
    """Axes with a labelled row at y = 0, 1, ... from the top down, for bars or intervals."""
    names = wrapped(labels, int(6 * width))
    height = 0.8 + (0.22 + further_lines(names)) * max(len(names), 3)
    figure, axes = new_axes(xlabel, width=width, height=height, left=label_room(names))
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    return figure, axes


def draw_calibration(axes: Axes, bins: pd.DataFrame, *, most: float = np.inf) -> None:
    """`bins` has `predicted`, `observed`, `low` and `high`. The diagonal ends at `most`, or just past the points."""
    top = min(most, 1.1 * np.nanmax(bins[["predicted", "observed", "high"]].to_numpy())) or 1.0
    axes.plot([0, top], [0, top], **DOTTED)
    axes.vlines(bins["predicted"], bins["low"], bins["high"], color=BLUE, linewidth=1, alpha=0.6)
    axes.plot(bins["predicted"], bins["observed"], "o-", color=BLUE, markersize=4, linewidth=1)


def show_dates(axes: Axes) -> None:
    """For an x axis of dates, or of days since 1970, which is how Matplotlib counts them."""
    locator = AutoDateLocator(minticks=2, maxticks=5)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def thinned(rows: pd.DataFrame, most: int = 400) -> pd.DataFrame:
    """Evenly spaced rows, with the first and the last."""
    return rows if len(rows) <= most else rows.iloc[np.linspace(0, len(rows) - 1, most).round().astype(int)]


def add_legend(axes: Axes, where: str = "best", *, columns: int = 1) -> None:
    """Unlike Matplotlib's own, this keeps a label that starts with an underscore."""
    artists: list[Any] = [*axes.lines, *axes.collections, *axes.patches, *axes.containers]
    labels = {each: str(each.get_label() or "") for each in artists}
    named = {each: label for each, label in labels.items() if not re.match(r"_(child|container|nolegend_)|$", label)}
    legend = axes.legend(list(named), ["-"] * len(named), loc=where, ncols=columns, frameon=False, fontsize=8)  # type: ignore[call-overload]
    for text, label in zip(legend.get_texts(), wrapped(named.values(), 44), strict=True):
        text.set_text(label)
