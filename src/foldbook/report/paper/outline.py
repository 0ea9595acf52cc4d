"""The order of a manuscript, and the TRIPOD+AI table that points into it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from foldbook.core.errors import some
from foldbook.evaluation.calibration import calibration, calibration_metrics
from foldbook.metrics import Score
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.report.numbers import interval, number, with_interval
from foldbook.report.page import Section, Table
from foldbook.report.paper.document import Manuscript
from foldbook.report.paper.parts import Paragraph, Parts, parts_of
from foldbook.report.paper.study import FLOW, MISSING, PARTICIPANTS, SIZE

VALIDATION, RECALIBRATION = "Validation on other data", "Recalibration"
# A report's sections, where a paper calls them otherwise. Its headline gives way to sentences.
_TITLES = {"Methods": "Analysis", "Scores": "Performance", "Data": "Reading of the table"}
_METHODS = ("Analysis", SIZE, "Variables")
_RESULTS = (FLOW, PARTICIPANTS, MISSING, "Performance", "Predictions", "Model")
_FOR_THE_AUTHOR = ("Findings", "Reading of the table")


def manuscript(
    summary: Mapping[str, Any],
    evaluation: Evaluation,
    stored: Parts,
    *,
    validation: Parts,
    updated: Parts,
    notices: Sequence[str],
) -> Manuscript:
    """`updated` are the sections of the run that the validation recalibrated, if it did."""
    sections = {_TITLES.get(title, title): parts for title, parts in stored.items() if title != "Result"}
    headline, *calibrated = parts_of([_performance(summary, evaluation)])["Performance"]
    sections["Performance"] = [headline, *sections.get("Performance", ()), *calibrated]
    further = [title for title in sections if title not in (*_METHODS, *_RESULTS, *_FOR_THE_AUTHOR)]
    simulated = ["Simulated data. These figures describe no real subjects."] * summary["simulated"]
    run = f"From the run '{summary['name']}'" + f" ({summary['run_id']})" * bool(summary["run_id"])
    opening = [*map(Paragraph, [*simulated, *notices]), Paragraph(f"{run}.", small=True)]
    task = evaluation.task
    timed = "the time to an event, " * (task.kind == "survival")
    paper = Manuscript(f"A prediction model for {timed}{some(task.targets)}", opening)

    places: dict[str, list[str]] = {}
    for name, titles in (("Methods", _METHODS), ("Results", [*_RESULTS, *further])):
        places |= paper.add_chapter(name, {title: sections[title] for title in titles if title in sections})
    if validation:
        places[VALIDATION] = [each for own in paper.add_chapter(VALIDATION, validation).values() for each in own]
    if updated:
        parts = {RECALIBRATION: [*updated.get(RECALIBRATION, ()), *updated.get("Scores", ())]}
        places[RECALIBRATION] = paper.add_chapter("Updating the model", parts)[RECALIBRATION]
    notes = {title: sections[title] for title in _FOR_THE_AUTHOR if title in sections}
    places |= paper.add_chapter("Notes for the author", notes)
    paper.add_chapter("Reporting", parts_of([_tripod(places)]))
    return paper


def _performance(summary: Mapping[str, Any], evaluation: Evaluation) -> Section:
    name, task = summary["primary"], evaluation.task
    baseline = summary["baseline"].get(name)
    against = f", against {number(baseline)} for the baseline" * (baseline is not None)
    described = f" ({summary.get('baseline_description')})" * bool(against and summary.get("baseline_description"))
    score = with_interval(Score(**summary["metrics"][name]))
    sentence = f"On held-out rows, {task.metrics[name].label} was {score}{against}{described}. Intervals are 95%."
    metrics = calibration_metrics(task)
    scores = {
        metrics[key]: each
        for key, each in calibration(evaluation).items()
        if key not in summary["metrics"] and each.value is not None
    }
    rows = [(metric.label, number(each.value), interval(each), f"{metric.ideal:g}") for metric, each in scores.items()]
    table = pd.DataFrame(rows, columns=["Measure", "Value", "95% interval", "Ideal"])
    figures = [(metric.label, each.value, each.low, each.high, metric.ideal) for metric, each in scores.items()]
    exact = pd.DataFrame(figures, columns=["measure", "value", "low", "high", "ideal"])
    notes = "".join(f" {metric.label}: {each.note}." for metric, each in scores.items() if each.note)
    caption = f"Of the held-out predictions{' of the first repeat' * (len(evaluation.repeats) > 1)}.{notes}"
    return Section("Performance", [sentence, Table("Calibration", table, caption, data=exact) if rows else None])


def _tripod(places: Mapping[str, Sequence[str]]) -> Section:
    rows = []
    items = yaml.safe_load(Path(__file__).with_name("tripod.yaml").read_text(encoding="utf-8"))
    for item, (topic, titles, author) in items.items():
        found = "; ".join(title + _numbers(places[title]) for title in titles if title in places)
        if not found and titles == [VALIDATION]:
            author = "Only if the model was evaluated on other data"
        rows.append((str(item), topic, found, author or ("" if found else "Describe it")))
    table = pd.DataFrame(rows, columns=["Item", "Topic", "Where", "For the author to supply"])
    caption = "The numbers are those of Collins et al. (BMJ 2024;385:e078378). See the checklist for each item in full."
    return Section("TRIPOD+AI", [Table("TRIPOD+AI items", table, caption, left=4, most=len(table))])


def _numbers(places: Sequence[str]) -> str:
    """Such as " (Table 2, Figures 1 to 4)". A section's tables are numbered in a row, as are its figures."""
    spans = []
    for kind in ("Table", "Figure"):
        if own := [place.split()[1] for place in places if place.startswith(kind)]:
            spans.append(f"{kind}s {own[0]} to {own[-1]}" if own[1:] else f"{kind} {own[0]}")
    return f" ({', '.join(spans)})" * bool(spans)
