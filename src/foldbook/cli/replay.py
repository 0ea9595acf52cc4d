"""foldbook replay"""

import argparse

from foldbook.cli.strategy_options import add_strategy_options, strategy
from foldbook.core.settings import require_once


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="KEY=VALUE",
        help="the data and the model, as for train (default: model=gp)",
    )
    group = parser.add_argument_group("the campaign", "A size below 1 is a share of the pool.")
    group.add_argument("--start", type=float, metavar="SIZE", help="rows picked at random at first (default: 0.01)")
    group.add_argument("--batch", type=float, metavar="SIZE", help="rows picked in each round (default: 0.01)")
    group.add_argument("--rounds", type=int, help="the number of rounds (default: 5)")
    group.add_argument(
        "--top",
        type=float,
        metavar="SIZE",
        help="how many of the best rows to look for (default: 0.01, or a whole class)",
    )
    group.add_argument("--seeds", type=int, help="the number of simulated campaigns (default: 5)")
    parser.add_argument("--minimize", "--minimise", action="store_true", help="lower is better (default: higher)")
    add_strategy_options(parser)
    parser.epilog = """\
examples:
  foldbook replay dataset=chembl_series --start 20 --batch 10 --top 50
  foldbook replay dataset=table dataset.path=docked.csv dataset.target=score --minimize"""


def run(arguments: argparse.Namespace) -> None:
    from foldbook.config.composing import compose
    from foldbook.config.settings import RunSettings
    from foldbook.screening.goal import Goal
    from foldbook.screening.replay import Campaign
    from foldbook.workflows.replay import names_a_model, run_replay

    given = {name: getattr(arguments, name) for name in ("start", "batch", "rounds", "top", "seeds")}
    campaign = Campaign(**{name: value for name, value in given.items() if value is not None})
    if arguments.seed is not None:
        require_once([*arguments.settings, f"seed={arguments.seed}"])
    settings = RunSettings.of(
        compose([*([] if names_a_model(arguments.settings) else ["model=gp"]), *arguments.settings])
    )
    arguments.seed = settings.seed if arguments.seed is None else arguments.seed
    chosen = strategy(arguments, draws_anyway=True)
    goal = Goal.of([settings.table.task], target=arguments.target, minimize=arguments.minimize)
    run_replay(settings, campaign, chosen, goal)
