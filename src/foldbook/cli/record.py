"""foldbook record"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="DIR", help="a folder to search for runs (default: outputs/)")


def run(arguments: argparse.Namespace) -> None:
    from foldbook.report.terminal import say
    from foldbook.workflows.record import ELSEWHERE, record_runs

    run_id = None
    for stored, run_id in record_runs(arguments.runs):
        say(f"{stored.folder} is recorded as run {run_id}")
    if run_id is None:
        say(f"MLflow has {'them all' if arguments.runs else 'all the runs under outputs/'} already.")
    if not arguments.runs:
        say(ELSEWHERE)
