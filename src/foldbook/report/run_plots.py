"""The plots that an out-of-fold table gives, for a run's page or for a paper."""

from foldbook.metrics.out_of_fold import Evaluation
from foldbook.report.figures import Plot

MOST_TARGETS = 6


def run_plots(evaluation: Evaluation, *, threshold: float = 0.5) -> dict[str, Plot]:
    """By title. `threshold` is the risk above which a row of two classes is classified as positive."""
    return {plot.title: plot for plot in evaluation.task.plots(evaluation, threshold=threshold)}
