"""What new rows hold that the model's training rows did not."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from foldbook.core.arrays import Mask
from foldbook.core.errors import some
from foldbook.data.labels import loosely
from foldbook.data.privacy import is_personal, may_identify
from foldbook.features.visits.history import last_of
from foldbook.predictors.ranges import shown
from foldbook.predictors.schema import Schema

_EXAMPLES = 3
_MOST_COLUMNS = 5
_MOST_LEVELS_TO_QUOTE = 12


class Unfamiliar:
    """Far values, unseen labels, empty columns and respelt headers, over all batches."""

    def __init__(self, schema: Schema, *, trained: Schema | None = None) -> None:
        """`trained` is the schema before newer values made more series known."""
        self._schema = schema
        self._unasked = {
            name: set(schema.levels[name]) - set(known)
            for name, known in (trained.levels if trained else {}).items()
            if len(schema.levels[name]) > len(known)
        }
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, list[object]] = defaultdict(list)
        self._empty = set(schema.needed)
        self._no_past: list[str] = []
        self._respelt: dict[str, str] = {}

    def add(self, frame: pd.DataFrame, headers: Collection[str] = ()) -> Mask:
        """Marks the modelling rows with a far value or an unseen label. `headers` are the raw rows'."""
        schema = self._schema
        self._respelt = schema.respelt(headers)
        self._empty -= set(frame.columns[frame.notna().any()])
        self._no_past = [name for name in schema.remembered if len(frame) and frame[last_of(name)].isna().all()]
        far = schema.ranges.far_outside(frame)
        marks = {schema.ranges.names[at]: far[:, at] for at in np.flatnonzero(far.any(axis=0)).tolist()}
        for name, levels in schema.levels.items():
            # On Arrow's strings, `isin` converts the levels one by one.
            codes, distinct = pd.factorize(frame[name])
            if self._unasked.get(name):
                self._unasked[name] -= set(distinct)
            marks[name] = np.append(~distinct.astype(object).isin(levels), False)[codes]
        marked = np.zeros(len(frame), dtype=bool)
        for name, rows in marks.items():
            if rows.any():
                marked |= rows
                values = frame[name][rows]
                self._counts[name] += values.index.nunique()
                self._examples[name] = list(dict.fromkeys([*self._examples[name], *values.unique()[:_EXAMPLES]]))
        return marked

    def warnings(self) -> list[str]:
        """The far values and the unseen labels, which make predictions doubtful."""
        ranked = sorted(self._counts, key=lambda name: (name in self._schema.levels, -self._counts[name]))
        rest = (
            [f"These columns have unfamiliar values too: {some(ranked[_MOST_COLUMNS:], most=20)}."]
            if ranked[_MOST_COLUMNS:]
            else []
        )
        if self._no_past:
            rest.append(
                f"No row has an earlier value of {some(self._no_past)}, so the forecasts rest on the other columns "
                "alone. Include each subject's earlier visits, if there are any."
            )
        rest += [
            f"In the table 'history', '{name}' names {len(unasked):,} new series that no row asks for. "
            "Check the spelling, because a misspelt series is not updated."
            for name, unasked in self._unasked.items()
            if unasked
        ]
        return [*map(self._warning, ranked[:_MOST_COLUMNS]), *rest]

    def notes(self) -> list[str]:
        """The warnings, and what is worth saying of a whole file."""
        notes = self.warnings()
        if empty := [name for name in self._schema.needed if name in self._empty]:
            notes.append(f"The model uses columns that are empty in this file: {some(empty)}.")
        if taken := [f"{header}' for '{name}" for header, name in self._respelt.items() if name in self._schema.needed]:
            notes.append(f"Columns were matched despite their case or spacing: {some(taken)}.")
        return notes

    def _warning(self, name: str) -> str:
        where, examples = f"In {self._counts[name]:,} of the rows, '{name}'", self._examples[name][:_EXAMPLES]
        if name in self._schema.levels:
            # Among many levels, a new label may be a person's name. Only a slip of a known one is shown then.
            if len(levels := self._schema.levels[name]) > _MOST_LEVELS_TO_QUOTE:
                known = {loosely(level) for level in levels if isinstance(level, str)}
                examples = [label for label in examples if loosely(str(label)) in known]
            examples = [label for label in examples if not may_identify(label, name)]
            advice = ", so check the spelling" if examples or len(levels) <= _MOST_LEVELS_TO_QUOTE else ""
            such = f", such as {some(examples)}" if examples else ""
            if name in self._schema.roles.keys:
                return f"{where} names a new series{such}. Check the spelling, or pass its past as the table 'history'."
            return f"{where} has a value that training did not{such}. It counts as missing{advice}."
        values = ", ".join(map(shown, examples))
        # The ends of the range are two people's values too.
        detail = "" if is_personal(name) else f" of {self._schema.ranges.describe(name)}, as in {values}"
        advice = "The model must extrapolate. If that is a surprise, check the unit and the missing-value codes."
        return f"{where} lies far outside its training range{detail}. {advice}"
