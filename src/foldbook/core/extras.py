"""The optional parts of an installation."""

from importlib.util import find_spec

from foldbook.core.errors import UserError

_MODULES = {
    "embeddings": ("huggingface_hub", "safetensors", "tokenizers"),
    "keras": ("keras", "jax"),
    "tabicl": ("tabicl", "torch"),
    "xgboost": ("xgboost",),
}


def modules_of(extra: str) -> tuple[str, ...]:
    return _MODULES[extra]


def require_extra(extra: str, *, needed_by: str) -> None:
    if absent := [name for name in _MODULES[extra] if not find_spec(name)]:
        raise UserError(
            f"{needed_by} needs libraries that are not installed: {', '.join(absent)}. "
            f'In the folder of foldbook, run: pip install ".[{extra}]"'
        )
