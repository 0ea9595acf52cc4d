"""A replayed campaign, on a page and in the terminal."""

import pandas as pd

from foldbook.report.figures import BLUE, GREY, Plot, add_legend, new_axes
from foldbook.report.page import Page, Section, Table
from foldbook.report.terminal import say, show_table
from foldbook.screening.acquisition import ACQUISITIONS
from foldbook.screening.replay import Replay


def replay_plot(replay: Replay) -> Plot:
    summary = replay.summary()
    figure, axes = new_axes(f"Measured, of {replay.pool:,}", f"Share of the best {replay.top:,} found (%)", width=6)
    for name, label, color in (("found", _method(replay), BLUE), ("random", "random picking", GREY)):
        low, high = (100 * summary[f"{name}_{end}"] for end in ("low", "high"))
        axes.fill_between(summary["measured"], low, high, color=color, alpha=0.2, linewidth=0)
        axes.plot(summary["measured"], 100 * summary[name], "o-", color=color, markersize=4, label=label)
    axes.set_ylim(0, 102)
    add_legend(axes, "upper left")
    return Plot("The best found against the budget", figure, summary, _caption(replay))


def replay_page(replay: Replay, *, name: str, simulated: bool) -> Page:
    table = Table("By budget", replay_table(replay), data=replay.table)
    return Page(name, [Section("Result", [replay_plot(replay), table])], simulated=simulated)


def show_replay(replay: Replay) -> None:
    say(f"Share of the best {replay.top:,} of {replay.pool:,} found. {_caption(replay)}")
    show_table(replay_table(replay), left=0)


def _method(replay: Replay) -> str:
    return ACQUISITIONS[str(replay.strategy.acquisition)]


def _caption(replay: Replay) -> str:
    seeds = replay.table["seed"].nunique()
    return f"Means of {seeds} seeds, with 95% intervals." if seeds > 1 else "One seed."


def replay_table(replay: Replay) -> pd.DataFrame:
    summary = replay.summary()

    def shares(name: str) -> list[str]:
        rows = summary[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        return [f"{mean:.1%}" + ("" if pd.isna(low) else f" ({low:.1%} to {high:.1%})") for mean, low, high in rows]

    return pd.DataFrame({"measured": summary["measured"], _method(replay): shares("found"), "random": shares("random")})
