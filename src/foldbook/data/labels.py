"""One spelling for each value of a category."""

import re
import unicodedata

import numpy as np
import pandas as pd

_CASELESS = {"yes", "no", "true", "false"}


def spell(value: object) -> str | None:
    """3 and 3.0 are one label, as are `Yes ` and `yes`; any other difference of case counts."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    text = str(value).strip()
    text = re.sub(r"^(-?\d+)\.0+$", r"\1", text) if ".0" in text else text
    return text.lower() if text.lower() in _CASELESS else text or None


def loosely(label: str) -> str:
    """A label without its case, spaces, width and final full stop, in which slips of typing differ."""
    return re.sub(r"\s|\.$", "", unicodedata.normalize("NFKC", label).casefold())


def as_labels(values: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(values)
    spelt = pd.array([*map(spell, distinct.tolist() if distinct.dtype == "str" else distinct), None], dtype="str")
    return pd.Series(spelt.take(codes), index=values.index, name=values.name)
