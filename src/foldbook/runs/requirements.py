"""The libraries, and the user's own modules, that a predictor needs in order to load and predict."""

import io
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from foldbook.core.extras import modules_of
from foldbook.core.task import Task
from foldbook.features.series.calendar import Holidays
from foldbook.predictors.predictor import Predictor

# What foldbook's own code imports to predict.
_ALWAYS = ("cloudpickle", "numpy", "pandas", "psutil", "pyarrow", "scipy", "sklearn", "webencodings", "yaml")
_FOR_MOLECULES = ("joblib", "platformdirs", "rdkit")
# Their objects hold nothing from other libraries and are slow to pickle, so the survey does not look inside.
_CLOSED = ("catboost", "lightgbm", "pandas")
# Finding these by their files would take a third of a second.
_DISTRIBUTIONS = {name: name for name in (*_ALWAYS, *_FOR_MOLECULES, *_CLOSED, "holidays")}
# A model may need these and not have loaded them, if it found all that it needed in a cache.
_DISTRIBUTIONS |= {name: name.replace("_", "-") for name in modules_of("embeddings")}
_DISTRIBUTIONS |= {"yaml": "pyyaml", "sklearn": "scikit-learn"}


def needs_of(predictor: Predictor) -> tuple[list[str], dict[str, bytes]]:
    """Pinned requirements, and the sources of the user's modules by their paths from the working folder."""
    survey = _Survey()
    survey.dump(predictor)
    waiting = {*_ALWAYS, *survey.packages, *(_FOR_MOLECULES if predictor.schema.roles.of_kind("smiles") else ())}
    seen, distributions, sources = {"foldbook", "__main__", *sys.stdlib_module_names}, set(), {}
    while waiting := waiting - seen:
        seen.add(package := waiting.pop())
        if own := _own_modules(package):
            for module, path in own.items():
                sources[path.as_posix()] = path.read_bytes()
                waiting |= {_package_of(each) for each in vars(module).values()}
        elif package in _DISTRIBUTIONS:
            distributions.add(_DISTRIBUTIONS[package])
        elif _file_of(sys.modules.get(package)):
            distributions.update(_installed().get(package, ()))
    # A package index has no local builds, such as 2.13.0+cpu.
    return [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(distributions)], sources


class _Survey(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the package of everything that it would pickle, and the `imports` that our own objects declare."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), protocol=5, buffer_callback=lambda array: None)
        self.packages: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        self.packages.add(package := _package_of(value))
        if package == "foldbook" and not isinstance(value, type):
            self.packages.update(getattr(value, "imports", ()))
        if isinstance(value, Task):
            # As in a saved model, without the user's metric.
            return value.__reduce__()[:2]
        if isinstance(value, Holidays) and value.country:
            self.packages.add("holidays")
        return (int, ()) if package in _CLOSED and not callable(value) else super().reducer_override(value)


def _package_of(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    return str((value if isinstance(value, type | FunctionType) else type(value)).__module__).partition(".")[0]


def _file_of(module: ModuleType | None) -> Path | None:
    return Path(file).resolve() if (file := getattr(module, "__file__", None)) else None


def _own_modules(package: str) -> dict[ModuleType, Path]:
    """The loaded modules of a package that lies directly in the working folder."""
    places = (Path.cwd().resolve() / package, Path.cwd().resolve() / f"{package}.py")
    if not any(place.exists() for place in places):
        return {}
    files = {module: _file_of(module) for name, module in list(sys.modules.items()) if name.split(".")[0] == package}
    return {
        module: file.relative_to(places[0].parent)
        for module, file in files.items()
        if file and any(map(file.is_relative_to, places))
    }


@cache
def _installed() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
