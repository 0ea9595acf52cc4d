"""foldbook blocks"""

import argparse

_EXAMPLES = """examples:
  foldbook blocks outputs/RUN
  foldbook blocks dataset=diabetes model=linear --block 'bmi,bp' --block 's*' --shuffles 99"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "settings", nargs="+", metavar="RUN|SETTING", help="a finished run, settings as for train, or both"
    )
    parser.add_argument(
        "--block",
        action="append",
        default=[],
        metavar="NAME",
        help="the features to test: columns, or an entry of features.derive; can be repeated (default: every entry)",
    )
    parser.add_argument(
        "--shuffles",
        type=int,
        default=19,
        metavar="N",
        help="the number of permutations; the smallest possible p-value is 1 / (N + 1) (default: 19)",
    )


def run(arguments: argparse.Namespace) -> None:
    from foldbook.config.composing import compose
    from foldbook.config.planning import plan_run
    from foldbook.report.terminal import progress, say, show_table
    from foldbook.runs.stored_run import CONFIG
    from foldbook.tracking.lookup import open_run
    from foldbook.workflows.blocks import block_table, choose_blocks, run_block_tests

    first, *others = arguments.settings
    config = compose(arguments.settings) if "=" in first else compose(others, file=open_run(first).folder / CONFIG)
    plan = plan_run(config)
    blocks = choose_blocks(plan, arguments.block)
    say(plan.name + (" (simulated data)" if plan.data.simulated else ""), style="bold")
    with progress("Cross-validating", 1 + len(blocks) * (arguments.shuffles + 1)) as advance:
        table = block_table(run_block_tests(plan, blocks, shuffles=arguments.shuffles, advance=advance))
    show_table(table)
    say(
        "Signal: the block beats its permutations (p at most 0.05). Helps: its whole 95% interval is also a gain.",
        style="dim",
    )
