"""Each command through each interface, on small and large simulated tables, as whole processes.

    python benchmarks/everything.py [--only WORD] [--peers]

The baselines are in plain_table.py. `--peers` then runs the other scripts here, which time one feature each
beside its fastest peer.
"""

import argparse
import json
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import requests
from measuring import ENVIRONMENT, timed

HERE = Path(__file__).resolve().parent
PLAIN = HERE / "plain_table.py"
FOLDBOOK = ("-m", "foldbook")
PEERS = (
    "main_job",
    "targets",
    "study",
    "roc",
    "reading",
    "explore",
    "molecules",
    "suggest",
    "visits",
    "text_and_series",
    "tuning",
    "automl",
)


def simulate(rows, columns=10, *, groups=0, levels=0, words=0):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, max(columns, 4))).round(3)
    latent = x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] if columns else np.zeros(rows)
    table = pd.DataFrame(x[:, :columns]).add_prefix("x")
    if groups:
        table["patient_id"] = rng.integers(0, groups, rows)
    if levels:
        level = rng.integers(0, levels, rows)
        table["town"] = "town " + pd.Series(level).astype(str)
        latent += rng.normal(size=levels)[level]
    if words:
        vocabulary = np.array(["".join(rng.choice(list("abcdefghiklmnoprstu"), 6)) for _ in range(20_000)])
        chosen = rng.zipf(1.2, (rows, words)) % len(vocabulary)
        table["remark"] = [" ".join(each) for each in vocabulary[chosen]]
        latent += rng.normal(size=len(vocabulary))[chosen].sum(axis=1) / 3
    return pd.concat([table, pd.Series(latent - np.median(latent) + rng.normal(size=rows) > 0, name="y") * 1], axis=1)


TABLES = {
    "500 rows": lambda: simulate(500),
    "a million rows": lambda: simulate(1_000_000),
    "5,000 columns": lambda: simulate(1000, 5000),
    "100,000 groups": lambda: simulate(300_000, groups=100_000),
    "50,000 levels": lambda: simulate(200_000, levels=50_000),
    "100,000 texts": lambda: simulate(100_000, 0, words=20),
}


def show(work, size, ours, theirs=None, note=""):
    baseline = f"{theirs.seconds:.1f} | {theirs.megabytes:,.0f}" if theirs else " | "
    print(f"| {work} | {size} | {ours.seconds:.1f} | {ours.megabytes:,.0f} | {baseline} | {note} |", flush=True)


def auc_of(run):
    return json.loads((run / "metrics.json").read_text())["metrics"]["auc"]["value"]


def data_settings(size):
    # Towns with four rows each cannot be told from subjects.
    return "dataset.path=t.csv", "dataset.target=y", *["dataset.keep=town"] * ("levels" in size)


def time_training(size, folder):
    model = "model=linear" if "texts" in size else "model=lightgbm"
    ours = timed(*FOLDBOOK, "train", *data_settings(size), model, "output_dir=run", cwd=folder)
    return ours, timed(PLAIN, "train", "t.csv", cwd=folder)


def time_table(size, folder):
    TABLES[size]().to_csv(folder / "t.csv", index=False)
    ours, theirs = time_training(size, folder)
    show("train", size, ours, theirs, f"AUC {auc_of(folder / 'run'):.3f} against {float(theirs.output):.3f}")
    if "levels" in size:
        settings = (*data_settings(size), "model=auto", "model.budget=30", "output_dir=blend")
        ours = timed(*FOLDBOOK, "train", *settings, cwd=folder)
        show("train model=auto, 30 s", size, ours, note=f"AUC {auc_of(folder / 'blend'):.3f}")
    if "rows" in size or "columns" in size:
        ours = timed(*FOLDBOOK, "explore", "t.csv", "--target", "y", cwd=folder)
        show("explore", size, ours, timed(PLAIN, "describe", "t.csv", cwd=folder))
    if "rows" not in size:
        return
    plain_prediction = timed(PLAIN, "predict", "t.csv", cwd=folder)
    show("predict", size, timed(*FOLDBOOK, "predict", "run", "t.csv", "-o", "p.csv", cwd=folder), plain_prediction)
    script = "import foldbook, pandas; foldbook.load('run').predict(pandas.read_csv('t.csv'))"
    show("predict, in Python", size, timed("-c", script, cwd=folder), plain_prediction)
    ours = timed(*FOLDBOOK, "roc", "t.csv", "--response", "y", "--predictor", "x0", "--predictor", "x1", cwd=folder)
    show("roc", size, ours, timed(PLAIN, "auc", "t.csv", cwd=folder))
    if size == "500 rows":
        script = "import foldbook, pandas; foldbook.train(data=pandas.read_csv('t.csv'), target='y', model='lightgbm')"
        show("train, in Python", size, timed("-c", script, cwd=folder), theirs)
        time_server(folder)
        time_mistakes(folder)
        time_stored_runs(folder)


def time_mistakes(folder):
    show("--help", "", timed(*FOLDBOOK, "--help", cwd=folder))
    for what, setting in [
        ("column", "dataset.drop=xx"),
        ("option", "cv.fodls=3"),
        ("parameter", "model.num_leavs=3"),
    ]:
        arguments = ("train", "dataset.path=t.csv", "dataset.target=y", setting)
        show(f"a mistyped {what}", "", timed(*FOLDBOOK, *arguments, cwd=folder, fails=True))


def time_server(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    command = ["-m", "mlflow", "models", "serve", "-m", "run/model", "--env-manager", "local", "-p", str(port)]
    variables = ENVIRONMENT | {"PATH": f"{Path(sys.executable).parent}:{ENVIRONMENT['PATH']}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = psutil.Popen([sys.executable, *command, "--host", "127.0.0.1"], cwd=folder, env=variables, **quiet)
    try:
        for _ in range(300):
            with suppress(requests.ConnectionError):
                requests.get(f"{address}/ping", timeout=60)
                break
            time.sleep(0.2)
        for rows, calls in [(1, 50), (100_000, 2)]:
            body = '{"dataframe_split": ' + simulate(max(rows, 2))[:rows].to_json(orient="split") + "}"
            began = time.perf_counter()
            for _ in range(calls):
                headers = {"Content-Type": "application/json"}
                requests.post(f"{address}/invocations", body, headers=headers, timeout=60).raise_for_status()
            seconds = (time.perf_counter() - began) / calls
            megabytes = max(each.memory_info().rss for each in server.children(recursive=True)) / 2**20
            print(f"| served, a request | {rows:,} rows | {seconds:.3f} | {megabytes:,.0f} | | | |", flush=True)
    finally:
        for each in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


def copy_run(folder, count):
    """Copies of the store's first run, as rows and artifacts."""
    with closing(sqlite3.connect(folder / "mlflow.db")) as database, database:
        (first,) = database.execute("SELECT run_uuid FROM runs").fetchone()
        (artifacts,) = folder.glob(f"mlruns/*/{first}")
        for _ in range(count):
            new = uuid.uuid4().hex
            shutil.copytree(artifacts, artifacts.with_name(new))
            summary = artifacts.with_name(new) / "artifacts/metrics.json"
            summary.write_text(summary.read_text().replace(first, new))
            for table in ("runs", "tags", "params", "metrics", "latest_metrics"):
                for row in database.execute(f"SELECT * FROM {table} WHERE run_uuid = ?", [first]).fetchall():
                    values = [value.replace(first, new) if isinstance(value, str) else value for value in row]
                    database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", values)


def time_stored_runs(folder):
    for size, more in [("2 stored runs", 0), ("1,000 stored runs", 998)]:
        copy_run(folder, more)
        show("compare", size, timed(*FOLDBOOK, "compare", cwd=folder), timed(PLAIN, "list_runs", "", cwd=folder))
    show("train", size, timed(*FOLDBOOK, "train", "dataset.path=t.csv", "dataset.target=y", cwd=folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the tables whose size holds this word")
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    print("| Work | Input | foldbook, s | MB | Baseline, s | MB | |\n|---|---|---|---|---|---|---|")
    for size in (size for size in TABLES if options.only in size):
        with tempfile.TemporaryDirectory() as folder:
            time_table(size, Path(folder))
    for name in PEERS if options.peers else ():
        print(f"\nbenchmarks/{name}.py\n", flush=True)
        subprocess.run([sys.executable, HERE / f"{name}.py"], env=ENVIRONMENT, check=True)


if __name__ == "__main__":
    main()
