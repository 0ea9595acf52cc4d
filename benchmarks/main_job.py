"""`python train.py` against the script that a user would write, as whole processes on the same folds.

    python benchmarks/main_job.py [--seeds 3]

Each run starts in an empty folder, so both sides pay for creating MLflow's store.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import timed

HERE = Path(__file__).resolve().parent


def side_by_side(model, seed):
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        our_run = timed(HERE.parent / "train.py", f"model={model}", f"seed={seed}", "output_dir=run", cwd=ours)
        our_auc = json.loads(Path(ours, "run/metrics.json").read_text())["metrics"]["auc"]["value"]
        np.savetxt(Path(theirs, "folds.txt"), pd.read_csv(Path(ours, "run/predictions.csv"))["fold"])
        their_run = timed(HERE / "plain_script.py", f"+model={model}", "+folds=folds.txt", cwd=theirs)
    return our_run.seconds, their_run.seconds, our_auc, float(their_run.output.split()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(parser.parse_args().seeds)
    print("| Model | foldbook, s | Script, s | Ratio | foldbook AUC | Script AUC |\n|---|---|---|---|---|---|")
    for model in ("catboost", "lightgbm"):
        ours, theirs, our_auc, their_auc = np.mean([side_by_side(model, seed) for seed in seeds], axis=0)
        print(f"| {model} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} | {our_auc:.4f} | {their_auc:.4f} |")


if __name__ == "__main__":
    main()
