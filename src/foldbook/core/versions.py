"""The versions of the libraries that a result depends on."""

import platform
from contextlib import suppress
from functools import cache
from importlib import metadata

STUDY_LIBRARIES = (
    *("numpy", "pandas", "scipy", "scikit-learn", "lightgbm", "catboost"),
    *("rdkit", "keras", "jax", "holidays", "cloudpickle", "optuna", "mlflow"),
)
"""Their versions are part of a stored study's name, so a change to this list would lose every study."""
_LIBRARIES = ("foldbook", *STUDY_LIBRARIES, "tokenizers", "tabicl", "torch", "xgboost")
_OTHER_BUILDS = {"xgboost": ("xgboost-cpu",)}


@cache
def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        for distribution in (name, *_OTHER_BUILDS.get(name, ())):
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(distribution)
    return versions
