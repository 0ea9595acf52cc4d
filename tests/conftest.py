import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)
# Test processes share the cores, and BLAS threads that wait for one another are many times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Tests change folder, so a relative path would go stale.
STUDY_DATA = Path(os.environ.get("FOLDBOOK_DATA", "data")).resolve()
os.environ["FOLDBOOK_DATA"] = str(STUDY_DATA)
# Started in the background, a process ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
CACHE = tempfile.TemporaryDirectory()
os.environ["FOLDBOOK_CACHE"] = CACHE.name


@pytest.fixture(scope="session")
def study_file():
    """The path of a file of study data; skips the test where it is absent."""

    def find(name):
        if not (STUDY_DATA / name).exists():
            pytest.skip(f"needs the study file {name} under FOLDBOOK_DATA")
        return STUDY_DATA / name

    return find


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    """An empty working folder, where a run makes its own store."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def foldbook_command():
    """Runs the real command in a folder, and checks whether it succeeded."""

    def run(*arguments, cwd, succeeds=True, env=None):
        variables = {**os.environ, "FOLDBOOK_DEBUG": None, **(env or {})}
        done = subprocess.run(
            [sys.executable, "-m", "foldbook", *map(str, arguments)],
            cwd=cwd,
            env={name: value for name, value in variables.items() if value is not None},
            capture_output=True,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def planned():
    """The plan for a table and some settings, with nothing tracked."""
    from foldbook.config.composing import compose
    from foldbook.config.planning import plan_run
    from foldbook.data.building import build_dataset

    def plan(frame, *settings, **roles):
        return plan_run(compose(settings), build_dataset(frame, **{"target": "y"} | roles))

    return plan


@pytest.fixture(scope="session")
def mixed_table():
    """Simulated rows with every kind of column and missing values, for a task."""
    import numpy as np
    import pandas as pd

    def make(task="binary", rows=120, seed=0):
        rng = np.random.default_rng(seed)
        signal = rng.normal(size=rows)
        ward = rng.choice(["north", "south", "None"], rows)
        words = rng.choice(["calm", "tired", "pale", "alert", "weak", "fine", "sore", "dizzy"], (rows, 5))
        frame = pd.DataFrame(
            {
                "dose": np.where(rng.random(rows) < 0.1, np.nan, signal),
                "noise": rng.normal(size=rows),
                "ward": pd.Series(ward).mask(rng.random(rows) < 0.1),
                "town": [f"town {number}" for number in rng.integers(0, rows, rows)],
                "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
                "remark": pd.Series(map(" ".join, words)).mask(rng.random(rows) < 0.1),
            }
        )
        latent = 2 * signal + (ward == "north") + 0.5 * rng.normal(size=rows)
        if task == "regression":
            return frame.assign(y=latent)
        labels = ["no", "yes"] if task == "binary" else ["low", "mid", "top"]
        return frame.assign(y=pd.qcut(latent, len(labels), labels).astype(str))

    return make


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
