"""What kind of values a column holds."""

import pandas as pd

from foldbook.core.dataset import ColumnKind

_SAMPLE = 2000
_UNSPACED_SCRIPTS = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"


def kinds_of(frame: pd.DataFrame) -> dict[str, ColumnKind]:
    kinds: dict[str, ColumnKind] = {}
    for name, dtype in frame.dtypes.items():
        if pd.api.types.is_datetime64_any_dtype(dtype):
            kinds[name] = "date"
        elif pd.api.types.is_numeric_dtype(dtype) and not pd.api.types.is_bool_dtype(dtype):
            kinds[name] = "number"
        else:
            kinds[name] = "text" if _is_free_text(frame[name]) else "category"
    return kinds


def _is_free_text(values: pd.Series) -> bool:
    return _words_to_a_value(values) >= 3


def may_be_text(values: pd.Series) -> bool:
    """Short phrases such as job titles: labels to a model, unless the user says that their words matter."""
    return values.dtype == "str" and _words_to_a_value(values) >= 1.5


def _words_to_a_value(values: pd.Series) -> float:
    """0 if the values are few enough to be a list of options."""
    present = values.dropna()
    sample = present.iloc[:: max(1, len(present) // _SAMPLE)].astype("str")
    if sample.nunique() <= min(50, len(sample) / 2):
        return 0
    return float((sample.str.count(r"\S+") + sample.str.count(_UNSPACED_SCRIPTS) / 2).mean())
