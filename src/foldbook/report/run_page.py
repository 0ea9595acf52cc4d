"""report.html."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from foldbook.core.reading import titles_of
from foldbook.evaluation.result import Result
from foldbook.evaluation.samples import count_rows
from foldbook.metrics import Score
from foldbook.report.effect_plots import effect_section
from foldbook.report.methods import gaps_sentence, methods
from foldbook.report.model_section import model_section
from foldbook.report.numbers import interval, number, span
from foldbook.report.page import Block, Facts, Findings, Note, Page, Quote, Section, Table
from foldbook.report.run_plots import MOST_TARGETS
from foldbook.report.run_summary import (
    baseline_note,
    described,
    horizon_rows,
    horizon_word,
    listed_metrics,
    metric_rows,
)
from foldbook.report.score_plots import fold_plot, interval_plot, score_rows
from foldbook.report.sites import site_blocks
from foldbook.report.variables import variable_labels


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
            Section("Result", [_headline(result)]),
            Section("Findings", [Findings(result.findings)]),
            Section("Scores", [_scores(result), *map(Note, notes)]),
            Section("Data", [gaps_sentence(result), *map(Note, result.data.notes)]),
            Section("Sites", list(site_blocks(result.sites))),
            Section("Predictions", list(_predictions(result, threshold))),
            model_section(result),
            effect_section(result),
            Section("Scores in parts", list(_parts(result))),
            *sections,
            Section("Variables", [variable_labels(titles_of(result.data.readings))]),
            Section("Methods", [Quote(methods(result, search=search))]),
        ],
        subtitle=described(result.data, result.folds, features=result.feature_count),
        simulated=result.data.simulated,
    )


def _headline(result: Result) -> Facts:
    score, gain = result.scores[result.primary], result.gain
    metric = result.metrics[result.primary]
    direction = "" if metric.name == "coverage" else f", {'higher' if metric.higher_is_better else 'lower'} is better"
    return Facts(
        {
            metric.label + direction: (number(score.value), f"95% interval {interval(score)}"),
            "Baseline": (
                number(result.baseline_values[result.primary]),
                f"{result.baseline.description}, on the same folds",
            ),
            f"{result.metrics[result.baseline_metric].label}, gain over the baseline": (
                number(gain.value),
                f"95% interval {interval(gain)}",
            ),
        }
    )


def _scores(result: Result) -> Table:
    names = _metrics(result)
    data = score_rows("metric", result.scores).assign(baseline=list(result.baseline_values.values()))
    notes = " ".join(f"{result.metrics[name].label}: {each.note}." for name, each in result.scores.items() if each.note)
    caption = f"All scores are from held-out rows. {baseline_note(result, names)} {notes}"
    return Table("", metric_rows(result, names), caption, bold=0, data=data)


def _metrics(result: Result) -> list[str]:
    return listed_metrics(result.primary, result.scores, result.evaluation)


def _predictions(result: Result, threshold: float) -> Iterator[Block]:
    task, evaluation = result.data.task, result.evaluation
    if len(evaluation.repeats) > 1:
        yield Note("This section shows the first repeat.")
    if len(task.targets) > MOST_TARGETS:
        yield Note(f"This section shows the first {MOST_TARGETS} targets; predictions.csv has them all.")
    if result.data.roles.weight:
        yield Note(
            "Curves, shares and counts use the weights, scaled to a mean of 1. Plots of single rows are not weighted."
        )
    yield from task.report(result, threshold=threshold)
    if not (schema := result.outcome.predictor.schema).by_row and result.data.repeats_subjects:
        yield Note(schema.needs)


def _parts(result: Result) -> Iterator[Block]:
    primary, label = result.primary, result.metrics[result.primary].label
    horizons = result.per_horizon
    if result.data.task.horizon_metrics:
        data = pd.concat(score_rows("metric", scores).assign(horizon=each) for each, scores in horizons.items())
        yield Table("Scores by horizon", horizon_rows(result), "With 95% intervals.", data=data)
        horizons = {}
    for heading, parts in (("target", result.per_target), (horizon_word(result), horizons)):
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
            **{result.metrics[name].label: result.per_fold[name] for name in _metrics(result)}
        )
        yield Table("Each fold", rows if result.folds.scheme.repeats > 1 else rows.drop(columns="Repeat"), most=15)


def _scores_of(
    title: str, heading: str, parts: Mapping[str, Mapping[str, Score]], result: Result, **more: Sequence[object]
) -> Iterator[Block]:
    primary, label = result.primary, result.metrics[result.primary].label
    main = score_rows(heading, {name: scores[primary] for name, scores in parts.items()})
    yield interval_plot(title, main, label, line=result.scores[primary].value, caption="The line is the overall score.")
    others = {
        result.metrics[name].label: [scores[name].value for scores in parts.values()] for name in _metrics(result)[1:]
    }
    spans = [span(scores[primary].low, scores[primary].high) for scores in parts.values()]
    yield Table("", pd.DataFrame({heading: list(parts), label: main["value"], "95% interval": spans, **more, **others}))
