"""The conditions that an experiment may have, and the search among them when there is no pool."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.errors import UserError, require_columns, some
from foldbook.core.reading import Reading
from foldbook.data.cells import as_numbers, read_as
from foldbook.data.labels import as_labels
from foldbook.predictors.schema import Schema
from foldbook.screening.bounds import INTERVAL, Bound, listed
from foldbook.screening.suggestions import Suggestions

_LEAST_STEPS, _MOST_STEPS, _MOST_LISTED = 300, 100_000, 8
_SAMPLE, _LEAST_PARENTS = 900, 8
# Each round looks closer around the last one's picks: this share of a range is the size of its steps.
_STEP_SIZES = (0.3, 0.15, 0.07, 0.02)


@dataclass(frozen=True, eq=False)
class Space:
    """The values of each column, with numbers in order.

    The columns in `assumed` have their training range. `untested` are the values that training says nothing of.
    """

    values: Mapping[str, pd.Series]
    assumed: Sequence[str]
    untested: Sequence[str]
    percentages: Sequence[str]

    @classmethod
    def of(cls, ranges: Mapping[str, Any], schemas: Sequence[Schema], bounds: Sequence[Bound]) -> Self:
        """A range is text as for --range, a (low, high) tuple, a list of values, or one value."""
        needed = {name: schema for schema in schemas for name in schema.needed}
        if idle := [name for name in ranges if name not in needed and any(name in each.columns for each in schemas)]:
            raise UserError(
                f"--range: the model does not read {some(idle)}. A condition must vary in training; "
                "if it does, list it in dataset.keep."
            )
        require_columns(list(ranges), list(needed), setting="--range")
        values = {}
        for name, schema in needed.items():
            own = _values(name, ranges[name] if name in ranges else _as_in_training(name, schema), schema)
            for bound in (bound for bound in bounds if bound.name == name):
                own = own[bound.holds(own)]
            if own.empty:
                raise UserError(f"The range and the bounds of '{name}' leave it no value.")
            values[name] = own.reset_index(drop=True)
        given = {*ranges, *(bound.name for bound in bounds)}
        untested = [each for name, schema in needed.items() for each in _untested(values[name], name, schema)]
        percentages = [name for name, schema in needed.items() if schema.readings.get(name, Reading()).unit == "%"]
        return cls(values, [name for name in needed if name not in given], untested, percentages)

    def describe(self, name: str) -> str:
        values = self.values[name]
        if values.dtype.kind in "iuf" and len(values) > _MOST_LISTED:
            return f"{values.iloc[0]} to {values.iloc[-1]}"
        return ", ".join(map(str, values.head(_MOST_LISTED))) + ", ..." * (len(values) > _MOST_LISTED)

    def search(self, pick: Callable[..., Suggestions], *, count: int, seed: int) -> tuple[pd.DataFrame, Suggestions]:
        """The last sample of conditions, and what `pick` made of it. Few combinations are all tried at once."""
        sizes, rows = [len(each) for each in self.values.values()], max(_SAMPLE, 3 * count)

        def tried(places: Ints) -> tuple[pd.DataFrame, Suggestions]:
            pool = self._rows(places)
            return pool, pick(pool, positions=self._positions(places))

        if math.prod(sizes) <= 3 * rows:
            return tried(np.column_stack(np.unravel_index(np.arange(math.prod(sizes)), sizes)))
        rng = np.random.default_rng(seed)
        places = rng.integers(sizes, size=(rows, len(sizes)))
        for step in _STEP_SIZES:
            parents = places[tried(places)[1].table["row"].head(max(count, _LEAST_PARENTS))]
            children = self._near(np.resize(parents, (rows * 2 // 3, len(sizes))), step, rng)
            places = np.unique(
                np.vstack([parents, children, rng.integers(sizes, size=(rows // 3, len(sizes)))]), axis=0
            )
        return tried(places)

    def _positions(self, places: Ints) -> Floats:
        """A number's place in its range, from 0 to 1. Two categories are at least 1 apart."""
        return np.asarray(places / [len(each) if each.dtype.kind in "iuf" else 1 for each in self.values.values()])

    def _rows(self, places: Ints) -> pd.DataFrame:
        rows = pd.DataFrame({name: own.array[places[:, at]] for at, (name, own) in enumerate(self.values.items())})
        # Without its sign, a small percentage could be taken for a fraction.
        return rows.assign(**{name: rows[name].astype("str") + "%" for name in self.percentages})

    def _near(self, places: Ints, step: float, rng: np.random.Generator) -> Ints:
        """About half of the columns move: a number by a normal step, and a category now and then to any other."""
        sizes = np.array([len(each) for each in self.values.values()])
        ordered = [each.dtype.kind in "iuf" for each in self.values.values()]
        moved = (places + rng.normal(size=places.shape) * np.maximum(step * sizes, 0.5)).round().clip(0, sizes - 1)
        switched = np.where(rng.random(places.shape) < 0.3, rng.integers(sizes, size=places.shape), places)
        return np.where(rng.random(places.shape) < 0.6, np.where(ordered, moved, switched), places).astype(int)


def parse_ranges(texts: Iterable[str]) -> dict[str, str]:
    """From the values of --range."""
    ranges: dict[str, str] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if not values or name in ranges:
            raise UserError(f"--range {text}: give each column once, as in heat=20..80 or solvent=water,ethanol.")
        ranges[name] = values
    return ranges


def _is_whole(name: str, schema: Schema) -> bool:
    return schema.readings.get(name, Reading()).whole


def _untested(values: pd.Series, name: str, schema: Schema) -> list[str]:
    """New labels, or other values of a number that never varied."""
    reading = schema.readings.get(name, Reading())
    if name in schema.levels:
        return [f"{name}={label}" for label in values[~as_labels(read_as(values, reading)).isin(schema.levels[name])]]
    constant = reading.span is not None and reading.span[0] == reading.span[1]
    return [f"other values of {name}"] if constant and len(values) > 1 else []


def _as_in_training(name: str, schema: Schema) -> Any:
    if name in schema.levels:
        return sorted(pd.Series(schema.levels[name]).dropna())
    # A column that orders or groups the rows is not among the ranges.
    spans = dict(zip(schema.ranges.names, zip(schema.ranges.low, schema.ranges.high, strict=True), strict=True))
    span = spans.get(name) or schema.readings.get(name, Reading()).span
    if span is None or schema.roles.features.get(name) != "number":
        raise UserError(
            f"'{name}' needs its values listed with --range. If it is no condition, train with it in dataset.drop."
        )
    return tuple(map(int if _is_whole(name, schema) else float, span))


def _values(name: str, given: Any, schema: Schema) -> pd.Series:
    numeric = name in schema.numbers
    if isinstance(given, str):
        ends = INTERVAL.fullmatch(given)
        if ends is None and numeric and ".." in given:
            raise UserError(f"--range {name}={given} needs two numbers, as in 20..80, or 20..80:5 for steps of 5.")
        numbers = (
            int(end) if end.lstrip("+-").isdigit() else float(end) for end in (ends.groups() if ends else ()) if end
        )
        given = tuple(numbers) or list(listed(given))
    if isinstance(given, tuple) and numeric:
        given = _interval(name, given, whole=_is_whole(name, schema))
    values = pd.Series(list(given) if isinstance(given, Iterable) else [given], name=name)
    if numeric and values.dtype.kind not in "iuf":
        values = pd.to_numeric(as_numbers(values), downcast="integer")
    values = values.dropna().drop_duplicates()
    return values.sort_values() if numeric else values


def _interval(name: str, ends: tuple[Any, ...], *, whole: bool) -> Any:
    """Whole numbers if the column and the ends are. Without a step, round numbers that can be set in a laboratory."""
    if len(ends) not in (2, 3) or np.array(ends).dtype.kind not in "iuf" or not -np.inf < ends[0] <= ends[1] < np.inf:
        raise UserError(f"The range of '{name}' needs two numbers with the lower first, not {ends}.")
    low, high = ends[:2]
    whole = np.array(ends).dtype.kind in "iu" and (whole or len(ends) == 3)
    if low == high:
        return [low]
    if len(ends) == 3:
        if not ends[2] > (high - low) / _MOST_STEPS:
            raise UserError(f"The step of '{name}' must be above 0, and give at most {_MOST_STEPS:,} values.")
        values = low + ends[2] * np.arange(int((high - low) / ends[2] + 1e-9) + 1)
    else:
        step = max(10.0 ** math.floor(math.log10((high - low) / _LEAST_STEPS)), whole)
        values = np.r_[low, step * np.arange(math.ceil(low / step), math.floor(high / step) + 1), high]
    return np.array([float(f"{value:.12g}") for value in values]).clip(low, high).astype(int if whole else float)
