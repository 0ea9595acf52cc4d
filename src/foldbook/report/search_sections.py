"""The report's sections on a search and on a blend."""

import json
from collections.abc import Collection, Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes

from foldbook.metrics import Metric
from foldbook.report.figures import BLUE, GREY, ORANGE, Plot, add_legend, new_axes, row_axes
from foldbook.report.labels import wrapped
from foldbook.report.page import Note, Section, Table

_MOST_SLICES = 6
_OPTIMISTIC = (
    "The scores of the trials below are optimistic. Each trial was scored on the rows that were used to choose it, so "
    "the best of many usually beats the defaults, even by luck. The scores above come from held-out rows; report "
    "those. Trials may use cheaper fits, and a pruned trial is scored on its first folds only."
)


def setting_text(value: object) -> str:
    """As it would be typed, with a float shortened."""
    return f"{value:.4g}" if isinstance(value, float) else value if isinstance(value, str) else json.dumps(value)


def tuning_section(
    trials: pd.DataFrame,
    metric: Metric,
    importance: Mapping[str, float],
    *,
    log_scales: Collection[str],
    paragraphs: Sequence[str],
) -> Section:
    """`trials` is the table of trials.csv; `importance` has the most important setting first."""
    score = f"optimistic_{metric.name}"
    scored = trials.dropna(subset=score)
    settings = [name for name in importance or trials.columns if "." in name and scored[name].notna().any()]
    slices = [_slice(scored, name, metric, log=name in log_scales) for name in settings[:_MOST_SLICES]]
    ranked = trials.sort_values(["state", score], ascending=[True, not metric.higher_is_better], kind="stable")
    shown = ranked.drop(columns=["folds_scored", "fit_seconds", "error"])
    return Section(
        "Tuning",
        [
            *paragraphs,
            Note(_OPTIMISTIC),
            _history(scored, metric) if len(scored) else None,
            _importance(importance) if importance else None,
            *slices,
            Table(
                "Best trials",
                shown.rename(columns=lambda name: name.removeprefix("model.")),
                caption="Trial 0 is the defaults.",
                most=10,
                data=trials,
            ),
        ],
    )


def _scatter(axes: Axes, x: pd.Series, trials: pd.DataFrame, score: str) -> None:
    for state, color in (("pruned", GREY), ("complete", BLUE)):
        if (own := trials["state"] == state).any():
            axes.plot(x[own], trials[score][own], "o", color=color, markersize=4, alpha=0.8, label=state)


def _history(trials: pd.DataFrame, metric: Metric) -> Plot:
    score = f"optimistic_{metric.name}"
    figure, axes = new_axes("Trial", f"Optimistic {metric.label}")
    _scatter(axes, trials["trial"], trials, score)
    whole = trials[score].where(trials["state"] == "complete")
    best = (whole.cummax() if metric.higher_is_better else whole.cummin()).ffill()
    axes.step(trials["trial"], best, where="post", color=ORANGE, label="best so far")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    add_legend(axes)
    return Plot("Search history", figure, trials[["trial", "state", score]].assign(best_so_far=best))


def _importance(importance: Mapping[str, float]) -> Plot:
    figure, axes = row_axes([name.removeprefix("model.") for name in importance], "Share of the importance")
    axes.barh(range(len(importance)), list(importance.values()), color=BLUE)
    data = pd.DataFrame({"setting": list(importance), "importance": list(importance.values())})
    return Plot("Parameter importance", figure, data, "How much each setting tells the best trials from the rest.")


def _slice(trials: pd.DataFrame, name: str, metric: Metric, *, log: bool) -> Plot:
    score, trials = f"optimistic_{metric.name}", trials.dropna(subset=name)
    figure, axes = new_axes(name, f"Optimistic {metric.label}", height=2.6)
    if pd.api.types.is_numeric_dtype(trials[name]):
        _scatter(axes, trials[name].astype(float), trials, score)
        if log:
            axes.set_xscale("log")
    else:
        codes, levels = pd.factorize(trials[name], sort=True)
        _scatter(axes, pd.Series(codes, trials.index), trials, score)
        axes.set_xticks(range(len(levels)), wrapped(levels, max(6, 50 // len(levels)), lines=1))
        axes.set_xlim(-0.5, len(levels) - 0.5)
    return Plot(f"Slice: {name}", figure, trials[["trial", "state", name, score]])


def blend_section(members: pd.DataFrame, paragraph: str) -> Section:
    """`members` is the table of blend.csv."""
    caption = "Each member's own score is out of fold. The best of them is optimistic; report the score at the top."
    return Section("Blend", [paragraph, Table("Members", members, caption=caption)])
