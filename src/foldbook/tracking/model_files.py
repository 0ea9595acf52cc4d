"""The files that make a saved predictor an MLflow model, which can be served where foldbook is not installed."""

import io
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parents[1]
_TYPES = {"f": "double", "i": "long", "u": "long", "b": "boolean", "M": "datetime"}
_STAND_IN = '''"""MLflow puts this folder first on the path. The archive goes last, so an installed foldbook wins."""

import importlib
import os
import sys

here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [each for each in sys.path if os.path.abspath(each) != here] + [os.path.join(here, "foldbook.zip"), here]
del sys.modules["foldbook"]
importlib.import_module("foldbook")
'''


@dataclass(frozen=True)
class ModelDescription:
    """What MLflow is told of a predictor, in plain values.

    Attributes:
        example: A made-up row of "rows", which has at least the `required` columns, and of each side table.
        outputs: NumPy's letter for the type of each column of its prediction.
        modules: The user's own code that the predictor names, by path from the working folder.
    """

    example: Mapping[str, Mapping[str, Any]]
    required: Sequence[str]
    outputs: Mapping[str, str]
    requirements: Sequence[str]
    modules: Mapping[str, bytes]


def model_files(description: ModelDescription) -> dict[str, bytes]:
    """By each file's path in the model's folder."""
    from unittest.mock import patch

    import mlflow.pyfunc
    import pandas as pd
    from mlflow.models import Model, ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema

    example = {name: [row] for name, row in description.example.items()}
    example = example if len(example) > 1 else pd.DataFrame(example.get("rows"))
    # MLflow would cast a typed column, and refuse "12 mg" or "<0.5", which the predictor reads as it did in training.
    required = set(description.required)
    inputs = [ColSpec(AnyType(), name, required=name in required) for name in example]
    outputs = [ColSpec(_TYPES.get(kind, "string"), name) for name, kind in description.outputs.items()]
    signature = ModelSignature(Schema(inputs) if inputs else None, Schema(outputs) if outputs else None)
    # The requirements are read from this environment. MLflow would check them against it, by scanning every package.
    unchecked = patch("mlflow.utils.environment.warn_dependency_requirement_mismatches", create=True)
    with tempfile.TemporaryDirectory() as scratch, unchecked:
        folder, described = Path(scratch, "model"), Model()
        mlflow.pyfunc.save_model(
            folder,
            loader_module="foldbook",
            mlflow_model=described,
            # It is added below. Here it would be written twice more, which takes seconds for a wide table.
            signature=False,
            input_example=example if inputs else None,
            # Given the requirements, MLflow does not spend seconds inferring them.
            pip_requirements=list(description.requirements),
        )
        described.signature = signature
        described.flavors["python_function"]["code"] = "code"
        described.save(folder / "MLmodel")
        files = {file.name: file.read_bytes() for file in folder.iterdir()}
    code = {"foldbook.py": _STAND_IN.encode(), "foldbook.zip": _archive(), **description.modules}
    return files | {f"code/{name}": content for name, content in code.items()}


@cache
def _archive() -> bytes:
    """foldbook's package, which Python imports from a zip file as it is."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for file in sorted(_PACKAGE.rglob("*")):
            name = file.relative_to(_PACKAGE.parent)
            if file.is_file() and "__pycache__" not in name.parts:
                archive.write(file, name)
    return content.getvalue()
