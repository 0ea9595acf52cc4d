"""Forecasts beside statsmodels' damped Holt-Winters and the statsforecast library.

python benchmarks/series.py monthly [--development]   real monthly and quarterly series, two years ahead
python benchmarks/series.py cities FILE               many series: txhousing, with the columns date, city, sales
python benchmarks/series.py hourly FILE               short hourly series: Bikeshare.csv of the ISLP package
python benchmarks/series.py speed [--peer PYTHON]     PYTHON has statsforecast, which needs an older pandas
"""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from real_series import DEVELOPMENT, HELD_BACK, cases

import foldbook

# Each does the same work: five forward folds with intervals, and a fit to all the rows.
OURS = """
import sys, foldbook
foldbook.train("dataset=series", f"dataset.path={sys.argv[1]}", "dataset.target=value", track=False).summary
"""
PEER = """
import sys, pandas as pd, statsforecast, statsforecast.models
table = pd.read_csv(sys.argv[1], parse_dates=["date"]).rename(columns={"date": "ds", "value": "y"}).assign(unique_id=0)
peer = statsforecast.StatsForecast([getattr(statsforecast.models, sys.argv[2])(season_length=12)], freq="MS")
peer.cross_validation(df=table, h=len(table) // 6, step_size=len(table) // 6, n_windows=5, level=[95])
peer.fit(table)
"""


def trained(past: pd.DataFrame, *settings: str) -> "foldbook.Run":
    with tempfile.TemporaryDirectory() as folder:
        past.to_csv(path := Path(folder) / "past.csv", index=False)
        return foldbook.train("dataset=series", f"dataset.path={path}", "dataset.target=value", *settings, track=False)


def holt_winters(values: pd.Series, period: int, steps: int, seasonal: str) -> np.ndarray:
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    seasonal = seasonal if values.min() > 0 else "add"
    model = ExponentialSmoothing(values.to_numpy(), "add", True, seasonal, seasonal_periods=period)
    with warnings.catch_warnings(action="ignore"):
        return model.fit().forecast(steps)


def report(rows: pd.DataFrame) -> None:
    """Each series counts once, whatever its size."""
    errors = rows[["prediction", "add", "mul"]].sub(rows["value"], axis=0).abs().groupby(rows["name"]).mean()
    for seasonal in ("add", "mul"):
        ratios = errors["prediction"] / errors[seasonal]
        print(
            f"MAE over that of Holt-Winters ({seasonal}), {len(ratios)} series: geometric mean "
            f"{np.exp(np.log(ratios).mean()):.3f}, mean {ratios.mean():.3f}, lower in {(ratios < 1).sum()}"
        )
    inside = rows["value"].between(rows["low"], rows["high"])
    by_year = inside.groupby(rows["year"]).mean().round(3).to_dict()
    print(f"95% intervals hold {inside.mean():.3f} of {len(rows)} values; by year ahead {by_year}")


def monthly(development: bool, settings: list[str]) -> None:
    parts = []
    for name, period, past, future in cases(DEVELOPMENT if development else HELD_BACK):
        found = trained(past, *settings).predictor.predict(future[["date"]])
        peers = {each: holt_winters(past["value"], period, len(future), each) for each in ("add", "mul")}
        parts.append(found.assign(name=name, value=future["value"], year=np.repeat([1, 2], period), **peers))
    report(pd.concat(parts, ignore_index=True))


def cities(path: str, settings: list[str]) -> None:
    table, parts = pd.read_csv(path, parse_dates=["date"]).rename(columns={"sales": "value"}), []
    for months in np.sort(table["date"].unique())[-72:].reshape(3, 24):
        past = table[table["date"] < months[0]]
        predictor = trained(past, *settings).predictor
        for city, own in past.groupby("city"):
            values = own.set_index("date")["value"].asfreq("MS").interpolate().dropna()
            future = table[table["city"] == city].set_index("date").reindex(months).reset_index().assign(city=city)
            if len(values) >= 24:
                peers = {each: holt_winters(values, 12, 24, each) for each in ("add", "mul")}
                found = predictor.predict(future[["date", "city"]])
                parts.append(found.assign(name=city, value=future["value"], year=np.repeat([1, 2], 12), **peers))
    report(pd.concat(parts, ignore_index=True).dropna(subset="value"))


def hourly(path: str, settings: list[str]) -> None:
    bikes = pd.read_csv(path)
    dates = pd.Timestamp("2010-12-31") + pd.to_timedelta(bikes["day"], "D")
    table = pd.DataFrame({"date": dates, "hour": bikes["hr"], "value": bikes["bikers"]})
    for first in (1, 131, 261):
        rows = table[bikes["day"].between(first, first + 104)]
        default, plain = (
            trained(rows, *settings, *more).evaluation.value("mae") for more in ([], ["features=calendar"])
        )
        print(f"105 days from day {first}: MAE {default:.1f}, with features=calendar {plain:.1f}")


def speed(peer: str | None) -> None:
    """Whole processes, with their imports. The series are simulated."""
    rng = np.random.default_rng(0)

    def timed(label: str, python: str, script: str, *arguments: object) -> None:
        started = os.times()
        subprocess.run([python, "-c", script, *map(str, arguments)], check=True, capture_output=True)
        *_, user, system, wall = np.subtract(os.times(), started)
        print(f"{label}: {wall:.1f} s, and {user + system:.1f} s of CPU time", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        path, months = Path(folder) / "series.csv", pd.date_range("2000", periods=180, freq="MS")
        logs = (
            rng.normal(0.005, 0.02, 180).cumsum() + rng.normal(0, 0.1, 12)[months.month - 1] + rng.normal(0, 0.02, 180)
        )
        pd.DataFrame({"date": months, "value": 100 * np.exp(logs)}).to_csv(path, index=False)
        timed("180 months, foldbook", sys.executable, OURS, path)
        for model in ("AutoETS", "AutoARIMA") if peer else ():
            timed(f"180 months, statsforecast's {model}", str(peer), PEER, path, model)
        days, shape = pd.date_range("2021", periods=1000), (1000, 1000)
        logs = rng.normal(3, 1, (1000, 1)) + rng.normal(0, 0.01, shape).cumsum(axis=1) + rng.normal(0, 0.1, shape)
        values = np.exp(logs + rng.normal(0, 0.2, (1000, 7))[:, days.day_of_week]).round(2)
        shops = np.repeat([f"shop {number}" for number in range(1000)], 1000)
        pd.DataFrame({"date": np.tile(days, 1000), "shop": shops, "value": values.ravel()}).to_csv(path, index=False)
        timed("1,000 series of 1,000 days, foldbook", sys.executable, OURS, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["monthly", "cities", "hourly", "speed"])
    parser.add_argument("file", nargs="?")
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--peer")
    parser.add_argument("--set", nargs="*", default=[], help="more settings, such as model=linear")
    given = parser.parse_args()
    if given.part == "monthly":
        monthly(given.development, given.set)
    elif given.part == "speed":
        speed(given.peer)
    else:
        {"cities": cities, "hourly": hourly}[given.part](given.file, given.set)


if __name__ == "__main__":
    main()
