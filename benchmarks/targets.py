"""The ratios that foldbook is held to, each from one run beside its peer. It takes about four minutes.

    python benchmarks/targets.py [main] [million] [groups] [levels] [reading] [grid]

Each side first runs once untimed, so that bytecode and foldbook's cache exist, as on any later use.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import reading
from everything import FOLDBOOK, TABLES, auc_of, time_training
from main_job import side_by_side
from measuring import seconds, timed

from foldbook.data.reading.files import read_table
from foldbook.data.writing import write_table


def show(work, ours, theirs, target, note=""):
    print(f"| {work} | {ours:,.2f} | {theirs:,.2f} | {ours / theirs:.2f} | {target} | {note} |", flush=True)


def main_job(_):
    for model, target, seeds in (("lightgbm", 0.4, 2), ("catboost", 0.2, 1)):
        ours, theirs, our_auc, their_auc = pd.DataFrame([side_by_side(model, seed) for seed in range(seeds)]).mean()
        show(f"A tracked run of {model}, s", ours, theirs, target, f"AUC {our_auc:.4f} and {their_auc:.4f}")


def large_table(size, target, folder):
    write_table(TABLES[size](), folder / "t.csv")
    ours, theirs = time_training(size, folder)
    note = f"AUC {auc_of(folder / 'run'):.4f} and {float(theirs.output):.4f}"
    show(f"{size}, s", ours.seconds, theirs.seconds, target, note)
    show(f"{size}, MB", ours.megabytes, theirs.megabytes, 1.3 if "million" in size else "")


def read(folder):
    write_table(reading.simulated(1_000_000, 12), path := folder / "t.csv")
    ours = seconds(partial(read_table, path))
    show("Reading a million rows, s", ours, seconds(partial(pd.read_csv, path, parse_dates=["day"])), 2)
    show("The same, where pandas leaves the dates as text", ours, seconds(partial(pd.read_csv, path)), "")


def grid(folder):
    """Twelve single commands are taken as six times the first two."""
    for model in ("linear", "lightgbm"):
        train = partial(timed, *FOLDBOOK, "train", f"model={model}", cwd=folder)
        singly = 6 * sum(train(f"seed={seed}").seconds for seed in range(2))
        show(
            f"A grid of 12 runs of {model}, s",
            train("-m", "seed=" + ",".join(map(str, range(12)))).seconds,
            singly,
            0.25,
        )


ROWS = {
    "main": main_job,
    "million": partial(large_table, "a million rows", 0.6),
    "groups": partial(large_table, "100,000 groups", 0.7),
    "levels": partial(large_table, "50,000 levels", 0.7),
    "reading": read,
    "grid": grid,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        timed(*FOLDBOOK, "train", "model=lightgbm", cwd=scratch)
        timed("-c", "import catboost, hydra, lightgbm, mlflow.catboost, mlflow.lightgbm", cwd=scratch)
    print("| Work | foldbook | Peer | Ratio | Target | |\n|---|--:|--:|--:|--:|---|")
    for name in sys.argv[1:] or ROWS:
        with tempfile.TemporaryDirectory() as scratch:
            ROWS[name](Path(scratch))
