"""The sentence embedding of each text, computed once for each model."""

import hashlib
import threading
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
_TEXTS_AT_ONCE = 5_000
# Folds that ask together should wait for one result. Computing it takes every core anyway.
_ONE_AT_A_TIME = threading.Lock()


def vectors_of(texts: pd.Series, weights: Pretrained, prefix: str) -> Floats:
    """Texts by dimensions. A missing text counts as empty."""
    codes, distinct = pd.factorize(prefix + texts.astype("str").fillna(""))

    records = []
    # In parts, so that an interrupted run keeps most of its work.
    for start in range(0, len(distinct), _TEXTS_AT_ONCE):
        with _ONE_AT_A_TIME:
            records += _records(distinct[start : start + _TEXTS_AT_ONCE].tolist(), weights)
    return np.asarray(np.frombuffer(b"".join(records), "<f4").reshape(len(distinct), -1)[codes])


def _records(texts: list[str], weights: Pretrained) -> list[bytes]:
    keyed = {hashlib.blake2b(f"{weights.revision} {text}".encode(), digest_size=16).digest(): text for text in texts}
    found = _CACHE.read(list(keyed))
    if new := {key: text for key, text in keyed.items() if key not in found}:
        vectors = _network(weights).embed(list(new.values()), threads=get_active_backend()[1] or joblib.cpu_count())
        _CACHE.write(fresh := {key: each.astype("<f4").tobytes() for key, each in zip(new, vectors, strict=True)})
        found |= fresh
    return [found[key] for key in keyed]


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
