"""Coverage of 95% prediction intervals near and far from 250 training molecules.

Run: python benchmarks/molecule_intervals.py
"""

import pandas as pd

import foldbook

SETS, MODELS, TRAINING, MOST_NEW = ("logs", "esol", "freesolv", "aqsoldb"), ("gp", "linear", "lightgbm"), 250, 1000
BANDS = {"farthest tenth": 0.1, "far": 0.4, "middle": 0.7, "near": 1}


def scored(rows: pd.DataFrame, model: str) -> pd.DataFrame:
    run = foldbook.train(data=rows[:TRAINING], target="y", model=model, track=False, jobs=1)
    new = rows[TRAINING : TRAINING + MOST_NEW]
    found = run.predictor.predict(new)
    widths = found["high"] - found["low"]
    band = pd.cut(found["similarity"].rank(pct=True), [0, *BANDS.values()], labels=list(BANDS))
    covered = new["y"].between(found["low"], found["high"])
    return pd.DataFrame({"model": model, "band": band, "coverage": covered, "width": widths / widths.median()})


def main() -> None:
    parts = []
    for name in SETS:
        data = foldbook.load_dataset(f"dataset={name}")
        rows = data.frame[[*data.roles.features, *data.task.targets]].set_axis(["smiles", "y"], axis=1)
        parts += [scored(rows.sample(frac=1, random_state=2027), model) for model in MODELS]
    print(pd.concat(parts).groupby(["model", "band"]).mean().round(3))


if __name__ == "__main__":
    main()
