"""Today's format: nothing stored names a module, and a model checks itself under other library versions."""

import json
import pickletools
import pkgutil
import sys
import types

import numpy as np
import pandas as pd
import pytest
import yaml

from foldbook.config.composing import compose, dump
from foldbook.config.locations import GROUPS, choices_of
from foldbook.core import type_names
from foldbook.runs import probe
from foldbook.runs.saved_model import ChangedPredictionsWarning, load_predictor, save_predictor

SMILES = ["C" * length + end for length in range(1, 9) for end in ("O", "N", "Cl", "C(=O)O", "c1ccccc1")]


@pytest.fixture
def saved(planned, tmp_path):
    def save(frame, *settings):
        plan = planned(frame, *settings)
        predictor = plan.learner.fit(plan.prepared)
        save_predictor(predictor, plan.data, tmp_path / "model")
        return predictor, tmp_path / "model"

    return save


def as_if_saved_with(folder, **versions):
    manifest = json.loads((folder / "foldbook.json").read_text())
    manifest["versions"] |= versions
    (folder / "foldbook.json").write_text(json.dumps(manifest))


def test_every_stable_name_leads_to_its_class_or_function():
    for place in type_names.places().values():
        found = pkgutil.resolve_name(place)
        assert f"{found.__module__}.{found.__qualname__}" == place


@pytest.mark.parametrize(
    ("task", "settings", "booster"),
    [
        ("multiclass", ["model=lightgbm"], "booster_1.txt"),
        ("regression", ["model=catboost", "model.iterations=10"], "booster_1.cbm"),
        ("binary", ["model=catboost", "model.iterations=10"], "booster_1.cbm"),
        ("regression", ["model=linear", "metric=smape", "features.select=4"], None),
        ("binary", ["model=gp"], None),
        ("binary", ["model=svm"], None),
        ("regression", ["model=mlp", "model.epochs=3"], None),
    ],
)
def test_a_saved_model_names_no_module_and_predicts_the_same(saved, mixed_table, task, settings, booster, recwarn):
    frame = mixed_table(task)
    predictor, folder = saved(frame, *settings)
    words = [str(word) for _, word, _ in pickletools.genops((folder / "predictor.pkl").read_bytes())]
    assert not [word for word in words if word.startswith(("foldbook.", "lightgbm.", "catboost."))]
    assert booster is None or (folder / booster).exists()
    as_if_saved_with(folder, numpy="1.0")
    pd.testing.assert_frame_equal(load_predictor(folder).predict(frame), predictor.predict(frame))
    assert not [each for each in recwarn if each.category is ChangedPredictionsWarning]


@pytest.mark.slow
@pytest.mark.parametrize("group", [group for group in GROUPS if group not in ("cv", "tune", "experiment")])
def test_a_stored_config_names_no_module_and_reads_back(group, tmp_path):
    for choice in set(choices_of(group)) - {"sklearn"}:
        text = dump(config := compose([f"{group}={choice}"]))
        assert "foldbook." not in text, choice
    (tmp_path / "config.yaml").write_text(text)
    assert yaml.safe_load(dump(compose(file=tmp_path / "config.yaml"))) == yaml.safe_load(dump(config))


def test_a_class_that_is_moved_and_renamed_needs_only_its_new_place(saved, mixed_table, monkeypatch):
    frame = mixed_table("binary")
    predictor, folder = saved(frame, "model=linear")
    expected = predictor.predict(frame)
    module, _, name = type_names.place_of("foldbook:Penalised").rpartition(".")
    home = types.ModuleType("elsewhere")
    home.Shrunk = type("Shrunk", (getattr(sys.modules[module], name),), {})
    monkeypatch.setitem(sys.modules, "elsewhere", home)
    monkeypatch.delattr(sys.modules[module], name)
    monkeypatch.setitem(type_names.places(), "foldbook:Penalised", "elsewhere.Shrunk")
    pd.testing.assert_frame_equal(load_predictor(folder).predict(frame), expected)


def test_a_library_that_changes_a_few_predictions_is_noticed(saved, monkeypatch):
    from foldbook.features.molecules import MoleculeEncoder

    frame = pd.DataFrame({"smiles": SMILES, "y": [len(each) % 7 for each in SMILES]})
    _, folder = saved(frame, "model=linear", "features=ecfp")
    as_if_saved_with(folder, rdkit="2020.1")
    transform = MoleculeEncoder.transform
    # As an RDKit that perceives two of the molecules differently.
    changed = {"smiles": {"CCO": "CC=O", "CCN": "CC#N"}}
    monkeypatch.setattr(MoleculeEncoder, "transform", lambda self, rows: transform(self, rows.replace(changed)))
    with pytest.warns(ChangedPredictionsWarning, match=r"2 of 40 test rows.* rdkit 2020\.1"):
        load_predictor(folder)


def test_no_test_row_is_a_training_row(saved, mixed_table):
    frame = mixed_table("regression").assign(height=np.linspace(150, 190, 120) ** 1.1).sample(frac=1, random_state=0)
    _, folder = saved(frame, "model=linear")
    rows = pd.read_parquet(folder / probe.ROWS)
    assert len(rows) == 120
    assert rows.merge(frame, on=["dose", "noise", "seen"]).empty
