"""Describe a table before modelling it."""

import argparse
from dataclasses import fields
from pathlib import Path

from foldbook.cli.read_options import add_read_options, as_settings, read_options
from foldbook.core.errors import UserError

_EXAMPLES = """examples:
  foldbook explore visits.csv --target score --by treatment
  foldbook explore train.csv --against test.csv
  foldbook explore dataset=wine"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("data", nargs="+", metavar="FILE|SETTING", help="a table, or settings such as experiment=parkinsons")
    add(
        "--target",
        dest="targets",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column to predict; can be repeated",
    )
    add("--total", action="store_true", help="add the sum of the targets as another target")
    add("--against", metavar="FILE", help="test whether this second table differs (adversarial validation)")
    add("--group", metavar="COLUMN", help="the subject of each row, or none (default: detected)")
    add("--time", metavar="COLUMN", help="the time of each row, or none (default: detected)")
    add("--by", metavar="COLUMN", help="split the targets by this column (default: the most related category)")
    add("--drop", action="append", default=[], metavar="COLUMN", help="leave this column out; can be repeated")
    add(
        "--panel",
        nargs="+",
        action="extend",
        default=[],
        metavar="COLUMN",
        help="prespecified columns, which get their own multiple-testing correction",
    )
    add("--seed", type=int, default=0, help="the random seed (default: 0)")
    add("-o", "--output", type=Path, metavar="PAGE.html", help="the output (default: a new file in outputs/)")
    add("--force", action="store_true", help="replace the page if it exists")
    add("--config-dir", type=Path, action="append", default=[], metavar="DIR", help="a folder of your own config files")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from foldbook.exploration.view import Question
    from foldbook.report.explore.summary import show_summary
    from foldbook.report.terminal import say
    from foldbook.workflows.explore import check_output, explore_config, explore_table, is_setting, write_page

    question = Question(**{field.name: getattr(arguments, field.name) for field in fields(Question)})
    output = check_output(arguments.output, force=arguments.force)
    words, against, read = arguments.data, arguments.against, read_options(arguments)
    if all(map(is_setting, words)):
        # With --against, the options describe that file.
        words = words if against else [*as_settings(read), *words]
        found = explore_config(words, question, against=against, read=read, config_dirs=arguments.config_dir)
    elif len(words) == 1:
        found = explore_table(words[0], question, against=against, read=read)
    else:
        raise UserError(
            "Give one file, or only settings such as dataset=wine. With a file, name the target with --target, "
            "and a second table with --against."
        )
    show_summary(found)
    say(f"\nPage: {write_page(found, output)}")
