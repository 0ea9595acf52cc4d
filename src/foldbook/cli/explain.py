"""foldbook explain"""

import argparse
from pathlib import Path

from foldbook.cli.new_rows import add_run_and_rows, side_tables
from foldbook.cli.read_options import read_options
from foldbook.core.outputs import output_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, help=".csv, .tsv, .parquet or .xlsx (default: FILE_contributions.csv)"
    )
    parser.add_argument("--atoms", action="store_true", help="for molecules: list each atom instead of each column")
    add_run_and_rows(parser)


def run(arguments: argparse.Namespace) -> None:
    from foldbook.workflows.explain import explain_file
    from foldbook.workflows.run import Run

    explain_file(
        Run.of(arguments.run),
        arguments.file,
        arguments.output or output_for(arguments.file, "contributions"),
        options=read_options(arguments),
        tables=side_tables(arguments),
        atoms=arguments.atoms,
        force=arguments.force,
    )
