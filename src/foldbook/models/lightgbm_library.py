"""The LightGBM library, loaded in a tenth of the usual time.

`import lightgbm` also loads scikit-learn and most of SciPy, for wrappers that foldbook does not use. Here those
wrappers are loaded when someone first asks for one.
"""

import importlib
import sys
import threading
from typing import Any

_NEED_SKLEARN = ("compat", "dask", "engine", "plotting", "sklearn")
_WORK_WITHOUT = ("Booster", "Dataset", "EarlyStopException", "train")


class _WithoutSklearn:
    """Makes scikit-learn look absent, in this thread only."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, name: str, *_: object) -> None:
        if name == "sklearn" and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name)


def _load() -> Any:
    if "lightgbm" in sys.modules or "sklearn" in sys.modules:
        return importlib.import_module("lightgbm")
    finder: Any = _WithoutSklearn()
    sys.meta_path.insert(0, finder)
    try:
        library = importlib.import_module("lightgbm")
    finally:
        sys.meta_path.remove(finder)
    names = vars(library)
    for part in _NEED_SKLEARN:
        sys.modules.pop(f"lightgbm.{part}", None)
    put_off = {*library.__all__, *_NEED_SKLEARN}.difference(_WORK_WITHOUT)
    for name in put_off:
        names.pop(name, None)

    def load_the_rest(name: str) -> Any:
        if name in put_off:
            names.pop("__getattr__", None)
            return getattr(importlib.reload(library), name)
        raise AttributeError(f"module 'lightgbm' has no attribute '{name}'")

    names["__getattr__"] = load_the_rest
    return library


lgb = _load()
