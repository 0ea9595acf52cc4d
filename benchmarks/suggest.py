"""`foldbook suggest` on a simulated library, with an empty cache and again. Run: python benchmarks/suggest.py"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from molecules import simulated_library

from foldbook.data.molecules.sets import chembl_series


def measure(*arguments: str, folder: str) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak gigabytes of the command and its workers together."""
    environment = os.environ | {"FOLDBOOK_CACHE": folder, "MLFLOW_TRACKING_URI": f"sqlite:///{folder}/mlflow.db"}
    start, peak, cpu = time.perf_counter(), 0, {}
    with psutil.Popen(
        [sys.executable, "-m", "foldbook", *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.1)
        if process.returncode:
            sys.exit(f"foldbook {arguments[0]} failed.")
    return time.perf_counter() - start, sum(cpu.values()), peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pool", type=int, default=50_000, help="molecules, up to 100,000 (%(default)s)")
    size = parser.parse_args().pool
    print(
        f"| suggest on {size:,} simulated molecules | Time | Speed-up | CPU | Peak memory |\n|---|---:|---:|---:|---:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"smiles": simulated_library()[:size]}).to_csv(Path(folder, "pool.csv"), index=False)
        for rows in (50, 500):
            chembl_series().sample(rows, random_state=0).to_csv(Path(folder, f"{rows}.csv"), index=False)
            data = ["dataset=table", f"dataset.path={rows}.csv", "dataset.target=activity", "dataset.drop=compound_id"]
            measure("train", *data, "model=gp", f"output_dir=run{rows}", folder=folder)
        first = None
        for label, run in (("First time, 50 measured", "run50"), ("Second time", "run50"), ("500 measured", "run500")):
            taken, cpu, peak = measure("suggest", run, "pool.csv", folder=folder)
            first = first or taken
            print(f"| {label} | {taken:.1f} s | {first / taken:.1f}× | {cpu:.1f} s | {peak:.2f} GB |", flush=True)


if __name__ == "__main__":
    main()
