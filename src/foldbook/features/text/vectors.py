"""The sentence embedding of each text, computed once for each model."""

import threading
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import joblib
import numpy as np
import pandas as pd
from joblib.parallel import get_active_backend

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, describe
from foldbook.core.extras import require_extra
from foldbook.core.pretrained import Pretrained
from foldbook.data.cache import DiskCache

if TYPE_CHECKING:
    from foldbook.features.text.bert import SentenceBert

# A record takes about 1.5 KB.
_CACHE = DiskCache("embeddings-v1.sqlite", most_records=1_000_000)
_TEXTS_AT_ONCE = 20_000
# Folds that ask together should wait for one result. Computing it takes every core anyway.
_ONE_AT_A_TIME = threading.Lock()


def vectors_of(texts: pd.Series, weights: Pretrained, prefix: str) -> Floats:
    """Texts by dimensions. A missing text counts as empty."""
    codes, distinct = pd.factorize(prefix + texts.astype("str").fillna(""))

    def compute(new: list[str]) -> Iterator[bytes]:
        threads = get_active_backend()[1] or joblib.cpu_count()
        return (vector.astype("<f4").tobytes() for vector in _network(weights).embed(new, threads=threads))

    records = []
    # In parts, so that an interrupted run keeps most of its work.
    for start in range(0, len(distinct), _TEXTS_AT_ONCE):
        with _ONE_AT_A_TIME:
            records += _CACHE.results(distinct[start : start + _TEXTS_AT_ONCE].tolist(), compute, name=weights.revision)
    return np.frombuffer(b"".join(records), "<f4").reshape(len(distinct), -1)[codes]


@lru_cache(maxsize=2)
def _network(weights: Pretrained) -> "SentenceBert":
    require_extra("embeddings", needed_by="features=embeddings")
    from foldbook.features.text.bert import SentenceBert

    try:
        return SentenceBert(weights.folder())
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"The pretrained model {weights} cannot be read ({describe(error)}).") from error
