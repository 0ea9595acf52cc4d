"""The real data sets that ship with scikit-learn."""

from typing import Any

from foldbook.core.dataset import Dataset
from foldbook.core.settings import call_with
from foldbook.data.building import build_dataset


def load_bundled(*, name: str, target: str, **roles: Any) -> Dataset:
    """scikit-learn's `load_<name>`, with classes under their names in the column `target`."""
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    labels = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    settings = {"frame": bunch.data.assign(**{target: labels}), "name": name, "target": target, **roles}
    return call_with(build_dataset, settings, where="dataset")
