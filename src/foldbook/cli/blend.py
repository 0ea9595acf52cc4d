"""foldbook blend"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs",
        nargs="+",
        metavar="RUN",
        help="two or more runs on the same rows and folds: an MLflow run id, a prefix of one, or an output folder",
    )
    parser.add_argument("--metric", help="the blend's main metric; by default the first run's")
    parser.add_argument("--name", help="the new run's name")
    parser.add_argument(
        "--data", dest="file", metavar="FILE", help="the training table, if it has moved or was a DataFrame"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="by default a new folder in outputs/")


def run(arguments: argparse.Namespace) -> None:
    from foldbook.tracking.recorder import recorder

    # MLflow loads in its own process meanwhile.
    recorder()
    from foldbook.workflows.blend import blend_runs
    from foldbook.workflows.compare import without_other_outputs

    runs = without_other_outputs(arguments.runs)
    blend_runs(runs, data=arguments.file, metric=arguments.metric, name=arguments.name, folder=arguments.output)
