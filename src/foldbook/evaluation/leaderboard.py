"""Ranking runs, and pairing those that scored the same rows in the same folds."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from foldbook.core.errors import UserError, some
from foldbook.evaluation.comparison import LEVEL, Difference, paired_difference
from foldbook.evaluation.provenance import same_rows, same_truth, truth_of
from foldbook.metrics import METRICS, Metric, Score
from foldbook.metrics.named import metric_named
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.roc.adjustment import adjusted


@dataclass(frozen=True, eq=False)
class Entrant:
    """A finished run. `summary` is its metrics.json, `columns` its column hashes, and `settings` are flat."""

    summary: Mapping[str, Any]
    settings: Mapping[str, Any]
    columns: Mapping[str, int]
    load: Callable[[], Evaluation]
    folder: str
    suffix: str = ""

    @property
    def short_id(self) -> str:
        return str(self.summary["run_id"] or "")[:8]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.short_id})" if self.short_id else self.name

    @property
    def name(self) -> str:
        """Without the data set's, which heads the board."""
        return str(self.summary["name"]).removesuffix(f" on {self.summary['dataset']}") + self.suffix

    def score(self, metric: str) -> Score:
        return Score(**self.summary["metrics"].get(metric, {"value": None}))

    def scored_by(self, metric: Metric) -> "Entrant":
        """With a user's own metric. A baseline's value is kept if this is the function that it came from."""
        evaluation = replace(self.load(), task=replace(self.load().task, own_metric=metric))
        score, name = evaluation.score(metric.name), metric.name
        baseline = self.summary["baseline"] if score.value == self.score(name).value else {}
        summary = {**self.summary, "metrics": {**self.summary["metrics"], name: asdict(score)}, "baseline": baseline}
        return replace(self, summary=summary, load=lambda: evaluation)

    def shares_data_with(self, other: "Entrant") -> bool:
        own, theirs = self.summary, other.summary
        if any(own[key] != theirs[key] for key in ("task", "targets", "classes")):
            return False
        if own.get("task_details", {}) != theirs.get("task_details", {}):
            return False
        if own.get("weight_hash") != theirs.get("weight_hash"):
            return False
        same_table = own["data_hash"] == theirs["data_hash"]
        if not (same_table or same_rows(self.columns, other.columns)):
            return False
        # The hash of the folds covers their truth, which spares loading it.
        return own["cv"]["hash"] == theirs["cv"]["hash"] or same_truth(self.truth, other.truth, unless_shown=same_table)

    @cached_property
    def truth(self) -> pd.Series:
        return truth_of(self.load())


@dataclass(frozen=True, eq=False)
class Standing:
    """`difference` is from `leader`, the best run on the same `folds`; that run itself has neither."""

    run: Entrant
    score: Score
    folds: int
    leader: Entrant | None = None
    difference: Difference | None = None
    adjusted_p: float | None = None

    @property
    def repeats_leader(self) -> bool:
        return self.difference is not None and self.difference.is_nil

    @property
    def really_worse(self) -> bool:
        return self.adjusted_p is not None and self.adjusted_p < LEVEL


@dataclass(frozen=True, eq=False)
class Board:
    """Runs on one data set, the best first."""

    metric: Metric
    standings: Sequence[Standing]

    @cached_property
    def by_folds(self) -> list[list[Standing]]:
        """The sets of runs that can be paired."""
        numbers = sorted({each.folds for each in self.standings})
        return [[each for each in self.standings if each.folds == number] for number in numbers]

    @cached_property
    def differing(self) -> list[str]:
        """The settings that are not the same in all runs. Two models' own parameters go without saying."""
        runs = [each.run.settings for each in self.standings]
        keys = []
        for key in dict.fromkeys(key for settings in runs for key in settings):
            group, dotted, _ = key.partition(".")
            values: dict[object, set[str]] = {}
            for settings in runs:
                choice = settings.get(group) if dotted and group != "dataset" else None
                values.setdefault(choice, set()).add(repr(settings.get(key)))
            if any(len(each) > 1 for each in values.values()):
                keys.append(key)
        return keys

    def to_frame(self) -> pd.DataFrame:
        rows = []
        for rank, each in enumerate(self.standings, start=1):
            summary, difference = each.run.summary, each.difference or Difference(None)
            rows.append(
                {
                    "rank": rank,
                    **{key: summary[key] for key in ("run_id", "name", "simulated")},
                    "data": summary["dataset"],
                    "fold_hash": summary["cv"]["hash"],
                    "ranked_by": self.metric.name,
                    **{key: getattr(each.score, key) for key in ("value", "low", "high")},
                    "baseline_value": summary["baseline"].get(self.metric.name),
                    "baseline_name": summary.get("baseline_name"),
                    "paired_with": each.leader and each.leader.summary["run_id"],
                    "difference": difference.value,
                    "difference_low": difference.low,
                    "difference_high": difference.high,
                    "p_value": difference.p_value,
                    "adjusted_p": each.adjusted_p,
                    "findings": ", ".join(finding["code"] for finding in summary["findings"]),
                    **{key: each.run.settings.get(key) for key in self.differing},
                    "folder": each.run.folder,
                }
            )
        return pd.DataFrame(rows)


@dataclass(frozen=True, eq=False)
class Comparison:
    """A board for each data set, since scores on different data rank nothing."""

    boards: Sequence[Board]

    def to_frame(self) -> pd.DataFrame:
        """One row for each run, as in leaderboard.csv."""
        frames = [board.to_frame().assign(board=place) for place, board in enumerate(self.boards, start=1)]
        return pd.concat(frames, ignore_index=True)


def compare(runs: Sequence[Entrant], *, metric: str | None = None) -> Comparison:
    """`metric` defaults to the one that most of a board's runs were ranked by."""
    if metric is not None:
        known = any(metric in run.summary["metrics"] for run in runs)
        if not known and metric not in METRICS:
            runs = [run.scored_by(_metric_for(metric, run.load())) for run in runs]
        elif not known:
            raise UserError(f"None of these runs has {metric}. Choose from {some(runs[0].summary['metrics'], most=9)}.")
    groups: list[list[Entrant]] = []
    for run in runs:
        group = next((group for group in groups if all(map(run.shares_data_with, group))), None)
        if group is None:
            groups.append([run])
        else:
            group.append(run)
    return Comparison([_board(group, metric) for group in groups])


def _metric_for(name: str, evaluation: Evaluation) -> Metric:
    rows = evaluation.repeats[0]
    return metric_named(name, evaluation.task, rows.truth, weighted=rows.weight is not None)


def _board(runs: Sequence[Entrant], wanted: str | None) -> Board:
    if wanted is None or not any(wanted in run.summary["metrics"] for run in runs):
        wanted = Counter(run.summary["primary"] for run in runs).most_common(1)[0][0]
    if (metric := METRICS.get(wanted)) is None:
        # One run's function scores them all, since two functions may share a name.
        metric = next(run for run in runs if wanted in run.summary["metrics"]).load().task.metrics[wanted]
        runs = [run.scored_by(metric) for run in runs]
    ranked = sorted(
        runs, key=lambda run: math.inf if (value := run.score(wanted).value) is None else metric.loss(value)
    )
    sets: dict[str, list[Entrant]] = {}
    for run in ranked:
        sets.setdefault(run.summary["cv"]["hash"], []).append(run)
    standings = {
        each.run: each for folds, own in enumerate(sets.values(), start=1) for each in _paired(own, metric, folds)
    }
    return Board(metric, [standings[run] for run in ranked])


def _paired(ranked: Sequence[Entrant], metric: Metric, folds: int) -> list[Standing]:
    first, *others = (Standing(run, run.score(metric.name), folds) for run in ranked)
    if not others:
        return [first]
    best = first.run.load()
    differences = [paired_difference(each.run.load(), best, metric.name) for each in others]
    # The leader was picked after the fact, so the family is every pair of runs, bar the leader's repetitions.
    distinct = 1 + sum(not each.is_nil for each in differences)
    p_values = [1.0 if each.p_value is None else each.p_value for each in differences]
    holm = adjusted(p_values, "holm", tests=max(math.comb(distinct, 2), len(p_values))).tolist()
    return [first] + [
        replace(each, leader=first.run, difference=difference, adjusted_p=None if difference.p_value is None else p)
        for each, difference, p in zip(others, differences, holm, strict=True)
    ]
