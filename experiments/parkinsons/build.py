"""Regenerate results.md and the figures of the Parkinson's study."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from writeup import (
    COLORS,
    GREY,
    drawing,
    evaluate,
    markdown_sections,
    markdown_table,
    number,
    score_table,
    span,
    with_interval,
)

import foldbook

HERE = Path(__file__).parent
METRIC = "smape_plus1"
# The presets were chosen with seeds 0 to 4, so the results use others.
SEEDS = range(200, 205)
FIRST = f"seed={SEEDS[0]}"
MAIN, HISTORY, VOICE = (f"experiment=parkinsons{ending}" for ending in ("", "_history", "_telemonitoring"))
VOICE_COLUMNS = "Jitter*,Shimmer*,NHR,HNR,RPDE,DFA,PPE"
SCHEDULE = f"{MAIN} features=parkinsons_schedule"
PRESETS = [MAIN, f"{MAIN} model=catboost", HISTORY, f"{HISTORY} model=catboost"]
VARIANTS = [
    f"{MAIN} model=dummy",
    f"{SCHEDULE} postprocess.minimise=false",
    f"{SCHEDULE} features.derive.schedule=null features.derive.sampling=null",
    SCHEDULE,
    f"{MAIN} features=parkinsons_panel",
    f"{MAIN} features=parkinsons_medication",
]
NOTEBOOK = {
    "1": ("Visit month and horizon", "95.76"),
    "2": ("UPDRS 4 set to 0", "69.52"),
    "3": ("Step 2 and supplemental rows", ""),
    "4": ("Step 2 and medication state", "67.62"),
    "5": ("Step 2 and proteins, folds by patient", ""),
    "adversarial": ("Clinical against supplemental rows (AUC)", "0.939"),
}


def notebook_table() -> pd.DataFrame:
    rows = []
    for step, (what, published) in NOTEBOOK.items():
        value = evaluate(f"experiment=parkinsons_notebook_{step}").value("auc" if step == "adversarial" else "smape")
        rows.append([f"`parkinsons_notebook_{step}`", what, published, value])
    return pd.DataFrame(rows, columns=["Preset", "Step", "Published", "Here"])


def seeds_table(runs: dict[str, list[Any]]) -> pd.DataFrame:
    rows = []
    for settings, evaluations in runs.items():
        values = [evaluation.value(METRIC) for evaluation in evaluations]
        first = with_interval(evaluations[0].score(METRIC))
        rows.append([f"`{settings}`", np.mean(values), span(min(values), max(values)), first])
    return pd.DataFrame(rows, columns=["Settings", "Mean", "Range", "First seed (95% interval)"])


def parts_table(runs: dict[str, list[Any]]) -> pd.DataFrame:
    """The mean over seeds for each target and each horizon."""
    rows = {}
    for settings in (MAIN, HISTORY):
        parts = [each.by("target") | each.by("horizon") for each in runs[settings]]
        rows[f"`{settings}`"] = {key: np.mean([each[key].value(METRIC) for each in parts]) for key in parts[0]}
    table = pd.DataFrame(rows).T.rename(columns=lambda key: key if isinstance(key, str) else f"+{key} months")
    return table.reset_index(names="Settings")


def with_months(evaluation: Any, visits: pd.DataFrame) -> pd.DataFrame:
    table = evaluation.table
    return table.assign(month=visits["visit_month"].to_numpy()[table["row"]] + table["horizon"])


def trend_table(runs: dict[str, list[Any]], visits: pd.DataFrame) -> pd.DataFrame:
    """Points a year, from a straight line through the rows by the month predicted."""
    rows = {}
    for label, settings, column in [
        ("Scores", MAIN, "truth"),
        *((f"`{each}`", each, "prediction") for each in PRESETS),
    ]:
        by_target = with_months(runs[settings][0], visits).groupby("target")
        rows[label] = {name: number(12 * np.polyfit(own["month"], own[column], 1)[0]) for name, own in by_target}
    return pd.DataFrame(rows).T.reset_index(names="Points a year")


def draw_trend(runs: dict[str, list[Any]], visits: pd.DataFrame) -> None:
    tables = [
        with_months(runs[settings][0], visits).query("month % 12 == 0 and month <= 84") for settings in (MAIN, HISTORY)
    ]
    lines = [("scores", tables[0], "truth", "-"), ("forecast", tables[0], "prediction", "--")]
    title = "Scores and out-of-fold forecasts at the yearly visits"
    with drawing(HERE / "trend.png", title, "Month predicted", "Median UPDRS", size=(7.5, 3.8)) as axes:
        for label, table, column, style in [*lines, ("with history", tables[1], "prediction", ":")]:
            medians = table.pivot_table(index="month", columns="target", values=column, aggfunc="median")
            for color, target in zip(COLORS, medians, strict=False):
                axes.plot(medians[target], style, color=color, label=f"{target}, {label}")
        axes.set_xticks(range(0, 85, 12))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)


def draw_blocks(tests: pd.DataFrame) -> None:
    title = "Each block against its shuffles"
    with drawing(HERE / "blocks.png", title, "SMAPE+1 (lower is better)", size=(7.5, 2.8)) as axes:
        shuffled = tests["shuffled"].explode()
        axes.plot(shuffled, shuffled.index, "o", color=GREY, alpha=0.5, label="Shuffled")
        axes.plot(tests["without"], tests.index, "|", color=COLORS[1], ms=11, mew=2, label="Without the block")
        axes.plot(tests["with"], tests.index, "D", color=COLORS[0], label="With the block")
        axes.invert_yaxis()
        axes.margins(y=0.2)


def block_table(tests: pd.DataFrame, metric: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Block": name,
            "Columns": test["columns"],
            f"{metric} with": test["with"],
            "Without": test["without"],
            "Change (95% interval)": f"{number(test['change'])} ({span(test['change_low'], test['change_high'])})",
            "Shuffled (range)": f"{number(np.mean(each := test['shuffled']))} ({span(min(each), max(each))})",
            "p": test["p_value"],
            "Verdict": test["verdict"],
        }
        for name, test in tests.iterrows()
    )


def main() -> None:
    visits = foldbook.load_dataset(MAIN).source
    runs = {each: [evaluate(*each.split(), f"seed={seed}") for seed in SEEDS] for each in [*PRESETS, *VARIANTS]}
    panel = foldbook.blocks(MAIN, FIRST, features="parkinsons_panel", block="proteins").set_axis(["Shi's panel"])
    blocks = pd.concat([foldbook.blocks(MAIN, FIRST, block=["schedule,sampling", "proteins"]), panel])
    draw_trend(runs, visits)
    draw_blocks(blocks)
    voice = {
        f"`{each}`": evaluate(*each.split()) for each in (f"{VOICE} model=dummy", VOICE, f"{VOICE} features=history")
    }
    voice_block = block_table(foldbook.blocks(VOICE, block=VOICE_COLUMNS).set_axis(["voice"]), "MAE")
    sections = {
        "The notebook's protocol: plain SMAPE": markdown_table(notebook_table()),
        "SMAPE+1, five folds by patient, seeds 200 to 204": markdown_table(seeds_table(runs)),
        "SMAPE+1 by target and horizon, mean of the seeds": markdown_table(parts_table(runs)),
        "Forecasts against time, first seed": markdown_table(trend_table(runs, visits)),
        "Block tests, first seed, 19 shuffles": markdown_table(block_table(blocks, "SMAPE+1")),
        "Telemonitoring": score_table(voice, ["mae", "r2"]) + "\n\n" + markdown_table(voice_block),
    }
    (HERE / "results.md").write_text(markdown_sections(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
