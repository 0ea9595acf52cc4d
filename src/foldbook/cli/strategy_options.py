"""The options of the commands that choose candidates."""

import argparse

from foldbook.screening.acquisition import ACQUISITIONS, Strategy, asked_strategy


def add_strategy_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("choosing")
    group.add_argument(
        "-a",
        "--acquisition",
        choices=ACQUISITIONS,
        help="default: ei, or mean to rank a pool without a Gaussian process",
    )
    group.add_argument("--kappa", type=float, help=f"the standard deviations that ucb adds (default: {Strategy.kappa})")
    group.add_argument(
        "--diversity",
        type=float,
        help=f"0 for the plain ranking, 1 or more for a very varied batch (default: {Strategy.diversity})",
    )
    group.add_argument("--target", metavar="NAME", help="one of several targets, or the class to look for")
    group.add_argument("--seed", type=int, help=f"the random seed (default: {Strategy.seed})")


def strategy(arguments: argparse.Namespace, *, draws_anyway: bool = False) -> Strategy:
    names = ("acquisition", "kappa", "diversity", "seed")
    return asked_strategy(**{name: getattr(arguments, name) for name in names}, draws_anyway=draws_anyway)
