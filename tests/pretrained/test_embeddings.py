"""Sentence embeddings. Only the slow test uses a real model, and so the network."""

import json
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import special

import foldbook
from foldbook.core import extras
from foldbook.core.errors import UserError
from foldbook.features.text import vectors
from foldbook.features.text.embeddings import EmbeddingEncoder
from foldbook.runs.requirements import needs_of

bert = pytest.importorskip("foldbook.features.text.bert", exc_type=ModuleNotFoundError)
KEY = "features.encoders.embeddings"


@pytest.fixture(autouse=True)
def nothing_remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDBOOK_CACHE", str(tmp_path / "cache"))
    vectors._network.cache_clear()


@pytest.fixture
def folder(sentence_model, tmp_path):
    return sentence_model(tmp_path / "models" / "tiny")


@pytest.fixture
def notes(mixed_table):
    frame = mixed_table(rows=150)[["remark", "noise"]]
    return frame.assign(y=frame["remark"].str.contains("sore").fillna(False))


def embedded(encoder, *texts):
    return encoder._vectors(pd.Series(texts, dtype="str"))


def textbook_bert(folder, text):
    """Token by token and head by head, in 64 bits."""
    from safetensors.numpy import load_file

    w = {name: each.astype(float) for name, each in load_file(folder / "model.safetensors").items()}
    vocabulary = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    tokens = [1, *[vocabulary.get(word, 0) for word in text.lower().split()][:10], 2]

    def dense(x, name):
        return w[f"{name}.weight"] @ x + w[f"{name}.bias"]

    def norm(x, name):
        return (x - x.mean()) / x.std() * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    word, position, kind = (w[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type"))
    states = [norm(word[token] + position[at] + kind[0], "embeddings") for at, token in enumerate(tokens)]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        q, k, v = (
            np.array([dense(x, f"{layer}.attention.self.{name}") for x in states]) for name in ("query", "key", "value")
        )
        for at, x in enumerate(states):
            heads = [special.softmax(k[:, h] @ q[at, h] / 2) @ v[:, h] for h in np.arange(16).reshape(4, 4)]
            x = norm(x + dense(np.concatenate(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            inner = dense(x, f"{layer}.intermediate.dense")
            states[at] = norm(x + dense(inner * special.ndtr(inner), f"{layer}.output.dense"), f"{layer}.output")
    return np.array(states)


@pytest.mark.parametrize("pooling", ["mean_tokens", "cls_token"])
def test_the_network_equals_the_textbook_one(sentence_model, tmp_path, pooling):
    folder = sentence_model(tmp_path / "tiny", pooling=pooling)
    texts = ["calm pale", "", "SORE unheard weak", "pale calm", "dizzy fine " * 30, "calm pale"]
    states = [textbook_bert(folder, text) for text in texts]
    wanted = np.array([each[0] if pooling == "cls_token" else each.mean(axis=0) for each in states])
    wanted /= np.linalg.norm(wanted, axis=1, keepdims=True)
    assert embedded(EmbeddingEncoder(model=str(folder)), *texts) == pytest.approx(wanted, abs=5e-5)


def test_the_fast_gelu_is_close_everywhere():
    x = np.r_[np.linspace(-12, 12, 5001), -1e4, 1e4].astype(np.float32)
    assert bert.gelu(x.copy()) == pytest.approx(x * special.ndtr(x.astype(float)), abs=3e-5)


@pytest.mark.parametrize("model", ["linear", "lightgbm"])
def test_it_learns_from_the_embeddings_alone(planned, folder, notes, model):
    settings = ("features=embeddings", f"{KEY}.model={folder}", "features.encoders.text=null", f"model={model}")
    plan = planned(notes, *settings, text="remark")
    predictor = pickle.loads(pickle.dumps(plan.recipe.fit(plan.prepared.take(np.arange(100)))))
    called = predictor.predict(notes[100:])["prediction"]
    assert (called == notes["y"][100:]).mean() > 0.8
    assert {"tokenizers", "safetensors", "huggingface-hub"} <= {each.split("=")[0] for each in needs_of(predictor)[0]}


def test_a_run_names_the_revision_and_explains_its_text(folder, notes):
    settings = ("features=embeddings", f"{KEY}.model={folder}", "cv=holdout")
    run = foldbook.train(*settings, data=notes, target="y", text="remark", model="linear", track=False)
    revision = EmbeddingEncoder(model=str(folder)).weights.revision
    assert f"pretrained model tiny, revision {revision}" in run.html()
    assert {"sore", "remark: embedding 16"} <= set(run.table("coefficients")["term"])
    total = foldbook.explain(run, notes[:3])["total"].to_numpy()
    assert special.expit(total) == pytest.approx(run.predictor.predict(notes[:3])["proba_True"].to_numpy(), abs=1e-5)


def test_each_text_is_embedded_once_for_each_model_and_prefix(sentence_model, folder, tmp_path, monkeypatch):
    seen, embed = [], bert.SentenceBert.embed
    monkeypatch.setattr(bert.SentenceBert, "embed", lambda self, new, **k: seen.extend(new) or embed(self, new, **k))
    first = embedded(EmbeddingEncoder(model=str(folder)), "calm", None, "calm", "")
    copy = shutil.copytree(folder, tmp_path / "my-e5-copy")
    assert (embedded(EmbeddingEncoder(model=str(copy), prefix=""), "", "calm", "pale")[:2] == first[[1, 0]]).all()
    assert seen == ["calm", "", "pale"]
    embedded(EmbeddingEncoder(model=str(copy)), "calm")
    other = embedded(EmbeddingEncoder(model=str(sentence_model(folder, seed=1))), "calm")
    assert seen[3:] == ["query: calm", "calm"]
    assert not np.allclose(other, first[0])


def test_a_saved_model_takes_only_the_weights_that_it_learned_with(sentence_model, folder, workdir):
    encoder = EmbeddingEncoder(model=str(folder))
    assert encoder.weights.local
    saved = pickle.dumps(encoder)
    assert len(saved) < 1500
    shutil.move(folder, workdir / "elsewhere")
    sentence_model(folder, seed=1)
    with pytest.raises(UserError, match="missing or have changed"):
        embedded(pickle.loads(saved), "calm")
    moved = (workdir / "elsewhere").rename(workdir / "tiny")
    wanted = textbook_bert(moved, "calm").mean(axis=0)
    assert embedded(pickle.loads(saved), "calm")[0] == pytest.approx(wanted / np.linalg.norm(wanted), abs=5e-5)


def test_the_hub_is_asked_once_and_the_commit_is_kept(sentence_model, tmp_path, monkeypatch):
    import huggingface_hub.constants

    store, asked, newest = tmp_path / "hub" / "models--lab--tiny", [], ["a" * 40]

    def download(name, file, *, revision):
        assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
        asked.append(revision)
        commit = revision or newest[0]
        source = sentence_model(tmp_path / commit, seed=ord(commit[0]))
        (path := store / "snapshots" / commit / file).parent.mkdir(parents=True, exist_ok=True)
        (store / "refs").mkdir(exist_ok=True)
        (store / "refs" / "main").write_text(newest[0])
        return str(shutil.copy(source / file, path))

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(store.parent))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    encoder = EmbeddingEncoder(model="lab/tiny")
    assert not asked
    assert encoder.weights.revision == "a" * 40
    assert asked == [None, *["a" * 40] * 5]
    embedded(EmbeddingEncoder(model="lab/tiny"), "calm")
    assert len(asked) == 6
    shutil.rmtree(store)
    vectors._network.cache_clear()
    newest[0] = "b" * 40
    embedded(pickle.loads(pickle.dumps(encoder)), "pale")
    assert asked[6:] == ["a" * 40] * 6


def test_what_cannot_work_is_refused_by_its_cause(sentence_model, folder, tmp_path, monkeypatch):
    def refusal(model, **settings):
        with pytest.raises(UserError) as caught:
            embedded(EmbeddingEncoder(model=str(model), **settings), "calm")
        return str(caught.value)

    assert "is not a folder" in refusal(tmp_path / "absent")
    assert "has the revision" in refusal(folder, revision="main")
    assert "of type mpnet" in refusal(sentence_model(tmp_path / "a", model_type="mpnet"))
    assert "max_tokens" in refusal(sentence_model(tmp_path / "b", pooling="max_tokens"))
    (folder / "model.safetensors").write_text("cut short")
    assert "cannot be read" in refusal(folder)
    (folder / "tokenizer.json").unlink()
    assert "lacks 'tokenizer.json'" in refusal(folder)
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert ".[embeddings]" in refusal(folder)


@pytest.mark.slow
def test_a_real_model_gives_what_onnx_runtime_gives():
    """The numbers are from Xenova/all-MiniLM-L6-v2, the same weights as an ONNX graph."""
    encoder = EmbeddingEncoder(model="sentence-transformers/all-MiniLM-L6-v2")
    found = embedded(encoder, "This is an example sentence", "Héllo wörld! " * 200)[:, :4]
    wanted = [[0.067657, 0.063496, 0.048713, 0.079305], [-0.061990, 0.011404, -0.004989, -0.016012]]
    assert found == pytest.approx(np.array(wanted), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("features", "fresh"),
    [
        ("embeddings", ["A superb meal.", "A dreadful meal."]),
        ("embeddings_multilingual", ["Das Essen war ausgezeichnet.", "Еда была ужасной."]),
    ],
)
def test_the_presets_carry_over_to_words_that_training_lacked(planned, features, fresh):
    moods = {"great": 1, "lovely": 1, "very good": 1, "awful": 0, "poor": 0, "very bad": 0}
    things = ("hotel", "film", "phone", "soup")
    frame = pd.DataFrame([(f"The {thing} was {mood}.", y) for mood, y in moods.items() for thing in things])
    plan = planned(frame.set_axis(["review", "y"], axis=1), f"features={features}", "model=linear", text="review")
    liked, disliked = plan.recipe.fit(plan.prepared).predict(pd.DataFrame({"review": fresh}))["proba_1"]
    assert liked > 0.6 > 0.4 > disliked
