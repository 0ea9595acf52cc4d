"""report.html."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from foldbook.analysis import risks
from foldbook.analysis.fitted import coefficient_note
from foldbook.analysis.parts import count_rows
from foldbook.analysis.result import Result
from foldbook.analysis.words import word_weights
from foldbook.metrics import METRICS, Score
from foldbook.report.methods import methods
from foldbook.report.model_plots import coefficient_plot, importance_plot, learning_curve_plot, word_plot
from foldbook.report.numbers import interval, number, span, with_interval
from foldbook.report.page import Block, Facts, Findings, Note, Page, Quote, Section, Table
from foldbook.report.regression_plots import final_residual_plots, scatter_plot
from foldbook.report.run_plots import MOST_TARGETS, run_plots
from foldbook.report.run_summary import coefficient_rows, described, metric_rows
from foldbook.report.score_plots import fold_plot, interval_plot, score_rows


def run_page(
    result: Result,
    *,
    threshold: float = 0.5,
    search: str = "",
    notes: Sequence[str] = (),
    sections: Sequence[Section] = (),
) -> Page:
    """A search adds its sentences for the methods (`search`), its `notes` on the score and its `sections`."""
    return Page(
        result.name,
        [
            Section("Result", [*_headline(result), *map(Note, notes)]),
            Section("Findings", [Findings(result.findings), *map(Note, result.data.notes)]),
            Section("Predictions", list(_predictions(result, threshold))),
            Section("Model", list(_model(result))),
            Section("Scores in parts", list(_parts(result))),
            *sections,
            Section("Methods", [Quote(methods(result, search=search))]),
        ],
        subtitle=described(result.data, result.folds, features=result.feature_count),
        simulated=result.data.simulated,
    )


def _headline(result: Result) -> Iterator[Block]:
    score, gain = result.scores[result.primary], result.gain
    metric = METRICS[result.primary]
    direction = "" if metric.name == "coverage" else f", {'higher' if metric.higher_is_better else 'lower'} is better"
    yield Facts(
        {
            metric.label + direction: (number(score.value), f"95% interval {interval(score)}"),
            "Baseline": (number(result.baseline_values[result.primary]), "on the same folds"),
            f"{METRICS[result.baseline_metric].label}, gain on the baseline": (
                number(gain.value),
                f"95% interval {interval(gain)}",
            ),
        }
    )
    names = sorted(result.scores, key=lambda name: name != result.primary)
    data = score_rows("metric", result.scores).assign(baseline=list(result.baseline_values.values()))
    notes = " ".join(f"{METRICS[name].label}: {each.note}." for name, each in result.scores.items() if each.note)
    yield Table("", metric_rows(result, names), f"All scores are from held-out rows. {notes}", bold=0, data=data)


def _predictions(result: Result, threshold: float) -> Iterator[Block]:
    task, evaluation = result.data.task, result.evaluation
    if len(evaluation.repeats) > 1:
        yield Note("This section shows the first repeat.")
    if len(task.targets) > MOST_TARGETS:
        yield Note(f"This section shows the first {MOST_TARGETS} targets; predictions.csv has them all.")
    yield from run_plots(evaluation, threshold=threshold).values()
    if task.kind == "binary":
        rate = float(f"{evaluation.repeats[0].truth.mean():.2g}")
        errors = {each: risks.errors_at(evaluation, each) for each in dict.fromkeys((threshold, rate))}
        rows = pd.DataFrame(
            {f"Risk above {each:g}": pd.Series(scores).map(with_interval) for each, scores in errors.items()}
        )
        data = pd.concat(score_rows("measure", scores).assign(threshold=each) for each, scores in errors.items())
        caption = f"With 95% intervals. Set the threshold with report.threshold; {rate:g} is the share of positives."
        yield Table("Errors at a threshold", rows.reset_index(names="Measure"), caption, data=data)
    elif task.classifies:
        yield Table("Errors by class", _by_class(result), "Each class against the rest.", most=30)


def _by_class(result: Result) -> pd.DataFrame:
    classes = result.data.task.classes
    counts = risks.confusion(result.evaluation.repeats[0], len(classes))
    right, observed, called = map(pd.Series, (np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)))
    return pd.DataFrame(
        {
            "Class": [str(label) for label in classes],
            "Rows": observed,
            "Sensitivity": right / observed,
            "Specificity": 1 - (called - right) / (counts.sum() - observed),
            "Precision": right / called,
            "F1": 2 * right / (observed + called),
        }
    )


def _outputs(table: pd.DataFrame | None, title: str) -> list[tuple[str, pd.DataFrame]]:
    """The rows of the first few targets or classes, each under its title."""
    parts = [] if table is None else list(table.groupby("output", sort=False))
    return [(f"{title}: {name}" if len(parts) > 1 else title, rows) for name, rows in parts[:MOST_TARGETS]]


def _model(result: Result) -> Iterator[Block]:
    data, table = result.data, result.coefficients
    if table is not None and "std_error" in table:
        note = "In the data's own units. " + coefficient_note(result.outcome.predictor)
        yield from (
            Table(title, coefficient_rows(rows), note, data=rows) for title, rows in _outputs(table, "Coefficients")
        )
        yield from final_residual_plots(data, result.outcome.predictor, targets=MOST_TARGETS)
    elif table is not None:
        unit = "Log odds" if data.task.classifies else "Change in the prediction"
        caption = f"{unit} for one standard deviation of a number, or for a category, in the final model."
        for title, rows in _outputs(table[~table["kind"].isin(["term", "fingerprint"])], "Coefficients"):
            yield coefficient_plot(rows, title=title, caption=caption)
        for title, rows in _outputs(table[table["kind"] == "term"], "Most positive and negative words"):
            yield word_plot(rows, title=title)
    if result.importance is not None:
        yield importance_plot(result.importance, loss="Rise in Brier score" if data.task.classifies else "Fall in R²")
    columns = result.feature_columns
    if table is None and (texts := [name for name in columns if data.roles.features[name] == "text"]):
        words = word_weights(data, texts, result.evaluation)
        for title, rows in _outputs(words, "Most positive and negative words"):
            yield word_plot(rows, title=title, caption="From a linear summary of the held-out predictions.")
    elif table is None and result.importance is None and len(columns) == 1:
        yield Note(f"The model reads one column, '{columns[0]}', so there are no columns to rank.")
    if (
        not data.task.classifies
        and len(data.task.targets) == len(columns) == 1
        and data.roles.features[columns[0]] == "number"
    ):
        yield scatter_plot(data, columns[0])
    for title, rows in _outputs(result.learning_curves, "Learning curve"):
        yield learning_curve_plot(rows, title=title)


def _parts(result: Result) -> Iterator[Block]:
    primary, label = result.primary, METRICS[result.primary].label
    horizons = {f"{horizon:g}": scores for horizon, scores in result.per_horizon.items()}
    for heading, parts in (("target", result.per_target), ("horizon", horizons)):
        if parts:
            yield from _scores_of(f"Scores by {heading}", heading.capitalize(), parts, result)
    for column, subgroups in result.per_subgroup.items():
        yield from _scores_of(
            f"Scores by '{column}'",
            "Subgroup",
            {name: part.scores for name, part in subgroups.items()},
            result,
            Rows=[part.rows for part in subgroups.values()],
            Baseline=[part.baseline for part in subgroups.values()],
        )
    if len(result.folds) > 1:
        if any(value is not None for value in result.per_fold[primary]):
            yield fold_plot(result.per_fold[primary], result.scores[primary], result.baseline_values[primary], label)
        folds = result.evaluation.table.groupby(["repeat", "fold"]).apply(count_rows).reset_index()
        rows = folds.set_axis(["Repeat", "Fold", "Rows"], axis=1).assign(
            **{METRICS[name].label: values for name, values in result.per_fold.items()}
        )
        yield Table("Each fold", rows if result.folds.scheme.repeats > 1 else rows.drop(columns="Repeat"), most=15)


def _scores_of(
    title: str, heading: str, parts: Mapping[str, Mapping[str, Score]], result: Result, **more: Sequence[object]
) -> Iterator[Block]:
    primary, label = result.primary, METRICS[result.primary].label
    main = score_rows(heading, {name: scores[primary] for name, scores in parts.items()})
    yield interval_plot(title, main, label, line=result.scores[primary].value, caption="The line is the overall score.")
    others = {
        METRICS[name].label: [scores[name].value for scores in parts.values()]
        for name in result.scores
        if name != primary
    }
    spans = [span(scores[primary].low, scores[primary].high) for scores in parts.values()]
    yield Table("", pd.DataFrame({heading: list(parts), label: main["value"], "95% interval": spans, **more, **others}))
