"""The options of the commands that choose candidates."""

import argparse

from foldbook.analysis.acquisition import ACQUISITIONS, Strategy


def add_strategy_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("choosing")
    group.add_argument("--minimize", "--minimise", action="store_true", help="lower is better (default: higher)")
    group.add_argument(
        "-a", "--acquisition", choices=ACQUISITIONS, help="default: ei, or mean for a model without error bars"
    )
    group.add_argument("--kappa", type=float, default=Strategy.kappa, help="ucb's standard deviations (%(default)s)")
    group.add_argument(
        "--diversity",
        type=float,
        default=Strategy.diversity,
        help="0 for the plain ranking, 1 or more for a very varied batch (%(default)s)",
    )
    group.add_argument("--target", metavar="NAME", help="one of several targets, or the class to look for")
    group.add_argument("--seed", type=int, default=Strategy.seed, help="of the random draws (%(default)s)")


def strategy(arguments: argparse.Namespace) -> Strategy:
    names = ("acquisition", "minimize", "kappa", "diversity", "seed")
    return Strategy(**{name: getattr(arguments, name) for name in names})
