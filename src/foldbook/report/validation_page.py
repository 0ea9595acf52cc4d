"""A validation's report.html and terminal output, from its metrics.json and its table of predictions."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from foldbook.core.errors import some
from foldbook.core.findings import Finding
from foldbook.core.task import Task
from foldbook.evaluation.calibration import CALIBRATION
from foldbook.evaluation.validation.scoring import AVERAGE, metrics_of
from foldbook.metrics import Score
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.report.class_tables import errors_at_thresholds
from foldbook.report.numbers import interval, number, p_value, with_interval
from foldbook.report.page import Block, Facts, Findings, Note, Page, Quote, Section, Table
from foldbook.report.run_summary import listed_metrics
from foldbook.report.score_plots import interval_plot, score_rows
from foldbook.report.terminal import say, show_table
from foldbook.report.validation_plots import validation_plots
from foldbook.runs.stored_run import VALIDATION_OF

Summary = Mapping[str, Any]


def validation_page(summary: Summary, evaluation: Evaluation) -> Page:
    task, run = evaluation.task, summary[VALIDATION_OF]
    findings = [Finding(each["code"], each["message"], tuple(each["columns"])) for each in summary["findings"]]
    plots = validation_plots(evaluation, threshold=summary["threshold"])
    errors = errors_at_thresholds(evaluation, summary["threshold"]) if task.takes_threshold else None
    return Page(
        summary["name"],
        [
            Section("Result", [_headline(summary, task), " ".join(conclusions(summary, task))]),
            Section("Findings", [Findings(findings, "No row of the file was found among the training rows.")]),
            Section("Scores", [_scores(summary, evaluation)]),
            Section("Predictions", [*plots, errors]),
            Section("Scores in parts", list(_parts(summary, task))),
            Section("Differences from the development data", [_columns(summary)]),
            Section("Methods", [Quote(_methods(summary))]),
        ],
        subtitle=f"{_size(summary)} of {summary['dataset']}; developed on {run['rows']:,} rows of {run['dataset']}",
        simulated=summary["simulated"],
    )


def show_validation(summary: Summary, evaluation: Evaluation) -> None:
    say(f"{summary['name']}: {_size(summary)}" + " (a model of simulated data)" * summary["simulated"])
    show_table(_scores(summary, evaluation).rows.drop(columns="Baseline"), bold=0)
    for block in _parts(summary, evaluation.task, plots=False):
        assert isinstance(block, Table)
        say(f"\n{block.title}")
        show_table(block.rows)
    say("\n" + "\n".join(conclusions(summary, evaluation.task)))
    for finding in summary["findings"]:
        say(finding["message"], style="yellow")


def _size(summary: Summary) -> str:
    rows, subjects = int(summary["rows"]), int(summary["subjects"])
    # Copies of a row are clustered too, but they are no subject.
    return f"{rows:,} rows" + f" from {subjects:,} subjects" * (subjects < rows and summary.get("has_subjects", True))


def _baseline(summary: Summary) -> str:
    return str(summary.get("baseline_description", AVERAGE))


def _score(summary: Summary, part: str, name: str) -> Score:
    return Score(**summary[part].get(name, {"value": None}))


def _headline(summary: Summary, task: Task) -> Facts:
    metric = task.metrics[summary["primary"]]
    parts = {
        f"{metric.label} in validation, {'higher' if metric.higher_is_better else 'lower'} is better": "metrics",
        "In development": "development",
        "Change": "change",
    }
    scores = {label: _score(summary, part, metric.name) for label, part in parts.items()}
    return Facts({label: (number(each.value), f"95% interval {interval(each)}") for label, each in scores.items()})


def conclusions(summary: Summary, task: Task) -> Iterator[str]:
    label, change = task.metrics[summary["primary"]].label, _score(summary, "change", summary["primary"])
    by = f"{label} changed by {with_interval(change)}"
    yield {
        "worse": f"The drop is real: {by}, which is more than chance explains.",
        "better": f"The model scores better here than in development: {by}.",
        "no clear change": f"{by}. That may be chance, and the true change could be anywhere in that interval.",
        "unknown": f"These rows cannot show whether {label} has changed.",
    }[summary["verdict"]]
    if (baseline := summary["baseline"].get(summary["primary"])) is not None:
        yield f"The baseline, {_baseline(summary)}, has {label} {number(baseline)}."
    # These two do not depend on how common the outcome is, so a change is the model's or the threshold's.
    for name in ("sensitivity", "specificity"):
        if (change := _score(summary, "change", name)).high is not None and change.high < 0:
            yield f"At the decision threshold, {name} changed by {with_interval(change)}."
    slope, level = (_score(summary, "metrics", name) for name in ("calibration_slope", "calibration_intercept"))
    # Too much of one class is too little of another.
    faults = [] if len(task.classes) > 2 else _missed(level, 0, "too high on average", "too low on average")
    if faults := faults + _missed(slope, 1, "too extreme", "not extreme enough"):
        yield f"The predictions are {' and '.join(faults)}; --recalibrate saves a model that corrects this."
    if differing := [each["column"] for each in summary["columns"] or () if each["differs"]]:
        yield f"These columns differ from the development data: {some(differing, most=8)}."


def _missed(score: Score, ideal: float, below: str, above: str) -> list[str]:
    if score.low is None or score.high is None or score.low <= ideal <= score.high:
        return []
    return [below if score.high < ideal else above]


def _scores(summary: Summary, evaluation: Evaluation) -> Table:
    metrics, names = metrics_of(evaluation.task), listed_metrics(summary["primary"], summary["metrics"], evaluation)
    parts = {"Validation": "metrics", "Development": "development", "Change": "change"}
    scores = {heading: {name: _score(summary, part, name) for name in names} for heading, part in parts.items()}
    rows = pd.DataFrame(
        {"Metric": [metrics[name].label for name in names]}
        | {heading: list(map(with_interval, each.values())) for heading, each in scores.items()}
        | {"Baseline": ["" if name in CALIBRATION else number(summary["baseline"][name]) for name in names]}
    )
    data = pd.concat(score_rows("metric", each).assign(of=heading.lower()) for heading, each in scores.items())
    notes = "".join(f" {metrics[name].label}: {each.note}." for name, each in scores["Validation"].items() if each.note)
    caption = (
        "With 95% intervals. The ideal calibration slope is 1, the intercept 0, and observed / expected 1. The "
        f"baseline is {_baseline(summary)}.{notes}"
    )
    return Table("Validation against development", rows, caption, bold=0, data=data)


def _parts(summary: Summary, task: Task, *, plots: bool = True) -> Iterator[Block]:
    metrics, primary = metrics_of(task), summary["primary"]
    splits: list[tuple[str, str, Summary, list[str]]] = [
        ("target", "Target", summary["per_target"], []),
        ("horizon", "Horizon", summary["per_horizon"], []),
    ]
    for column, parts in summary["per_subgroup"].items():
        scores = {name: part["metrics"] for name, part in parts.items()}
        splits.append((f"'{column}'", "Subgroup", scores, [f"{part['rows']:,}" for part in parts.values()]))
    for what, heading, parts, sizes in (each for each in splits if each[2]):
        names = list(task.horizon_metrics if what == "horizon" else ()) or [primary, *CALIBRATION]
        each = {name: {part: _score(parts, part, name) for part in parts} for name in names}
        if plots:
            first, title = names[0], f"{metrics[names[0]].label} by {what}"
            line, caption = _score(summary, "metrics", first).value, "The line is the overall score."
            yield interval_plot(
                title, score_rows(heading, each[first]), metrics[first].label, line=line, caption=caption
            )
        columns = {metrics[name].label: list(map(with_interval, scores.values())) for name, scores in each.items()}
        rows = pd.DataFrame({heading: list(parts), **({"Rows": sizes} if sizes else {}), **columns})
        data = pd.concat(score_rows(heading.lower(), scores).assign(metric=name) for name, scores in each.items())
        yield Table(f"Scores by {what}", rows, "With 95% intervals.", data=data)


def _columns(summary: Summary) -> Block:
    if not summary["columns"]:
        return Note("The run keeps no column that could be compared.")

    def shown(shift: Summary, side: str) -> str:
        value, sd = shift[side], shift[f"{side}_sd"]
        return "not shown" if value is None else f"{value:.0%}" if sd is None else f"{number(value)} ({number(sd)})"

    rows = [
        {
            "Column": each["column"],
            "Statistic": each["what"] + " (SD)" * (each["development_sd"] is not None),
            "Development": shown(each, "development"),
            "Validation": shown(each, "validation"),
            "Standardised difference": f"{each['difference']:+.2f}",
            "Adjusted p": p_value(each["p_value"]),
            "Clear and large": "yes" if each["differs"] else "no",
        }
        for each in summary["columns"]
    ]
    caption = (
        "The largest difference in each column. For numbers, p is from a Kolmogorov-Smirnov test of the whole "
        "distribution, not from a test of the means. It has Bonferroni's adjustment for all the tests. A difference is "
        "clear and large if p is under 0.05 and some share of the rows changed by at least 10 percentage points. The "
        "development figures come from up to 300 quantiles of each column."
    )
    return Table("Columns", pd.DataFrame(rows), caption, left=2, most=30, data=pd.DataFrame(summary["columns"]))


def _methods(summary: Summary) -> str:
    run, known = summary[VALIDATION_OF], int(summary["trained_on_rows"])
    return (
        f"The model that was developed on {run['rows']:,} rows of {run['dataset']} was applied, unchanged, to predict "
        f"{summary['outcome']} in {_size(summary)} of {summary['dataset']}. "
        + f"We left out {known:,} further rows, because they or their subjects were in the development data. "
        * (known > 0)
        + "The 95% intervals reflect the sampling of the validation rows. They use robust (infinitesimal jackknife) "
        "standard errors and Student's t with Satterthwaite's degrees of freedom. "
        + "Related rows were clustered. "
        * bool(summary["subjects"] < summary["rows"])
        + "Calibration was assessed by its slope, its intercept with the slope held at "
        "1, the ratio of observed to expected outcomes, and a local linear regression. The change from the "
        "development's held-out score has an interval that combines the two independent intervals."
    )
