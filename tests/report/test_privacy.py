"""Names are planted in a simulated table, and every output is searched for them."""

import base64
import html
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldbook.core.errors import UserError
from foldbook.data.building import build_dataset
from foldbook.data.cohort.building import build_cohort
from foldbook.exploration import explore
from foldbook.exploration.view import Question
from foldbook.exploration.viewing import view_table
from foldbook.report.explore import exploration_page
from foldbook.report.explore.summary import show_summary
from foldbook.report.run_page import run_page
from foldbook.report.run_summary import show_result

PLANTED = re.compile(r"zq[a-z]{4}|ZQ[A-Z]{4}")


def people(count=30, visits=6):
    rng = np.random.default_rng(0)
    who = np.repeat(range(count), visits)

    def names(size):
        return np.array(["zq" + "".join(letters) for letters in rng.choice(list("bcdfghklmnprstvw"), (size, 4))])

    x, own = rng.normal(size=len(who)), rng.normal(size=count)[who]
    filler = [" ".join(words) for words in rng.choice(["calm", "tired", "pale", "alert", "weak"], (len(who), 6))]
    return pd.DataFrame(
        {
            "who": names(count)[who],
            "sample_id": names(len(who)),
            "kin": np.where(who % 2, names(count)[who], "nobody"),
            "job": np.where(who < 3, names(count)[who], np.where(who % 3, "nurse", "driver")),
            "note": pd.Series(names(count)[who]) + " was " + filler,
            "x": x,
            "y": x + 3 * own,
        }
    ).assign(kin=lambda rows: rows["kin"].where(rows.index != 7, rows["kin"][6].upper()))


def found_in(*texts):
    """Plots and downloads are in base 64."""
    plain = (
        re.sub(
            r'(?<=base64,)[^"]+', lambda part: base64.b64decode(html.unescape(part[0])).decode(errors="replace"), each
        )
        for each in texts
    )
    return {name for text in plain for name in PLANTED.findall(text)}


def page_text(page, folder):
    page.write(folder / "page.html")
    return (folder / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("settings", "drop"),
    [
        ([], []),
        (["features=word_counts"], []),
        (["model=ols"], ["note"]),
        (["model=forest", "model.n_estimators=5"], []),
    ],
)
def test_a_run_names_nobody(result_of, settings, drop, tmp_path, capsys):
    result = result_of(people(), *settings, "report.by=[who,job,sample_id]", group="who", drop=drop)
    show_result(result)
    tables = [each.to_csv() for each in (result.coefficients, result.importance) if each is not None]
    texts = [capsys.readouterr().out, json.dumps(result.summary(None)), page_text(run_page(result), tmp_path), *tables]
    assert not found_in(*texts)
    assert "labels_alike" in texts[1]
    assert {"nurse", "(as in row 6)"} <= result.per_subgroup["job"].keys()
    if result.coefficients is not None:
        assert {"job = nurse", "job = (as in row 6)"} <= set(result.coefficients["term"])
        assert drop or "tired" in set(result.coefficients["term"])


def test_the_search_finds_a_name_that_is_shared(result_of, tmp_path):
    result = result_of(people().replace("nurse", "zqbbbb"), group="who", drop="note")
    assert found_in(page_text(run_page(result), tmp_path)) == {"zqbbbb"}


def test_an_address_is_withheld_even_without_subjects(result_of):
    table = people()[["x", "y", "who"]].assign(who=lambda rows: rows["who"] + "@example.org")
    assert not found_in(result_of(table, group=None, keep="who").coefficients.to_csv())


def test_repeated_names_are_withheld_even_without_subjects(result_of):
    assert not found_in(result_of(people()[["x", "y", "who"]], group=None, keep="who").coefficients.to_csv())


def test_a_panel_of_people_names_nobody(result_of):
    table = people(4, 60)[["x", "y", "who"]].assign(day=np.tile(pd.date_range("2020-01-01", periods=60), 4))
    data = build_dataset(table, target="y", group=None, keep="who", time="day")
    result = result_of(replace(data, roles=replace(data.roles, series="who")), "cv=forward")
    assert {term for term in result.coefficients["term"] if term.startswith("who")} == {
        f"who = (as in row {row})" for row in (0, 60, 120, 180)
    }


def test_a_few_large_groups_are_shown_on_request(result_of):
    table = people()[["x", "y"]].assign(site=np.repeat(["north", "south", "west"], 60))
    assert list(result_of(table, "report.by=site", "cv.folds=3", group="site").per_subgroup["site"]) == [
        "north",
        "south",
        "west",
    ]


@pytest.mark.parametrize("by", [None, "who", "kin"])
def test_an_exploration_names_nobody(by, tmp_path, capsys):
    table = people().assign(week=np.tile(range(6), 30))
    view = view_table(table, Question(["y"], group="who", by=by))
    found = explore(view, against=table[table["job"].str.startswith("zq") | table.index.isin(range(0, 60, 6))])
    show_summary(found)
    page = page_text(exploration_page(found), tmp_path)
    assert not found_in(page, capsys.readouterr().out)
    assert "nurse" in page


def test_an_explored_panel_names_nobody(tmp_path):
    table = people(4, 60)[["who"]].assign(day=np.tile(pd.date_range("2020-01-01", periods=60), 4))
    found = explore(view_table(table.assign(y=np.random.default_rng(0).normal(size=240).cumsum()), Question(["y"])))
    assert not found_in(page_text(exploration_page(found), tmp_path))


def test_a_side_table_names_nobody():
    visits = people()[["who", "x", "y"]].assign(week=np.tile(range(6), 30))
    side = pd.DataFrame({"who": [*visits["who"].unique(), "zqbbbb"], "age": np.arange(31) * 1.7 % 9})
    options = {"target": "y", "group": "who", "time": "week"}
    (finding,) = build_cohort(visits, {"side": side}, **options).findings
    assert "rows 30" in finding.message and not found_in(finding.message)
    with pytest.raises(UserError, match="look like 'AAAAAA-9', and theirs like 'aaaaaa'"):
        build_cohort(visits, {"side": side.assign(who=side["who"].str.upper() + "-1")}, **options)


@pytest.mark.slow
def test_the_command_and_the_store_name_nobody(foldbook_command, tmp_path):
    people().to_csv(tmp_path / "visits.csv", index=False)
    settings = ("dataset.path=visits.csv", "dataset.target=y", "model=linear", "output_dir=run", "jobs=1")
    done = foldbook_command("train", *settings, "dataset.group=who", cwd=tmp_path)
    with closing(sqlite3.connect(tmp_path / "mlflow.db")) as store:
        stored = "\n".join(store.iterdump())
    files = [
        each for each in (tmp_path / "run").rglob("*") if each.is_file() and each.suffix not in (".pkl", ".parquet")
    ]
    texts = [each.read_text(encoding="utf-8", errors="replace") for each in files if each.name != "predictions.csv"]
    assert not found_in(done.stdout, done.stderr, stored, *texts)
