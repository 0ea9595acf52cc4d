"""A run's config as typed settings. Code outside this package reads these, and passes the config on whole."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from foldbook.config.building import build_data, build_recipe, build_scheme
from foldbook.config.composing import Config, compose, without_passwords
from foldbook.config.data_paths import with_absolute_paths
from foldbook.config.default_model import DEFAULT, GENERAL, is_left_open, model_for
from foldbook.config.search_space import with_settings
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.settings import call_with, flattened, require_known, require_mapping, require_whole
from foldbook.evaluation.settings import ReportSettings
from foldbook.learners.recipe import Recipe
from foldbook.learners.tuning.results import Tuning
from foldbook.learners.tuning.space import Settings
from foldbook.splits import Scheme


@dataclass(frozen=True, eq=False)
class RunSettings:
    """See conf/config.yaml.

    Attributes:
        config: All of it as plain data, to store, log and compare.
        data: A table that stands in for the `dataset` group.
        metric: None until a plan has chosen the task's.
        experiment: In MLflow.
    """

    config: Config
    data: Dataset | None
    cv: Scheme
    report: ReportSettings
    metric: str | None
    seed: int
    jobs: int | None
    scheduler: str | None
    output_dir: str | None
    name: str | None
    tuned_on: str | None
    experiment: str | None

    def __post_init__(self) -> None:
        require_whole(self.seed, least=0, setting="seed")
        if self.jobs is not None:
            require_whole(self.jobs, least=1, setting="jobs")
        if not isinstance(self.scheduler, str | None):
            raise UserError("scheduler must be an address, such as scheduler=tcp://127.0.0.1:8786.")

    @classmethod
    def of(cls, config: Config, data: Dataset | None = None) -> Self:
        require_mapping(config["model"], setting="model")
        require_known(config["tracking"], ["experiment"], where="tracking")
        report = call_with(ReportSettings, config["report"], where="report")
        own = {key: config[key] for key in ("metric", "seed", "jobs", "scheduler", "output_dir", "name", "tuned_on")}
        return cls(config, data, build_scheme(config), report, **own, experiment=config["tracking"]["experiment"])

    def changed(self, **values: Any) -> Self:
        """With other top-level settings, in the config too."""
        plain = {key: plain_fields(value) if key == "cv" else value for key, value in values.items()}
        return replace(self, config=self.config | plain, **values)

    def with_model_for(self, data: Dataset) -> Self:
        """With the default model replaced by the one that suits this table."""
        if self.config["choices"].get("model") != DEFAULT:
            return self
        name = model_for(data) if is_left_open(self.config) else GENERAL
        model = self.config["model"] if name == GENERAL else compose([f"model={name}"])["model"]
        return replace(self, config=self.config | {"model": model, "choices": self.config["choices"] | {"model": name}})

    def portable(self) -> Self:
        """To store and share: with paths that work from any folder, and with no password."""
        dataset = with_absolute_paths(self.config["dataset"])
        return replace(self, config=without_passwords(self.config) | {"dataset": dataset})

    def require_untracked(self) -> None:
        if self.output_dir or self.experiment:
            raise UserError("output_dir and tracking.experiment have no effect with track=False. Leave them out.")

    @cached_property
    def table(self) -> Dataset:
        return build_data(self.config) if self.data is None else self.data

    @property
    def recipe(self) -> Recipe:
        """The model that the config names, or the first of them, untuned."""
        return build_recipe(self.of_trial({}))

    def parameters(self, *groups: str) -> dict[str, Any]:
        """Each group's choice, and the settings of these groups by their dotted names."""
        return {**self.config["choices"], **dict(flattened({group: self.config[group] for group in groups}))}

    def of_trial(self, settings: Settings) -> Config:
        return with_settings(self.config, settings)

    def after_search(self, tuning: Tuning, data_hash: str) -> dict[str, Config]:
        """The configs that repeat a search and its winner, by the names of their files."""
        winning: Config = self.of_trial(tuning.winner) | {"output_dir": None, "scheduler": None}
        winning |= {"tuned_on": data_hash} if tuning.improved else {}
        del winning["tune"]
        winning["choices"].pop("tune", None)
        # In place of a clock, which would stop elsewhere on another machine.
        repeating = self.config | {"tune": self.config["tune"] | {"trials": len(tuning.trials), "timeout": None}}
        return {"winner.yaml": winning} | ({"config.yaml": repeating} if self.seconds else {})

    @property
    def model_name(self) -> str:
        name: str = self.config["choices"].get("model", "model")
        if name != "sklearn":
            return name
        return str(self.config["model"]["_target_"]).rpartition(".")[2]

    @property
    def preset(self) -> str | None:
        name: str | None = self.config["choices"].get("experiment")
        return name

    @property
    def tunes(self) -> bool:
        return bool(self.config.get("tune"))

    @property
    def fits_many(self) -> bool:
        """Whether the learner is a search or a blend."""
        return self.tunes or "portfolio" in self.config["model"]

    @property
    def seconds(self) -> float | None:
        """The clock that a blend or a search runs against."""
        limit: float | None = self.config["model"].get("budget") or (self.config.get("tune") or {}).get("timeout")
        return limit


def plain_fields(scheme: Scheme) -> dict[str, Any]:
    """Unlike `asdict`, it does not copy a user's splitter."""
    return {key: value for key, value in vars(scheme).items() if key != "splitter" or value}
