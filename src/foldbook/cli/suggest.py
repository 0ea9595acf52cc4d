"""foldbook suggest"""

import argparse
from pathlib import Path

from foldbook.cli.read_options import add_read_options, read_options
from foldbook.cli.strategy_options import add_strategy_options, strategy
from foldbook.core.errors import UserError
from foldbook.core.outputs import output_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RUN [RUN ...] (POOL | --range COLUMN=VALUES ...) [options]"
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="RUN, POOL",
        help="each run by its output folder or MLflow id, and then a file of candidates",
    )
    parser.add_argument("-n", "--count", type=int, default=10, help="the size of the batch (default: %(default)s)")
    parser.add_argument(
        "-o", "--output", type=Path, help="the table; the page goes beside it (default: POOL_suggestions.csv)"
    )
    parser.add_argument("--smiles", metavar="COLUMN", help="the pool's molecules, if not named as in training")
    parser.add_argument("--exclude", metavar="FILE", type=Path, help="candidates to skip, such as those on order")
    parser.add_argument("--all", action="store_true", help="write every row of the pool, not only the batch")
    parser.add_argument("--force", action="store_true", help="replace any existing output")
    goal = parser.add_argument_group("the goal", "Each of these can be given several times.")
    for flags, name, words in (
        (["--maximize", "--maximise"], "NAME", "a target or a column that should be high (default: the only target)"),
        (["--minimize", "--minimise"], "NAME", "one that should be low; a run with one target needs no NAME"),
        (["--bound"], "LIMIT", 'on a target or a column: "purity>=95", heat=20..80 or "solvent!=benzene"'),
        (["--range"], "COLUMN=VALUES", "in place of a pool: heat=20..80, heat=20..80:5 or solvent=water,ethanol"),
    ):
        count = "?" if "--minimize" in flags else None
        goal.add_argument(*flags, action="append", nargs=count, default=[], metavar=name, help=words)
    add_strategy_options(parser)
    add_read_options(parser)
    parser.epilog = """\
examples:
  foldbook suggest RUN pool.csv -n 10
  foldbook suggest RUN --range heat=20..80 --maximize yield --minimize cost --bound "purity>=95\""""


def run(arguments: argparse.Namespace) -> None:
    from foldbook.tracking.lookup import open_run

    chosen = strategy(arguments, draws_anyway=bool(arguments.range))
    runs, pool, minimize = _inputs(arguments)
    stored = [open_run(each) for each in runs]
    from foldbook.screening.space import parse_ranges
    from foldbook.workflows.suggest import suggest_to_file

    output = arguments.output or (output_for(pool, "suggestions") if pool else Path("suggestions.csv"))
    suggest_to_file(
        stored,
        pool,
        output,
        ranges=parse_ranges(arguments.range) or None,
        count=arguments.count,
        strategy=chosen,
        target=arguments.target,
        maximize=arguments.maximize,
        minimize=minimize,
        bounds=arguments.bound,
        smiles=arguments.smiles,
        exclude=arguments.exclude,
        everything=arguments.all,
        options=read_options(arguments),
        force=arguments.force,
    )


def _inputs(arguments: argparse.Namespace) -> tuple[list[str], Path | None, bool | list[str]]:
    """The runs, the pool, and what to minimise."""
    words, names = arguments.inputs, arguments.minimize
    if not arguments.range and len(words) == 1 and len(names) == 1 and names[0] and not arguments.maximize:
        # A bare --minimize stood before the run or the pool, and took it for a name.
        words, names = sorted([*words, *names], key=lambda word: Path(word).expanduser().is_file()), [None]
    if None in names and any(names):
        raise UserError("With several objectives, each --minimize needs a name.")
    minimize = True if None in names else names
    if arguments.range and not Path(words[-1]).is_file():
        return words, None, minimize
    if len(words) == 1:
        raise UserError("Give a file of candidates after the run, or ranges such as --range heat=20..80.")
    return words[:-1], Path(words[-1]).expanduser(), minimize
