"""Time foldbook.roc beside R's pROC on the same simulated scores. Needs Rscript with pROC.

python benchmarks/roc.py          # pROC's long cases run fewer replicates, and are scaled up
python benchmarks/roc.py --full   # all 2000 replicates on both sides; about 6 minutes
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measuring import fastest
from numpy.typing import NDArray

from foldbook.roc import roc, roc_test

Floats = NDArray[np.float64]
REPLICATES = 2000


def curve_and_delong(response: Floats, first: Floats, _: Floats) -> float:
    curve = roc(response, first)
    # pROC always computes these, so they count here too.
    assert len(curve.thresholds) == len(curve.sensitivities) == len(curve.specificities)
    return curve.ci_auc(method="delong").low


# Each starts from raw scores, and returns a number to set beside pROC's.
WORK: dict[str, tuple[str, Callable[[Floats, Floats, Floats], float]]] = {
    "auc": ("Bootstrap interval of the AUC", lambda y, x, _: roc(y, x).ci_auc(method="bootstrap").low),
    "partial": ("Bootstrap interval of a partial AUC", lambda y, x, _: roc(y, x).ci_auc(partial=(1, 0.8)).low),
    "sensitivities": ("Bootstrap intervals of 11 sensitivities", lambda y, x, _: roc(y, x).ci_se().low[8]),
    "venkatraman": (
        "Paired Venkatraman test",
        lambda y, x, z: roc_test(roc(y, x), roc(y, z), method="venkatraman").statistic,
    ),
    "delong": ("Curve and DeLong interval", curve_and_delong),
}
# Work, rows, and pROC's replicates in the short run.
CASES = [
    *((work, *size) for work in list(WORK)[:3] for size in ((113, 2000), (10_000, 2000), (100_000, 200))),
    ("venkatraman", 1000, 2000),
    ("delong", 1_000_000, 2000),
]


def simulate(rows: int) -> Floats:
    """A response with 36% cases, and two scores without ties: the slowest kind for foldbook."""
    rng = np.random.default_rng(rows)
    response = rng.random(rows) < 0.36
    return np.array([response, *(rng.normal(size=(2, rows)) + response)])


def time_proc(work: str, data: Floats, replicates: int, repeats: int) -> tuple[float, float, str]:
    with tempfile.TemporaryDirectory() as folder:
        data.tofile(path := Path(folder) / "scores")
        command = ["Rscript", Path(__file__).with_suffix(".R"), work, path, replicates, repeats]
        printed = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds, result, version = printed.split()
    return float(seconds) * REPLICATES / replicates, float(result), version


def peak_megabytes(replicates: int) -> float:
    response, score, _ = simulate(1_000_000)
    tracemalloc.start()
    roc(response, score).ci_auc(method="bootstrap", n_boot=replicates)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def import_seconds() -> float:
    script = "import time; t = time.perf_counter(); import foldbook.roc; print(time.perf_counter() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--full", action="store_true", help="run every pROC case at 2000 replicates")
    full = parser.parse_args().full
    if not shutil.which("Rscript"):
        sys.exit("This needs R with pROC, such as Debian's r-cran-proc.")
    print("| Work | Rows | pROC, CPU s | foldbook, CPU s | Times faster | pROC's result | foldbook's |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for work, rows, fewer in CASES:
        data, replicates = simulate(rows), REPLICATES if full else fewer
        repeats = 3 if rows == 113 or work == "delong" else 1
        theirs, their_result, version = time_proc(work, data, replicates, repeats)
        ours, our_result = fastest(partial(WORK[work][1], *data), runs=repeats, clock=time.process_time)
        print(
            f"| {WORK[work][0]} | {rows:,} | {theirs:.3g}{'*' * (replicates < REPLICATES)} | {ours:.3g} "
            f"| {theirs / ours:.0f} | {their_result:.5g} | {our_result:.5g} |",
            flush=True,
        )
    print(f"\npROC {version}; simulated scores; {REPLICATES} replicates; best of 3 where pROC takes about a second.")
    print("The result is the interval's lower end, or Venkatraman's E.")
    if not full:
        print("\\* Timed at a tenth of the replicates and multiplied by 10; `--full` runs them all.")
    peaks = " and ".join(f"{peak_megabytes(count):.0f} MB for {count} replicates" for count in (20, REPLICATES))
    print(f"\nPeak memory allocated by a bootstrap of 1,000,000 rows: {peaks}.")
    print(f"`import foldbook.roc` takes {import_seconds():.2f} s, NumPy included.")


if __name__ == "__main__":
    main()
