"""The table of `foldbook explain`."""

import numpy as np
import pandas as pd

from foldbook.evaluation.shapley import contributions
from foldbook.predictors.made_up import derives_again, input_columns
from foldbook.predictors.predictor import Predictor

_OWN = ("row", "horizon", "target", "class", "base", "total")


def explanation(predictor: Predictor, frame: pd.DataFrame, background: pd.DataFrame | None) -> pd.DataFrame:
    """`row`, any ids, `base`, each column's contribution and their `total`, for each modelling row and output.

    A row that cannot be predicted has none. Without made-up rows as `background`, the rows stand in for them.
    """
    task, schema = predictor.task, predictor.schema
    reasons = predictor.fitted.problems(frame)
    usable = np.ones(len(frame), dtype=bool) if reasons is None else reasons.isna().to_numpy()
    if background is None:
        derived = [] if derives_again(schema) else [name for name in schema.roles.features if name in frame]
        names = dict.fromkeys([*input_columns(schema), *derived])
        background = frame.loc[usable, list(names)]
    labels = task.additive_outputs
    outputs = len(next(iter(labels.values())))
    values = np.full((len(frame), outputs, 1 + background.shape[1]), np.nan)
    if usable.any():
        found = contributions(predictor, frame[usable], background)
        values[usable] = np.concatenate([found.base[:, :, None], found.values.transpose(0, 2, 1)], axis=2)
    values = values.reshape(-1, values.shape[2])
    keys = {"row": frame.index.repeat(outputs)}
    carried = [name for name in schema.carried if name in frame and name not in background]
    keys |= {f"input_{name}" if name in _OWN else name: frame[name].repeat(outputs).array for name in carried}
    if schema.roles.horizon:
        keys["horizon"] = frame[schema.roles.horizon].repeat(outputs).array
    keys |= {name: list(own) * len(frame) for name, own in labels.items() if len(set(own)) > 1}
    taken = {*keys, "base", "total"}
    columns = ["base", *(f"input_{name}" if name in taken else name for name in background.columns)]
    table = pd.concat([pd.DataFrame(keys), pd.DataFrame(values, columns=columns)], axis=1)
    return table.assign(total=values.sum(axis=1))
