"""A dense network, trained by Keras 3 on JAX."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError
from foldbook.core.settings import require_choice, require_whole
from foldbook.core.task import TaskKind
from foldbook.models.context import Context, takes
from foldbook.models.keras_training import INITIALIZERS, OPTIMIZERS, Design, train_network

_PATIENCE = 15
ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda x: np.maximum(x, 0),
    "elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "gelu": lambda x: x * special.ndtr(x),
    "tanh": np.tanh,
    "sigmoid": special.expit,
}


def _unused(given: Mapping[str, Any], kind: TaskKind | None) -> dict[str, str]:
    idle = given.get("validation") is False and given.get("patience", _PATIENCE) != _PATIENCE
    return {"patience": "needs model.validation=true"} if idle else {}


@takes(unused=_unused, extra="keras")
def keras(
    context: Context,
    *,
    layers: Sequence[int] = (500, 200),
    activation: str = "relu",
    dropout: float = 0.5,
    initializer: str = "uniform",
    optimizer: str = "adam",
    learning_rate: float = 0.001,
    epochs: int = 200,
    batch_size: int = 200,
    validation: bool = True,
    patience: int | None = _PATIENCE,
    scaling: str = "standard",
) -> "KerasNetwork":
    """See conf/model/keras.yaml for the options."""
    layers = layers if isinstance(layers, Sequence) else [layers]
    for width in layers:
        require_whole(width, least=1, setting="Each of model.layers")
    require_whole(epochs, least=1, setting="model.epochs")
    require_whole(batch_size, least=1, setting="model.batch_size")
    if patience is not None:
        require_whole(patience, least=1, setting="model.patience")
    require_choice(activation, ACTIVATIONS, setting="model.activation")
    require_choice(initializer, INITIALIZERS, setting="model.initializer")
    require_choice(optimizer, OPTIMIZERS, setting="model.optimizer")
    require_choice(scaling, ("standard", "minmax"), setting="model.scaling")
    if not isinstance(dropout, int | float) or not 0 <= dropout < 1:
        raise UserError(f"model.dropout must be at least 0 and below 1, not {dropout!r}.")
    if not isinstance(learning_rate, int | float) or learning_rate <= 0:
        raise UserError(f"model.learning_rate must be above 0, not {learning_rate!r}.")
    design = Design(
        tuple(layers),
        activation,
        dropout,
        initializer,
        optimizer,
        learning_rate,
        epochs,
        batch_size,
        patience,
    )
    return KerasNetwork(design, context, validation=validation, minmax=scaling == "minmax")


@dataclass(frozen=True)
class _Scale:
    origin: Floats | float = 0.0
    unit: Floats | float = 1.0

    def __call__(self, values: Floats) -> Floats:
        return np.asarray((values - self.origin) / np.where(self.unit, self.unit, 1), dtype=np.float32)


class KerasNetwork:
    """Keeps the trained weights as arrays, so that a saved model loads and predicts without Keras or JAX."""

    def __init__(self, design: Design, context: Context, *, validation: bool, minmax: bool) -> None:
        self._design = design
        self._kind = context.kind
        self._classes = context.outputs
        self._seed = context.seed
        self._split = next(iter(context.splits(1)), None) if validation else None
        self._minmax = minmax

    def fit(self, X: Floats, y: Floats, sample_weight: Floats | None = None) -> Self:
        self._x_scale = _Scale(X.min(axis=0), np.ptp(X, axis=0)) if self._minmax else _Scale()
        self._flat = y.ndim == 1
        if self._kind == "regression":
            self._y_scale = _Scale(y.mean(axis=0), y.std(axis=0))
            wanted = self._y_scale(y).reshape(len(y), -1)
        else:
            wanted = np.eye(self._classes, dtype=np.float32)[y.astype(int)][:, self._kind == "binary" :]
        weights = () if sample_weight is None else (sample_weight.astype(np.float32),)
        self.weights_, self.learning_curve_ = train_network(
            self._design, self._kind, (self._x_scale(X), wanted, *weights), self._split, seed=self._seed
        )
        self._split = None
        return self

    def predict_proba(self, X: Floats) -> Floats:
        logits = self._outputs(X)
        if self._kind == "binary":
            logits = np.column_stack([np.zeros(len(X)), logits])
        return np.asarray(special.softmax(logits, axis=1))

    def predict(self, X: Floats) -> Floats:
        values = self._outputs(X) * self._y_scale.unit + self._y_scale.origin
        return values[:, 0] if self._flat else values

    def _outputs(self, X: Floats) -> Floats:
        values = self._x_scale(X).astype(float)
        for kernel, bias in self.weights_[:-1]:
            values = ACTIVATIONS[self._design.activation](values @ kernel + bias)
        kernel, bias = self.weights_[-1]
        return np.asarray(values @ kernel + bias)
