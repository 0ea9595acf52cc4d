"""Regenerate results.md and the figures of the births study."""

from pathlib import Path

import pandas as pd
from writeup import BLUE, GREY, ORANGE, drawing, evaluate, markdown_sections, markdown_table, score_table

import foldbook
from foldbook.data.series.day_effect import day_effect
from foldbook.data.series.periods import resample, rolling_mean

HERE = Path(__file__).parent
PRESET = "experiment=births"
VARIANTS = {
    "The general default for series": ["features=series", "features.target.half_life=null"],
    "No trend": ["features.target=null"],
    "Half-life of the trend fitted in each fold": ["features.target.half_life=null"],
    "The mean, without SMAPE's adjustment": ["postprocess.minimise=false"],
}


def draw_history(births: pd.DataFrame) -> None:
    with drawing(HERE / "history.png", "US births", "", "Births a day", size=(9, 3)) as axes:
        axes.plot(resample(births, "month"), color=GREY, linewidth=1, label="Mean of each month")
        axes.plot(rolling_mean(births, days=365, centred=True), color=BLUE, label="Mean of the year around")
        axes.axvline(pd.Timestamp("2000"), color=ORANGE, linewidth=0.8, label="CDC before, SSA after")


def draw_effect(effect: pd.DataFrame) -> None:
    title = "Births on the 13th against the 6th and 20th"
    with drawing(HERE / "thirteenth.png", title, "Percent, with 95% interval", size=(5, 2.8)) as axes:
        axes.hlines(effect.index, effect["percent_low"], effect["percent_high"], color=BLUE)
        axes.plot(effect["percent"], effect.index, "o", color=BLUE)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.invert_yaxis()


def effect_table(effect: pd.DataFrame) -> str:
    table = effect[["days"]].rename_axis("The 13th on a").rename(columns={"days": "Days"})
    for name, heading in {"difference": "Births", "percent": "Percent", "excess": "Less other weekdays"}.items():
        estimates = effect[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        table[heading] = ["{:.1f} ({:.1f} to {:.1f})".format(*estimate) for estimate in estimates]
    return markdown_table(table.reset_index())


def main() -> None:
    data = foldbook.load_dataset(PRESET)
    births = data.frame.set_index("date")[["births"]]
    effect = day_effect(births["births"], day=13)
    draw_history(births)
    draw_effect(effect)
    run = foldbook.train(PRESET, track=False)
    main_runs = {PRESET: run.evaluation, "The same weekday a year earlier": run.baseline}
    variants = {name: evaluate(PRESET, *settings) for name, settings in VARIANTS.items()}
    by_year = pd.DataFrame({"Year": births.index.year.unique()[-5:]})
    for name, evaluation in main_runs.items():
        by_year[name] = [year.value("smape") for year in evaluation.by("fold").values()]
    in_1994 = resample(births, "year", how="sum").loc["1994-01-01", "births"]
    sections = {
        "The sources": " ".join([f"1994 had {in_1994:,.0f} births.", *(each.message for each in data.findings)]),
        "The 13th against the mean of the 6th and 20th": effect_table(effect),
        "Forecasts of 2010 to 2014": score_table(main_runs | variants, ["smape", "mae"]),
        "SMAPE by year": markdown_table(by_year),
    }
    (HERE / "results.md").write_text(markdown_sections(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
