"""The forward pass of a BERT sentence model, in NumPy. It reads the files that sentence-transformers saves."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer, Truncation

from foldbook.core.arrays import Floats, Ints
from foldbook.core.errors import UserError

_TOKENS_IN_A_BATCH = 512
# So many stay in the processor's cache from one operation to the next.
_VALUES_IN_THE_CACHE = 50_000
_LAYERS = {"Transformer", "Pooling", "Normalize"}


class SentenceBert:
    def __init__(self, folder: Path) -> None:
        def settings(name: str) -> Any:
            return json.loads((folder / name).read_text(encoding="utf-8"))

        self._config, sentences = settings("config.json"), settings("sentence_bert_config.json")
        pooling = [key for key, used in settings("1_Pooling/config.json").items() if "_mode" in key and used]
        _require_supported(self._config, pooling, settings("modules.json"))
        self._first_token = pooling == ["pooling_mode_cls_token"]
        self._lower_case = sentences.get("do_lower_case", False)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        longest = min(sentences["max_seq_length"], self._config["max_position_embeddings"])
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=longest)
        self._tokenizer = tokenizer.compile()
        stored = load_file(folder / "model.safetensors")
        self._weights = {name.removeprefix("bert."): np.asarray(each, np.float32) for name, each in stored.items()}

    def embed(self, texts: Sequence[str], *, threads: int) -> Floats:
        """A vector of length 1 for each text. Texts of equally many tokens go together, so none is padded."""
        texts = [text.lower() for text in texts] if self._lower_case else list(texts)
        tokens = [each.ids for each in self._tokenizer.encode_batch(texts)]
        lengths = np.array([len(each) for each in tokens])
        batches = [
            batch
            for length in np.unique(lengths)
            for rows in [np.flatnonzero(lengths == length)]
            for batch in np.array_split(rows, min(len(rows), 1 + len(rows) * length // _TOKENS_IN_A_BATCH))
        ]
        vectors = np.empty((len(texts), self._config["hidden_size"]), np.float32)

        def fill(rows: Ints) -> None:
            vectors[rows] = self._pooled(np.array([tokens[row] for row in rows]))

        with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, batches))
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def _pooled(self, tokens: Ints) -> Floats:
        (texts, length), weights = tokens.shape, self._weights
        x = weights["embeddings.word_embeddings.weight"][tokens]
        x += weights["embeddings.position_embeddings.weight"][:length]
        x += weights["embeddings.token_type_embeddings.weight"][0]
        x = self._normalised(x.reshape(texts * length, -1), "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            x += self._linear(self._attention(x, texts, layer), f"{layer}.attention.output.dense")
            x = self._normalised(x, f"{layer}.attention.output")
            x += self._linear(gelu(self._linear(x, f"{layer}.intermediate.dense")), f"{layer}.output.dense")
            x = self._normalised(x, f"{layer}.output")
        x = x.reshape(texts, length, -1)
        return np.asarray(x[:, 0] if self._first_token else x.mean(axis=1))

    def _attention(self, x: Floats, texts: int, layer: str) -> Floats:
        by_head = (texts, len(x) // texts, self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(x, f"{layer}.attention.self.{name}").reshape(by_head).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        shares = query @ key.swapaxes(2, 3)
        shares *= query.shape[-1] ** -0.5
        shares -= shares.max(axis=-1, keepdims=True)
        np.exp(shares, out=shares)
        shares /= shares.sum(axis=-1, keepdims=True)
        return np.asarray((shares @ value).swapaxes(1, 2).reshape(x.shape))

    def _linear(self, x: Floats, name: str) -> Floats:
        y: Floats = x @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y

    def _normalised(self, x: Floats, name: str) -> Floats:
        x -= x.mean(axis=1, keepdims=True)
        x /= np.sqrt(np.vecdot(x, x)[:, None] / x.shape[1] + self._config["layer_norm_eps"])
        x *= self._weights[f"{name}.LayerNorm.weight"]
        x += self._weights[f"{name}.LayerNorm.bias"]
        return x


def gelu(x: Floats) -> Floats:
    """x times the normal distribution function, in place and to within 3e-5. SciPy's exact one is far slower.

    The polynomial is a fit to artanh(erf(x / √2)).
    """
    for part in np.array_split(x, 1 + x.size // _VALUES_IN_THE_CACHE):
        # Past this, the tanh is 1, and the polynomial would turn back.
        squares = np.minimum(np.square(part), 49)
        gate = squares * -0.0003515168
        gate += 0.03700565
        gate *= squares
        gate += 0.7975079
        gate *= part
        np.tanh(gate, out=gate)
        gate += 1
        part *= 0.5
        part *= gate
    return x


def _require_supported(config: dict[str, Any], pooling: list[str], modules: list[dict[str, str]]) -> None:
    design = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    others = {each["type"].rpartition(".")[2] for each in modules} - _LAYERS
    if design != ("bert", "gelu", "absolute"):
        reason = "is of type {}, with {} activation and {} positions".format(*design)
    elif others or pooling not in (["pooling_mode_mean_tokens"], ["pooling_mode_cls_token"]):
        reason = f"ends in {', '.join([*pooling, *sorted(others)])}"
    else:
        return
    raise UserError(
        f"features=embeddings runs BERT models that pool by the mean or the first token, but this model {reason}. "
        "Choose another, such as intfloat/e5-small-v2."
    )
