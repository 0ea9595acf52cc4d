"""What a search or a blend adds to a run's files, page and terminal output."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from foldbook.core.findings import Finding
from foldbook.evaluation.result import BlendedRun
from foldbook.evaluation.validation.development import Development
from foldbook.learners.blend import Blending
from foldbook.learners.interface import Outcome
from foldbook.learners.tuning.results import Tuning
from foldbook.learners.tuning.space import Dimension
from foldbook.learners.tuning.trials import Trial
from foldbook.metrics import label_of
from foldbook.report.numbers import number
from foldbook.report.page import Section
from foldbook.report.search_progress import member_note
from foldbook.report.search_sections import blend_section, setting_text, tuning_section
from foldbook.splits import Folds

_METHODS = {
    "short_searches": (
        "Each fold was scored with settings from a search of {trials} trials among its own training rows "
        "(nested cross-validation)."
    ),
    "nested": "The whole search was repeated among each fold's training rows (nested cross-validation).",
    "training_rows": "The search used folds of the training rows only.",
}
_KEPT_DEFAULTS = " Tuning did not beat the defaults, so the final model keeps them."
_CHOSE_DEFAULTS = " The search for the final model chose the defaults."
_NOTHING_TO_TUNE = "This model has no search space, so there is nothing to tune. Give it one with model.space."


@dataclass(frozen=True, eq=False)
class LearnerReport:
    """An outcome, with its details in words and tables.

    Attributes:
        methods: Sentences for the report's methods paragraph.
        summary: Further top-level keys of metrics.json.
        tables, configs: Further files of the run, by name.
        sections: Further sections of the report.
        notes: Sentences to print after the scores.
        inherited: The other tables that a recalibrated model has learned from.
        members: The runs that have a weight in a blend of runs.
    """

    outcome: Outcome
    methods: str = ""
    summary: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    configs: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    sections: Sequence[Section] = ()
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    inherited: Sequence[Development] = ()
    members: Mapping[str, BlendedRun] = field(default_factory=dict)


def learner_report(
    outcome: Outcome, folds: Folds, *, metric: str, budget: float | None, tunes: bool, forward: bool
) -> LearnerReport:
    """`budget` is a blend's, in seconds. `tunes` says that a search was asked for."""
    if isinstance(outcome.details, Tuning):
        return _of_tuning(outcome, outcome.details)
    notes = [_NOTHING_TO_TUNE] if tunes else []
    if isinstance(outcome.details, Blending):
        others = f"the {'earlier' if forward else 'other'} folds"
        source = others if len(folds) > folds.scheme.repeats else "a split of its training rows"
        return _of_blending(outcome, outcome.details, metric, budget, source, notes)
    return LearnerReport(outcome, notes=notes)


def _of_tuning(outcome: Outcome, tuning: Tuning) -> LearnerReport:
    count, states = len(tuning.trials), Counter(trial.state for trial in tuning.trials)
    pruned = f", of which {states['pruned']} were stopped early" if states["pruned"] else ""
    procedure = (
        f"Settings were tuned with Optuna's TPE sampler in {count} trials{pruned}, starting from the defaults. "
        + _METHODS[tuning.method].format(trials=tuning.fold_trials)
    )
    if models := tuning.space.models:
        kept = tuning.winner.get("model", models[0])
        procedure += f" Each search also chose the model ({', '.join(models)}); the final model was {kept}."
    verdict, table = _verdict(tuning, outcome.evaluation.value(tuning.metric)), _trial_table(tuning)
    summary = {
        "trials": count,
        **{state: states[state] for state in ("complete", "pruned", "failed")},
        "resumed": tuning.resumed,
        "method": tuning.method,
        "kept_defaults": not tuning.improved,
        "winner": dict(tuning.winner),
        "settings_by_fold": [dict(settings) for settings in tuning.settings_by_fold],
        **tuning.scores,
    }
    log_scales = {each.name for each in tuning.space.dimensions if each.log}
    metric, paragraphs = outcome.evaluation.task.metrics[tuning.metric], [verdict, procedure]
    first = ((each.name, _value(tuning.trials[0], each)) for each in tuning.space.dimensions)
    if defaults := " ".join(f"{name}={setting_text(value)}" for name, value in first if value is not pd.NA):
        paragraphs.append(f"The defaults are trial 0: {defaults}")
    failed = [
        Finding("failed_trials", f"{states['failed']} of {count} trials failed. Trial {trial.number}: {trial.error}")
        for trial in tuning.trials
        if trial.error
    ]
    return LearnerReport(
        outcome,
        methods=procedure + ("" if tuning.improved else _KEPT_DEFAULTS if tuning.best.settings else _CHOSE_DEFAULTS),
        summary={"tuning": summary},
        tables={"trials.csv": table},
        sections=[tuning_section(table, metric, tuning.importance, log_scales=log_scales, paragraphs=paragraphs)],
        findings=failed[:1],
        notes=[*[f"The search ended after {count} trials, having tried all of its space."] * tuning.exhausted, verdict],
    )


def _trial_table(tuning: Tuning) -> pd.DataFrame:
    score = f"optimistic_{tuning.metric}"
    rows = [
        (each.number, each.state, each.score, each.folds_scored, round(each.seconds, 3), each.error)
        for each in tuning.trials
    ]
    table = pd.DataFrame(rows, columns=["trial", "state", score, "folds_scored", "fit_seconds", "error"])
    table = table.astype({score: float, "error": "str"})
    for place, each in enumerate(tuning.space.dimensions, start=3):
        values = [_value(trial, each) for trial in tuning.trials]
        if each.choices:
            values = [value if value is pd.NA else setting_text(value) for value in values]
        else:
            # A default such as gamma=scale is no number.
            values = [value if isinstance(value, int | float) else pd.NA for value in values]
        kind = "str" if each.choices else "Int64" if each.whole else "Float64"
        table.insert(place, each.name, pd.array(values, dtype=kind))
    return table


def _value(trial: Trial, setting: Dimension) -> Any:
    default = setting.start if setting.name == "model" or (trial.number == 0 and not setting.when) else None
    value = {**trial.defaults, **trial.settings}.get(setting.name, default)
    return pd.NA if value is None and setting.name not in trial.settings else value


def _verdict(tuning: Tuning, tuned: float | None) -> str:
    label = label_of(tuning.metric)
    if not tuning.best.settings and any(tuning.settings_by_fold):
        others, folds = sum(map(bool, tuning.settings_by_fold)), len(tuning.settings_by_fold)
        return (
            f"The search on all rows chose the defaults, so the saved model keeps them. In {others} of {folds} folds, "
            f"the fold's own search chose other settings. The reported {label} {number(tuned)} is that of the folds' "
            f"searches. The defaults alone scored {number(tuning.untuned)} on the same held-out rows."
        )
    if not tuning.best.settings:
        return f"Tuning did not beat the defaults ({label} {number(tuning.untuned)}), so the saved model keeps them."
    scores = f"{label} {number(tuned)} against {number(tuning.untuned)} on held-out rows"
    if not tuning.improved:
        return (
            f"Tuning did not beat the defaults ({scores}), so the saved model keeps them. The reported score is "
            "still that of the search, because choosing the better of two scores would be optimistic."
        )
    settings = " ".join(f"{name}={setting_text(value)}" for name, value in tuning.winner.items())
    how = "The defaults gave no score" if tuning.untuned is None else f"Tuning beat the defaults ({scores})"
    return f"{how}. The saved model is trial {tuning.best.number}, and winner.yaml repeats it: {settings}"


def _of_blending(
    outcome: Outcome, blending: Blending, metric: str, budget: float | None, source: str, notes: Sequence[str]
) -> LearnerReport:
    # Of the variations, only those that the blend uses are listed.
    members = [each for each in blending.members if each.drawn is None or each.weight]
    rows = [(each.name, each.weight, each.score, round(each.seconds, 2), member_note(each)) for each in members]
    table = pd.DataFrame(rows, columns=["member", "weight", metric, "seconds", "note"])
    used = {each.name: each.weight for each in sorted(members, key=lambda each: -each.weight) if each.weight}
    listed = ", ".join(f"{name} {weight:.0%}" for name, weight in used.items())
    count = sum(each.state == "fitted" for each in blending.members)
    chosen = f", chosen from {count} models that were fitted within {budget:g} s" if budget else ""
    sharpened = getattr(outcome.predictor.fitted, "sharpness", 1) != 1
    methods = (
        f"The blend is a weighted mean ({listed}){chosen}{', calibrated by temperature scaling' * sharpened}. "
        f"Each fold was scored with weights learned from predictions for {source}."
    )
    failed = [each for each in members if each.state == "failed"]
    return LearnerReport(
        outcome,
        methods=methods,
        summary={"blend": used},
        tables={"blend.csv": table},
        sections=[blend_section(table, methods)],
        findings=[Finding("failed_member", f"The member {each.name} {member_note(each)}") for each in failed],
        notes=[
            *notes,
            f"Blend: {listed}.",
            *([f"The smallest possible blend took longer than the budget of {budget:g} s."] if blending.late else []),
        ],
    )
