"""What `mlflow.pyfunc.load_model` and `mlflow models serve` call. Models of format 1 name this module."""

from functools import cache
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException

from foldbook.core.errors import UserError
from foldbook.predictors.predictor import Predictor
from foldbook.predictors.schema import HISTORY
from foldbook.runs.saved_model import load_predictor


class Served:
    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """Takes a table, or `{"rows": table, NAME: side table, ...}` for a cohort, or a series with a `history`.

        A server's client sees no Python warning, so an answer with unfamiliar rows gains the column `warning`.
        """
        try:
            return self._predict(model_input)
        except UserError as error:
            # The server hides the message of any other exception from its client.
            raise MlflowException.invalid_parameter_value(str(error)) from error

    def _predict(self, model_input: Any) -> pd.DataFrame:
        schema = self.predictor.schema
        if isinstance(model_input, dict) and "rows" in model_input and (schema.reshape or HISTORY in model_input):
            tables = {name: _table(table) for name, table in model_input.items()}
        else:
            tables = {"rows": _table(model_input)}
        table, warnings = self.predictor.predict_checked(tables.pop("rows"), tables)
        return table.assign(warning=pd.Series(warnings, table.index, dtype=object)) if any(warnings) else table

    def get_raw_model(self) -> Predictor:
        return self.predictor


def _table(given: Any) -> pd.DataFrame:
    return given if isinstance(given, pd.DataFrame) else pd.DataFrame(_plain(given))


def _plain(given: Any) -> Any:
    """The server wraps each value of an `inputs` request in a NumPy array."""
    if isinstance(given, dict):
        return {name: _plain(value) for name, value in given.items()}
    if isinstance(given, list):
        return [_plain(value) for value in given]
    return given.tolist() if isinstance(given, np.ndarray) else given


@cache
def _leave_input_to_the_predictor() -> None:
    """MLflow cuts its input down to one table of the signature's columns, and has no setting against that.

    That would lose a respelt column, the ids and a cohort's side tables. Other libraries' models are not affected.
    """
    if (enforce := getattr(mlflow.pyfunc, "_validate_prediction_input", None)) is None:
        return

    def enforce_for_others(data: Any, params: Any, inputs: Any, params_schema: Any, flavor: str | None = None) -> Any:
        return enforce(data, params, None if flavor == "foldbook" else inputs, params_schema, flavor)

    mlflow.pyfunc._validate_prediction_input = enforce_for_others


def _load_pyfunc(path: str) -> Served:
    _leave_input_to_the_predictor()
    return Served(load_predictor(Path(path)))
