"""Choosing what to measure next."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from foldbook.core.errors import FoldbookWarning, UnfamiliarRowsWarning
from foldbook.data.table import read_options
from foldbook.report.figures import Plot
from foldbook.report.replay import replay_page, replay_plot
from foldbook.report.shown import Shown
from foldbook.report.suggestions import suggestions_page
from foldbook.screening import replay as campaigns
from foldbook.screening.acquisition import asked_strategy
from foldbook.screening.goal import Goal
from foldbook.workflows.run import RunLike
from foldbook.workflows.suggest import rank_candidates


def suggest(
    run: "RunLike | Sequence[RunLike]",
    pool: Any = None,
    *,
    ranges: Mapping[str, Any] | None = None,
    count: int = 10,
    maximize: str | Sequence[str] = (),
    minimize: bool | str | Sequence[str] = False,
    bounds: str | Sequence[str] | Mapping[str, Any] = (),
    acquisition: str | None = None,
    kappa: float | None = None,
    diversity: float | None = None,
    seed: int | None = None,
    target: str | None = None,
    smiles: str | None = None,
    exclude: Any = None,
    everything: bool = False,
    page: str | Path | None = None,
    read: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The candidates to measure next, as `foldbook suggest` picks them: the best first, with the pool's index.

    Args:
        run: A run, or anything that `open_run` takes, or a list of these.
        pool: A DataFrame or a file's path. Candidates that the run has measured are skipped.
        ranges: In place of a pool. For each column a (low, high) tuple, a (low, high, step) tuple, a list of
            values or one value. A column that is left out keeps its training range.
        count: The size of the batch.
        maximize: The targets or columns that should be high.
        minimize: Those that should be low. True says that of the only target.
        bounds: Limits on targets or columns, such as `["purity>=95"]` or `{"purity": (95, None)}`.
        acquisition: "ei", "pi", "ucb", "thompson" or "mean". By default "ei", or "mean" to rank a pool without a
            Gaussian process.
        kappa: The standard deviations that "ucb" adds.
        diversity: 0 for the plain ranking, 1 or more for a very varied batch.
        seed: Of the draws of "thompson", and of the search within ranges.
        target: The only objective: one of several targets, or the class to look for.
        smiles: The pool's column of molecules, if it is not named as in training.
        exclude: A DataFrame or file of candidates to skip, such as those on order.
        everything: Whether to give every row of the pool, not only the batch.
        page: Where to save the HTML page with the plots. It replaces any file there.
        read: How to read the files; the keys are those of `dataset.read`.

    Example:
        >>> known = pd.DataFrame({"dose": range(0, 40, 2), "effect": [-((x - 21) ** 2) for x in range(0, 40, 2)]})
        >>> run = foldbook.train(data=known, target="effect", keep="dose", time=None, model="gp", track=False)
        >>> foldbook.suggest(run, pd.DataFrame({"dose": [3, 21, 35]}), count=1)["dose"].tolist()
        [21]
        >>> foldbook.suggest(run, ranges={"dose": (0, 40)}, count=1)["dose"].tolist()
        [21]
    """
    strategy = asked_strategy(
        acquisition=acquisition, kappa=kappa, diversity=diversity, seed=seed, draws_anyway=ranges is not None
    )
    proposal, table = rank_candidates(
        run if isinstance(run, Sequence) and not isinstance(run, str) else [run],
        pool,
        ranges=ranges,
        count=count,
        strategy=strategy,
        target=target,
        maximize=maximize,
        minimize=minimize,
        bounds=bounds,
        smiles=smiles,
        exclude=exclude,
        everything=everything,
        options=read_options(read),
    )
    if message := " ".join(proposal.unfamiliar.warnings()):
        warnings.warn(message, UnfamiliarRowsWarning, stacklevel=2)
    for message in proposal.doubts():
        warnings.warn(message, FoldbookWarning, stacklevel=2)
    if page is not None:
        suggestions_page(proposal).write(Path(page).expanduser())
    return table


@dataclass(frozen=True, eq=False)
class Replay(campaigns.Replay, Shown):
    """What `replay` gives. A notebook shows its page.

    Attributes:
        table: For each seed and round, the share of the best that the model `found`, and that `random` picking did.
            `summary()` has the means over the seeds, with their intervals.

    Example:
        >>> foldbook.replay("dataset=diabetes", model="linear", rounds=1, seeds=2).plot().save_png("found.png")
    """

    name: str
    simulated: bool

    def plot(self) -> Plot:
        return replay_plot(self)

    def html(self) -> str:
        return replay_page(self, name=self.name, simulated=self.simulated).html()


def replay(
    *settings: str,
    start: float = 0.01,
    batch: float = 0.01,
    rounds: int = 5,
    top: float | None = None,
    seeds: int = 5,
    minimize: bool = False,
    acquisition: str | None = None,
    kappa: float | None = None,
    diversity: float | None = None,
    seek: str | None = None,
    track: bool = False,
    **keywords: Any,
) -> Replay:
    """Play campaigns of suggestions on a pool whose values are known, as `foldbook replay` does.

    A size below 1 is a share of the pool.

    Args:
        settings: The pool and the model, as for `train`. The model is "gp" unless one is named.
        start: How many are picked at random.
        batch: How many are picked in each round.
        rounds: How many batches follow the start.
        top: How many of the best are sought; by default 1%, or a whole class.
        seeds: The number of campaigns.
        minimize: Whether lower is better.
        acquisition: As for `suggest`.
        kappa: As for `suggest`.
        diversity: As for `suggest`.
        seek: One of several targets, or the class to look for.
        track: Whether to print the result, write its folder and record it in MLflow.
        keywords: The other arguments of `train`, such as `data`, `target` and `model`.

    Example:
        >>> played = foldbook.replay("dataset=diabetes", model="ols", start=40, batch=20, rounds=2, top=20, seeds=2)
        >>> played.summary()["measured"].tolist()
        [40, 60, 80]
    """
    from foldbook.config.keywords import settings_of
    from foldbook.workflows.replay import names_a_model, play, replay_name, run_replay

    if not (names_a_model(settings) or keywords.get("model") is not None or keywords.get("experiment")):
        keywords["model"] = "gp"
    chosen = settings_of(settings, **keywords)
    if not track:
        chosen.require_untracked()
    campaign = campaigns.Campaign(start=start, batch=batch, rounds=rounds, top=top, seeds=seeds)
    strategy = asked_strategy(
        acquisition=acquisition, kappa=kappa, diversity=diversity, seed=chosen.seed, draws_anyway=True
    )
    goal = Goal.of([chosen.table.task], target=seek, minimize=bool(minimize))
    result = (run_replay if track else play)(chosen, campaign, strategy, goal)
    return Replay(**vars(result), name=replay_name(chosen), simulated=chosen.table.simulated)
