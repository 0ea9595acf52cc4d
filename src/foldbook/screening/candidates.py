"""A pool with what the runs predict for it, and what is already known of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints, Mask
from foldbook.core.errors import UserError, did_you_mean
from foldbook.data.cells import as_numbers
from foldbook.screening.goal import Goal
from foldbook.screening.measured import candidate_keys
from foldbook.screening.surrogate import MEAN, SPREAD, Surrogate

BLOCK_ROWS = 5000
MEASURED, EXCLUDED, REPEATED = "already measured", "excluded", "repeats an earlier row"
OUTSIDE, UNVALUED = "outside the bounds", "no value for an objective"


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each table has a row for each row of the pool.

    Attributes:
        frames, keys: The modelling rows and the candidate keys, for each run.
        beliefs: For each response.
        problems: Why a row has no prediction, or missing.
    """

    surrogates: Sequence[Surrogate]
    goal: Goal
    frames: Sequence[pd.DataFrame]
    keys: pd.DataFrame
    beliefs: dict[str, pd.DataFrame]
    problems: pd.Series

    @classmethod
    def of(cls, surrogates: Sequence[Surrogate], goal: Goal, pool: pd.DataFrame, advance: Callable[[], None]) -> Self:
        """`advance` is called after each `BLOCK_ROWS` of the pool."""
        frames = [each.predictor.schema.modelling_rows(pool, {}).reset_index(drop=True) for each in surrogates]
        for name in goal.columns:
            if name not in frames[0]:
                targets = [target for each in surrogates for target in each.predictor.task.targets]
                hint = did_you_mean(name, [*targets, *frames[0].columns])
                raise UserError(f"'{name}' is neither a target nor a column of the candidates. {hint}")
        keys = np.zeros((len(pool), len(surrogates)), dtype=np.uint64)
        problems = pd.Series(None, index=range(len(pool)), dtype="str")
        parts: dict[str, list[pd.DataFrame]] = {name: [] for name in goal.responses}
        for start in range(0, len(pool), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            for run, (surrogate, frame) in enumerate(zip(surrogates, frames, strict=True)):
                predictor, rows = surrogate.predictor, frame.iloc[block]
                table = predictor.tabulate(rows)
                # After the predictions, which have parsed the block's molecules.
                keys[block, run] = candidate_keys(rows, predictor.schema)
                if "reason" in table:
                    problems = problems.fillna(
                        table["reason"].iloc[:: predictor.task.lines_per_row].set_axis(rows.index)
                    )
                for name in (name for name, each in goal.responses.items() if each.run == run):
                    parts[name].append(surrogate.beliefs(rows, table, goal.responses[name]))
            advance()
        beliefs = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
        return cls(surrogates, goal, frames, pd.DataFrame(keys), beliefs, problems)

    @cached_property
    def values(self) -> pd.DataFrame:
        """The goal's quantities, as the runs predict them or the pool has them."""
        goal = self.goal
        own = {name: as_numbers(self.frames[0][name]) for name in goal.objectives if name not in goal.responses}
        predicted = {name: self.beliefs[name][each.column] for name, each in goal.responses.items()}
        return pd.DataFrame(own | predicted)[goal.quantities]

    @cached_property
    def expected(self) -> pd.DataFrame:
        """The same, as the search scores them."""
        return self.values.assign(**{name: each[MEAN] for name, each in self.beliefs.items()})

    @property
    def spreads(self) -> pd.DataFrame:
        spreads = {name: each[SPREAD] for name, each in self.beliefs.items()}
        return pd.DataFrame(spreads).reindex(columns=self.goal.quantities, fill_value=0.0)

    @property
    def predictions(self) -> pd.DataFrame:
        """The columns for the output."""
        own = ((name, each.drop(columns=[MEAN, SPREAD])) for name, each in self.beliefs.items())
        return pd.DataFrame({self.goal.heading(name, column): each[column] for name, each in own for column in each})

    @cached_property
    def _allowed(self) -> Mask:
        met = [bound.holds(self.frames[0][bound.name]) for bound in self.goal.column_bounds]
        return np.asarray(np.all([np.ones(len(self.keys), dtype=bool), *met], axis=0))

    @cached_property
    def _by_key(self) -> pd.DataFrame:
        """The measured responses, with the mean of replicates. Runs that read the same columns share their keys."""
        responses = self.goal.responses.items()
        values = {name: each.values(self.surrogates[each.run].measured[each.target]) for name, each in responses}
        return pd.concat({name: each.groupby(level=0).mean() for name, each in values.items()}, axis=1)

    @cached_property
    def _in_pool(self) -> pd.DataFrame:
        """The pool's rows for which every response is measured."""
        responses = self.goal.responses.items()
        return pd.DataFrame({name: self.keys[each.run].map(self._by_key[name]) for name, each in responses}).dropna()

    def measured(self) -> pd.DataFrame:
        """The quantities of what has been measured, without the rows that are known to break a column's bound.

        A run keeps no inputs, so the columns of a measured candidate are known only if it is in the pool too.
        """
        inside = self.expected.loc[self._in_pool.index].assign(**self._in_pool)[self._allowed[self._in_pool.index]]
        elsewhere = self._by_key[~self._by_key.index.isin(self.keys.to_numpy().ravel())]
        return pd.concat([inside.drop_duplicates(), elsewhere], ignore_index=True)[self.goal.quantities]

    def reasons(self, excluded: Sequence[Ints] | None) -> pd.Series:
        """Why each row cannot be suggested, or missing. `excluded` has keys for each run."""
        skips = {
            MEASURED: self.keys.index.isin(self._in_pool.index),
            EXCLUDED: self.keys.isin(dict(enumerate(excluded or ()))).all(axis=1),
            OUTSIDE: ~self._allowed,
            UNVALUED: ~np.isfinite(self.expected).all(axis=1),
        }
        reasons = self.problems
        for reason, skipped in skips.items():
            reasons = reasons.mask(reasons.isna() & skipped, reason)
        # Of a candidate that is on offer twice, the better offer stays, such as the cheaper one.
        own = [name for name in self.goal.objectives if name not in self.beliefs]
        offers = (-self.expected * self.goal.signs)[reasons.isna()].sort_values(own, kind="stable").index
        return reasons.mask(reasons.index.isin(offers[self.keys.loc[offers].duplicated()]), REPEATED)
