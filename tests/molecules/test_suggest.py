import json
import re

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

from foldbook.config.composing import compose
from foldbook.config.planning import evaluate, plan_run
from foldbook.core.errors import UserError
from foldbook.data.building import build_dataset
from foldbook.data.molecules.sets import chembl_series
from foldbook.screening import candidates
from foldbook.screening.acquisition import ACQUISITIONS, Strategy
from foldbook.screening.goal import Goal
from foldbook.screening.measured import measured_table
from foldbook.screening.replay import Campaign, replay
from foldbook.screening.suggestions import suggest
from foldbook.screening.surrogate import Surrogate
from foldbook.workflows.suggest import suggest_to_file
from foldbook.workflows.train import run_plan

SERIES = chembl_series().iloc[::8].reset_index(drop=True).rename(columns={"activity": "y"})
SERIES["compound_id"] = [f"C-{number}" for number in SERIES.index]
KNOWN, POOL = SERIES.iloc[::3], SERIES.drop(columns="y")
GRID = pd.DataFrame([(a, b) for a in range(20) for b in range(15)], columns=["heat", "time"]) / 10
BOWL = GRID.assign(y=(GRID["heat"] - 1.3) ** 2 + (GRID["time"] - 0.4) ** 2)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("run"))
        config = compose(["model=gp", "jobs=1"]) | {"output_dir": str(folder / "out")}
        return run_plan(plan_run(config, build_dataset(KNOWN, target="y")))


def suggested(plan, pool, count=5, target=None, minimize=False, **strategy):
    predictor, goal = plan.recipe.fit(plan.data), Goal.of([plan.data.task], target=target, minimize=minimize)
    surrogate = Surrogate(predictor, dict(measured_table(plan.data, predictor.schema)))
    return suggest([surrogate], pool, count=count, strategy=Strategy(**strategy), goal=goal)


def from_file(run, pool, folder, **options):
    pool.to_csv(folder / "pool.csv", index=False)
    suggest_to_file([run], folder / "pool.csv", folder / "next.csv", **options)
    return pd.read_csv(folder / "next.csv")


def test_a_run_scores_and_plots_its_error_bars(run):
    assert {"coverage", "nlpd"} <= set(run.summary["metrics"])
    page = (run.folder / "report.html").read_text()
    assert "Calibration of the intervals" in page and "Predictions by uncertainty" in page


def test_measured_repeated_excluded_and_invalid_rows_are_skipped_and_kept(run, tmp_path):
    respelt = [Chem.MolToSmiles(Chem.MolFromSmiles(text), kekuleSmiles=True) for text in POOL["smiles"][:2]]
    pool = pd.concat([POOL[:9], pd.DataFrame({"smiles": [*respelt, "C1CC"], "compound_id": list("xyz")})])
    POOL[4:5].to_csv(tmp_path / "ordered.csv", index=False)
    table = from_file(run, pool, tmp_path, count=3, everything=True, exclude=tmp_path / "ordered.csv")
    assert table["rank"].fillna(0).tolist() == [1, 2, 3] + [0] * 9
    assert table.dropna(subset="reason").groupby("reason")["row"].agg(list).to_dict() == {
        "already measured": [0, 3, 6, 9],
        "excluded": [4],
        "repeats an earlier row": [10],
        "invalid SMILES: it cannot be parsed": [11],
    }
    assert table["prediction"].isna().tolist() == (table["row"] == 11).tolist()
    assert table["smiles"].tolist() == pool["smiles"].iloc[table["row"]].tolist()


def test_what_meant_missing_in_training_means_it_in_the_pool(workdir):
    BOWL[::7].to_csv("bowl.csv", index=False)
    settings = ["dataset=table", "dataset.path=bowl.csv", "dataset.target=y", "dataset.read.missing=-999"]
    run = run_plan(plan_run(compose([*settings, "model=linear", "model.penalty=1", "jobs=1"])))
    table = from_file(run, pd.DataFrame({"heat": [-999, 0.05], "time": [0.55, 0.55]}), workdir)
    assert table["heat"].isna().sum() == 1 and table["prediction"].abs().max() < 3


def test_the_page_draws_the_batch_and_names_stay_text(run, tmp_path):
    pool = POOL.assign(compound_id="=<script>" + POOL["compound_id"]).rename(columns={"smiles": "Structure"})
    table = from_file(run, pool, tmp_path, count=4)
    page = (tmp_path / "next.html").read_text()
    assert len(re.findall("<img [^>]*image/svg", page)) == 4 and "<script>" not in page
    assert table["compound_id"].str.startswith("'=<script>").all()


def test_the_list_of_what_is_on_order_is_not_replaced(run, tmp_path):
    ordered = from_file(run, POOL, tmp_path, count=2)
    with pytest.raises(UserError, match="--force"):
        from_file(run, POOL, tmp_path, count=2, exclude=tmp_path / "next.csv")
    assert pd.read_csv(tmp_path / "next.csv")["row"].tolist() == ordered["row"].tolist()


def test_a_smi_file_is_a_pool(run, tmp_path):
    (tmp_path / "pool.smi").write_text("SMILES Name\nCCO\tethyl alcohol\n\nc1ccccc1\nCC(=O)O  acid \n")
    suggest_to_file([run], tmp_path / "pool.smi", tmp_path / "next.csv")
    table = pd.read_csv(tmp_path / "next.csv").sort_values("row")[["smiles", "name"]].fillna("")
    assert table.to_numpy().tolist() == [["CCO", "ethyl alcohol"], ["c1ccccc1", ""], ["CC(=O)O", "acid"]]


def test_only_earlier_suggestions_are_replaced(run, tmp_path):
    from_file(run, POOL[:9], tmp_path)
    table = from_file(run, POOL[:9], tmp_path, count=2)
    table.assign(y=[7.1, 6.2]).to_csv(tmp_path / "next.csv", index=False)
    with pytest.raises(UserError, match=r"next\.csv exists"):
        from_file(run, POOL[:9], tmp_path)
    (tmp_path / "next.html").write_text("mine")
    with pytest.raises(UserError, match=r"next\.html exists"):
        from_file(run, POOL[:9], tmp_path)
    assert "y" not in from_file(run, POOL[:9], tmp_path, force=True)


@pytest.mark.parametrize(
    ("pool", "options", "message"),
    [
        (KNOWN, {}, "43 already measured"),
        (POOL[:3].assign(smiles="C1CC"), {}, "Without a prediction: 3"),
        (POOL.rename(columns={"smiles": "structure"}).assign(parent=POOL["smiles"]), {}, "--smiles"),
        (POOL, {"count": 0}, "-n must"),
        (POOL, {"target": "z"}, "--target"),
    ],
)
def test_mistakes_are_named(run, tmp_path, pool, options, message):
    with pytest.raises(UserError, match=message):
        from_file(run, pool, tmp_path, **options)


@pytest.mark.parametrize("acquisition", ACQUISITIONS)
def test_minimising_is_maximising_the_negative_in_any_order_of_rows(planned, acquisition, monkeypatch):
    known = BOWL.sample(12, random_state=0)
    lowest = suggested(planned(known, "model=gp"), GRID, acquisition=acquisition, minimize=True).batch["row"]
    monkeypatch.setattr(candidates, "BLOCK_ROWS", 70)
    shuffled = GRID.sample(frac=1, random_state=1)
    highest = suggested(planned(known.assign(y=-known["y"]), "model=gp"), shuffled, acquisition=acquisition).batch[
        "row"
    ]
    assert lowest.tolist() == shuffled.index[highest].tolist()
    assert BOWL["y"][lowest].mean() < BOWL["y"].quantile(0.25) and not lowest.isin(known.index).any()


def test_a_batch_is_more_spread_out_than_the_plain_ranking(planned):
    plan = planned(BOWL.sample(8, random_state=0), "model=gp")
    plain, varied = (suggested(plan, GRID, minimize=True, **each).batch["row"] for each in ({"diversity": 0}, {}))
    assert GRID.iloc[varied].std().sum() > 1.5 * GRID.iloc[plain].std().sum()


def test_a_measured_molecule_is_new_under_other_conditions(planned):
    plan = planned(KNOWN.assign(heat=np.arange(len(KNOWN)) % 5 * 10), "model=gp")
    found = suggested(plan, KNOWN.iloc[[0, 0]].assign(heat=[0.0, 20.0]))
    assert found.batch["row"].tolist() == [1]


def test_models_without_error_bars_rank_by_their_prediction(planned):
    found = suggested(planned(KNOWN, "model=linear"), POOL)
    assert found.table.dropna(subset="score")["prediction"].is_monotonic_decreasing


def test_classes_and_several_targets(planned):
    known = BOWL.sample(60, random_state=0)
    classes = planned(known.assign(y=np.where(known["y"] < 0.5, "in", "out")), "model=gp")
    assert (BOWL["y"][suggested(classes, GRID, target="in").batch["row"]] < 0.5).all()
    both = planned(known.assign(z=-known["y"]), "model=gp", target=["y", "z"])
    assert (BOWL["y"][suggested(both, GRID, target="z", acquisition="ucb").batch["row"]] < 0.2).all()
    with pytest.raises(UserError, match="--target"):
        suggested(both, GRID)


def replayed(plan, **campaign):
    goal = Goal.of([plan.data.task], minimize=True)
    return replay(plan.recipe, plan.data, Campaign(**campaign), strategy=Strategy(), goal=goal)


def test_a_replay_beats_random_picking(planned):
    summary = replayed(planned(BOWL, "model=gp"), start=10, batch=5, rounds=3, top=9, seeds=2).summary()
    assert summary["measured"].tolist() == [10, 15, 20, 25]
    assert summary["found"].iloc[-1] > 0.7 > 0.3 > summary["random"].iloc[-1]


@pytest.mark.parametrize("model", ["gp", "dummy"])
def test_a_replay_learns_nothing_from_a_pool_that_is_sorted_noise(planned, model):
    noise = BOWL.assign(y=np.random.default_rng(0).normal(size=len(BOWL))).sort_values("y")
    assert (
        replayed(planned(noise, f"model={model}"), start=10, batch=20, rounds=1, top=20).summary()["found"].iloc[-1]
        < 0.25
    )


@pytest.mark.parametrize("campaign", [{"batch": 100}, {"start": 2}, {"top": 2.5}, {"seeds": 0}])
def test_an_impossible_campaign_is_refused(planned, campaign):
    with pytest.raises(UserError, match=f"--{next(iter(campaign))}"):
        replayed(planned(BOWL, "model=gp"), **campaign)


@pytest.mark.slow
def test_the_commands_from_nested_tuning_to_a_tracked_replay(foldbook_command, tmp_path):
    from mlflow import MlflowClient

    KNOWN.to_csv(tmp_path / "known.csv", index=False)
    SERIES.to_csv(tmp_path / "all.csv", index=False)
    data = ["dataset=table", "dataset.target=y", "jobs=1"]
    tuning = ["tune=optuna", "tune.trials=3", "tune.nested=true", "cv.folds=3", "cv.repeats=1"]
    foldbook_command("train", *data, "dataset.path=known.csv", "model=gp", *tuning, "output_dir=run", cwd=tmp_path)
    assert json.loads((tmp_path / "run/metrics.json").read_text())["metrics"]["coverage"]["value"] > 0.8
    foldbook_command("suggest", "run", "all.csv", "-n", 3, "--minimize", cwd=tmp_path)
    assert (pd.read_csv(tmp_path / "all_suggestions.csv")["prediction"] < SERIES["y"].median()).tolist() == [True] * 3
    campaign = ["--start", 10, "--batch", 5, "--rounds", 2, "--top", 10, "--seeds", 2]
    foldbook_command("replay", *data, "dataset.path=all.csv", "output_dir=replay", *campaign, cwd=tmp_path)
    run_id = json.loads((tmp_path / "replay/replay.json").read_text())["run_id"]
    client = MlflowClient(f"sqlite:///{tmp_path / 'mlflow.db'}")
    found = pd.read_csv(tmp_path / "replay/replay.csv").groupby("round")["found"].mean()
    assert [each.value for each in client.get_metric_history(run_id, "found")] == pytest.approx(found.tolist())
    assert client.get_run(run_id).info.status == "FINISHED"
    assert {"replay.png", "report.html"} <= {each.path for each in client.list_artifacts(run_id)}


@pytest.mark.slow
def test_the_published_solubility_figures_and_ours(study_file):
    study_file("logs/molecules_with_logS.csv")
    published, ours = (evaluate(f"experiment={name}", "jobs=1") for name in ("solubility_published", "solubility"))
    assert [published.value(name) for name in ("r2", "rmse", "coverage")] == pytest.approx(
        [0.404, 1.563, 0.76], abs=1e-3
    )
    assert ours.value("r2") >= 0.85 and ours.value("coverage") >= 0.9
