"""foldbook paper"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="an MLflow run id, a unique prefix of one, or an output folder")
    parser.add_argument("--validation", metavar="DIR", type=Path, help="what `foldbook validate` wrote for this run")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, default=Path("paper"), help="(default: paper)")
    parser.add_argument("--force", action="store_true", help="replace files of the same names in the output folder")


def run(arguments: argparse.Namespace) -> None:
    from foldbook.report.terminal import say
    from foldbook.workflows.paper import write_paper
    from foldbook.workflows.run import Run

    folder, validation = arguments.output.expanduser(), arguments.validation
    document = write_paper(Run.of(arguments.run), folder, validation=validation, force=arguments.force)
    say(f"The manuscript is {document}, with its tables and figures beside it.")
