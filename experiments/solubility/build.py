"""Regenerate results.md and the figures of the solubility study."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from writeup import evaluate, markdown_sections, markdown_table, score_table

import foldbook

HERE = Path(__file__).parent
PRESETS = {"Published": "experiment=solubility_published", "Default GP": "experiment=solubility"}
FIELD = {"ESOL": "esol", "FreeSolv": "freesolv", "Photoswitch": "photoswitch"}
USUAL_SEEDS, FRESH_SEEDS = range(20), range(1000, 1020)


def over_seeds(seeds: Iterable[int], *settings: str, data: Any = None) -> list[Any]:
    return [evaluate(*settings, data=data, seed=seed, jobs=1) for seed in seeds]


def means(runs: dict[str, list[Any]], metrics: list[str]) -> str:
    """Each metric's mean ± its standard deviation over the splits."""
    table = pd.DataFrame({"Run": list(runs)})
    known = next(iter(runs.values()))[0].task.metrics
    for metric in metrics:
        values = ([each.value(metric) for each in evaluations] for evaluations in runs.values())
        table[known[metric].label] = [f"{np.mean(each):.3f} ± {np.std(each, ddof=1):.3f}" for each in values]
    return markdown_table(table)


def main() -> None:
    runs = {name: foldbook.train(preset, track=False) for name, preset in PRESETS.items()}
    same_split = {name: run.evaluation for name, run in runs.items()}
    for stem, run in zip(("published", "default"), runs.values(), strict=True):
        run.plots()["Predictions by uncertainty"].save_png(HERE / f"{stem}.png", dpi=100)
    fifty = foldbook.load_dataset(PRESETS["Published"]).take(runs["Published"].splits[0][0])
    five_folds = {
        name: over_seeds(USUAL_SEEDS, preset, "cv=kfold", "cv.train_size=null", data=fifty)
        for name, preset in PRESETS.items()
    }
    fresh = {name: over_seeds(FRESH_SEEDS, preset) for name, preset in PRESETS.items()}
    split = ("model=gp", "cv=holdout", "cv.protocol=sklearn")
    field = {name: over_seeds(FRESH_SEEDS, f"dataset={dataset}", *split) for name, dataset in FIELD.items()}
    large = {"AqSolDB": evaluate("dataset=aqsoldb", "model=gp", "cv=holdout")}
    sections = {
        "The published split": score_table(same_split, ["r2", "rmse", "mae", "coverage"]),
        "Five folds of the 50, in 20 shuffles": means(five_folds, ["r2", "rmse", "mae"]),
        "20 fresh splits into 50 and 1,240": means(fresh, ["r2", "rmse", "coverage"]),
        "Other sets, 20 fresh splits of 80% and 20%": means(field, ["rmse", "coverage"]),
        "9,980 compounds, one split of 80% and 20%": score_table(large, ["r2", "rmse", "coverage"]),
    }
    (HERE / "results.md").write_text(markdown_sections(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
