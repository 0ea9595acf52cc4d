"""Whole runs on simulated molecules: names, nearness, intervals, stereochemistry and atoms."""

import itertools

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import Descriptors
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

import foldbook
from foldbook.cli.dispatch import run_command
from foldbook.data.building import build_dataset
from foldbook.evaluation.atoms import atom_contributions
from foldbook.predictors.conformal import Margins
from foldbook.report.structures import atom_blocks

COMPUTED = ["MolWt", "MolLogP", "MolMR", "TPSA", "LabuteASA", "NumRotatableBonds"]
NITRILE = Chem.MolFromSmarts("C#N")
ENDS = ["C", "CO", "CCN", "C(=O)O", "CCl", "CC#N", "COC", "C#N"]
SMILES = [f"{a}{b}" for a in ("CC", "OCC", "c1ccccc1", "C1CCCC1", "FCC", "c1ccncc1C", "CSC", "CC(C)C") for b in ENDS]


def planted():
    """A nitrile adds 2."""
    has = [Chem.MolFromSmiles(text).HasSubstructMatch(NITRILE) for text in SMILES]
    return pd.DataFrame({"smiles": SMILES, "y": 2.0 * np.array(has) + np.random.default_rng(0).normal(0, 0.1, 64)})


def test_structures_are_found_under_any_name_and_their_names_are_ids():
    rng, table = np.random.default_rng(0), planted().rename(columns={"smiles": "Struktur"})
    table["what"] = [f"{number}-methyl propanoic acid ester" for number in rng.permutation(64)]
    table["reg"] = rng.choice(10**6, 64, replace=False) + 10**4
    table["synonym"] = [f"drug{letters}" if at % 3 else None for at, letters in enumerate(SMILES)]
    table = pd.concat([table] * 3, ignore_index=True)
    table = table.assign(y=table["y"] + rng.normal(size=192), solvent=rng.choice(["CC(C)=O", "CCO", "O"], 192))
    roles = build_dataset(table.assign(kelvin=rng.integers(280, 330, 192)), target="y").roles
    assert roles.features == {"Struktur": "smiles", "solvent": "category", "kelvin": "number"}
    assert "what" in build_dataset(table, target="y", keep="what").roles.features


def test_a_descriptor_that_isomers_share_is_no_subject():
    smiles = ["C" * left + link + "C" * right for link in "ONS" for left in range(1, 8) for right in range(1, left + 1)]
    table = pd.DataFrame(
        [{name: getattr(Descriptors, name)(Chem.MolFromSmiles(x)) for name in COMPUTED} for x in smiles]
    )
    table = table.assign(smiles=smiles, y=np.random.default_rng(0).normal(size=len(table)))
    assert build_dataset(table, target="y").roles.group is None


@pytest.mark.parametrize("codes", [["NO", "CO", "CN", "SO", "BB", "NC"], ["C1", "C2", "N1", "S1", "B12", "P(1)"]])
def test_codes_that_look_like_smiles_stay_categories(codes):
    table = pd.DataFrame({"code": codes * 10, "y": np.random.default_rng(0).normal(size=60)})
    assert build_dataset(table, target="y", group=None).roles.features == {"code": "category"}


@pytest.mark.parametrize("classes", [False, True])
def test_similarity_is_rdkits_to_the_nearest_training_molecule(planned, classes):
    table = planted()
    plan = planned(table.assign(y=table["y"] > 1) if classes else table, "model=linear")
    new = ["OCCCCc1ccccc1", "[Na+].[Cl-]", "OCCC"]
    found = plan.recipe.fit(plan.data).predict(pd.DataFrame({"structure": [*new, "C1CC"]}))["similarity"]
    counts = [GetMorganGenerator(radius=2).GetSparseCountFingerprint(Chem.MolFromSmiles(x)) for x in new + SMILES]
    expected = [max(Chem.DataStructs.BulkTanimotoSimilarity(each, counts[3:])) for each in counts[:3]]
    assert found.tolist() == pytest.approx([*expected, np.nan], nan_ok=True) and expected[1:] == [0, 1]


def test_intervals_cover_near_and_far():
    rng = np.random.default_rng(0)

    def rows(count):
        near = rng.uniform(0.2, 0.9, count)
        errors = rng.normal(size=count) * np.exp(-3 * near)
        table = pd.DataFrame(
            {"similarity": near, "prediction": (mean := rng.normal(size=count)), "truth": mean + errors}
        )
        return table.assign(row=table.index, cluster=table.index, repeat=0, fold=0, target="y")

    old, new = rows(1000), rows(6000)
    low, high = Margins.of(old, old[[]]).around(new, new[[]], None)
    covered = new["truth"].between(low, high).groupby(pd.qcut(new["similarity"], 3)).mean()
    assert covered.between(0.925, 0.975).all()


@pytest.mark.parametrize(("stereo", "least", "most"), [("auto", 1.5, 2.5), ("false", -1e-6, 1e-6)])
def test_stereochemistry_is_learned_where_stereoisomers_differ(planned, stereo, least, most):
    pairs = itertools.product(["C", "CC", "CCC", "CC(C)C", "c1ccccc1C", "C1CCC1C"], ["C(=O)O", "C(=O)N", "C(=O)OC"])
    rows = [(f"{left}[C{mark}H](N){right}", len(mark) * 2.0) for left, right in pairs for mark in ("@", "@@")]
    table = pd.DataFrame(rows, columns=["smiles", "y"])
    plan = planned(table[:-2], "model=gp", f"features.encoders.molecules.stereo={stereo}")
    one, other = plan.recipe.fit(plan.data).predict(table[-2:])["prediction"]
    assert least < other - one < most


@pytest.mark.parametrize("model", ["gp", "linear", "lightgbm"])
@pytest.mark.parametrize("classes", [False, True])
def test_the_planted_atoms_contribute_most(planned, model, classes):
    table = planted()
    plan = planned(table.assign(y=table["y"] > 1) if classes else table, f"model={model}")
    atoms = atom_contributions(plan.recipe.fit(plan.data), pd.DataFrame({"smiles": ["C1CC", "N#CCCCc1ccc(CO)cc1"]}))
    assert atoms["row"].eq(1).all() and atoms["atom"].tolist() == list(range(13))
    assert atoms["contribution"].idxmax() in (0, 1) and atoms["contribution"][:2].mean() > 0.3
    assert atoms["contribution"][6] == atoms["contribution"][12]


@pytest.mark.slow
def test_a_run_widens_its_intervals_and_draws_its_atoms(workdir):
    run = foldbook.train("output_dir=run", data=planted(), target="y", model="linear", jobs=1)
    assert run.evaluation.table["similarity"].between(0.01, 0.99).all() and "Orange atoms raise" in run.html()
    new = pd.DataFrame({"mol": ["CCCO", "CCCCCCCCCCS(=O)=O", "[Na+].[Cl-]", "C1CC"]})
    predicted = foldbook.predict("run", new)
    assert (predicted["high"] - predicted["low"]).diff()[1:3].gt(0).all()
    new.to_csv("new.csv", index=False)
    run_command(["explain", "run", "new.csv", "--atoms"])
    assert (workdir / "new_contributions.html").read_text().count("<img") == 3
    expected = foldbook.explain(run, new, atoms=True)["contribution"].tolist()
    assert pd.read_csv("new_contributions.csv")["contribution"].tolist() == pytest.approx(expected)


def test_a_change_that_all_atoms_share_is_not_coloured(monkeypatch):
    monkeypatch.setattr("foldbook.report.structures.drawing", lambda _, weights: weights)
    changes = [1, 1, 1, 1, 3, -1, -1, -1, -1, 1, 0.5, 0, 0, 0, -0.5]
    atoms = pd.DataFrame({"row": np.arange(3).repeat(5), "smiles": "CCCCO", "atom": [*range(5)] * 3})
    _, gallery = atom_blocks(atoms.assign(contribution=changes, total=0.0), classes=False)
    assert [weights for weights, _ in gallery.items] == [[0, 0, 0, 0, 1], [0, 0, 0, 0, 0.5], [0.25, 0, 0, 0, -0.25]]
    assert [len(lines) for _, lines in gallery.items] == [4, 4, 3]
