"""Several runs from one command."""

from collections.abc import Sequence
from pathlib import Path

from foldbook.config.composing import compose
from foldbook.config.overrides import expand_grid
from foldbook.tracking.stored import StoredRun
from foldbook.workflows.train import run_training


def run_grid(
    overrides: Sequence[str], *, config_dirs: Sequence[Path] = (), file: Path | None = None
) -> list[StoredRun]:
    configs = [compose(job, config_dirs=config_dirs, file=file) for job in expand_grid(overrides)]
    return [run_training(config) for config in configs]
