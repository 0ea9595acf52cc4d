"""The versions of the libraries that a result depends on."""

import platform
from contextlib import suppress
from functools import cache
from importlib import metadata

_LIBRARIES = (
    *("foldbook", "numpy", "pandas", "scipy", "scikit-learn", "lightgbm", "catboost"),
    *("rdkit", "keras", "jax", "holidays", "cloudpickle", "optuna", "mlflow"),
)


@cache
def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
