"""The parser of every command. It refuses what argparse and Hydra would drop without a word."""

import argparse
from collections.abc import Collection
from pathlib import Path
from typing import Any

from foldbook.core.errors import UserError
from foldbook.core.settings import key_of, require_once

_HYDRAS_NAMES = {"hydra.run.": "output_dir", "hydra/sweeper": "tune"}


class Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name in (None, "store"):
            self.register("action", name, _StoreOnce)
        # A shell leaves the ~ in --output=~/file as it is.
        self.register("type", Path, lambda text: Path(text).expanduser())


class _StoreOnce(argparse.Action):
    """A parser reads one command line, so the action itself can remember."""

    earlier: Any = None

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, option: str | None = None
    ) -> None:
        if option and self.earlier not in (None, values):
            raise UserError(f"{option} is given twice, as '{self.earlier}' and '{values}'. It takes one value.")
        self.earlier = values
        setattr(namespace, self.dest, values)


def require_read_options(arguments: argparse.Namespace) -> None:
    """Refuse a way of reading, such as --sheet, that none of the command's files has."""
    given = vars(arguments)
    if not (asked := [name for name in ("sep", "encoding", "sheet", "skip", "header") if given.get(name) is not None]):
        return
    from foldbook.config.unused import idle_read_options

    named = [given.get(name) for name in ("file", "pool", "exclude", "against")]
    named += [*given.get("table", ()), *(word for word in given.get("data", ()) if "=" not in word)]
    idle = idle_read_options([file for file in named if file])
    for name in asked:
        if name in idle:
            raise UserError(f"--{name} would have no effect: it needs {idle[name]}. Leave it out.")


def require_settings(arguments: argparse.Namespace, *, unused: Collection[str], command: str) -> None:
    """Refuse a KEY=VALUE that is given twice, or that is of a group which the command leaves `unused`."""
    settings = [*getattr(arguments, "settings", ()), *getattr(arguments, "data", ())]
    require_once(settings)
    require_once(getattr(arguments, "table", ()))
    for setting in settings:
        key = key_of(setting)
        group = next((ours for start, ours in _HYDRAS_NAMES.items() if key.startswith(start)), key.partition(".")[0])
        if "=" in setting and group in unused and not setting.endswith("=null"):
            raise UserError(f"{key} has no effect on `foldbook {command}`. Leave it out; --help lists the options.")
