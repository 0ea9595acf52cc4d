"""Comparing stored runs."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from foldbook.config.stored import compared_settings
from foldbook.core.errors import UserError, some
from foldbook.core.outputs import new_output, plain_name, refuse_existing, write_together
from foldbook.data.writing import csv_text
from foldbook.evaluation.leaderboard import Comparison, Entrant, compare
from foldbook.report.compare_page import comparison_page
from foldbook.report.terminal import say
from foldbook.report.verdict import show_comparison
from foldbook.runs.stored_run import MODEL, StoredRun, runs_under
from foldbook.tracking.lookup import recent_runs
from foldbook.workflows.run import Run, RunLike

PAGE, TABLE = "compare.html", "leaderboard.csv"


def latest_comparable(count: int = 20) -> list[StoredRun]:
    """The latest run, and those before it on the same data and folds; newest first."""
    latest = recent_runs(1) or recent_runs(1000)
    if not latest:
        raise UserError("There are no finished runs here. Train a model first, or name the runs' output folders.")
    newest = _entrant(Run(latest[0]))
    candidates = recent_runs(count, fold_hash=newest.summary["cv"]["hash"])
    return [run for run in candidates if newest.shares_data_with(_entrant(Run(run)))] or latest[:1]


def without_other_outputs(names: Sequence[str]) -> list[str]:
    """`outputs/*` also names comparisons, validations and pages. A damaged run stays, so that it is reported."""
    paths = {name: Path(name) for name in names if Path(name).exists()}
    others = [name for name, path in paths.items() if not (path / MODEL).exists() and not _is_run(path)]
    runs = [name for name in names if name not in others]
    if runs and others:
        say(f"Left out, because they are not training runs: {some(others)}.", style="dim")
    return runs or list(names)


def _is_run(folder: Path) -> bool:
    return any(run.folder == folder for run in runs_under(folder))


def distinct_runs(runs: Sequence[RunLike]) -> list[Run]:
    """A run may be named twice, by its id and by its folder."""
    distinct = {run.summary["run_id"] or (run.folder and run.folder.resolve()) or run: run for run in map(Run.of, runs)}
    return list(distinct.values())


def ranked_runs(runs: Sequence[RunLike], *, metric: str | None = None) -> Comparison:
    if not runs:
        raise UserError("There is no run to compare. Name runs by their ids or output folders.")
    return compare(entrants_of(distinct_runs(runs)), metric=metric)


def entrants_of(runs: Sequence[Run]) -> list[Entrant]:
    entrants = [_entrant(run) for run in runs]
    names = Counter(each.name for each in entrants)
    return [_with_folder(each) if names[each.name] > 1 else each for each in entrants]


def _with_folder(entrant: Entrant) -> Entrant:
    """Runs of one name are told apart by their folders, if a user named those."""
    folder = Path(entrant.folder).name
    is_automatic = folder in ("", "artifacts") or plain_name(entrant.summary["name"]) in folder
    return entrant if is_automatic else replace(entrant, suffix=f" in {folder}")


def compare_runs(
    runs: Sequence[RunLike], *, metric: str | None = None, output: str | Path | None = None, force: bool = False
) -> Comparison:
    """Print the leaderboard, and write it as HTML and CSV.

    `output` is a folder, or the name of either file, beside which the other goes. None is a new folder.
    """
    paths = None if output is None else _named_paths(Path(output).expanduser(), force=force)
    comparison = ranked_runs(runs, metric=metric)
    show_comparison(comparison)
    contents = comparison_page(comparison).html().encode(), csv_text(comparison.to_frame()).encode()
    with nullcontext(Path()) if paths else new_output("compare") as folder:
        page, table = paths or (folder / PAGE, folder / TABLE)
        write_together(dict(zip((page, table), contents, strict=True)), force=force)
    say(f"The comparison is in {page} and {table}")
    return comparison


def _entrant(run: Run) -> Entrant:
    return Entrant(
        run.summary,
        compared_settings(run.config, cv=run.summary["cv"]["kind"]),
        run.column_hashes,
        lambda: run.evaluation,
        str(run.folder or ""),
    )


def _named_paths(output: Path, *, force: bool) -> tuple[Path, Path]:
    is_file = output.suffix.lower() in (".html", ".csv")
    paths = (output.with_suffix(".html"), output.with_suffix(".csv")) if is_file else (output / PAGE, output / TABLE)
    for path in paths:
        refuse_existing(path, force=force)
    return paths
