"""TabICL, a pretrained network that reads the training rows each time it predicts. It is an optional extra."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.core.errors import UserError
from foldbook.core.extras import modules_of, require_extra
from foldbook.core.matrix import positions_of
from foldbook.core.pretrained import Pretrained
from foldbook.core.settings import require_whole
from foldbook.models.context import Context, takes

_FILE = "tabicl-{}-v2-20260212.ckpt"
# A prediction's memory grows with its rows, and its time mostly with the training rows.
_ROWS_AT_ONCE = 10_000


@dataclass(eq=False)
class TabICL:
    """It is saved as its training rows and a reference to the weights, without the library's objects."""

    weights: Pretrained
    classifies: bool
    categories: Ints
    options: dict[str, Any]
    device: str | None
    threads: int | None

    imports = modules_of("tabicl")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_estimator"} | {"threads": None}

    def fit(self, X: Floats, y: Any) -> Self:
        self.X, self.y = X, y
        self._estimator = self._fitted()
        return self

    @cached_property
    def _estimator(self) -> Any:
        return self._fitted()

    def _fitted(self) -> Any:
        require_extra("tabicl", needed_by="model=tabicl")
        import tabicl

        kind = tabicl.TabICLClassifier if self.classifies else tabicl.TabICLRegressor
        estimator = kind(
            model_path=self.weights.folder() / self.weights.files[0],
            allow_auto_download=False,
            # A model that was trained on a GPU should predict on a machine without one.
            device=self.device if _has_device(self.device) else None,
            n_jobs=self.threads,
            **self.options,
        ).fit(self._coded(self.X), self.y)
        if self.classifies != (estimator.model_config_["max_classes"] > 0):
            wanted = "classifier" if self.classifies else "regressor"
            raise UserError(f"model.checkpoint: this task needs a {wanted}, and {self.weights.files[0]} is not one.")
        return estimator

    def _coded(self, X: Floats) -> Floats:
        """A missing or unseen category is -1, as the library itself codes it."""
        X = X.copy()
        X[:, self.categories] = np.nan_to_num(X[:, self.categories], nan=-1)
        return X

    def _in_parts(self, predict: Any, X: Floats) -> Floats:
        parts = np.array_split(self._coded(X), 1 + len(X) // _ROWS_AT_ONCE)
        return np.concatenate([predict(part) for part in parts]).astype(float)

    def predict(self, X: Floats) -> Floats:
        return self._in_parts(self._estimator.predict, X)

    def predict_proba(self, X: Floats) -> Floats:
        proba = self._in_parts(self._estimator.predict_proba, X)
        return np.asarray(proba / proba.sum(axis=1, keepdims=True))

    @property
    def methods(self) -> str:
        return f"Its pretrained weights were {self.weights.files[0]} from {self.weights}."


def _has_device(device: str | None) -> bool:
    import torch

    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError):
        return False
    return True


@takes(missing=True, categories=True, unscaled=True, most_rows=100_000, extra="tabicl")
def tabicl(
    context: Context,
    *,
    checkpoint: str = "jingang/TabICL",
    revision: str | None = None,
    device: str | None = None,
    n_estimators: int = 8,
    batch_size: int = 8,
) -> TabICL:
    """See conf/model/tabicl.yaml."""
    require_whole(n_estimators, least=1, setting="model.n_estimators")
    require_whole(batch_size, least=1, setting="model.batch_size")
    if not _has_device(device):
        raise UserError(f"model.device: PyTorch finds no device '{device}' here. Use cpu, or null for the best one.")
    file = _FILE.format("classifier" if context.classifies else "regressor")
    if (path := Path(str(checkpoint)).expanduser()).is_file():
        checkpoint, file = str(path.parent), path.name
    return TabICL(
        Pretrained.find(checkpoint, revision, [file], setting="model.checkpoint"),
        context.classifies,
        positions_of("category", context.features),
        {"n_estimators": n_estimators, "batch_size": batch_size, "random_state": context.seed},
        device,
        context.threads,
    )
