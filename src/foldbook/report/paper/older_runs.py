"""A paper's sections for a run of format 1, which did not store any."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from foldbook.metrics import Score
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.report.numbers import interval, number
from foldbook.report.page import Section, Table
from foldbook.report.run_plots import run_plots

LACKING = (
    "This run did not store what a paper needs, so these parts are missing: the methods (its report.html has them), "
    "the sample size, the flow of rows, the participants, the missing data and the model's equation. Train it again "
    "to get them."
)


def sections_from_files(
    summary: Mapping[str, Any], evaluation: Evaluation, tables: Mapping[str, pd.DataFrame], *, threshold: float
) -> list[Section]:
    metrics = evaluation.task.metrics
    rows = [
        (metrics[name].label, number(each["value"]), interval(Score(**each)), number(summary["baseline"].get(name)))
        for name, each in summary["metrics"].items()
    ]
    scores = pd.DataFrame(rows, columns=["Metric", "Score", "95% interval", "Baseline"])
    return [
        Section("Scores", [Table("", scores, "All scores are from held-out rows.")]),
        Section("Predictions", list(run_plots(evaluation, threshold=threshold).values())),
        Section("Model", [Table(name.capitalize(), table) for name, table in tables.items()]),
        Section("Findings", [finding["message"] for finding in summary["findings"]]),
    ]
