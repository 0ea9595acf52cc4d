"""Where config files are found."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

GROUPS = ("dataset", "features", "model", "cv", "tune", "baseline", "experiment")
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the folder inside the package; a checkout has it at the top.
BUILT_IN = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


def search_path(config_dirs: Sequence[Path] = ()) -> list[Path]:
    """The user's folders come first, so that a file of theirs replaces a built-in one of the same name."""
    folders = [*(folder.resolve() for folder in config_dirs), Path("conf").resolve(), BUILT_IN]
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]


def choices_of(group: str, config_dirs: Sequence[Path] = ()) -> list[str]:
    folders = [folder / group for folder in search_path(config_dirs)]
    files = (file.relative_to(folder) for folder in folders for file in folder.rglob("*.yaml"))
    return sorted({file.with_suffix("").as_posix() for file in files})


@cache
def built_in_model(name: str) -> dict[str, Any]:
    """A preset as its file has it, whatever the user's folders hold. Do not change the result."""
    # `--help` lists the choices, and should not wait for this.
    import yaml

    return dict(yaml.safe_load((BUILT_IN / "model" / f"{name}.yaml").read_bytes()))
