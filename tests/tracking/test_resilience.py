"""Real processes against a real store: crowds, kills, and a disk or a server that fails."""

import json
import math
import os
import random
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import mlflow
import pandas as pd
import psutil
import pytest

import foldbook
from foldbook.core.errors import UserError
from foldbook.tracking.lookup import recent_runs

pytestmark = pytest.mark.slow
QUICK = ["dataset=diabetes", "model=linear"]
SLOW = ["model=catboost", "model.patience=null", "model.iterations=1000000"]


def start(folder, *settings, command="train", **options):
    words = [sys.executable, "-m", "foldbook", command, *settings]
    return subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def statuses(folder):
    if not (folder / "mlflow.db").exists():
        return []
    with closing(sqlite3.connect(folder / "mlflow.db", timeout=30)) as database:
        return [status for (status,) in database.execute("SELECT status FROM runs ORDER BY start_time")]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        for each in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    with suppress(ValueError):  # Its pipes are closed if it has been waited for.
        process.communicate()


def test_eight_runs_start_at_once_in_an_empty_folder(tmp_path):
    processes = [start(tmp_path, *QUICK, "output_dir=out") for _ in range(8)]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, errors
    assert statuses(tmp_path) == ["FINISHED"] * 8
    assert len({json.loads(path.read_text())["run_id"] for path in tmp_path.glob("out/**/metrics.json")}) == 8


@pytest.mark.parametrize("sign", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_stopped_run_does_not_stay_running(tmp_path, sign):
    process = start(tmp_path, *SLOW)
    try:
        wait_until(lambda: statuses(tmp_path) == ["RUNNING"])
        process.send_signal(sign)
        process.wait(60)
        wait_until(lambda: statuses(tmp_path) == ["KILLED"])
        assert "Traceback" not in process.stderr.read()
    finally:
        kill_with_children(process)


def kill_after(process, cpu_seconds):
    """Returns the CPU seconds used. Unlike the clock, they mark the same point of a run on a busy machine."""
    watched, used = psutil.Process(process.pid), {}
    while process.poll() is None and sum(used.values()) < cpu_seconds:
        with suppress(psutil.NoSuchProcess):
            used |= {each.pid: sum(each.cpu_times()[:2]) for each in [watched, *watched.children()]}
        time.sleep(0.03)
    kill_with_children(process)
    return sum(used.values())


def test_kills_at_random_moments_lose_nothing_and_leave_no_half_run(tmp_path, foldbook_command):
    plain, tuned = tuple(QUICK), (*QUICK, "tune=optuna", "tune.trials=8")
    costs, moments, codes = {plain: math.inf, tuned: math.inf}, random.Random(0), []
    for settings in [plain, tuned] * 20:
        process = start(tmp_path, *settings)
        used = kill_after(process, moments.uniform(0.5, 1.05) * costs[settings])
        assert process.returncode in (0, -signal.SIGKILL)
        codes.append(process.returncode)
        if process.returncode == 0:
            # Each run that outruns its kill resets the scale: the first also builds the store, and costs double.
            costs[settings] = used
        if codes.count(-signal.SIGKILL) == 20:
            break
    assert codes.count(-signal.SIGKILL) == 20
    foldbook_command("train", *tuned, cwd=tmp_path)
    assert "RUNNING" not in statuses(tmp_path)
    finished = [path.parent for path in tmp_path.glob("outputs/[!.]*/metrics.json")]
    assert len(finished) >= codes.count(0) + 1
    for folder in finished:
        assert len(pd.read_csv(folder / "predictions.csv")) == 442
        assert foldbook.load(folder).task.kind == "regression"


def test_a_full_disk_gives_a_message_and_no_half_run(tmp_path, foldbook_command):
    foldbook_command("train", *QUICK, cwd=tmp_path)

    process = start(tmp_path, *QUICK)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (10_000, 10_000))
    error = process.communicate()[1]
    assert process.returncode == 1
    assert "Traceback" not in error
    assert len(list((tmp_path / "outputs").iterdir())) == 1
    foldbook_command("train", *QUICK, cwd=tmp_path)
    assert statuses(tmp_path).count("FINISHED") == 2


def test_validations_that_start_at_once_each_keep_their_result_and_a_full_disk_spoils_none(tmp_path, foldbook_command):
    rows = foldbook.load_dataset("dataset=diabetes").frame
    rows[:200].to_csv(tmp_path / "own.csv", index=False)
    foldbook_command(
        "train", "dataset.path=own.csv", "dataset.target=progression", *QUICK[1:], "output_dir=run", cwd=tmp_path
    )
    sizes = [60, 120, 240]
    for size in sizes:
        rows[200:][:size].to_csv(tmp_path / f"{size}.csv", index=False)
    crowd = [start(tmp_path, "run", f"{size}.csv", command="validate") for size in sizes]
    assert [(each.communicate()[1], each.returncode) for each in crowd] == [("", 0)] * 3
    folders = list(tmp_path.glob("outputs/*"))
    assert sorted(len(pd.read_csv(folder / "predictions.csv")) for folder in folders) == sizes

    before = files_in(folders[0])
    process = start(tmp_path, "run", "240.csv", "-o", str(folders[0]), "--force", command="validate")
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (20_000, 20_000))
    assert "cannot be written" in process.communicate()[1]
    assert files_in(folders[0]) == before


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def two_runs(workdir):
    for model in ("linear", "svm"):
        foldbook.train("dataset=diabetes", model=model, output_dir=model)
    foldbook.load_dataset("dataset=diabetes").frame.drop(columns="progression").mul(1.01).to_csv("new.csv", index=False)


@pytest.mark.usefixtures("two_runs")
def test_a_full_disk_leaves_each_commands_earlier_output_whole(workdir, foldbook_command):
    for words in [
        ["paper", "linear", "-o", "out/paper"],
        ["explain", "linear", "new.csv", "-o", "out/why.csv"],
        ["suggest", "svm", "new.csv", "-o", "out/next.csv"],
    ]:
        foldbook_command(*words, cwd=workdir)
        before = files_in(workdir / "out")
        process = start(workdir, *words[1:], "--force", command=words[0])
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (5_000, 5_000))
        error = process.communicate()[1]
        assert "out/" in error and "cannot be written" in error and "Traceback" not in error
        assert files_in(workdir / "out") == before


@pytest.mark.usefixtures("two_runs")
def test_blends_that_start_at_once_or_are_killed_leave_only_whole_runs(workdir):
    def blend():
        return start(workdir, "linear", "svm", command="blend")

    crowd = [blend() for _ in range(3)]
    assert [(each.communicate()[1], each.returncode) for each in crowd] == [("", 0)] * 3
    cost = kill_after(blend(), math.inf)
    for share in (0.7, 0.8, 0.9, 0.97):
        kill_after(blend(), share * cost)
    assert (blend().communicate()[1], "RUNNING" in statuses(workdir)) == ("", False)
    finished = [path.parent for path in workdir.glob("outputs/[!.]*/metrics.json")]
    assert len(finished) >= 5
    assert len({tuple(foldbook.predict(folder, "new.csv")["prediction"]) for folder in finished}) == 1


def test_a_folder_that_cannot_be_written_is_refused_before_training(tmp_path, foldbook_command):
    (tmp_path / "taken").write_text("mine")
    done = foldbook_command("train", *SLOW, "output_dir=taken", cwd=tmp_path, succeeds=False)
    assert "Cannot write to taken" in done.stderr
    assert (tmp_path / "taken").read_text() == "mine"


def test_without_its_server_a_run_still_saves_its_result(tmp_path, foldbook_command, free_port):
    address = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{free_port}", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
    done = foldbook_command("train", *QUICK, "output_dir=run", cwd=tmp_path, env=address, succeeds=False)
    assert "saved in run, but MLflow could not record it" in done.stderr
    assert foldbook.open_run(tmp_path / "run").summary["run_id"] is None
    assert (tmp_path / "run/model/MLmodel").exists()


def start_server(folder, port):
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    where = ["--host", "127.0.0.1", "--port", str(port), "--backend-store-uri", "sqlite:///mlflow.db"]
    command = [sys.executable, "-m", "mlflow", "server", "--workers", "1", *where]
    return subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)


def test_a_run_through_a_server_leaves_the_store_usable_without_it(workdir, free_port, monkeypatch):
    server, address = start_server(workdir, free_port), f"http://127.0.0.1:{free_port}"
    try:
        wait_until(lambda: listens(free_port))
        with monkeypatch.context() as patch:
            patch.setenv("MLFLOW_TRACKING_URI", address)
            summary = foldbook.train(*QUICK, "output_dir=served").summary
            mlflow.register_model(f"runs:/{summary['run_id']}/model", "kept")
            assert foldbook.open_run("models:/kept/1").summary == summary
    finally:
        kill_with_children(server)
    local = foldbook.train(*QUICK, "output_dir=local").summary
    assert statuses(workdir) == ["FINISHED"] * 2
    assert [run.summary for run in recent_runs(5)] == [local]
    with pytest.raises(UserError, match="A server keeps the files"):
        foldbook.open_run(summary["run_id"])


@pytest.fixture
def postgres(free_port):
    """The address of an empty database on a server of this test's own."""
    pytest.importorskip("psycopg2")
    if not (found := shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)):
        pytest.skip("needs PostgreSQL")
    # It refuses to run as root.
    options = {"user": "nobody" if os.getuid() == 0 else None, "cwd": "/", "stdout": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, options["user"] or os.getuid())
        subprocess.run([found, "-D", folder, "-U", "me", "-A", "trust", "--no-sync"], check=True, **options)
        control = [Path(found).resolve().with_name("pg_ctl"), "-D", folder, "-w"]
        subprocess.run([*control, "-o", f"-h 127.0.0.1 -p {free_port} -k {folder}", "start"], check=True, **options)
        try:
            yield f"postgresql+psycopg2://me:s3cret@127.0.0.1:{free_port}/postgres"
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], check=True, **options)


def commands_under(process):
    words = []
    with suppress(psutil.NoSuchProcess):
        words += [" ".join(each.cmdline()) for each in psutil.Process(process.pid).children(recursive=True)]
    return words


def test_first_runs_start_at_once_on_postgresql_and_show_no_password(tmp_path, postgres):
    processes = [start(tmp_path, *QUICK, env=os.environ | {"MLFLOW_TRACKING_URI": postgres}) for _ in range(3)]
    wait_until(lambda: "recorder_process" in str(commands_under(processes[0])))
    assert "s3cret" not in str(commands_under(processes[0]))
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 3, errors
    client = mlflow.MlflowClient(postgres)
    runs = client.search_runs([client.get_experiment_by_name("diabetes").experiment_id])
    assert [run.info.status for run in runs] == ["FINISHED"] * 3


def test_a_killed_grid_leaves_no_process_and_no_run_running(tmp_path):
    process = start(tmp_path, "-m", *SLOW, "seed=0,1", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
    family = []
    try:
        wait_until(lambda: statuses(tmp_path) == ["RUNNING"] * 2)
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        wait_until(lambda: not any(map(lives, family)))
        assert statuses(tmp_path) == ["KILLED"] * 2
    finally:
        for each in filter(lives, family):
            each.kill()
        kill_with_children(process)


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_server_lost_in_the_middle_of_a_search_costs_one_wait_and_no_result(tmp_path, free_port):
    server = start_server(tmp_path, free_port)
    try:
        wait_until(lambda: listens(free_port))
        address = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{free_port}"}
        process = start(tmp_path, *QUICK, "tune=optuna", "tune.trials=60", "output_dir=run", env=os.environ | address)
        wait_until(lambda: len(statuses(tmp_path)) > 2)
    finally:
        kill_with_children(server)
    try:
        # Each trial's own retries would add up to four minutes.
        error = process.communicate(timeout=120)[1]
    finally:
        kill_with_children(process)
    assert "saved in run, but MLflow could not record it" in error
    assert len(pd.read_csv(tmp_path / "run/trials.csv")) == 60


def test_a_run_opens_no_connection(tmp_path, foldbook_command):
    # Python runs this in every process of the run. It refuses each connection, so nothing leaves.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def watch(event, arguments):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo'):\n"
        f"        open({str(tmp_path / 'connections')!r}, 'a').write(f'{{event}} {{arguments}}')\n"
        "        raise OSError('no connections here')\n"
        "sys.addaudithook(watch)\n"
        f"open({str(tmp_path)!r} + f'/watched {{os.getpid()}}', 'w')\n"
    )
    # MLflow turns its telemetry off when it sees a test or CI, which would hide the fault.
    hidden = {name: None for name in os.environ if name.startswith(("PYTEST", "CI", "GITHUB", "MLFLOW_DISABLE"))}
    foldbook_command("train", *QUICK, cwd=tmp_path, env=hidden | {"PYTHONPATH": str(tmp_path)})
    assert len(list(tmp_path.glob("watched *"))) >= 2
    assert not (tmp_path / "connections").exists()
