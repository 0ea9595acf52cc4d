"""How a second table differs from the first."""

import numpy as np
import pandas as pd

from foldbook.core.errors import some
from foldbook.exploration.adversarial import DEPTH, FOLDS, Contrast
from foldbook.report.figures import BLUE, Plot, new_axes, row_axes, thinned
from foldbook.report.numbers import number, span
from foldbook.report.page import Note, Section, Table

_MOST_COLUMNS = 10


def verdict(contrast: Contrast) -> str:
    first, second = contrast.names
    score = f"AUC {number(contrast.auc)} (95% interval {span(contrast.low, contrast.high)})"
    if not contrast.differ:
        return f"A classifier cannot tell {first} from {second}: {score}."
    # The fewest columns that hold most of the gain.
    leading = contrast.columns["column"][: np.searchsorted(contrast.columns["share"].cumsum(), 0.7) + 1]
    return (
        f"A classifier tells {first} from {second}: {score}, mostly by {some(leading, most=4)}. "
        "A score on one may not hold on the other."
    )


def contrast_section(contrast: Contrast) -> Section:
    first, second = contrast.names
    together = f", keeping each '{contrast.group}' in one fold" if contrast.group else ""
    method = (
        f"LightGBM trees of depth {DEPTH} under {FOLDS}-fold cross-validation{together}, on {contrast.rows[0]:,} and "
        f"{contrast.rows[1]:,} rows and {len(contrast.columns):,} shared columns. Ids are left out."
    )
    unshared = [
        f"Only {name} has {some(columns)}."
        for name, columns in zip(contrast.names, contrast.unshared, strict=True)
        if columns
    ]
    confusion = pd.DataFrame(contrast.confusion, columns=[f"Classified as {first}", f"Classified as {second}"])
    confusion.insert(0, "Rows of", contrast.names)
    columns = contrast.columns
    shifts = pd.DataFrame({"Column": columns["column"], "Distance": columns["distance"]})
    for side in ("first", "second"):
        shifts[f"Typical, {side}"] = columns[f"typical_{side}"]
    for side in ("first", "second"):
        shifts[f"Missing, {side}"] = columns[f"missing_{side}"].map("{:.0%}".format)
    caption = (
        f"The first table is {first}. Distance runs from 0 (alike) to 1 (no overlap) for a column on its own. "
        "Typical is the median or the commonest value."
    )
    return Section(
        f"Against {second}",
        [
            verdict(contrast),
            Note(" ".join([method, *unshared])),
            _curve(contrast),
            _responsible(columns),
            Table("Confusion matrix", confusion, "At a probability of 0.5, with both tables weighted alike."),
            Table("How the columns differ", shifts, caption, most=_MOST_COLUMNS),
        ],
    )


def _curve(contrast: Contrast) -> Plot:
    curve = contrast.curve
    points = pd.DataFrame({"specificity": curve.specificities, "sensitivity": curve.sensitivities})
    figure, axes = new_axes()
    curve.plot(axes, label="", color=BLUE)
    return Plot("ROC curve", figure, thinned(points), f"A row of {contrast.names[1]} counts as positive.")


def _responsible(columns: pd.DataFrame) -> Plot:
    shown = columns[["column", "share"]].head(_MOST_COLUMNS)
    figure, axes = row_axes(shown["column"].tolist(), "share of the trees' gain")
    axes.barh(range(len(shown)), shown["share"], color=BLUE)
    return Plot("Columns responsible", figure, shown)
