"""`foldbook compare`, on runs in a real store."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import foldbook
from foldbook.cli import main
from foldbook.core.errors import UserError
from foldbook.evaluation.leaderboard import Entrant, compare
from foldbook.report.verdict import verdicts
from foldbook.workflows.compare import compare_runs, latest_comparable

LINEAR = ("model=linear", "model.penalty=1", "jobs=1")


@pytest.fixture(scope="module")
def runs(tmp_path_factory, simulated):
    table = simulated(200)
    other = table.assign(**{name: np.random.default_rng(5).permutation(table[name]) for name in ("x0", "x1")})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("compare"))
        yield {
            "other data": foldbook.train(*LINEAR, data=other, target="y"),
            "other folds": foldbook.train(*LINEAR, "seed=1", data=table, target="y"),
            "dummy": foldbook.train("model=dummy", "name='=1+1 <b>[red]'", data=table, target="y"),
            "fewer columns": foldbook.train(*LINEAR, data=table.drop(columns="x5"), target="y"),
            "linear": foldbook.train(*LINEAR, data=table, target="y"),
        }


def ids(*runs):
    return [run.summary["run_id"] for run in runs]


def test_a_run_has_its_report_and_findings(runs):
    run = runs["dummy"]
    (finding,) = run.summary["findings"]
    assert finding["code"] == "no_better_than_baseline"
    assert finding["message"] in (run.folder / "report.html").read_text(encoding="utf-8")


def test_the_default_is_the_latest_on_the_same_data_and_folds(runs):
    assert runs["other data"].summary["cv"]["hash"] == runs["linear"].summary["cv"]["hash"]
    assert ids(*latest_comparable()) == ids(runs["linear"], runs["fewer columns"], runs["dummy"])


def test_a_real_winner(runs, capsys, tmp_path):
    main(["compare", ids(runs["dummy"])[0][:10], str(runs["linear"].folder), "-o", str(tmp_path / "board.html")])
    said = capsys.readouterr().out
    assert "is really better than =1+1 <b>[red]" in said and "model=dummy" in said
    board = pd.read_csv(tmp_path / "board.csv")
    assert board["run_id"].tolist() == ids(runs["linear"], runs["dummy"])
    assert board["name"][1].startswith("'=") and board["adjusted_p"][1] < 0.01
    assert board["difference"][1] == pytest.approx(board["value"][1] - board["value"][0])
    assert "<b>" not in (tmp_path / "board.html").read_text(encoding="utf-8")
    with pytest.raises(UserError, match="--force"):
        compare_runs([runs["linear"]], output=tmp_path / "board.csv")


def altered(run, *, name, **cv):
    summary = run.summary | {"run_id": name, "cv": run.summary["cv"] | cv}
    return Entrant(summary, {}, {}, lambda: run.evaluation, name)


def test_a_repetition_of_the_best_run_hides_no_win(runs):
    entrants = [altered(runs[name], name=f"{name}{place}") for place, name in enumerate(["linear", "linear", "dummy"])]
    (verdict,) = verdicts(compare(entrants).boards[0])
    assert "scores exactly as" in verdict and "is really better than" in verdict


def test_a_single_holdout_has_no_winner(runs):
    (verdict,) = verdicts(compare([altered(runs[name], name=name, folds=1) for name in ("linear", "dummy")]).boards[0])
    assert "No winner can be named" in verdict and "really better" not in verdict


def test_a_lead_by_chance(runs, capsys):
    compare_runs([runs["linear"], runs["fewer columns"]], metric="r2")
    said = capsys.readouterr().out
    assert "No clear winner" in said and "R² (higher is better)" in said
    assert Path(said.split()[-1]).exists()


@pytest.mark.parametrize(("name", "boards"), [("other data", 2), ("other folds", 1)])
def test_other_data_or_folds_are_not_paired(runs, name, boards, capsys):
    board = compare_runs([runs["linear"], runs[name], runs["linear"]]).to_frame()
    assert len(board) == 2 and board["board"].nunique() == boards
    assert board[["difference", "p_value", "paired_with"]].isna().all(axis=None)
    assert "not paired" in capsys.readouterr().out


def test_runs_of_one_name_are_told_apart_by_folders_that_the_user_named(runs, tmp_path):
    mine = shutil.copytree(runs["linear"].folder, tmp_path / "all_columns")
    page = foldbook.compare([mine, runs["fewer columns"]]).html()
    assert "linear in all_columns" in page
    assert "linear in 20" not in page


def test_a_metric_that_no_run_has(runs):
    with pytest.raises(UserError, match="None of these runs has auc"):
        compare_runs([runs["linear"]], metric="auc")


def test_other_outputs_among_the_runs_are_left_out(runs, simulated, tmp_path, capsys):
    foldbook.validate(runs["linear"], simulated(300), output=tmp_path / "validated")
    (tmp_path / "explore.html").touch()
    named = [runs["linear"].folder, runs["dummy"].folder, *tmp_path.iterdir()]
    main(["compare", *map(str, named), "-o", str(tmp_path / "board.csv")])
    assert len(pd.read_csv(tmp_path / "board.csv")) == 2
    assert "not training runs" in capsys.readouterr().out


def test_a_path_may_start_at_the_home_folder(runs, monkeypatch):
    folder = runs["linear"].folder.absolute()
    monkeypatch.setenv("HOME", str(folder.parent))
    assert foldbook.open_run(f"~/{folder.name}").summary == runs["linear"].summary


def test_an_empty_store(workdir):
    with pytest.raises(UserError, match="no finished runs"):
        latest_comparable()
