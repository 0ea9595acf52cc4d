"""Suggestions for simulated experiments: several objectives, bounds and ranges."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import foldbook
from foldbook.cli.dispatch import run_command
from foldbook.core.errors import FoldbookWarning
from foldbook.screening.bounds import Bound


def conditions(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "heat": rng.integers(20, 101, rows),
            "acid": rng.random(rows).round(2),
            "solvent": rng.choice(["water", "ethanol", "1,4-dioxane"], rows),
        }
    )


def measure(rows):
    """Heat trades purity for yield. The best acid is 0.6 and the best solvent ethanol, whatever the heat."""
    loss = 60 * (rows["acid"] - 0.6) ** 2 + 12 * (rows["solvent"] != "ethanol")
    return rows.assign(**{"yield": rows["heat"] - loss, "purity": 100 - (rows["heat"] / 25) ** 2 - loss / 6})


KNOWN = measure(conditions(28, 0))
POOL = conditions(400, 1).assign(price=np.random.default_rng(2).uniform(1, 9, 400).round(2))
BOTH = {"maximize": ["yield", "purity"]}


def trained(frame, target, model="gp", **keywords):
    return foldbook.train(data=frame, target=target, model=model, cv=2, jobs=1, **{"track": False} | keywords)


@pytest.fixture(scope="module")
def run():
    return trained(KNOWN, ["yield", "purity"])


pytestmark = pytest.mark.filterwarnings("ignore::foldbook.core.errors.UnfamiliarRowsWarning")


@pytest.mark.parametrize("source", [{"pool": POOL}, {"ranges": {"heat": (20, 100), "acid": (0, 1)}}])
def test_a_batch_lies_along_the_trade_off(run, source, tmp_path):
    batch = foldbook.suggest(run, **source, **BOTH, count=6, page=tmp_path / "next.html")
    assert (batch["solvent"] == "ethanol").mean() > 0.8 and (batch["acid"] - 0.6).abs().median() < 0.2
    assert np.ptp(batch["heat"]) > 40 and batch["heat"].dtype.kind == "i"
    assert "Trade-off: yield and purity" in (tmp_path / "next.html").read_text()


def test_two_runs_give_what_one_run_of_both_targets_gives(run):
    apart = [trained(KNOWN.drop(columns=other), name) for name, other in (("yield", "purity"), ("purity", "yield"))]
    together, *others = (foldbook.suggest(each, POOL, **BOTH, count=4) for each in (run, apart))
    assert others[0].index.equals(together.index)
    assert foldbook.suggest(apart, POOL[::-1], **BOTH, count=4).index.equals(together.index)
    with pytest.raises(foldbook.UserError, match="1:yield or 2:yield"):
        foldbook.suggest([run, apart[0]], POOL, **BOTH)
    with pytest.raises(foldbook.UserError, match="run 2"):
        foldbook.suggest(apart, POOL, maximize="yield")


def test_bounds_on_a_target_and_on_columns(run):
    bounds = {"purity": (93, None), "price": (None, 6), "solvent": ["ethanol", "1,4-dioxane"]}
    table = foldbook.suggest(run, POOL, maximize="yield", bounds=bounds, count=3, everything=True)
    batch, outside = table.head(3), (table["price"] > 6) | (table["solvent"] == "water")
    assert (batch["purity_prediction"] >= 93).all() and (batch["chance"] >= 0.5).all()
    assert 55 <= batch["heat"].iloc[0] <= 67  # The purest conditions reach 93 at 66.
    assert table["reason"][outside].notna().all() and "outside the bounds" not in {*table["reason"][~outside]}


def test_a_sure_model_does_not_repeat_one_experiment():
    sure = trained(measure(conditions(80, 3)), ["yield", "purity"])
    ranges = {"heat": (20.0, 100.0), "acid": (0, 1), "solvent": "ethanol"}
    batch = foldbook.suggest(sure, ranges=ranges, maximize="yield", bounds="purity>=93", count=5)
    assert pdist(batch[["heat", "acid"]] / [80, 1], "chebyshev").min() >= 0.05
    assert (batch["purity_prediction"] >= 93).all() and batch["yield_prediction"].iloc[0] > 64


def test_the_page_gives_each_targets_score_and_says_what_to_doubt(run, tmp_path):
    def page(run, *pool, **options):
        foldbook.suggest(run, *pool, count=2, page=tmp_path / "next.html", **options)
        return (tmp_path / "next.html").read_text()

    far = page(run, ranges={"heat": (300, 400)}, **BOTH)
    assert "must extrapolate" in far and "R² of yield" in far and "R² of purity" in far
    assert "Little gain" not in page(run, POOL, maximize="yield")
    assert "Little gain" in page(run, POOL[POOL["heat"] < 40], maximize="yield")
    noise = trained(conditions(28, 0).assign(y=np.random.default_rng(5).normal(size=28)), "y")
    assert "beat its baseline" in page(noise, POOL) and "beat its baseline" not in far


def test_a_bound_that_nothing_meets_is_said_to_be_missed(run):
    with pytest.warns(FoldbookWarning, match="2 of the 2"):
        batch = foldbook.suggest(run, POOL, maximize="yield", bounds="purity>103", count=2)
    assert (batch["heat"] < 45).all() and (batch["chance"] < 0.5).all()


def test_a_column_is_an_objective_and_the_cheaper_offer_stays(run):
    offers = pd.concat([POOL.assign(price=POOL["price"] + 1), POOL], ignore_index=True)
    batch = foldbook.suggest(run, offers, maximize="yield", minimize="price", count=3)
    assert (batch.index >= len(POOL)).all() and batch["price"].mean() < 3 and batch["heat"].mean() > 75


def test_ranges_keep_their_steps_and_skip_the_measured(run):
    first = KNOWN.iloc[0]
    ranges = {"heat": f"{first['heat']}..{first['heat'] + 10}:5", "acid": first["acid"], "solvent": [first["solvent"]]}
    batch = foldbook.suggest(run, ranges=ranges, maximize="yield")
    assert sorted(batch["heat"] - first["heat"]) == [5, 10] and "row" not in batch


def test_an_untested_category_is_named_and_may_be_suggested(run):
    with pytest.warns(FoldbookWarning, match="knows nothing of 'solvent=oil'"):
        batch = foldbook.suggest(run, ranges={"solvent": "oil", "heat": 50, "acid": 0.5}, maximize="yield")
    assert batch["solvent"].tolist() == ["oil"]


def test_a_model_without_error_bars_gives_a_varied_batch_within_ranges():
    linear = trained(KNOWN.drop(columns="purity").head(10), "yield", model="linear")
    batch = foldbook.suggest(linear, ranges={"heat": (20.0, 80.5)}, bounds="solvent!=water", count=4)
    assert batch["heat"].between(60, 80.5).all() and np.ptp(batch["acid"]) > 0.3 and "water" not in {*batch["solvent"]}


@pytest.mark.parametrize(
    ("text", "met"),
    [("x>=2", [2, 3]), ("x > 2", [3]), ("x<2e0", [1]), ("x=-1..2", [1, 2]), ("x=1,3", [1, 3]), ("x!=1", [2, 3])],
)
def test_the_forms_of_a_bound(text, met):
    column = pd.Series([1, 2, 3, np.nan])
    assert column[Bound.parse(text).holds(column)].tolist() == met


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": "purity"}, "in quotes"),
        ({"bounds": "purity>=9,5"}, "one number"),
        ({"bounds": "purty>=9"}, "Did you mean 'purity'"),
        ({"bounds": "solvent!=Water"}, "Did you mean 'water'"),
        ({"bounds": ["purity>=9", "purity<=8"]}, "no values"),
        ({"bounds": "price<0"}, "left to suggest.*outside the bounds"),
        ({"minimize": "yield"}, "named twice"),
        ({"minimize": True}, "--minimize NAME"),
        ({"minimize": "purity", "acquisition": "ucb"}, "ei or pi"),
        ({"ranges": {}}, "either a pool"),
        ({"pool": None, "ranges": {"heat": (9, 1)}}, "lower first"),
        ({"pool": None, "ranges": {"heat": "1..9:0"}}, "step"),
        ({"pool": None, "ranges": {"hot": (1, 9)}}, "no column 'hot'"),
    ],
)
def test_mistakes_are_named(run, options, message):
    with pytest.raises(foldbook.UserError, match=message):
        foldbook.suggest(run, **{"pool": POOL, "maximize": "yield"} | options)


@pytest.mark.slow
def test_the_command_prints_the_conditions(workdir, capsys):
    trained(KNOWN.drop(columns="purity").head(12), "yield", model=None, track=True, output_dir="run")
    POOL.to_csv("pool.csv", index=False)
    run_command(shlex.split("""suggest run --range heat=30..90:5 --range 'solvent=water,"1,4-dioxane"' -n 3"""))
    batch, printed = pd.read_csv("suggestions.csv"), capsys.readouterr().out
    assert (batch["heat"] % 5 == 0).all() and (batch["heat"] > 60).all() and "ethanol" not in {*batch["solvent"]}
    assert all(f"{row.heat} {row.acid:g} {row.solvent}" in " ".join(printed.split()) for row in batch.itertuples())
    for words in ("run pool.csv --minimize", "run --minimize pool.csv", "--minimize run pool.csv"):
        run_command(["suggest", *words.split(), "-n", "3"])
        assert (pd.read_csv("pool_suggestions.csv")["heat"] < 45).all()


def test_a_batch_tries_each_untested_category_before_it_repeats_one():
    run = trained(KNOWN.drop(columns="purity"), "yield")
    ranges = {"heat": (20, 100), "acid": (0, 1), "solvent": ["water", "oil", "brine"]}
    with pytest.warns(FoldbookWarning, match="knows nothing"):
        assert {*foldbook.suggest(run, ranges=ranges, count=2)["solvent"]} == {"oil", "brine"}


def test_conditions_that_order_the_rows_or_are_percentages(tmp_path):
    loads = np.random.default_rng(0).permutation(12) + 2
    known = pd.DataFrame({"time": np.arange(1, 13) * 5, "load": [f"{each}%" for each in loads]})
    known.assign(y=known["time"] + loads / 2).to_csv(tmp_path / "known.csv", index=False)
    run = foldbook.train(data=tmp_path / "known.csv", target="y", model="gp", jobs=1, track=False)
    best = foldbook.suggest(run, ranges={"load": (0.2, 0.9)}, count=1).iloc[0]
    assert 50 <= best["time"] <= 60 and 0.2 <= float(best["load"].removesuffix("%")) <= 0.9
