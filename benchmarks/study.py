"""The commands that carry a study from its model to its paper, as whole processes on simulated tables.

    python benchmarks/study.py

The peers are in plain_table.py. The new rows are as many as the training rows.
"""

import tempfile
from functools import partial
from pathlib import Path

from everything import FOLDBOOK, PLAIN, simulate
from measuring import timed

DATA = ("dataset.path=t.csv", "dataset.target=y")
# The command line, the same work in Python, and the peer.
WORK = {
    "train, with the default model": ([*DATA, "output_dir=default"], f"train(*{DATA}, track=False)", None),
    "train model=lightgbm": (
        [*DATA, "model=lightgbm", "output_dir=trees"],
        f"train(*{DATA}, model='lightgbm', track=False)",
        "train",
    ),
    "train model=glm": ([*DATA, "model=glm", "output_dir=glm"], f"train(*{DATA}, model='glm', track=False)", "logit"),
    "blend of two runs": (["trees", "glm"], "blend(['trees', 'glm'], track=False)", None),
    "validate": (["trees", "new.csv"], "validate('trees', 'new.csv')", "validate"),
    "explain LightGBM": (["trees", "new.csv"], "explain('trees', 'new.csv')", "explain"),
    "explain the default model": (["default", "new.csv"], "explain('default', 'new.csv')", None),
    "paper": (["glm"], "paper('glm', 'from_python')", None),
}


def time_size(rows, folder):
    table, run = simulate(2 * rows), partial(timed, cwd=folder)
    table[:rows].to_csv(folder / "t.csv", index=False)
    table[rows:].to_csv(folder / "new.csv", index=False)
    for work, (words, call, peer) in WORK.items():
        command = run(*FOLDBOOK, work.split()[0].rstrip(","), *words).seconds
        python = run("-c", f"import foldbook; foldbook.{call}").seconds
        theirs = f"{run(PLAIN, peer, 't.csv').seconds:.1f}" if peer else ""
        print(f"| {work} | {rows:,} | {command:.1f} | {python:.1f} | {theirs} |", flush=True)


if __name__ == "__main__":
    print("| Work | Rows | Command, s | Python, s | Peer, s |\n|---|--:|--:|--:|--:|")
    for size in (500, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            time_size(size, Path(scratch))
