"""Limits on a target or on a column of the candidates."""

import csv
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Mask
from foldbook.core.errors import UserError
from foldbook.core.settings import require_choice
from foldbook.data.cells import as_numbers
from foldbook.data.labels import as_labels

Bounds = str | Iterable[str] | Mapping[str, Any]
_NUMBER = r"\s*([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)\s*"
INTERVAL = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")
"""LOW..HIGH, and perhaps :STEP."""


@dataclass(frozen=True)
class Bound:
    """An interval with its ends, or else `labels` that are the only ones `allowed`, or are forbidden."""

    name: str
    text: str
    low: float = -math.inf
    high: float = math.inf
    labels: tuple[str, ...] = ()
    allowed: bool = True

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `purity>=95`, `heat=20..80`, `solvent=water,ethanol` or `solvent!=benzene`."""
        if not (parts := re.fullmatch(r"(.+?)\s*(>=|<=|!=|==?|>|<)\s*([^\s=].*)", text)):
            raise UserError(f'--bound {text} sets no limit. Write it in quotes, as in --bound "purity>=95".')
        name, sign, value = parts.groups()
        if sign in ("=", "==", "!="):
            if not (ends := INTERVAL.fullmatch(value)):
                return cls(name, text, labels=listed(value), allowed=sign != "!=")
            if sign != "!=" and not ends[3]:
                return cls(name, text, float(ends[1]), float(ends[2]))
        if not re.fullmatch(_NUMBER, value):
            raise UserError(f"--bound {text} needs one number after {sign}, with a point as its decimal mark.")
        limit = float(value) if "=" in sign else math.nextafter(float(value), math.inf if sign == ">" else -math.inf)
        return cls(name, text, low=limit) if ">" in sign else cls(name, text, high=limit)

    def holds(self, column: pd.Series) -> Mask:
        """A missing value meets no bound."""
        if not self.labels:
            return np.asarray(as_numbers(column).between(self.low, self.high))
        labels = pd.Series(self.labels, name=self.name)
        if column.dtype.kind in "iuf":
            named = column.isin(as_numbers(labels))
        else:
            column = as_labels(column)
            for label in self.labels:
                require_choice(label, list(column.dropna().unique()), setting=f"--bound {self.name}")
            named = column.isin(labels)
        return np.asarray((named == self.allowed) & column.notna())


def parse_bounds(given: Bounds) -> list[Bound]:
    """A mapping holds a (low, high) tuple, in which None is no limit, or a list of the allowed values."""
    if not isinstance(given, Mapping):
        return [Bound.parse(text) for text in ([given] if isinstance(given, str) else given)]
    bounds = []
    for name, value in given.items():
        if isinstance(value, list) and value:
            labels = tuple(map(str, value))
            bounds.append(Bound(name, f"{name}={','.join(labels)}", labels=labels))
        elif isinstance(value, tuple) and len(value) == 2:
            ends = zip((">=", "<="), value, strict=True)
            bounds += [Bound.parse(f"{name}{sign}{end}") for sign, end in ends if end is not None]
        else:
            raise UserError(f"The bound on '{name}' must be a (low, high) tuple or a list of values, not {value!r}.")
    return bounds


def listed(text: str) -> tuple[str, ...]:
    """Values between commas. One that holds a comma stands in double quotes."""
    return tuple(value.strip() for value in next(csv.reader([text], skipinitialspace=True)))
