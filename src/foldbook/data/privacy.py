"""Which of a table's values may be shown: those that several people share, outside the columns that name people."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints, Mask
from foldbook.core.dataset import Roles
from foldbook.data.labels import as_labels
from foldbook.data.roles.names import Naming, named_as_id, naming_of
from foldbook.data.roles.units import codes_of

_MOST_SITES, _LEAST_ROWS_OF_A_SITE = 12, 20
_MANY_LABELS, _MOST_ROWS_OF_A_PERSON = 20, 9
_ADDRESS = r"\w@[\w-]+\.[^\W\d]"
# An address, a full name, a title and a name, or a number as long as a telephone's or a record's.
_PERSONAL = (
    rf"{_ADDRESS}|\b[A-ZÀ-ÞА-Я][^\W\d_]*[.,]? +[A-ZÀ-ÞА-Я]|(?<![.,\d])\d{{6}}|\d{{3}}\)?[- ]\d{{2,4}}[- ]\d{{4}}"
)
_BIRTH = r"(?i)birth.?da|da\w+.(?:of.)?birth|(?<![a-z])dob(?![a-z])|^born|geburts(?:dat|tag)|naissance|nacimiento"


def stand_in(row: object) -> str:
    """A placeholder for a private value. Only someone who has the file can look it up."""
    return f"(as in row {row})"


def is_personal(column: str) -> bool:
    """Whether its name says that the column holds ids, names or dates of birth."""
    return naming_of(column) >= Naming.HINT or named_as_id(column) or bool(re.search(_BIRTH, column))


def is_personal_feature(values: pd.Series) -> bool:
    """Two values tell no people apart, whatever their column is called."""
    return is_personal(str(values.name)) and values.nunique() > 2


def may_identify(value: object, column: str) -> bool:
    """For a message about one cell, where nothing is known of who else holds it."""
    text = str(value)
    # Words such as `unknown` and `refused` name nobody, in any column.
    return bool(re.search(_PERSONAL, text) or (is_personal(column) and not (text.isalpha() and text.islower())))


def are_sites(groups: pd.Series) -> bool:
    """Whether the groups are too few and too large to be people."""
    return bool(groups.nunique() <= min(_MOST_SITES, len(groups) / _LEAST_ROWS_OF_A_SITE))


def shape_of(value: object) -> str:
    """How an id is spelt, without saying which it is: 'P-017' is 'A-999'."""
    return "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in str(value))


class Holders:
    """Whether several people hold each of `count` values, gathered from any number of batches."""

    def __init__(self, count: int) -> None:
        self._lowest, self._highest = np.full(count, np.iinfo(int).max), np.full(count, -1)

    def add(self, values: Ints, people: Ints) -> Self:
        np.minimum.at(self._lowest, values, people)
        np.maximum.at(self._highest, values, people)
        return self

    @property
    def several(self) -> Mask:
        return self._lowest < self._highest


@dataclass(frozen=True, eq=False)
class Privacy:
    """
    Attributes:
        people: A code for each row: its subject's, or its own where there are no subjects.
        series: Nothing tells a panel of shops from one of patients, so its series count as people.
    """

    people: Ints
    group: str | None = None
    ids: Collection[str] = ()
    series: str | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame, roles: Roles, units: Ints | None = None) -> Self:
        """`units` are the rows that belong together, if that is known."""
        if name := roles.series or (roles.group if units is None else None):
            units = codes_of(frame[name])
        return cls(np.arange(len(frame)) if units is None else units, roles.group, roles.ids, roles.series)

    def _names_people(self, column: object) -> bool:
        return column in (self.group, self.series, *self.ids)

    def labels(self, values: pd.Series) -> pd.Series:
        """The column's labels, with a stand-in for each one that identifies somebody; with none, the column itself."""
        labels = values if values.dtype == "str" else as_labels(values)
        codes, distinct = pd.factorize(labels)
        rows = np.flatnonzero(codes >= 0)
        shown = Holders(len(distinct)).add(codes[rows], self.people[rows]).several
        if not (self.group or self.series) and len(distinct) > _MANY_LABELS:
            # With no subjects to go by, a few rows among many labels may be one person's visits.
            shown &= np.bincount(codes[rows]) > _MOST_ROWS_OF_A_PERSON
        # An address names a person however many rows hold it.
        shown &= not self._names_people(values.name) and ~distinct.str.contains(_ADDRESS)
        if shown.all():
            return values
        firsts = values.index[rows[np.unique(codes[rows], return_index=True)[1]]]
        names = pd.array([*distinct.where(shown, firsts.map(stand_in)), None], dtype="str")
        return pd.Series(names.take(codes), index=values.index, name=values.name)

    def subgroups(self, values: pd.Series, *, codes: bool) -> pd.Series:
        """A column that the user asked to split by, fit to be shown. Numbers are measurements, unless `codes`."""
        name = str(values.name)
        if (name == self.series or (name == self.group and are_sites(values))) and not named_as_id(name):
            # Asked for by name, these are shops, sites or batches.
            return Privacy(np.arange(len(values))).labels(values)
        measured = values.dtype.kind in "iufM" and not codes and not self._names_people(name)
        return values if measured else self.labels(values)
