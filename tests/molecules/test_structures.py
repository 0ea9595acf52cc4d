import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from rdkit import Chem
from rdkit.Chem.rdFingerprintGenerator import GetAtomPairGenerator, GetMorganGenerator

from foldbook.core.errors import UserError
from foldbook.core.matrix import Inputs
from foldbook.data.building import build_dataset
from foldbook.data.molecules import cache as molecule_cache
from foldbook.data.molecules import scaffold_keys, smiles_problems, structure_keys
from foldbook.data.molecules.sets import chembl_series
from foldbook.features.molecules import MoleculeEncoder
from foldbook.models.kernels import minmax

SERIES = chembl_series().iloc[::25, 1:].reset_index(drop=True).rename(columns={"activity": "y"})
ODD = ["[Li]F", "CC(=O)[O-].[Na+]", "[H][H]", "[He]", "*CC", "C", "O=[U]=O", "[2H]O[2H]"]


def respelt(text, seed):
    return Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(text), 1, randomSeed=seed + 1, kekuleSmiles=seed % 2 == 0)[0]


def written(molecule):
    return Chem.MolToSmiles(molecule).encode()


def encoded(smiles, *, sparse=True, **settings):
    encoder = MoleculeEncoder(**settings)
    encoder.fit_transform(build_dataset(SERIES, target="y"), ["smiles"], Inputs(sparse=sparse), 0)
    return encoder.transform(pd.DataFrame({"smiles": smiles}))


@pytest.mark.parametrize(
    "spellings",
    [
        ["CCO", " OCC ", "[CH3:1][CH2:2]O", "[H]OC([H])([H])C"],
        ["c1ccccc1N(=O)=O", "C1=CC=CC=C1[N+](=O)[O-]"],
        ["O=c1cccc[nH]1", "Oc1ccccn1"],
        ["CC(=O)[O-].[Na+]", "[Na+].[O-]C(C)=O", "CC(=O)O[Na]"],
        ["*CC", "C(*)C"],
    ],
)
def test_spellings_share_a_key_and_a_scaffold(spellings):
    for keys in (structure_keys(pd.Series(spellings)), scaffold_keys(pd.Series(spellings))):
        assert keys.notna().all() and keys.nunique() == 1


def test_salts_stereoisomers_and_isotopes_are_other_structures():
    different = ["CC(=O)O", "CC(=O)[O-].[Na+]", "C[C@H](N)CO", "C[C@@H](N)CO", "O", "[2H]O[2H]"]
    assert structure_keys(pd.Series(different)).nunique() == len(different)


def test_scaffolds():
    keys = scaffold_keys(pd.Series(["Cc1ccccc1", "OCc1ccccc1Cl", "CCCO", "C1CC"]))
    assert keys.fillna("invalid").tolist() == ["c1ccccc1", "c1ccccc1", "acyclic", "invalid"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, "empty"),
        (" ", "empty"),
        ("CC O", "space"),
        ("C1CC", "parsed"),
        ("CCОH", "parsed"),
        ("FC(F)(F)(F)F", "valence"),
    ],
)
def test_an_unusable_smiles_has_a_reason_and_logs_nothing(text, reason, capfd):
    reasons = smiles_problems(pd.Series(["CCO", text], index=[7, 7]))
    assert pd.isna(reasons.iloc[0]) and reason in reasons.iloc[1]
    assert capfd.readouterr().err == ""


def test_ecfp_is_rdkits():
    ours = encoded(SERIES["smiles"], morgan="bits", size=2048, pairs=False, descriptors=False).values.toarray()
    generator = GetMorganGenerator(radius=2, fpSize=2048)
    np.testing.assert_array_equal(
        ours, [generator.GetFingerprintAsNumPy(Chem.MolFromSmiles(x)) for x in SERIES["smiles"]]
    )


@pytest.mark.parametrize(
    ("settings", "generator"),
    [({"pairs": False}, GetMorganGenerator(radius=2)), ({"morgan": None}, GetAtomPairGenerator())],
)
def test_substructures_unseen_in_training_still_lower_the_similarity(settings, generator):
    smiles = ["CCCCCCCCc1ccccc1[Se]P", SERIES["smiles"][0]]
    expected = Chem.DataStructs.TanimotoSimilarity(
        *(generator.GetSparseCountFingerprint(Chem.MolFromSmiles(x)) for x in smiles)
    )
    assert minmax(encoded(smiles, descriptors=False, **settings).values)[0, 1] == pytest.approx(expected)


def test_features_do_not_depend_on_the_spelling():
    other = [respelt(text, seed) for seed, text in enumerate(SERIES["smiles"])]
    np.testing.assert_allclose(encoded(other).values.toarray(), encoded(SERIES["smiles"]).values.toarray(), atol=1e-5)


def test_undefined_descriptors_are_missing_not_infinite():
    values = encoded(ODD, morgan=None, pairs=False).values
    assert np.isnan(values).any() and not np.isinf(values).any()


def test_a_salt_keeps_all_its_parts():
    ion, sodium, salt = encoded(
        ["CC(=O)[O-]", "[Na+]", "CC(=O)[O-].[Na+]"], descriptors=False, pairs=False
    ).values.toarray()
    np.testing.assert_array_equal(salt, ion + sodium)


@pytest.mark.parametrize(
    "settings", [{"morgan": "ecfp"}, {"size": 0}, {"morgan": None, "pairs": False, "descriptors": False}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(UserError, match=r"features\.encoders\.molecules"):
        MoleculeEncoder(**settings)


@pytest.mark.parametrize("model", ["gp", "linear", "lightgbm", "svm model.kernel=tanimoto"])
@pytest.mark.parametrize("classes", [False, True])
def test_a_prediction_does_not_depend_on_its_batch(planned, model, classes):
    table = SERIES.assign(dose=np.arange(len(SERIES)) % 7, y=SERIES["y"] > 6.3 if classes else SERIES["y"])
    plan = planned(table, *f"model={model}".split())
    predictor = plan.recipe.fit(plan.data)
    rows = pd.DataFrame({"smiles": [SERIES["smiles"][0], *ODD, "C1CC", None], "dose": 3})
    together = predictor.predict(rows)
    column = together.filter(like="proba").columns[-1] if classes else "prediction"
    assert together[column].isna().tolist() == together["reason"].notna().tolist() == [False] * 9 + [True] * 2
    for row in (0, 1):
        assert predictor.predict(rows.iloc[[row]])[column][row] == pytest.approx(together[column][row], rel=1e-9)


@pytest.mark.parametrize("cv", ["auto", "kfold", "scaffold"])
def test_a_structure_stays_in_one_fold_and_invalid_rows_are_listed(planned, cv):
    again = SERIES.assign(smiles=[respelt(text, 1) for text in SERIES["smiles"]], y=SERIES["y"] + 0.1)
    table = pd.concat([SERIES, again, pd.DataFrame({"smiles": ["C1CC"], "y": [1.0]})], ignore_index=True)
    plan = planned(table, f"cv={cv}")
    keys = (scaffold_keys if cv == "scaffold" else structure_keys)(plan.data.frame["smiles"])
    assert all(set(keys.iloc[fold.train]).isdisjoint(keys.iloc[fold.test]) for fold in plan.folds)
    (finding,) = (each for each in plan.data.findings if each.code == "invalid_smiles")
    assert len(plan.data) == len(table) - 1 and str(len(table) - 1) in finding.message


def test_differing_measurements_of_a_structure_become_noise(planned):
    twice = pd.concat([SERIES.assign(y=SERIES["y"] + shift) for shift in (-0.5, 0.5)], ignore_index=True)
    plan = planned(twice, "model=gp")
    assert plan.recipe.fit(plan.data).fitted.heads[0].estimator.noise_ == pytest.approx(0.5, rel=0.3)


def test_the_gp_learns_from_a_column_beside_the_molecules(planned):
    heat = np.random.default_rng(0).uniform(280, 320, len(SERIES))
    plan = planned(SERIES.assign(heat=heat, y=SERIES["y"] + heat / 5), "model=gp")
    cold, warm = plan.recipe.fit(plan.data).predict(SERIES.iloc[[0, 0]].assign(heat=[290, 310]))["prediction"]
    assert warm - cold == pytest.approx(4, abs=0.7)


def test_the_cache_computes_once_and_forgets_the_oldest(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDBOOK_CACHE", str(tmp_path))
    monkeypatch.setattr(molecule_cache, "MOST_RECORDS", 3)
    seen = []

    def compute(molecule):
        seen.append(Chem.MolToSmiles(molecule))
        return seen[-1].encode()

    for texts, name in (("CNC", "one"), ("ON", "one"), ("O", "other"), ("CNO", "one")):
        assert molecule_cache.for_each(texts, {name: compute}) == {name: [text.encode() for text in texts]}
    assert seen == list("CNOOC")


@pytest.mark.parametrize("obstacle", ["cache", f"cache/molecules-v{molecule_cache.FORMAT}.sqlite"])
def test_a_cache_that_cannot_be_used_stops_nothing(tmp_path, monkeypatch, obstacle):
    (tmp_path / obstacle).parent.mkdir(exist_ok=True)
    (tmp_path / obstacle).write_text("not a database" * 100)
    monkeypatch.setenv("FOLDBOOK_CACHE", str(tmp_path / "cache"))
    assert molecule_cache.for_each([text := "C" * len(obstacle), "x"], {"plain": written}) == {
        "plain": [text.encode(), b""]
    }


@pytest.mark.slow
def test_workers_keep_the_order():
    texts = [f"[{number + 1}CH4]" for number in range(molecule_cache.PARALLEL_FROM + 7)]
    with parallel_config(n_jobs=2):
        # A worker cannot import this file, and a lambda is sent to it whole.
        found = molecule_cache.for_each(texts, {"order": lambda molecule: Chem.MolToSmiles(molecule).encode()})
    assert found["order"] == [text.encode() for text in texts]


@pytest.mark.slow
def test_rdkit_loads_only_when_used():
    code = "import sys, foldbook.features.molecules as m; m.MoleculeEncoder(); sys.exit('rdkit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
