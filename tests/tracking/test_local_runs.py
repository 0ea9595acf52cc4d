from mlflow import MlflowClient

from foldbook.tracking import database
from foldbook.tracking.local_runs import LocalRuns
from foldbook.tracking.run_reader import RunReader


def test_plain_sql_finds_what_mlflow_does(workdir):
    database.prepare(file := workdir / "mlflow.db")
    client = MlflowClient(uri := f"sqlite:///{file}")
    kept, dropped = (client.create_experiment(name, (workdir / f"é {name}").as_uri()) for name in "ab")

    def run(second, experiment=kept, status="FINISHED", **tags):
        run_id = client.create_run(experiment, 1000 * second, tags).info.run_id
        client.set_terminated(run_id, status)
        return run_id

    old, new = run(1, fold_hash="x", earlier_run_ids=",zz1,yy2"), run(5, fold_hash="y")
    run(2), run(3, status="KILLED", fold_hash="x")
    client.delete_run(deleted := run(4, fold_hash="x"))
    with_its_experiment = run(6, dropped, fold_hash="x")
    client.delete_experiment(dropped)

    quick, full = LocalRuns(uri, file), RunReader(uri, lambda: client)
    assert list(quick.finished_runs()) == [new, old]
    for which in ({}, {"count": 1}, {"fold_hash": "x"}, {"prefix": new[:8]}, {"prefix": "yy"}, {"prefix": "y2"}):
        assert quick.finished_runs(**which) == full.finished_runs(**which)
    assert set(quick.deleted_runs()) == set(full.deleted_runs()) == {deleted, with_its_experiment}
    assert quick.artifacts(old, workdir) == full.artifacts(old, workdir)
