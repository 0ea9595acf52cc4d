import pytest

from foldbook.config import planning
from foldbook.config.hydra_session import Sources
from foldbook.config.sweeps import read_command
from foldbook.core.errors import UserError
from foldbook.features.spec import with_derived
from foldbook.workflows.grid import run_jobs


@pytest.fixture
def table(workdir, simulated):
    simulated(60).to_csv("my.csv", index=False)
    return "dataset.path=my.csv", "dataset.target=y", "cv.folds=2"


def test_a_failing_job_loses_no_other_and_the_grid_ends_with_a_leaderboard(table, workdir, monkeypatch):
    loads, build_data = [], planning.build_data
    monkeypatch.setattr(planning, "build_data", lambda config: loads.append(1) or build_data(config))
    with pytest.raises(UserError, match=r"(?s)2 of 4 jobs failed; the other 2.*model=ols: .*binary.*model=liner: "):
        run_jobs(
            read_command([*table, "model=ols,linear,liner,dummy", "output_dir=grid"], Sources((), None), multirun=True)
        )
    assert sorted(each.parent.name for each in workdir.glob("grid/*/metrics.json")) == [
        "2_model=linear",
        "4_model=dummy",
    ]
    (board,) = workdir.glob("grid/*leaderboard/*.csv")
    assert "linear" in board.read_text().splitlines()[1]
    assert len(loads) == 1


def test_jobs_share_derived_columns_but_not_folds(monkeypatch):
    from foldbook.config.composing import compose

    derived = []

    def counted(derivations, *others):
        derived.append(len(derivations))
        return with_derived(derivations, *others)

    monkeypatch.setattr("foldbook.features.spec.with_derived", counted)
    loaded, cohort = planning.Loaded(), ["dataset=parkinsons_sim", "model=linear"]
    first, second = (planning.plan_run(compose([*cohort, f"seed={seed}"]), loaded=loaded) for seed in (0, 1))
    assert len(derived) == 1 and derived[0] > 0
    assert second.prepared.frame is first.prepared.frame
    assert second.folds.hash != first.folds.hash


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_hydras_launchers_run_a_grid_with_a_search_and_a_failing_job(table, workdir, foldbook_command, launcher):
    settings = "-m", *table, "model=linear,ols", "tune=optuna", "tune.trials=2", f"hydra/launcher={launcher}"
    done = foldbook_command("train", *settings, cwd=workdir, succeeds=False)
    assert "1 of 2 jobs failed" in done.stderr and "does not do binary" in done.stderr
    assert len(list(workdir.glob("outputs/*/trials.csv"))) == 1
