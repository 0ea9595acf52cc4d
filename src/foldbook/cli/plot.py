"""foldbook plot"""

import argparse
from pathlib import Path

from foldbook.cli.new_rows import add_run_and_rows, side_tables
from foldbook.cli.read_options import read_options
from foldbook.core.outputs import output_for, plain_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--subject", metavar="ID", help="whose visits to draw; not needed if the file has one subject")
    parser.add_argument("--target", metavar="COLUMN", help="which target to draw (default: the first)")
    parser.add_argument("-o", "--output", type=Path, help=".png or .svg (default: FILE_ID.png)")
    add_run_and_rows(parser)


def run(arguments: argparse.Namespace) -> None:
    from foldbook.report.terminal import say
    from foldbook.workflows.plot import plot_subject, write_picture
    from foldbook.workflows.run import Run

    plot = plot_subject(
        Run.of(arguments.run),
        arguments.file,
        arguments.subject,
        target=arguments.target,
        options=read_options(arguments),
        tables=side_tables(arguments),
    )
    output = arguments.output or output_for(arguments.file, plain_name(arguments.subject or "plot")).with_suffix(".png")
    write_picture(plot, output, force=arguments.force)
    say(f"The plot is in {output}. {plot.caption}")
