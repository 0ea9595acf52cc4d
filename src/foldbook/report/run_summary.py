"""A run in the terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.evaluation.coefficients import coefficient_note
from foldbook.evaluation.result import Result
from foldbook.metrics import Score
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.report.numbers import interval, number, p_value, with_interval
from foldbook.report.terminal import say, show_table
from foldbook.splits import Folds

_ON_REQUEST = ("balanced_accuracy", "mcc", "smape", "smape_plus1", "brier")
_MOST_ROWS = 30


def described(data: Dataset, folds: Folds, *, features: int) -> str:
    grouped = f" by '{folds.group}'" if folds.group and not data.forward else ""
    repeats = folds.scheme.repeats
    count = len(folds) // repeats
    grouped = f" by site '{data.roles.site}'" if data.roles.site else grouped
    return (
        f"{len(data):,} rows, {features:,} feature{'' if features == 1 else 's'}, {data.task.kind}; "
        f"cv={folds.scheme.kind}{grouped}, {count:,} fold{'s' if count > 1 else ''}"
        + f" repeated {repeats:,} times"
        * (repeats > 1)
    )


def listed_metrics(primary: str, names: Iterable[str], evaluation: Evaluation) -> list[str]:
    """For a page, with the primary one first. A percentage error means nothing if the target can be negative."""
    signed = bool((evaluation.repeats[0].truth < 0).any())
    others = (name for name in names if not (signed and name.startswith(("smape", "rmsle"))))
    return list(dict.fromkeys([primary, *others]))


def metric_rows(result: Result, names: Sequence[str]) -> pd.DataFrame:
    rows = [
        (result.metrics[name].label, number(score.value), interval(score), number(result.baseline_values[name]))
        for name in names
        for score in [result.scores[name]]
    ]
    return pd.DataFrame(rows, columns=["Metric", "Score", "95% interval", "Baseline"])


def baseline_note(result: Result, names: Sequence[str]) -> str:
    """What stands in the column of baselines beside these metrics."""
    labels: dict[str, list[str]] = {}
    for name in names:
        if (best := result.metric_baselines[name][0]) is not result.baseline:
            labels.setdefault(best.description, []).append(result.metrics[name].label)
    others = "".join(f" For {', '.join(own)} it is {what}, which is harder to beat." for what, own in labels.items())
    return f"The baseline is {result.baseline.description}.{others}"


def horizon_word(result: Result) -> str:
    return "steps ahead" if "ahead" in result.evaluation.table else "horizon"


def horizon_rows(result: Result) -> pd.DataFrame:
    """The task's `horizon_metrics`, with their intervals."""
    names, parts = result.data.task.horizon_metrics, result.per_horizon
    columns = {result.metrics[name].label: [with_interval(each[name]) for each in parts.values()] for name in names}
    return pd.DataFrame({"Horizon": list(parts), **columns})


def coefficient_rows(coefficients: pd.DataFrame) -> pd.DataFrame:
    """A reference level has no figures of its own, nor has a term that is a combination of earlier ones."""
    ratio = next((name for name in coefficients if name.endswith("_ratio")), None)

    def cells(each: Mapping[str, Any]) -> Iterator[str]:
        yield each["term"] + " (shrunk)" * (each.get("note") == "shrunk")
        if each.get("note") == "reference" or pd.isna(each["estimate"]):
            yield each.get("note") or "redundant"
            return
        yield from (f"{each['estimate']:.6g}", f"{each['std_error']:.4g}", f"{each['low']:.4g} to {each['high']:.4g}")
        if ratio:
            value, low, high = (each[ratio + end] for end in ("", "_low", "_high"))
            # Near 1, the digits that matter come late.
            digits = 3 + sum(each["std_error"] < limit for limit in (0.02, 2e-3, 2e-4, 2e-5))
            yield "" if pd.isna(value) else f"{value:.{digits}g} ({low:.{digits}g} to {high:.{digits}g})"
        yield p_value(each["p_value"])

    ratios = [f"{ratio.replace('_', ' ').capitalize()} (95% interval)"] if ratio else []
    headings = ["Term", "Coefficient", "Standard error", "95% interval", *ratios, "p"]
    rows = [dict(zip(headings, cells(each), strict=False)) for each in coefficients.to_dict("records")]
    return pd.DataFrame(rows, columns=headings).fillna("")


def threshold_note(result: Result) -> Iterator[str]:
    if "threshold" not in result.evaluation.table:
        return
    used, final = result.evaluation.table["threshold"], result.outcome.predictor.threshold
    yield f"A risk above {final:.4g} is classified as '{result.data.task.positive}'." + (
        f" Each fold chose its own threshold from its training rows ({used.min():.3g} to {used.max():.3g})."
        * bool((used != final).any())
    )


def show_plan(name: str, data: Dataset, folds: Folds) -> None:
    say(name + (" (simulated data)" if data.simulated else ""), style="bold")
    say(described(data, folds, features=len(data.roles.features)))
    for note in data.notes:
        say(note, style="dim")


def show_result(result: Result, *, notes: Sequence[str] = ()) -> None:
    shown = [result.primary, *(name for name in result.scores if name not in (result.primary, *_ON_REQUEST))]
    _show(metric_rows(result, shown), bold=0)
    _show_parts("Target", result.per_target, result)
    if result.data.task.horizon_metrics:
        _show(horizon_rows(result).iloc[:, :3])
    else:
        _show_parts(horizon_word(result).capitalize(), result.per_horizon, result)
    if result.sites:
        from foldbook.report.sites import pooled_rows, site_rows

        _show(site_rows(result.sites))
        if result.sites.pooled:
            _show(pooled_rows(result.sites))
    for column, parts in result.per_subgroup.items():
        _show_parts(column, {name: part.scores for name, part in parts.items()}, result)
    if result.coefficients is not None and result.is_least_squares:
        for target, rows in result.coefficients.groupby("output", sort=False):
            _show(coefficient_rows(rows).rename(columns={"Term": f"Term for '{target}'"}))
        say(coefficient_note(result.outcome.predictor), style="dim")
    say()
    say(baseline_note(result, shown), style="dim")
    for name in shown:
        if note := result.scores[name].note:
            say(f"{result.metrics[name].label}: {note}.", style="dim")
    for note in [*threshold_note(result), *notes]:
        say(note)
    for finding in result.findings:
        say(f"Finding: {finding.message}", style="yellow")


def _show_parts(heading: str, parts: Mapping[str, Mapping[str, Score]], result: Result) -> None:
    if parts:
        metric = result.primary
        rows = [(name, number(each[metric].value), interval(each[metric])) for name, each in parts.items()]
        _show(pd.DataFrame(rows, columns=[heading, result.metrics[metric].label, "95% interval"]))


def _show(rows: pd.DataFrame, *, bold: int | None = None) -> None:
    say()
    show_table(rows.head(_MOST_ROWS), bold=bold)
    if len(rows) > _MOST_ROWS:
        say(f"{len(rows) - _MOST_ROWS:,} more rows are in report.html.", style="dim")
