"""What a search is for: objectives and bounds, and which run predicts each of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Mask
from foldbook.core.errors import UserError, did_you_mean, some
from foldbook.core.task import Task
from foldbook.screening.bounds import Bound, Bounds, parse_bounds

Names = str | Iterable[str]


@dataclass(frozen=True)
class Response:
    """A quantity that run number `run` predicts in `column`, or the probability of its class number `code`."""

    run: int
    target: str
    column: str = "prediction"
    code: int | None = None

    def values(self, measured: pd.Series) -> pd.Series:
        """The known measurements of the target, as this response."""
        known = measured.dropna()
        return known if self.code is None else (known == self.code).astype(float)


@dataclass(frozen=True)
class Goal:
    """`objectives` are 1 to maximise and -1 to minimise. A name that is not among the `responses` is a column."""

    objectives: Mapping[str, int]
    bounds: Sequence[Bound]
    responses: Mapping[str, Response]

    @classmethod
    def of(
        cls,
        tasks: Sequence[Task],
        *,
        target: str | None = None,
        maximize: Names = (),
        minimize: bool | Names = False,
        bounds: Bounds = (),
    ) -> Self:
        """`target` and `minimize=True` are the short form for one objective."""
        offered, limits = _offered(tasks), parse_bounds(bounds)
        named = [(name, 1) for name in _names(maximize)] + [(name, -1) for name in _names(minimize)]
        if named and (target is not None or minimize is True):
            raise UserError("Name each objective with --maximize NAME or --minimize NAME, and leave out --target.")
        if not named:
            if target is not None and str(target) not in offered:
                raise UserError(f"--target cannot be '{target}'. {did_you_mean(str(target), _shortest(offered))}")
            named = [(_only(offered) if target is None else str(target), -1 if minimize is True else 1)]
        if len(objectives := dict(named)) < len(named):
            raise UserError("An objective is named twice. Give each once, to --maximize or to --minimize.")
        names = [*objectives, *(bound.name for bound in limits)]
        goal = cls(objectives, limits, {name: _one(offered, name) for name in names if name in offered})
        goal._check(_shortest(offered), len(tasks))
        return goal

    def _check(self, choices: Sequence[str], runs: int) -> None:
        used = {each.run for each in self.responses.values()}
        if unused := [run + 1 for run in range(runs) if run not in used]:
            raise UserError(
                f"None of {some([*self.responses, *self.columns])} is a target of run {unused[0]}. "
                f"Name one of {some(choices, most=20)} as an objective or in a bound."
            )
        for bound in self.bounds:
            if bound.labels and bound.name in self.responses:
                raise UserError(f"--bound {bound.text}: a predicted target takes >=, <= or LOW..HIGH.")
        for name in self.responses:
            low, high = self.limits(name)
            if low >= high:
                raise UserError(f"The bounds on '{name}' leave no values between them.")

    @property
    def quantities(self) -> list[str]:
        """The objectives, and then the responses that only have bounds."""
        return list(dict.fromkeys([*self.objectives, *self.responses]))

    @property
    def signs(self) -> Floats:
        return np.array([self.objectives.get(name, 1) for name in self.quantities], dtype=float)

    @property
    def columns(self) -> list[str]:
        """The candidates' own columns that it names."""
        names = dict.fromkeys([*self.objectives, *(bound.name for bound in self.bounds)])
        return [name for name in names if name not in self.responses]

    @property
    def column_bounds(self) -> list[Bound]:
        return [bound for bound in self.bounds if bound.name not in self.responses]

    @property
    def bounds_a_response(self) -> bool:
        return len(self.column_bounds) < len(self.bounds)

    def limits(self, name: str) -> tuple[float, float]:
        """The interval that a response must lie in."""
        own = [bound for bound in self.bounds if bound.name == name and name in self.responses]
        return max((each.low for each in own), default=-np.inf), min((each.high for each in own), default=np.inf)

    def met_by(self, values: pd.DataFrame) -> Mask:
        """Whether each row of the responses lies within their limits."""
        return np.asarray(np.all([values[name].between(*self.limits(name)) for name in self.responses], axis=0))

    def heading(self, name: str, column: str | None = None) -> str:
        """The output's name for a column of a response's predictions; by default, for the response itself."""
        column = column or self.responses[name].column
        return column if len(self.responses) == 1 else f"{name}_{column}"


def _names(given: bool | Names) -> list[str]:
    if isinstance(given, bool):
        return []
    return [str(name) for name in ([given] if isinstance(given, str | int) else given)]


def _offered(tasks: Sequence[Task]) -> dict[str, list[Response]]:
    """Each way to name a response. `2:yield` is the yield of the second run."""
    offered: dict[str, list[Response]] = {}
    for run, task in enumerate(tasks):
        for name, response in _responses(run, task):
            for each in [name, f"{run + 1}:{name}"][: len(tasks)]:
                offered.setdefault(each, []).append(response)
    return offered


def _responses(run: int, task: Task) -> list[tuple[str, Response]]:
    if task.predicts_quantity:
        return [(target, Response(run, target)) for target in task.targets]
    if not (columns := task.probability_columns):
        raise UserError(f"Suggestions need a model of a quantity or of classes, but this task is {task.kind}.")
    if task.several_targets:
        return [(target, Response(run, target, columns[-1], len(columns) - 1)) for target in task.targets]
    target = task.targets[0]
    classes = [(str(label), Response(run, target, columns[at], at)) for at, label in enumerate(task.classes)]
    return [(target, classes[-1][1]), *classes] if task.positive is not None else classes


def _shortest(offered: Mapping[str, Sequence[Response]]) -> list[str]:
    """The first name of each response that names no other."""
    first: dict[Response, str] = {}
    for name, responses in offered.items():
        if len(set(responses)) == 1:
            first.setdefault(responses[0], name)
    return list(first.values())


def _only(offered: Mapping[str, Sequence[Response]]) -> str:
    """The objective of a goal that names none: the target, if there is just one."""
    targets = {(each.run, each.target) for responses in offered.values() for each in responses}
    if len(targets) > 1 or (name := min(targets)[1]) not in offered:
        raise UserError(
            f"Say which of these to look for: {some(_shortest(offered), most=20)}. "
            "Use --maximize NAME and --minimize NAME, or --target NAME for just one."
        )
    return name


def _one(offered: Mapping[str, Sequence[Response]], name: str) -> Response:
    if len(runs := sorted({each.run + 1 for each in offered[name]})) > 1:
        raise UserError(f"Several runs predict '{name}'. Write {' or '.join(f'{run}:{name}' for run in runs)}.")
    return offered[name][0]
