import argparse
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from foldbook.cli import explore as command
from foldbook.core.errors import UserError
from foldbook.exploration.view import Question
from foldbook.report.explore import exploration_page
from foldbook.workflows.explore import explore_config, explore_table

HOSTILE = "<script>alert(1)</script> $x^$ [red]血圧"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def visits():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "patient_id": np.repeat(range(20), 3),
            "seen": pd.date_range("2020-01-01", periods=60, freq="9D"),
            HOSTILE: generator.normal(size=60),
            "arm": ["=1+1", "<b>", None] * 20,
            "dose": ["haemolysed", *generator.lognormal(size=59).round(2)],
        }
    )
    frame.to_csv(path := "表 [1].csv", index=False)
    return path


def run(*words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_intermixed_args(words))


def test_a_file_gives_a_summary_and_a_page_in_which_text_stays_text(visits, capsys):
    run(visits, "--target", HOSTILE, "--against", visits)
    shown = capsys.readouterr().out
    assert HOSTILE in shown
    assert "'haemolysed' in data row 1 is not a number" in shown
    assert "cannot tell" in shown
    (page,) = Path("outputs").iterdir()
    html = page.read_text(encoding="utf-8")
    assert "<script" not in html
    for title in (
        "Columns",
        "Distributions",
        "Missing values",
        "Duplicates",
        "Correlations",
        "Over time",
        "By category",
    ):
        assert f"<h2>{title}</h2>" in html


def test_a_page_replaces_a_file_only_on_request():
    Path("t.csv").write_text("a\n1\n")
    Path("mine.html").write_text("mine")
    with pytest.raises(UserError, match="--force"):
        run("t.csv", "-o", "mine.html")
    assert Path("mine.html").read_text() == "mine"
    run("t.csv", "-o", "mine.html", "--force")
    assert "Exploring t.csv" in Path("mine.html").read_text(encoding="utf-8")
    run("t.csv")
    run("t.csv")
    assert len(list(Path("outputs").iterdir())) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--target", "arms"], "--target.*Did you mean 'arm'"),
        (["--by", "Seen"], "--by.*Did you mean 'seen'"),
        (["--target", "dose"], "is not a number"),
        (["--time", "arm"], "is not a date"),
        (["--target", "arm", "--total"], "two or more"),
        (["--panel", "dos"], "Did you mean 'dose'"),
        (["dataset.target=arm"], "one file"),
        (["-o", "page.csv"], "page.html"),
    ],
)
def test_mistakes_are_named(visits, words, message):
    with pytest.raises(UserError, match=message):
        run(visits, *words)


@pytest.mark.parametrize(
    ("content", "targets"),
    [
        ("a,b\n1,x\n", []),
        ("a,b,y\n,1,0.5\n,1,2\n,1,3\n", ["y"]),
        ("id,y\nr1,1.5\nr2,2\nr3,4\n", ["y"]),
        ("patient,when,y\n" + "".join(f"p{row % 5},2024-01-01,{row % 2}\n" for row in range(12)), ["y"]),
        ("a,y\n1e100,1e-300\n-1e100,2e-300\ninf,3e-300\n5,inf\n", ["y"]),
    ],
)
def test_degenerate_tables_still_give_a_page(content, targets):
    Path("t.csv").write_text(content)
    assert "<h2>Columns</h2>" in exploration_page(explore_table("t.csv", Question(targets))).html()


def test_a_configured_data_set_keeps_its_roles():
    found = explore_config(["dataset=breast_cancer", "dataset.drop=[mean radius]"], Question())
    assert list(found.view.outcomes) == [f"{found.view.targets[0]} = malignant"]
    assert len(found.correlations) == 29


@pytest.mark.slow
def test_a_cohort_is_explored_by_visit_and_labelled_simulated():
    found = explore_config(["dataset=parkinsons_sim"], Question(total=True))
    assert found.view.simulated
    assert found.subjects.repeats == 0
    assert "share with proteins" in found.subjects.schedule
    assert "proteins (no sample)" in found.missing.by_column


def test_the_published_adversarial_validation(study_file):
    clinical, supplemental = (study_file(f"amp_pd/{name}_clinical_data.csv") for name in ("train", "supplemental"))
    found = explore_table(clinical, Question(group="none"), against=supplemental).contrast
    assert found.auc == pytest.approx(0.939, abs=0.005)
    assert (len(found.columns), found.columns.loc[0, "column"]) == (6, "visit_month")


@pytest.mark.slow
def test_the_page_loads_nothing_and_fits_a_browser(visits):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    run(visits, "--target", HOSTILE, "-o", "page.html")
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        requests = []
        page.on("request", requests.append)
        page.goto(Path("page.html").resolve().as_uri())
        assert len(requests) == 1
        assert page.locator("svg text", has_text="血圧").count() >= 3
        assert page.evaluate("document.body.scrollWidth <= innerWidth")
