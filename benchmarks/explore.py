"""`foldbook explore` on simulated tables, as a whole process. Run: python benchmarks/explore.py

The peer is a pandas script that computes a part of the same figures, and draws no plot.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import timed

from foldbook.data.writing import write_table

SHAPES = ((500, 30), (2_500, 1_200), (1_000_000, 15))
FOLDBOOK = ["-m", "foldbook", "explore"]
PEER = """
import sys
import pandas as pd
from scipy import stats
table = pd.read_csv(sys.argv[1], parse_dates=["day"])
table.describe(include="all"), table.nunique(), table.isna().value_counts(), table.duplicated().sum()
table.groupby(["site", table["day"].dt.month])["y"].agg(["mean", "sem"])
for test in (stats.pearsonr, stats.spearmanr):
    pairs = (table[[name, "y"]].dropna() for name in table.filter(like="x"))
    stats.false_discovery_control([test(*pair.to_numpy().T).pvalue for pair in pairs])
"""


def simulated(rows: int, columns: int) -> pd.DataFrame:
    generator = np.random.default_rng(0)
    numbers = generator.lognormal(3, 1, (rows, columns - 4)).round(3)
    others = {
        "patient_id": np.arange(rows) // 10,
        "site": generator.choice(["Oslo", "Lima", "Kyoto"], rows),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(generator.integers(0, 1500, rows), unit="D"),
        "y": (np.log(numbers[:, 0]) + generator.normal(size=rows)).round(3),
    }
    numbers[generator.random(numbers.shape) < 0.02] = np.nan
    return pd.concat([pd.DataFrame(others), pd.DataFrame(numbers).add_prefix("x")], axis=1)


def main() -> None:
    print("| Rows × columns | explore | with --against | pandas script, no plots | Page |")
    print("|---|" + "---:|" * 4)
    with tempfile.TemporaryDirectory() as folder:
        table, page = str(Path(folder, "table.csv")), Path(folder, "page.html")
        explore = [*FOLDBOOK, table, "--target", "y", "-o", str(page), "--force"]
        for rows, columns in SHAPES:
            write_table(simulated(rows, columns), table)
            commands = (explore, [*explore, "--against", table], ["-c", PEER, table])
            times = " | ".join(f"{timed(*command, cwd=folder).seconds:.1f} s" for command in commands)
            print(f"| {rows:,} × {columns:,} | {times} | {page.stat().st_size / 1e6:.1f} MB |")


if __name__ == "__main__":
    main()
