"""A saved predictor as an MLflow model."""

import shutil
import tempfile
from pathlib import Path

import mlflow.pyfunc

from foldbook.core.versions import library_versions


def describe_model(folder: Path) -> None:
    """Add MLflow's own files to the folder of a saved predictor."""
    # Given the requirements, MLflow does not spend seconds inferring them.
    requirements = [f"{name}=={version}" for name, version in library_versions().items() if name != "python"]
    with tempfile.TemporaryDirectory() as scratch:
        described = Path(scratch, "model")
        mlflow.pyfunc.save_model(described, loader_module="foldbook.tracking.served", pip_requirements=requirements)
        for file in described.iterdir():
            shutil.copyfile(file, folder / file.name)
