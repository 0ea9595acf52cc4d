"""Finding runs, and recording them, with MLflow's own client as the witness."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import mlflow
import pytest

import foldbook
from foldbook.cli.dispatch import run_command
from foldbook.core.errors import UserError
from foldbook.tracking import lookup
from foldbook.tracking.client import experiment_ids
from foldbook.tracking.failures import cause_of

QUICK = ("dataset=diabetes", "model=dummy")


def runs_in(file, **search):
    client = mlflow.MlflowClient(f"sqlite:///{Path(file).absolute()}")
    return client, client.search_runs(experiment_ids(client), **search)


@pytest.mark.slow
def test_runs_outlive_their_store_and_are_recorded_again_once(workdir, monkeypatch):
    first, second = (foldbook.train(*QUICK, f"name={name}") for name in ("first", "second"))
    (first.folder / "my notes.txt").write_text("private")
    old_id, (_, (_, before)) = first.summary["run_id"], runs_in(shutil.copy("mlflow.db", "before.db"))
    Path("mlflow.db").unlink()
    shutil.rmtree("mlruns")
    with monkeypatch.context() as patch:
        patch.setattr(lookup, "recorder", None)
        assert foldbook.open_run(old_id[:8]) == first
        assert lookup.recent_runs(5) == [second.stored, first.stored]
    run_command(["record"])
    run_command(["record"])
    client, (newer, after) = runs_in("mlflow.db")
    assert (after.info.run_name, after.info.status) == ("first", "FINISHED")
    assert (after.data.metrics, after.data.params) == (before.data.metrics, before.data.params)
    assert foldbook.open_run(old_id) == foldbook.open_run(after.info.run_id) == first
    assert {each.path for each in client.list_artifacts(after.info.run_id)} == {
        path.name for path in first.folder.iterdir()
    } - {"my notes.txt"}
    assert len(client.search_logged_models([after.info.experiment_id])) == 2

    client.delete_run(newer.info.run_id)
    assert lookup.recent_runs(5) == [first.stored]
    shutil.rmtree("outputs")
    assert [run.summary["name"] for run in lookup.recent_runs(5)] == ["first"]


@pytest.mark.slow
def test_an_address_with_options_is_one_file_and_every_experiment_is_searched(workdir, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///mlflow.db?timeout=60")
    run_id = foldbook.train(*QUICK, "output_dir=run").summary["run_id"]
    assert {path.name for path in workdir.glob("mlflow*")} <= {"mlflow.db", "mlflow.db.lock"}
    # MLflow's own call would take half a minute for so many.
    with closing(sqlite3.connect("mlflow.db")) as database, database:
        database.executemany(
            "INSERT INTO experiments (name, lifecycle_stage, creation_time) VALUES (?, 'active', 9e12)",
            [(f"later {number}",) for number in range(1001)],
        )
    assert foldbook.open_run(run_id[:8]).summary["run_id"] == run_id


@pytest.mark.slow
def test_a_missing_driver_is_named_and_a_password_is_not(workdir, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "postgresql+pg8000://me:s3cret@127.0.0.1:1/runs")
    with pytest.raises(UserError, match="needs the Python module pg8000"):
        run_command(["compare"])


@pytest.mark.parametrize("address", ["nosuch://me:s3@cret@host/runs", "nosuch://me@host/runs?password=s3cret"])
def test_a_failure_does_not_show_the_password(address):
    message = cause_of(ValueError(f"Invalid URI '{address}'"))
    assert "host/runs" in message and "s3" not in message and "cret" not in message


@pytest.mark.slow
def test_every_trial_has_its_score_and_a_number_for_each_searched_setting(workdir, mixed_table):
    for model in ("lightgbm", "linear", "forest"):
        check_trials(model, mixed_table()[["dose", "noise", "y"]])


def check_trials(model, frame):
    few = ["cv.folds=2", "tune.trials=2", *(["model.n_estimators=10"] if model != "linear" else [])]
    run = foldbook.train(f"model={model}", "tune=optuna", *few, data=frame, target="y")
    _, trials = runs_in("mlflow.db", filter_string=f"tags.trial_of LIKE '%' and params.model = '{model}'")
    assert {trial.data.tags["trial"] for trial in trials} == {"0", "1"}
    for trial in trials:
        assert 0.5 < trial.data.metrics["optimistic_auc"] <= 1
        assert trial.data.params["cv.folds"] == "2"
        for name, searched in run.config["model"]["space"].items():
            value = trial.data.params[f"model.{name}"]
            assert value in map(str, searched["choices"]) if "choices" in searched else float(value) > 0
