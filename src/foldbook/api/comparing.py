"""Setting runs, or blocks of features, against each other."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from foldbook.core.errors import UserError
from foldbook.core.settings import require_whole
from foldbook.evaluation import leaderboard
from foldbook.report.compare_page import comparison_page
from foldbook.report.shown import Shown
from foldbook.report.verdict import verdicts
from foldbook.runs.stored_run import CONFIG
from foldbook.workflows.compare import latest_comparable, ranked_runs
from foldbook.workflows.run import Run, RunLike, as_runs


class Comparison(leaderboard.Comparison, Shown):
    """What `compare` gives. `to_frame()` is the leaderboard, and a notebook shows the page with its verdict.

    Example:
        >>> foldbook.compare(["outputs/example"]).save_html("compare.html").name
        'compare.html'
    """

    def html(self) -> str:
        return comparison_page(self).html()

    def __repr__(self) -> str:
        table = self.to_frame()[["name", "ranked_by", "value", "low", "high", "difference", "adjusted_p"]].to_string()
        return "\n".join([table, *(line for board in self.boards for line in verdicts(board))])


def compare(runs: Iterable[RunLike] | None = None, *, metric: str | None = None, last: int = 20) -> Comparison:
    """Rank runs, and test each against the best on the same folds, as `foldbook compare` does.

    Args:
        runs: Runs, or anything that `open_run` takes. By default the latest run, and those on its data and folds.
        metric: The name of the metric to rank by; by default the runs' own.
        last: How many of the latest runs to take, if none is named.

    Example:
        >>> runs = foldbook.grid("dataset=diabetes", "model=dummy,ols", track=False)
        >>> foldbook.compare(runs, metric="mae").to_frame()["name"].tolist()
        ['ols on diabetes', 'dummy on diabetes']
    """
    require_whole(last, least=1, setting="last")
    named = latest_comparable(last) if runs is None else as_runs(runs)
    return Comparison(ranked_runs(named, metric=metric).boards)


def blocks(
    *settings: Run | str | Path, block: str | Sequence[str] = (), shuffles: int = 19, **keywords: Any
) -> pd.DataFrame:
    """Test whether blocks of features help, as `foldbook blocks` does. There is a row for each block.

    Args:
        settings: A run, or settings as for `train`; or a tracked run and then settings.
        block: Entries of `features.derive`, or columns such as "age,Jitter*". By default every entry.
        shuffles: The number of permutations of each block. The smallest p-value is 1 / (shuffles + 1).
        keywords: The other arguments of `train`, such as `data` and `target`.

    Example:
        >>> foldbook.blocks("dataset=diabetes", "model=ols", "cv=holdout", block="bmi")["p_value"].to_dict()
        {'bmi': 0.05}
    """
    from foldbook.config.keywords import settings_of
    from foldbook.config.planning import plan_of
    from foldbook.workflows.blocks import block_frame, choose_blocks, run_block_tests

    first, *others = settings or ["seed=0"]
    if any(isinstance(each, Run) for each in others):
        raise UserError("blocks takes one run, before any settings.")
    run = None if isinstance(first, str) and "=" in first else Run.of(first)
    if run and run.in_memory and not (others or keywords):
        plan = run.trained.plan
    else:
        start = [run.stored.folder / CONFIG] if run else [str(each) for each in settings[:1]]
        plan = plan_of(settings_of([*start, *map(str, others)], **keywords))
    chosen = choose_blocks(plan, [block] if isinstance(block, str) else block)
    return block_frame(run_block_tests(plan, chosen, shuffles=shuffles))
