"""The column of structures, and the columns that only name them."""

import re
from collections.abc import Mapping

import pandas as pd

from foldbook.core.dataset import ColumnKind
from foldbook.data.molecules import structure_columns, structure_keys

_NAME = re.compile(r"(?:canonical|isomeric)?[\s_]?smiles", re.IGNORECASE)
_FEWEST_STRUCTURES, _FEWEST_NUMBERED = 5, 20
# Registry numbers are larger than the counts and rounded measurements that could be all different by chance.
_LEAST_REGISTRY_NUMBER = 10_000
_WORDS_OF_A_SENTENCE = 8


def find_structures(frame: pd.DataFrame, kinds: Mapping[str, ColumnKind]) -> str | None:
    """The column that is named for them, or else the most varied one whose cells are SMILES."""
    texts = [name for name, kind in kinds.items() if kind in ("category", "text")]
    named = [name for name in texts if _NAME.fullmatch(name)]
    return next(iter(named or structure_columns(frame[texts], least=_FEWEST_STRUCTURES)), None)


def names_of_structures(
    frame: pd.DataFrame, stated: Mapping[str, ColumnKind], kinds: Mapping[str, ColumnKind]
) -> list[str]:
    """Columns whose values pair off with the structures. A new compound has a new name, which tells a model nothing."""
    if (keys := _keys(frame, stated)) is None:
        return []
    candidates = (name for name, kind in kinds.items() if _could_name(frame[name], kind))
    return [name for name in candidates if _pairs_off(frame[name], keys, numbers=kinds[name] == "number")]


def without_descriptors(
    frame: pd.DataFrame, stated: Mapping[str, ColumnKind], kinds: Mapping[str, ColumnKind]
) -> Mapping[str, ColumnKind]:
    """Less the fractions that follow from the structure. Isomers share a molecular weight, but are no subject."""
    if (keys := _keys(frame, stated)) is None:
        return kinds
    numbers = frame[[name for name, kind in kinds.items() if kind == "number"]]
    fractions = numbers.loc[:, (numbers % 1 > 0).any()]
    varies = (fractions.groupby(keys.array).nunique() > 1).mean()
    return {name: kind for name, kind in kinds.items() if not varies.get(name, 1) < 0.05}


def _keys(frame: pd.DataFrame, stated: Mapping[str, ColumnKind]) -> pd.Series | None:
    return next((structure_keys(frame[name]) for name, kind in stated.items() if kind == "smiles"), None)


def _could_name(values: pd.Series, kind: ColumnKind) -> bool:
    if kind == "number":
        return bool((values.dropna() % 1 == 0).all() and values.abs().median() >= _LEAST_REGISTRY_NUMBER)
    if kind == "text":
        return bool(values.dropna().head(1000).astype("str").str.count(r"\S+").median() < _WORDS_OF_A_SENTENCE)
    return kind == "category"


def _pairs_off(values: pd.Series, keys: pd.Series, *, numbers: bool) -> bool:
    """A compound may have several names or none, and its salts and isomers may share one."""
    pairs = pd.DataFrame({"value": values.array, "key": keys.array}).dropna().drop_duplicates()
    names, structures = pairs["value"].nunique(), pairs["key"].nunique()
    if numbers:
        return bool(structures >= _FEWEST_NUMBERED and 0.98 * len(pairs) <= names <= 1.2 * structures)
    return bool(structures >= _FEWEST_STRUCTURES and names >= 0.75 * len(pairs))
