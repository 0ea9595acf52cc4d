"""The words that go with a model's predictions, for models that have no coefficient for each word."""

import numpy as np
import pandas as pd
from scipy.sparse.linalg import lsqr

from foldbook.analysis.parts import balanced_sample
from foldbook.core.dataset import Dataset
from foldbook.core.matrix import Inputs
from foldbook.features.text import TextEncoder
from foldbook.training.evaluation import Evaluation

_ROWS, _OUTPUTS = 3000, 6
_DAMPING = 2.0


def word_weights(data: Dataset, columns: list[str], evaluation: Evaluation) -> pd.DataFrame | None:
    """A ridge regression of the out-of-fold predictions on each word's presence, laid out like coefficients."""
    task, table = data.task, evaluation.table
    if task.classifies:
        predictions = table.groupby("row")[task.probability_columns].mean().set_axis(task.classes, axis=1)
        predictions = predictions.iloc[:, 1:] if task.kind == "binary" else predictions
    else:
        predictions = table.pivot_table("prediction", "row", "target")
    scored = data.take(np.flatnonzero(data.frame.index.isin(predictions.index)))
    sample = scored.take(balanced_sample(scored, _ROWS, np.random.default_rng(0)))
    encoder = TextEncoder(weighting="counts", pairs=False, pieces=False)
    matrix = encoder.fit_transform(sample, columns, Inputs(sparse=True), 0)
    present, parts = (matrix.values > 0).astype(float), []
    terms = pd.DataFrame({"term": [feature.name for feature in matrix.features], "kind": "term"})
    for output, values in predictions.loc[sample.frame.index].iloc[:, :_OUTPUTS].items():
        weights = lsqr(present, (values - values.mean()).fillna(0).to_numpy(), damp=_DAMPING, iter_lim=50)[0]
        parts.append(terms.assign(estimate=weights, output=str(output)))
    return pd.concat(parts) if len(terms) else None
