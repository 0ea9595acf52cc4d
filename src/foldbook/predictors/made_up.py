"""Made-up rows that resemble the training rows column by column, and are nobody's record."""

import re
from collections.abc import Collection
from itertools import cycle

import numpy as np
import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.predictions import Predictions
from foldbook.features.blinding import is_built_in
from foldbook.features.derivations import with_derived
from foldbook.predictors.predictor import Predictor
from foldbook.predictors.schema import Schema

_MOST_ROWS = 300
# A longer run of characters, such as an address, is cut into several words.
_WORD = re.compile(r"\S{1,12}")


def derives_again(schema: Schema) -> bool:
    """Made-up rows have no subject's past, and a user's block may read any column. Those derived values are drawn."""
    steps = (step for each in schema.derivations for step in getattr(each, "steps", [each]))
    return not schema.roles.group and all(map(is_built_in, steps))


def input_columns(schema: Schema) -> list[str]:
    """The subject's column is among them only if it is a feature too."""
    return [name for name in schema.needed if name != schema.roles.group or name in schema.roles.features]


def made_up_rows(schema: Schema, data: Dataset) -> pd.DataFrame:
    """Each column of the training rows is drawn on its own, and so is each word of a text."""
    frame, rng = data.frame, np.random.default_rng(0)
    names = input_columns(schema)
    if not derives_again(schema):
        frame = with_derived(schema.derivations, frame, data.source, data.task, data.roles)
        names += list(frame.columns[data.frame.shape[1] :])
    texts = [name for name in schema.roles.of_kind("text") if name in names]
    some, count = frame.iloc[:: 1 + len(frame) // 20_000][names], min(_MOST_ROWS, len(frame))
    rows = spread_over(some, count, by_length=[*texts, *schema.roles.of_kind("smiles")])
    return rows.assign(**{name: _words_shuffled(rows[name].astype("str"), rng) for name in texts})


def _words_shuffled(texts: pd.Series, rng: np.random.Generator) -> pd.Series:
    """Each text keeps its length, which a validation compares."""
    words = cycle(rng.permutation(np.array(_WORD.findall(" ".join(texts.dropna())) or [""], dtype=object)))

    def as_long_as(text: str) -> str:
        made = ""
        while len(made) < len(text):
            made += next(words) + " "
        return made[: len(text)]

    return texts.map(as_long_as, na_action="ignore").astype("str")


def spread_over(frame: pd.DataFrame, count: int, *, by_length: Collection[str] = ()) -> pd.DataFrame:
    """For each column, values at `count` evenly spaced ranks, in an order of its own."""
    rng, ranks = np.random.default_rng(0), ((np.arange(count) + 0.5) * len(frame) / count).astype(int)
    drawn = {}
    for name, values in frame.items():
        key = values.astype("str").str.len() if name in by_length else values
        drawn[name] = values.array[key.array.argsort()[rng.permutation(ranks)]]
    return pd.DataFrame(drawn, index=range(count))


def predict_made_up(predictor: Predictor, rows: pd.DataFrame) -> Predictions:
    schema = predictor.schema
    if derives_again(schema):
        rows = with_derived(schema.derivations, rows, rows, schema.task, schema.roles)
    return predictor.fitted.predict(rows)
