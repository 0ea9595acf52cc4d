"""foldbook paper"""

import argparse
from pathlib import Path

_EXAMPLES = """examples:
  foldbook paper outputs/RUN -o manuscript
  foldbook paper outputs/RUN --validation validated"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("run", metavar="RUN", help="a run's output folder, its MLflow id, or the start of that id")
    parser.add_argument("--validation", metavar="DIR", type=Path, help="the output of `foldbook validate` for this run")
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, default=Path("paper"), help="the output folder (default: paper)"
    )
    parser.add_argument("--force", action="store_true", help="replace existing files in the output folder")


def run(arguments: argparse.Namespace) -> None:
    from foldbook.report.terminal import say
    from foldbook.workflows.paper import write_paper
    from foldbook.workflows.run import Run

    document = write_paper(
        Run.of(arguments.run), arguments.output, validation=arguments.validation, force=arguments.force
    )
    say(f"The manuscript is {document}, with its tables and figures beside it.")
