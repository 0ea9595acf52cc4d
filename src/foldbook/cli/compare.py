"""foldbook compare"""

import argparse

from foldbook.core.settings import require_whole

_EXAMPLES = """examples:
  foldbook compare
  foldbook compare outputs/RUN_1 outputs/RUN_2 --metric log_loss"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "runs",
        nargs="*",
        metavar="RUN",
        help="a run's output folder, its MLflow id, or the start of that id (default: the latest comparable runs)",
    )
    parser.add_argument("--metric", help="the metric to rank by (default: the runs' primary metric)")
    parser.add_argument(
        "-n", "--last", type=int, default=20, metavar="N", help="how many of the latest runs to compare (default: 20)"
    )
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a folder, NAME.html or NAME.csv (default: a new folder in outputs/)"
    )
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")


def run(arguments: argparse.Namespace) -> None:
    from foldbook.tracking.lookup import load_mlflow_meanwhile, open_run

    if not arguments.runs:
        load_mlflow_meanwhile()
    from foldbook.report.terminal import say
    from foldbook.workflows.compare import compare_runs, latest_comparable, without_other_outputs

    require_whole(arguments.last, least=1, setting="--last")
    runs = [open_run(each) for each in without_other_outputs(arguments.runs)]
    if not arguments.runs:
        runs = latest_comparable(arguments.last)
        say("The latest run, and those on the same data and folds. Name runs to compare others.", style="dim")
    compare_runs(runs, metric=arguments.metric, output=arguments.output, force=arguments.force)
