"""foldbook train"""

import argparse
import gc
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from foldbook.config.locations import GROUPS, choices_of
from foldbook.core.errors import UserError

_EXAMPLES = """\
examples:
  python train.py model=catboost
  python train.py dataset=table dataset.path=my.csv dataset.target=outcome dataset.group=patient
  python train.py model=lightgbm model.num_leaves=8 cv.folds=10 cv.repeats=3 seed=1
  python train.py model._target_=sklearn.neighbors.KNeighborsClassifier model.n_neighbors=9
  python train.py -m model=linear,lightgbm,catboost seed=0,1
  python train.py model=lightgbm tune=optuna tune.trials=50
  python train.py model=linear,lightgbm tune=optuna 'model.num_leaves=range(4,64)'
  python train.py model=auto model.budget=30
  python train.py -m model=linear,lightgbm hydra/launcher=joblib
  python train.py outputs/RUN/config.yaml

other settings: seed, metric, output_dir, jobs, scheduler, name; see them all with --cfg."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="KEY=VALUE",
        help="a group's choice or a setting; or a run's config.yaml",
    )
    parser.add_argument("-m", "--multirun", action="store_true", help="run each combination of comma-separated values")
    parser.add_argument(
        "-c", "--cfg", nargs="?", const="job", choices=["job", "hydra", "all"], help="print the settings and stop"
    )
    parser.add_argument("--resolve", action="store_true", help="with --cfg, fill in each ${...}")
    parser.add_argument("-p", "--package", metavar="KEY", help="with --cfg, print only this part")
    parser.add_argument(
        "-i", "--info", nargs="?", const="all", help="print how Hydra composes the settings and stop",
        choices=["all", "config", "defaults", "defaults-tree", "plugins", "searchpath"],
    )  # fmt: skip
    parser.add_argument(
        "-cd", "--config-dir", "-cp", "--config-path", type=Path, action="append", default=[], metavar="DIR",
        help="a folder of your own config files, beside ./conf",
    )  # fmt: skip
    parser.add_argument("-cn", "--config-name", metavar="NAME", help="start from NAME.yaml, a run's config in DIR")
    lines = (f"{group + ':':12}{', '.join(choices_of(group))}" for group in GROUPS)
    wrapped = (textwrap.fill(line, 100, initial_indent="  ", subsequent_indent=" " * 14) for line in lines)
    parser.epilog = "groups:\n" + "\n".join(wrapped) + "\n\n" + _EXAMPLES


def run(arguments: argparse.Namespace) -> None:
    from foldbook.tracking.recorder import recorder

    if (arguments.resolve or arguments.package) and not arguments.cfg:
        raise UserError("--resolve and --package go with --cfg.")
    if arguments.info and arguments.cfg:
        raise UserError("--info and --cfg each print and stop. Give one.")
    if not (arguments.cfg or arguments.info):
        # It loads MLflow while this process loads the data.
        recorder()
    with _without_garbage_collection():
        work = _prepared(arguments)
    work()


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Libraries make half a million objects as they load, and all of them stay."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _prepared(arguments: argparse.Namespace) -> Callable[[], object]:
    """What the command does, once its settings are read and its libraries loaded."""
    from foldbook.config.composing import compose_job
    from foldbook.config.hydra_session import Sources
    from foldbook.config.sweeps import read_command

    files = [each for each in arguments.settings if each.endswith((".yaml", ".yml")) and Path(each).is_file()]
    if files and arguments.config_name:
        raise UserError(f"{files[0]} and --config-name both name the config to start from. Give one.")
    overrides = [each for each in arguments.settings if each not in files[:1]]
    sources = Sources(arguments.config_dir, Path(files[0]) if files else _named_config(arguments))
    command = read_command(overrides, sources, multirun=arguments.multirun or None)
    if arguments.cfg:
        from foldbook.config.showing import config_text

        text = config_text(command, arguments.cfg, package=arguments.package, resolve=arguments.resolve)
        return partial(print, text, end="")
    if arguments.info:
        from foldbook.config.showing import info_text

        return partial(print, info_text(command, arguments.info), end="")
    if command.multirun:
        from foldbook.workflows.grid import run_jobs

        return partial(run_jobs, command)
    config = compose_job(command).config
    from foldbook.config.planning import plan_run

    plan = plan_run(config)
    # Only now, so that a mistake is answered without loading what reports need.
    from foldbook.workflows.train import run_plan

    return partial(run_plan, plan)


def _named_config(arguments: argparse.Namespace) -> Path | None:
    """Hydra's way to name a run's config: --config-path FOLDER, with or without --config-name."""
    name = (arguments.config_name or "config").removesuffix(".yaml") + ".yaml"
    folder: Path = arguments.config_dir[0] if arguments.config_dir else Path()
    of_a_run = arguments.config_dir and (folder / "metrics.json").exists()
    return folder / name if arguments.config_name or of_a_run else None
