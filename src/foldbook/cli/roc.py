"""ROC curves of a file's columns: AUCs, intervals, best thresholds and tests."""

import argparse
from dataclasses import fields
from pathlib import Path

from foldbook.cli.read_options import add_read_options, read_options

_EXAMPLES = """examples:
  foldbook roc my.csv --response outcome --predictor score --plot roc.pdf
  foldbook roc my.csv --response outcome --predictor old --predictor new --cluster patient"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("file", type=Path, help="a table with one row for each observation")
    add("--response", required=True, metavar="COLUMN", help="the true outcome")
    add(
        "--predictor",
        dest="predictors",
        action="append",
        required=True,
        metavar="COLUMN",
        help="a marker or a score; can be repeated",
    )
    add("--levels", nargs=2, metavar=("CONTROL", "CASE"), help="the two outcome labels; other rows are left out")
    add(
        "--direction",
        dest="directions",
        action="append",
        choices=("higher", "lower", "auto", "<", ">"),
        metavar="higher|lower|auto",
        help="whether cases have higher or lower scores; give it once, or once for each predictor (default: higher)",
    )
    add("--order", nargs="+", metavar="VALUE", help="the values of a text predictor, from lowest to highest")
    add("--cluster", metavar="COLUMN", help="the subject of each row, if subjects have several rows")
    add("--weights", metavar="COLUMN", help="integers are frequency weights; other numbers are sampling weights")
    add("--weight-kind", choices=("auto", "frequency", "sampling"), help="the kind of weights, if that rule is wrong")
    add("--partial", nargs=2, type=float, metavar=("FROM", "TO"), help="the range of a partial AUC, such as 0.9 1")
    add("--focus", choices=("specificity", "sensitivity"), help="the axis of --partial (default: specificity)")
    add("--correct", action="store_true", help="rescale the partial AUC so that 0.5 is chance")
    add("--best", choices=("youden", "closest_topleft"), help="the criterion for the best threshold (default: youden)")
    add(
        "--method",
        choices=("delong", "bootstrap", "obuchowski", "venkatraman"),
        help="the method for confidence intervals and tests",
    )
    add("--level", type=float, help="the confidence level (default: 0.95)")
    add("--n-boot", type=int, metavar="N", help="bootstrap replicates or permutations (default: 2000)")
    add("--seed", type=int, help="the random seed (default: 0)")
    add("-o", "--plot", type=Path, metavar="FILE", help="save the plot, as .png, .pdf or .svg")
    add("--force", action="store_true", help="replace the plot if it exists")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from foldbook.evaluation.roc_options import RocOptions
    from foldbook.report.terminal import say
    from foldbook.workflows.roc import analyse_roc

    given = {field.name: getattr(arguments, field.name) for field in fields(RocOptions)}
    options = RocOptions(**{name: value for name, value in given.items() if value is not None})
    read = read_options(arguments)
    say(analyse_roc(arguments.file, options, read=read, plot=arguments.plot, force=arguments.force))
