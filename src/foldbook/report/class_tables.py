"""Tables of a classifier's errors, from the first repeat."""

import numpy as np
import pandas as pd

from foldbook.evaluation import risks
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.report.numbers import with_interval
from foldbook.report.page import Table
from foldbook.report.score_plots import score_rows


def own_threshold(evaluation: Evaluation, otherwise: float) -> float | None:
    """The threshold that the model used. None if each fold chose its own."""
    used = evaluation.table["threshold"].unique() if "threshold" in evaluation.table else [otherwise]
    return float(used[0]) if len(used) == 1 else None


def errors_at_thresholds(evaluation: Evaluation, threshold: float) -> Table:
    first = evaluation.repeats[0]
    rate = float(f"{np.average(first.truth, weights=first.weight):.2g}")
    shown = dict.fromkeys((own_threshold(evaluation, threshold), threshold, rate))
    errors = {each: risks.errors_at(evaluation, each) for each in shown}
    headings = ("At each fold's threshold" if each is None else f"Risk above {each:g}" for each in errors)
    rows = pd.DataFrame(dict(zip(headings, errors.values(), strict=True))).map(with_interval)
    data = pd.concat(score_rows("measure", scores).assign(threshold=each) for each, scores in errors.items())
    caption = f"With 95% intervals. The share of positives is {rate:g}."
    return Table("Errors at a threshold", rows.reset_index(names="Measure"), caption, data=data)


def errors_by_class(evaluation: Evaluation) -> Table:
    classes = evaluation.task.classes
    counts = risks.confusion(evaluation.repeats[0], len(classes))
    right, observed, called = map(pd.Series, (np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)))
    rows = {
        "Class": [str(label) for label in classes],
        "Rows": observed,
        "Sensitivity": right / observed,
        "Specificity": 1 - (called - right) / (counts.sum() - observed),
        "Precision": right / called,
        "F1": 2 * right / (observed + called),
    }
    return Table("Errors by class", pd.DataFrame(rows), "Each class against the rest.", most=30)
