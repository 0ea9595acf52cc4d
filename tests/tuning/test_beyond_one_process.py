"""Real processes on loopback: an MLflow server, and a Dask scheduler with two workers."""

import os
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

import pandas as pd
import psutil
import pytest

from foldbook.config.hydra_session import Sources
from foldbook.config.sweeps import read_command
from foldbook.core.errors import UserError
from foldbook.workflows.train import fit_plan

pytestmark = pytest.mark.slow


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def started(*arguments, env=None):
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], env=os.environ | (env or {}))
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [*psutil.Process(process.pid).children(recursive=True), process]:
                each.kill()
        process.wait()


@pytest.fixture
def mlflow_server(workdir, free_port):
    address = f"http://127.0.0.1:{free_port}"
    options = "--host", "127.0.0.1", "--port", free_port, "--workers", 1, "--backend-store-uri", "sqlite:///server.db"
    light = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}

    def answers():
        with suppress(OSError), urllib.request.urlopen(f"{address}/health"):
            return True

    with started("mlflow", "server", *options, env=light):
        until(answers)
        yield address


def test_an_interrupted_and_then_killed_search_resumes_under_one_parent_run(
    workdir, simulated, mlflow_server, foldbook_command
):
    from mlflow import MlflowClient
    from optuna.storages.journal import JournalFileBackend, JournalStorage

    simulated(450).to_csv("my.csv", index=False)
    command = "train", "dataset.path=my.csv", "dataset.target=y", "model=linear", "tune=optuna", "tune.trials=30"
    env, client = {"MLFLOW_TRACKING_URI": mlflow_server}, MlflowClient(mlflow_server)

    def runs(wanted=""):
        return client.search_runs([each.experiment_id for each in client.search_experiments()], wanted)

    def journalled():
        files = workdir.glob("outputs/.studies/*.log")
        stores = [JournalStorage(JournalFileBackend(str(file))) for file in files]
        mains = [store.get_all_trials(0) for store in stores if store.get_all_studies()]
        return sum(trial.state.is_finished() for trials in mains for trial in trials)

    for how, after in ((signal.SIGINT, 3), (signal.SIGKILL, 12)):
        with started("foldbook", *command, env=env) as process:
            until(lambda after=after: journalled() >= after)
            process.send_signal(how)
            assert process.wait() in (130, -signal.SIGKILL)
    done_before = journalled()
    assert f"Resuming after {done_before} trials" in foldbook_command(*command, cwd=workdir, env=env).stdout

    assert journalled() == 30
    (parent,) = runs("attributes.status = 'FINISHED' and tags.study LIKE '%'")
    children = runs("tags.trial_of LIKE '%'")
    assert sorted(int(child.data.tags["trial"]) for child in children) == list(range(30))
    assert {child.data.tags["mlflow.parentRunId"] for child in children} == {parent.info.run_id}
    assert len({child.data.params.get("model.penalty") for child in children}) == 30
    assert all("optimistic_auc" in child.data.metrics and "auc" not in child.data.metrics for child in children)
    assert {"winner.yaml", "trials.csv"} <= {each.path for each in client.list_artifacts(parent.info.run_id)}
    assert not (workdir / "mlflow.db").exists()


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **loopback) as workers,
        distributed.Client(workers, set_as_default=False) as client,
    ):
        yield client


def test_a_grids_fits_run_on_the_workers_and_equal_local_ones(cluster, workdir, simulated, planned, monkeypatch):
    from foldbook.workflows.grid import run_jobs

    simulated(60).to_csv("my.csv", index=False)
    table = pd.read_csv("my.csv")
    local = [fit_plan(planned(table, "model=linear", f"seed={seed}")).outcome.evaluation for seed in (0, 1)]
    monkeypatch.setattr("foldbook.models.linear.Penalised.fit", lambda *_: pytest.fail("fitted in this process"))
    settings = ["dataset.path=my.csv", "dataset.target=y", "model=linear", "seed=0,1"]
    runs = run_jobs(
        read_command([*settings, f"scheduler={cluster.scheduler.address}"], Sources((), None), multirun=True)
    )
    for run, expected in zip(runs, local, strict=True):
        pd.testing.assert_frame_equal(run.evaluation.table, expected.table)


def test_a_blend_runs_on_the_workers(cluster, simulated, planned):
    without = [f"model.portfolio.{name}=null" for name in ("catboost", "extra_trees", "forest", "mlp")]
    settings = "model=auto", "model.budget=1000000", "cv.folds=2", *without
    local, remote = (
        fit_plan(planned(simulated(), *settings, f"scheduler={address}"))
        for address in ("null", cluster.scheduler.address)
    )
    pd.testing.assert_frame_equal(remote.outcome.evaluation.table, local.outcome.evaluation.table)


def test_a_search_that_loses_a_worker_midway_equals_a_local_one(cluster, tuned, simulated, monkeypatch):
    from foldbook.learners.tuning.study import StoredSearch

    table, settings = simulated(450), ("tune.trials=20", "tune.resume=false")
    local = tuned(table, *settings)
    victim, add = next(iter(cluster.run(os.getpid).values())), StoredSearch.add

    def add_and_kill(search, trial, **options):
        if trial.number == 12:
            os.kill(victim, signal.SIGKILL)
        add(search, trial, **options)

    monkeypatch.setattr(StoredSearch, "add", add_and_kill)
    remote = tuned(table, *settings, f"scheduler={cluster.scheduler.address}")
    until(lambda: not psutil.pid_exists(victim))
    pd.testing.assert_frame_equal(*(each.tables["trials.csv"].drop(columns="fit_seconds") for each in (remote, local)))
    pd.testing.assert_frame_equal(remote.outcome.evaluation.table, local.outcome.evaluation.table)


def test_a_scheduler_that_is_not_there_is_named(planned, simulated, free_port, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("foldbook.learners.pool._SECONDS_TO_CONNECT", 1)
    with pytest.raises(UserError, match="No Dask scheduler answers"):
        fit_plan(planned(simulated(), f"scheduler=tcp://127.0.0.1:{free_port}"))
