"""The real data sets that ship with scikit-learn."""

from functools import partial
from typing import Any

import pyarrow as pa

from foldbook.core.cache import cached_bytes
from foldbook.core.dataset import Dataset
from foldbook.core.outputs import plain_name
from foldbook.core.settings import call_with, locate
from foldbook.data.building import build_dataset

_LABELS = "foldbook.labels"


def load_bundled(*, sklearn_name: str, outcome: str, **roles: Any) -> Dataset:
    """scikit-learn's `load_<sklearn_name>`, with its outcome in the column `outcome` and classes under their names."""
    # Loading scikit-learn takes longer than training on one of these.
    stored = cached_bytes(f"{plain_name(sklearn_name)}.arrow", partial(_table, sklearn_name), library="scikit-learn")
    frame = pa.ipc.deserialize_pandas(stored, use_threads=False)
    labels = frame.pop(_LABELS)
    return call_with(build_dataset, {"frame": frame.assign(**{outcome: labels}), **roles}, where="dataset")


def _table(sklearn_name: str) -> bytes:
    bunch = locate(f"sklearn.datasets.load_{sklearn_name}", where="dataset")(as_frame=True)
    labels = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    return bytes(pa.ipc.serialize_pandas(bunch.data.assign(**{_LABELS: labels})))
