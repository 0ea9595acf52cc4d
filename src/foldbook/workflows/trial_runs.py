"""A search's trials as child runs in MLflow."""

from foldbook.metrics import METRICS
from foldbook.tracking.recorder import Run
from foldbook.tuning.search import Search
from foldbook.tuning.space import value_in
from foldbook.tuning.trials import Trial
from foldbook.workflows.planning import Plan


def shown_score(trial: Trial, search: Search) -> float | None:
    """The metric of a complete trial; for a pruned one an estimate, if folds were compared on that metric."""
    if trial.state == "pruned" and trial.loss is not None and search.metric == search.rules.metric:
        return METRICS[search.metric].loss(trial.loss)
    return trial.score


class TrialRuns:
    """A trial's metric is named `optimistic_auc`, say, so that it never sorts among the runs' own scores."""

    def __init__(self, parent: Run, plan: Plan, *, study: str, search: Search) -> None:
        self._parent, self._plan, self._study, self._search = parent, plan, study, search
        parent.log(tags={"study": study})

    def take_over(self) -> None:
        """Move here the trials of an interrupted run, and copy those of a finished one."""
        resumed = {f"trial {trial.number}": trial for trial in self._search.resumed}
        adopted = self._parent.adopt(study=self._study, names=list(resumed))
        for name, trial in resumed.items():
            if name not in adopted:
                self.log(trial, copied=True)

    def log(self, trial: Trial, *, copied: bool = False) -> None:
        config = self._plan.config
        defaults = {name: value_in(config, name) for name in self._plan.space.names}
        params = trial.settings or {name: value for name, value in defaults.items() if value is not None}
        tags = {"trial_of": self._study, "trial": trial.number, "state": trial.state}
        tags |= {name: value for name, value in (("error", trial.error), ("from_earlier_run", copied)) if value}
        name = f"trial {trial.number}"
        run = Run(experiment=self._parent.experiment, name=name, params=params, tags=tags, parent=self._parent)
        metrics = {"folds_scored": sum(loss is not None for loss in trial.losses), "fit_seconds": trial.seconds}
        run.log(metrics=metrics | {f"optimistic_{config['metric']}": shown_score(trial, self._search)})
        run.end("FAILED" if trial.error else "FINISHED")
