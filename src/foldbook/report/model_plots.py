"""Plots of a model: what matters to it, and how it learned. Each takes the table that a run saves as CSV."""

import numpy as np
import pandas as pd

from foldbook.report.figures import BLUE, COLORS, GREY, ORANGE, Plot, add_legend, new_axes, row_axes, thinned

WORDS = "Most positive and negative words"
_ROWS = 20


def importance_plot(importance: pd.DataFrame, *, loss: str = "Rise in loss") -> Plot:
    shown = importance.head(_ROWS)
    figure, axes = row_axes(list(shown["feature"]), f"{loss} when shuffled")
    rows = np.arange(len(shown))
    # Thick lines cost a tenth of what bars do.
    axes.hlines(rows, 0, shown["importance"], color=BLUE, linewidth=9, alpha=0.75)
    axes.hlines(rows, shown["low"], shown["high"], color="black", linewidth=0.8)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.locator_params(axis="x", nbins=4)
    caption = (
        "On held-out rows, with 95% intervals. Correlated columns share their importance, so each can look unimportant."
    )
    return Plot("Importance", figure, importance, caption)


def coefficient_plot(coefficients: pd.DataFrame, *, title: str = "Coefficients", caption: str = "") -> Plot:
    """The largest of one output's coefficients."""
    largest = coefficients.iloc[np.argsort(-coefficients["estimate"].abs().to_numpy(), kind="stable")]
    shown = largest.head(_ROWS).sort_values("estimate", ascending=False)
    return _signed(title, shown, largest.head(1000), caption)


def word_plot(coefficients: pd.DataFrame, *, title: str = WORDS, caption: str = "") -> Plot:
    """Of one output. Terms in brackets are pieces of words, which mean little to a reader."""
    terms = coefficients[coefficients["kind"] == "term"]
    words = terms[~terms["term"].astype(str).str.startswith("[")].sort_values("estimate", ascending=False)
    shown = pd.concat([words[words["estimate"] > 0].head(12), words[words["estimate"] < 0].tail(12)])
    data = pd.concat([words.head(100), words.iloc[100:].tail(100)])
    if shown["term"].astype(str).str.contains("¬").any():
        caption += " ¬ marks a word after a negation."
    return _signed(title, shown, data, f"Positive words raise '{coefficients['output'].iloc[0]}'. {caption}")


def _signed(title: str, shown: pd.DataFrame, data: pd.DataFrame, caption: str) -> Plot:
    figure, axes = row_axes(list(shown["term"]), "Coefficient")
    colors = [BLUE if each > 0 else ORANGE for each in shown["estimate"]]
    axes.hlines(np.arange(len(shown)), 0, shown["estimate"], colors=colors, linewidth=9, alpha=0.75)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.locator_params(axis="x", nbins=4)
    return Plot(title, figure, data, caption)


def learning_curve_plot(curves: pd.DataFrame, *, title: str = "Learning curve") -> Plot:
    """Of one output."""
    figure, axes = new_axes("Round or epoch", "Loss", left=0.9)
    parts = [thinned(rows, 200) for _, rows in curves.groupby("series", sort=False)]
    for color, rows in zip(COLORS, parts, strict=False):
        axes.plot(
            rows["round"], rows["loss"], color=color, label=rows["series"].iloc[0], marker="o" if len(rows) < 3 else ""
        )
    add_legend(axes, "upper right")
    caption = "Of the final model. Its validation rows come from its own training rows."
    return Plot(title, figure, pd.concat(parts), caption)
