import json
import shutil
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import foldbook
from foldbook.cli.dispatch import run_command

pytestmark = pytest.mark.slow

NAMES = ["Dx:CIN", "a b", "a_b", "年齢", "${x}", "<b>"]


@pytest.fixture(scope="module")
def project(tmp_path_factory, foldbook_command):
    """A folder with one finished run on a file whose path and columns are awkward."""
    folder = tmp_path_factory.mktemp("project") / "my work (2) 研究"
    folder.mkdir()
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 6)).round(3), columns=NAMES)
    frame.insert(0, "sample_id", [f"{number:04}" for number in range(150)])
    frame["site"] = rng.choice(["01", "02", "=A1"], 150)
    frame["結果 [1]"] = np.where(frame["年齢"] + rng.normal(size=150) > 0, "Cardiac", "NonCardiac")
    frame.to_csv(folder / "visits [a] 表.csv", index=False)
    settings = ["dataset=table", "dataset.path=visits [a] 表.csv", "dataset.target=結果 [1]", "output_dir=run"]
    return folder, frame, foldbook_command("train", *settings, cwd=folder)


def summary(folder):
    return json.loads((folder / "metrics.json").read_text(encoding="utf-8"))


def test_it_prints_progress_and_scores_beside_a_baseline(project):
    _, _, done = project
    assert "18/18" in done.stderr
    assert all(text in done.stdout for text in ["95% interval", "Baseline", "AUC", "positive class is 'Cardiac'"])


def test_the_score_follows_from_the_out_of_fold_table(project):
    folder, frame, _ = project
    table = pd.read_csv(folder / "run/predictions.csv")
    assert list(table.columns[:6]) == ["row", "repeat", "fold", "target", "truth", "prediction"]
    assert list(table["truth"]) == list(frame["結果 [1]"])
    by_fold = [roc_auc_score(rows["truth"] == "Cardiac", rows["proba_Cardiac"]) for _, rows in table.groupby("fold")]
    scores = summary(folder / "run")
    assert scores["metrics"]["auc"]["low"] < scores["metrics"]["auc"]["value"] == pytest.approx(np.mean(by_fold))
    assert scores["baseline"]["auc"] == 0.5
    assert list(scores["features"]) == [*NAMES, "site"]


def test_mlflow_has_the_run_and_a_model_with_the_same_answers(project, monkeypatch):
    folder, frame, _ = project
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/mlflow.db")
    scores, client = summary(folder / "run"), mlflow.MlflowClient()
    run = client.get_run(scores["run_id"])
    assert run.info.status == "FINISHED"
    assert run.data.metrics["auc"] == scores["metrics"]["auc"]["value"]
    assert [run.data.metrics[f"auc.fold {fold}"] for fold in range(5)] == scores["per_fold"]["auc"]
    assert "fold_auc" not in run.data.metrics
    assert (run.data.params["model"], run.data.params["cv"], run.data.params["seed"]) == ("blend", "stratified", "0")
    assert {"data_hash", "fold_hash", "version.lightgbm"} <= set(run.data.tags)
    artifacts = {artifact.path for artifact in client.list_artifacts(run.info.run_id)}
    assert artifacts >= {"config.yaml", "metrics.json", "predictions.csv", "report.html", "model"}
    served = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model")
    pd.testing.assert_frame_equal(served.predict(frame), foldbook.load(run.info.run_id[:8]).predict(frame))


def test_a_runs_config_repeats_it_from_elsewhere_and_overwrites_nothing(project, foldbook_command, tmp_path):
    folder, _, _ = project
    shutil.copytree(folder / "run", tmp_path / "run")
    foldbook_command("train", "run/config.yaml", "output_dir=run", cwd=tmp_path)
    (again,) = (tmp_path / "run").glob("*/metrics.json")
    assert summary(tmp_path / "run") == summary(folder / "run")
    assert summary(again.parent)["metrics"] == summary(folder / "run")["metrics"]


def test_predict_matches_columns_by_name_and_carries_ids(project, foldbook_command, tmp_path):
    folder, frame, _ = project
    shutil.copytree(folder / "run", tmp_path / "copy")
    frame[frame.columns[::-1]].assign(extra="x").to_csv(tmp_path / "new.csv", index=False)
    foldbook_command("predict", "copy", "new.csv", "-o", "out.csv", cwd=tmp_path)
    written = pd.read_csv(tmp_path / "out.csv", dtype={"sample_id": str})
    assert list(written["sample_id"]) == list(frame["sample_id"])
    expected = foldbook.load(folder / "run").predict(frame)
    assert written["proba_Cardiac"].to_numpy() == pytest.approx(expected["proba_Cardiac"].to_numpy())
    refused = foldbook_command("predict", "copy", "new.csv", "-o", "new.csv", cwd=tmp_path, succeeds=False)
    assert "--force" in refused.stderr


def test_a_frames_run_predicts_a_file_and_says_what_is_new_in_it(workdir, mixed_table, capsys):
    frame = mixed_table().assign(patient=np.arange(120) // 4, target=np.arange(120) + 1)
    run = foldbook.train("model=linear", data=frame, target="y", drop=frame.columns[3:6])
    assert run.config["dataset"]["drop"] == ["town", "seen", "remark"]
    Path("new.csv").write_text("patient,target,dose,noise,ward\n7,1,0.1,0.2,North\n,2,0.3,0.1,south\n")
    run_command(["predict", str(run.folder), "new.csv", "-o", "out.csv"])
    assert "such as 'North'" in " ".join(capsys.readouterr().out.split())
    header, first, _ = Path("out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert header.startswith("row,target,patient,prediction")
    assert first.startswith("0,1,7,")


def test_after_a_move_old_runs_open_and_new_ones_go_to_the_new_place(project, foldbook_command, tmp_path):
    folder, _, _ = project
    moved, aside = tmp_path / "moved", tmp_path / "aside"
    shutil.copytree(folder, moved)
    folder.rename(aside)
    try:
        foldbook_command("train", "dataset.path=visits [a] 表.csv", "dataset.target=結果 [1]", "model=dummy", cwd=moved)
        assert not folder.exists()
        client = mlflow.MlflowClient(f"sqlite:///{moved}/mlflow.db")
        runs = client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])
        assert len(runs) == 2
        assert all(len(client.list_artifacts(run.info.run_id)) >= 5 for run in runs)
    finally:
        aside.rename(folder)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "dataset.path=visits [a] 表.csv", "dataset.target=結果"], "no column '結果'"),
        (["train", "dataset.path=nothing.csv", "dataset.target=y"], "nothing.csv"),
        (["train", "dataset=table", "dataset.taget=y"], "Did you mean 'target'"),
        (["predict", "ffffffffff", "x.csv"], "No finished run"),
        (["trian"], "Did you mean 'train'"),
    ],
)
def test_a_mistake_gets_a_short_message(project, foldbook_command, arguments, message):
    assert message in foldbook_command(*arguments, cwd=project[0], succeeds=False).stderr


def test_help_lists_the_choices(foldbook_command, tmp_path):
    shown = foldbook_command("train", "--help", cwd=tmp_path).stdout
    assert all(text in shown for text in ["catboost", "stratified_group", "breast_cancer", "examples:"])
