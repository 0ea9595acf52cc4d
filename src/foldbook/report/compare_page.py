"""The page of `foldbook compare`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldbook.evaluation.leaderboard import Board, Comparison
from foldbook.report.class_plots import precision_plot, roc_plot
from foldbook.report.figures import COLORS, Plot, add_legend, new_axes
from foldbook.report.numbers import number
from foldbook.report.page import Block, Note, Page, Quote, Section, Table
from foldbook.report.score_plots import interval_plot, score_rows
from foldbook.report.verdict import OTHER_DATA, board_rows, heading, verdicts

_CURVES, _BOARDS_WITH_PLOTS = 6, 5
_HOW = (
    "A paired difference is a run's score minus the best score on the same folds. Its 95% interval counts a subject's "
    "rows as one observation, and allows for overlapping training sets. The p-values are adjusted for all pairs of "
    "runs by Holm's method. The intervals are not adjusted."
)


def comparison_page(comparison: Comparison) -> Page:
    boards = comparison.boards
    sections = [
        Section(
            (f"{place + 1}. " if len(boards) > 1 else "") + heading(board),
            [*_board(board), *(_plots(board) if place < _BOARDS_WITH_PLOTS else ())],
        )
        for place, board in enumerate(boards)
    ]
    return Page(
        "Comparison of runs",
        sections,
        subtitle=OTHER_DATA if len(boards) > 1 else "",
        simulated=all(board.standings[0].run.summary["simulated"] for board in boards),
    )


def _board(board: Board) -> Iterator[Block]:
    yield from map(Quote, verdicts(board))
    yield Table("Leaderboard", board_rows(board), left=3, bold=0, data=board.to_frame())
    if any(each.difference for each in board.standings):
        yield Note(_HOW)


def _plots(board: Board) -> Iterator[Plot]:
    label = board.metric.label
    named = {f"{rank}. {each.run.name}": each for rank, each in enumerate(board.standings, start=1)}
    best = board.standings[0].run.summary
    baseline = best["baseline"].get(board.metric.name)
    against = "" if baseline is None else f" The dashed line is the best run's baseline, {number(baseline)}."
    yield interval_plot(
        "Scores",
        score_rows("run", {name: each.score for name, each in named.items()}),
        label,
        colors=[COLORS[(each.folds - 1) % len(COLORS)] for each in named.values()],
        line=baseline,
        caption="With 95% intervals." + " Each set of folds has its colour." * (len(board.by_folds) > 1) + against,
    )
    if gaps := {name: each.difference for name, each in named.items() if each.difference}:
        caption = "Each run minus the best on its folds. An interval that crosses the dashed line at 0 could be chance."
        yield interval_plot(
            "Paired differences", score_rows("run", gaps), f"Difference in {label}", line=0, caption=caption
        )
    largest = max(board.by_folds, key=len)[:_CURVES]
    runs = {name: each.run for name, each in named.items() if each in largest}
    which = "" if len(runs) == len(named) else f"The best {len(runs)} on the folds of set {largest[0].folds}. "
    by_fold = pd.DataFrame(
        {
            name: run.summary["per_fold"].get(board.metric.name)
            for name, run in runs.items()
            if board.metric.name in run.summary["per_fold"]
        },
        dtype=float,
    )
    if len(by_fold) > 1 and by_fold.notna().any(axis=None):
        yield _by_fold(by_fold, label, which)
    if largest[0].run.summary["task"] == "binary":
        scored = {name: run.load().repeats[0] for name, run in runs.items()}
        curves = {
            name: (rows.truth == 1, rows.proba[:, 1], rows.weight)
            for name, rows in scored.items()
            if rows.proba is not None and np.ptp(rows.truth)
        }
        if curves:
            yield roc_plot(curves, None, which)
            yield precision_plot(curves, which)


def _by_fold(values: pd.DataFrame, label: str, which: str) -> Plot:
    figure, axes = new_axes("Fold", label, left=0.9)
    for color, (name, own) in zip(COLORS, values.items(), strict=False):
        axes.plot(own.index, own, "o-" if len(own) < 60 else ".", color=color, label=name, markersize=4, linewidth=0.8)
    axes.locator_params(axis="x", integer=True)
    add_legend(axes)
    return Plot(
        "Scores by fold",
        figure,
        values.reset_index(names="position"),
        f"{which}Lines move together where folds differ in difficulty.",
    )
