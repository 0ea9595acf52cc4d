"""A run in the terminal."""

from foldbook.analysis.result import Result
from foldbook.core.dataset import Dataset
from foldbook.metrics import METRICS
from foldbook.report.numbers import interval, number
from foldbook.report.terminal import say, show_table
from foldbook.splits import Folds

_ON_REQUEST = ("smape", "smape_plus1", "brier")


def show_plan(name: str, data: Dataset, folds: Folds) -> None:
    say(name + (" (simulated data)" if data.simulated else ""), style="bold")
    grouped = f" by '{folds.group}'" if folds.group and not data.forward else ""
    say(
        f"{len(data):,} rows, {len(data.roles.features):,} features, {data.task.kind}; "
        f"cv={folds.scheme.kind}{grouped}, {len(folds)} fold{'s' if len(folds) > 1 else ''}"
    )
    for note in data.notes:
        say(note, style="dim")


def show_result(result: Result) -> None:
    shown = [result.primary, *(name for name in result.scores if name not in (result.primary, *_ON_REQUEST))]
    rows = [
        (
            METRICS[name].label,
            number(result.scores[name].value),
            interval(result.scores[name]),
            number(result.baseline_values[name]),
        )
        for name in shown
    ]
    say()
    show_table(("Metric", "Score", "95% interval", "Baseline"), rows, bold=0)
    for heading, parts in (("Target", result.per_target), ("Horizon", result.per_horizon)):
        if parts:
            scores = {part: each[result.primary] for part, each in parts.items()}
            say()
            show_table(
                (heading, METRICS[result.primary].label, "95% interval"),
                [(part, number(score.value), interval(score)) for part, score in scores.items()],
            )
    say()
    for name in shown:
        if note := result.scores[name].note:
            say(f"{METRICS[name].label}: {note}.", style="dim")
    for finding in result.findings:
        say(f"Finding: {finding.message}", style="yellow")
