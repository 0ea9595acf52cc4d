"""foldbook predict"""

import argparse
from pathlib import Path

from foldbook.cli.new_rows import add_run_and_rows, side_tables
from foldbook.cli.read_options import read_options
from foldbook.core.outputs import output_for

_EXAMPLES = """examples:
  foldbook predict outputs/RUN new.csv -o predicted.csv
  foldbook predict outputs/RUN test.csv --submission"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "-o", "--output", type=Path, help="a .csv, .tsv, .parquet or .xlsx file (default: FILE_predictions.csv)"
    )
    parser.add_argument(
        "--submission",
        action="store_true",
        help="write only ids and predictions, for a competition; a cohort follows dataset.submission",
    )
    add_run_and_rows(parser)


def run(arguments: argparse.Namespace) -> None:
    from foldbook.report.terminal import say
    from foldbook.tracking.lookup import open_run

    tables = side_tables(arguments)
    stored = open_run(arguments.run)
    from foldbook.workflows.predict import predict_file

    output = arguments.output or output_for(arguments.file, "predictions")
    written = predict_file(
        stored,
        arguments.file,
        output,
        options=read_options(arguments),
        tables=tables,
        submission=arguments.submission,
        force=arguments.force,
    )
    simulated = " from a model of simulated data" if stored.summary["simulated"] else ""
    say(f"{written:,} predictions{simulated} are in {output}")
