import json

import numpy as np
import pytest

WORDS = ["[UNK]", "[CLS]", "[SEP]", "calm", "tired", "pale", "alert", "weak", "fine", "sore", "dizzy", "query", ":"]
WIDTH, LONGEST = 16, 12


def write_sentence_model(folder, *, seed=0, pooling="mean_tokens", **config):
    """A tiny untrained BERT, as sentence-transformers would save it."""
    from safetensors.numpy import save_file

    rng, shapes = np.random.default_rng(seed), {}
    for name, rows in {"word": len(WORDS), "position": 20, "token_type": 2}.items():
        shapes[f"embeddings.{name}_embeddings.weight"] = (rows, WIDTH)
    layers = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            layers[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        layers |= {f"{layer}.intermediate.dense": (24, WIDTH), f"{layer}.output.dense": (WIDTH, 24)}
        layers |= {f"{layer}.attention.output.LayerNorm": (WIDTH,), f"{layer}.output.LayerNorm": (WIDTH,)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    weights = {
        name: rng.normal(name.endswith("Norm.weight"), 1 if "word" in name else 0.2, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 20}
    files = {
        "config.json": {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12} | sizes | config,
        "modules.json": [{"type": f"sentence_transformers.models.{name}"} for name in ("Transformer", "Pooling")],
        "sentence_bert_config.json": {"max_seq_length": LONGEST, "do_lower_case": True},
        "1_Pooling/config.json": {f"pooling_mode_{pooling}": True},
        "tokenizer.json": {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {
                "type": "WordPiece",
                "unk_token": "[UNK]",
                "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100,
                "vocab": {word: place for place, word in enumerate(WORDS)},
            },
        },
    }
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    save_file(weights, folder / "model.safetensors")
    return folder


@pytest.fixture(scope="session")
def sentence_model():
    pytest.importorskip("tokenizers")
    return write_sentence_model
