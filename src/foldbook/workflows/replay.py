"""A replayed campaign, from its config to its files and its MLflow run."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict

import joblib
from threadpoolctl import threadpool_limits

from foldbook.config.composing import dump
from foldbook.config.learners import build_learner
from foldbook.config.settings import RunSettings
from foldbook.config.unused import require_used_on
from foldbook.core.settings import flattened
from foldbook.data.writing import write_table
from foldbook.learners.pool import cores
from foldbook.report.replay import replay_page, replay_plot, show_replay
from foldbook.report.terminal import progress, say
from foldbook.runs.publishing import publish, staging
from foldbook.screening.acquisition import Strategy
from foldbook.screening.goal import Goal
from foldbook.screening.replay import Campaign, Replay, replay
from foldbook.tracking.recorder import TrackedRun, ended_on_error

FORMAT_VERSION = 1


def names_a_model(overrides: Sequence[str]) -> bool:
    """If not, a replay takes the Gaussian process."""
    return any(each.startswith(("model=", "model._target_=", "experiment=")) for each in overrides)


def replay_name(settings: RunSettings) -> str:
    return settings.name or f"replay of {settings.model_name} on {settings.table.name}"


def play(
    settings: RunSettings,
    campaign: Campaign,
    strategy: Strategy,
    goal: Goal,
    *,
    advance: Callable[[], None] = lambda: None,
) -> Replay:
    """Replay the settings' features and model on their data set."""
    data = settings.table
    require_used_on(data, settings.config)
    learner, count = build_learner(settings.config), cores(settings.jobs)
    with threadpool_limits(count), joblib.parallel_config(n_jobs=count):
        return replay(learner, data, campaign, strategy=strategy, goal=goal, advance=advance)


def run_replay(chosen: RunSettings, campaign: Campaign, strategy: Strategy, goal: Goal) -> Replay:
    """Play, and then show, write and record the result."""
    data, name, config = chosen.table, replay_name(chosen), chosen.portable().config
    # A mistake should leave no failed run in the store.
    require_used_on(data, config)
    (response,) = goal.responses.values()
    choosing = asdict(strategy) | {"minimize": bool(goal.signs[0] < 0)}
    settings = {"campaign": asdict(campaign), "strategy": choosing, "target": response.target}
    params = chosen.portable().parameters("dataset", "features", "model") | dict(flattened(settings))
    experiment = chosen.experiment or f"{data.name}{' (simulated)' * data.simulated}: replays"
    for finding in data.findings:
        say(finding.message, style="yellow")
    with (
        staging(chosen.output_dir) as folder,
        ended_on_error(TrackedRun(experiment=experiment, name=name, params=params)) as run,
    ):
        with progress("Rounds", campaign.seeds * campaign.rounds) as advance:
            result = play(chosen, campaign, strategy, goal, advance=advance)
        show_replay(result)
        summary = result.summary()
        run.log(metrics={column: summary[column].tolist() for column in summary})
        record = {"format_version": FORMAT_VERSION, "run_id": run.id, "pool": result.pool, "top": result.top}
        (folder / "replay.json").write_text(json.dumps(record | settings, indent=2) + "\n", encoding="utf-8")
        (folder / "config.yaml").write_text(dump(config | {"output_dir": None}), encoding="utf-8")
        write_table(result.table, folder / "replay.csv")
        replay_plot(result).save_png(folder / "replay.png")
        replay_page(result, name=name, simulated=data.simulated).write(folder / "report.html")
        paths = publish(folder, name=name, in_place=chosen.output_dir is not None)
        say(f"The replay is in {paths[0].parent}")
        run.upload(paths)
    run.end()
    run.wait()
    return result
