"""foldbook validate"""

import argparse
from pathlib import Path

from foldbook.cli.new_rows import add_run_and_rows, side_tables
from foldbook.cli.read_options import read_options

_EXAMPLES = """examples:
  foldbook validate outputs/RUN other_hospital.csv --by sex -o validated
  foldbook validate outputs/RUN other_hospital.csv --recalibrate"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="the output folder (default: a new one in outputs/)"
    )
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="COLUMN",
        help="also score each subgroup of this column; can be repeated",
    )
    parser.add_argument(
        "--new-ids", action="store_true", help="treat all subjects as new, even if their ids were in training"
    )
    parser.add_argument(
        "--recalibrate", action="store_true", help="also save a recalibrated model, with a new intercept and slope"
    )
    add_run_and_rows(parser)


def run(arguments: argparse.Namespace) -> None:
    from foldbook.tracking.recorder import recorder

    # MLflow loads in its own process meanwhile.
    recorder()
    from foldbook.report.terminal import say
    from foldbook.report.validation_page import show_validation
    from foldbook.workflows.run import Run
    from foldbook.workflows.validate import output_folder, save_validation, validate_rows, with_recalibration

    opened, folder = Run.of(arguments.run), arguments.output and output_folder(arguments.output, force=arguments.force)
    validation, data = validate_rows(
        opened,
        arguments.file,
        options=read_options(arguments),
        tables=side_tables(arguments),
        by=arguments.by,
        new_ids=arguments.new_ids,
    )
    show_validation(validation.summary, validation.evaluation)
    saved = save_validation(validation, opened, folder, force=arguments.force)
    say(f"Validation {saved.summary['run_id']} is in {saved.folder}")
    if arguments.recalibrate:
        say()
        with_recalibration(saved, opened, data, arguments.file)
