"""The arguments of the commands that apply a run's model to a file."""

import argparse
from pathlib import Path

from foldbook.cli.read_options import add_read_options
from foldbook.core.errors import UserError


def add_run_and_rows(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run's output folder, its MLflow id, or the start of that id")
    parser.add_argument("file", metavar="FILE", type=Path, help="a table with the model's features")
    parser.add_argument(
        "--table",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="a side table of a cohort, or history=FILE to forecast a series from newer values; can be repeated",
    )
    parser.add_argument("--force", action="store_true", help="replace any existing output")
    add_read_options(parser)


def side_tables(arguments: argparse.Namespace) -> dict[str, Path]:
    if malformed := [table for table in arguments.table if "=" not in table]:
        raise UserError(f"--table takes NAME=FILE, not '{malformed[0]}'.")
    return {name: Path(file) for name, _, file in (table.partition("=") for table in arguments.table)}
