"""A leaderboard in words, and in the terminal."""

from collections.abc import Iterator, Sequence

import pandas as pd

from foldbook.core.findings import Severity, severity_of
from foldbook.evaluation.comparison import FEWEST_FITS
from foldbook.evaluation.leaderboard import Board, Comparison, Standing
from foldbook.report.labels import shortened
from foldbook.report.numbers import interval, number, p_value, with_interval
from foldbook.report.terminal import say, show_table

OTHER_DATA = "These runs used different data or targets, so they stand on separate leaderboards and are not paired."
_MOST_ROWS, _MOST_VERDICTS = 30, 5


def heading(board: Board) -> str:
    summary = board.standings[0].run.summary
    direction = "higher" if board.metric.higher_is_better else "lower"
    simulated = " (simulated data)" if summary["simulated"] else ""
    return f"{summary['dataset']}{simulated}, by {board.metric.label} ({direction} is better)"


def board_rows(board: Board) -> pd.DataFrame:
    """The first three columns are text."""
    rows = pd.DataFrame(
        {
            "Run": f"{rank}. {each.run.name}",
            "Id": each.run.short_id,
            "Settings that differ": " ".join(
                f"{key}={shortened(each.run.settings[key], 40)}" for key in board.differing if key in each.run.settings
            ),
            "Folds": f"set {each.folds}",
            board.metric.label: number(each.score.value),
            "95% interval": interval(each.score),
            "Baseline": number(each.run.summary["baseline"].get(board.metric.name)),
            "Paired difference": with_interval(each.difference) if each.difference else _alone(board, each),
            "Adjusted p": p_value(each.adjusted_p) if each.difference else "",
        }
        for rank, each in enumerate(board.standings, start=1)
    )
    unneeded = {"Folds": len(board.by_folds) == 1, "Adjusted p": len(board.by_folds) == len(board.standings)}
    return rows.drop(columns=[name for name, drop in unneeded.items() if drop])


def _alone(board: Board, standing: Standing) -> str:
    if len(board.by_folds[standing.folds - 1]) == 1:
        return "not paired"
    return "best" if len(board.by_folds) == 1 else f"best of set {standing.folds}"


def verdicts(board: Board) -> Iterator[str]:
    if len(board.standings) == 1:
        yield "There is no other run on this data to compare with."
        return
    several = len(board.by_folds) > 1
    if several:
        yield (
            "These runs were scored on different folds. Runs of different sets are not paired, so their order may be "
            "due to chance. To test it, train them with the same cv and seed."
        )
    for own in [own for own in board.by_folds if len(own) > 1][:_MOST_VERDICTS]:
        yield (f"Set {own[0].folds}: " if several else "") + " ".join(_verdict(own))


def _verdict(standings: Sequence[Standing]) -> Iterator[str]:
    best, *others = standings
    if twins := [each for each in others if each.repeats_leader]:
        yield f"{_names(twins)} score{'s' * (len(twins) == 1)} exactly as {best.run.label} does."
    if rivals := [each for each in others if not each.repeats_leader]:
        yield from _against(best, rivals)
    codes = dict.fromkeys(each["code"] for each in best.run.summary["findings"])
    if flattering := [code for code in codes if severity_of(code) == Severity.FLATTERING]:
        yield f"The best score may be too good: see {', '.join(flattering)} in its report."
    if "no_better_than_baseline" in codes:
        baseline = best.run.summary.get("baseline_description", "a constant")
        yield f"Even the best run is not clearly better than its baseline, {baseline}."


def _against(best: Standing, others: Sequence[Standing]) -> Iterator[str]:
    scheme = best.run.summary["cv"]
    if (fits := scheme["folds"] * scheme["repeats"]) < FEWEST_FITS:
        yield (
            f"No winner can be named: {best.run.label} ranks first, but {'one fit' if fits == 1 else 'two fits'} of "
            "each model cannot tell a better method from a lucky fit. The paired intervals hold for these fits only. "
            f"To test the methods, train them with at least {FEWEST_FITS} folds or repeats, such as with cv.folds=5."
        )
        return
    tested = [each for each in others if each.adjusted_p is not None]
    close = [each for each in tested if not each.really_worse]
    if not tested:
        yield f"{best.run.label} ranks first, but these scores allow no test."
        return
    if not close:
        whom = tested[0].run.label if len(tested) == 1 else f"each of the other {len(tested)} runs"
        worst = max(each.adjusted_p or 0 for each in tested)
        yield f"{best.run.label} is really better than {whom} (adjusted p {_relation(worst)})."
    else:
        yield f"No clear winner: {best.run.label} ranks first, but its lead over {_names(close)} could be chance."
        if beaten := [each for each in tested if each.really_worse]:
            yield f"It does beat {beaten[0].run.label if len(beaten) == 1 else f'{len(beaten)} of the others'}."
    if len(tested) < len(others):
        yield f"{len(others) - len(tested)} of the runs could not be tested on this metric."


def _names(standings: Sequence[Standing]) -> str:
    rest = f" and {len(standings) - 3} more" if len(standings) > 3 else ""
    return ", ".join(each.run.label for each in standings[:3]) + rest


def _relation(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"≤ {p_value(p)}"


def show_comparison(comparison: Comparison) -> None:
    for board in comparison.boards:
        rows = board_rows(board)
        say()
        say(heading(board), style="bold")
        # Two tables, because one would not fit a terminal.
        shown, pairing = rows.head(_MOST_ROWS), ["Paired difference", "Adjusted p"]
        show_table(shown.drop(columns=pairing, errors="ignore"), left=3, bold=0)
        if "Adjusted p" in shown:
            say()
            show_table(shown[["Run", *pairing]])
        if len(rows) > _MOST_ROWS:
            say(f"{len(rows) - _MOST_ROWS:,} more runs are in the CSV.", style="dim")
        say()
        for verdict in verdicts(board):
            say(verdict)
    if len(comparison.boards) > 1:
        say(OTHER_DATA, style="yellow")
