"""Columns that name a subject or a row, and so describe nothing."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from foldbook.core.dataset import ColumnKind

_SUBJECT = re.compile(
    "patient|patiente|paciente|pat|pt|subject|subj|sub|sujet|participant|proband|person|individual|volunteer|"
    "respondent|donor|animal|mouse|rat|child|infant|student|pupil|customer|client|user|member|household|"
    "family|speaker|case|患者|被験者|受试者|病人|пациент"
)
_SUBJECT_CODES = {"pid", "sid", "rid", "eid", "mrn", "usubjid", "seqn", "nhsnumber", "studyid"}
_ID_WORDS = {"id", "ids", "identifier", "uid", "uuid", "guid", "番号", "编号"}
_NUMBER_WORDS = "identifier|number|nummer|name|code|index|uuid|idx|key|num|nbr|uid|id|no|nr|#|番号|编号|名"
_SUBJECT_ID = re.compile(
    rf"(?:unique|anon|study)?(?:(?:{_SUBJECT.pattern})(?:{_NUMBER_WORDS})+|(?:id|#)(?:{_SUBJECT.pattern}))"
)
_OPTION_WORDS = {
    "type",
    "category",
    "class",
    "status",
    "diagnosis",
    "source",
    "disposition",
    "level",
    "visit",
}
_INDEX_NAME = re.compile(r"unnamed\d*|index|idx|level0|row(?:names?|number|num|no|id)?|no|nr|sn|sno|serial(?:no)?|#")
_CODE = r"[^\W\d]+[\s_#-]*\d[\w-]*"


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|[^\W\da-z_]+|\d+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def named_as_id(name: str) -> bool:
    words = _words(name)
    joined = "".join(words)
    if not words:
        return False
    return bool({words[0], words[-1]} & _ID_WORDS or joined in _SUBJECT_CODES or _SUBJECT_ID.fullmatch(joined))


def find_subject(frame: pd.DataFrame, kinds: Mapping[str, ColumnKind]) -> str | None:
    """The column that plainly identifies repeated subjects, if there is one."""
    candidates = []
    for name, kind in kinds.items():
        if kind == "category" or (kind != "date" and _plainness_of_name(name) is not None):
            levels = frame[name].nunique()
            plainness = _plainness(frame, name, levels, kinds) if 2 <= levels < frame[name].count() else None
            if plainness is not None:
                candidates.append((-plainness, levels, name))
    # Of equally plain columns the coarsest holds the others together, as a family does its members.
    return min(candidates)[2] if candidates else None


def _plainness_of_name(name: str) -> int | None:
    words = _words(name)
    joined = "".join(words)
    if joined in _SUBJECT_CODES or _SUBJECT_ID.fullmatch(joined):
        return 3
    if _SUBJECT.fullmatch(joined) or joined in _ID_WORDS:
        return 2
    return 1 if named_as_id(name) and not _OPTION_WORDS & set(words) else None


def _plainness(frame: pd.DataFrame, name: str, levels: int, kinds: Mapping[str, ColumnKind]) -> int | None:
    """Higher where a column with repeats more plainly names subjects; None where it does not."""
    values = frame[name].dropna()
    if kinds[name] == "number" and (values % 1 != 0).any():
        return None
    by_name = _plainness_of_name(name)
    if by_name == 3 or (by_name == 2 and levels >= 5) or (by_name == 1 and levels >= 20):
        return by_name
    if levels < 8 or len(values) < 1.5 * levels:
        return None
    coded = by_name is not None or values.head(200).astype("str").str.fullmatch(_CODE).all()
    return 0 if coded and levels > 12 - 5 * bool(by_name) and _has_attribute(frame, name, kinds) else None


def _has_attribute(frame: pd.DataFrame, name: str, kinds: Mapping[str, ColumnKind]) -> bool:
    """Whether another column, such as sex or age, varies between the values of `name` but not within them."""
    others = [other for other in kinds if other != name][:100]
    rows = frame[frame[name].isin(frame[name].drop_duplicates().head(200))]
    within = rows.groupby(name)[others].nunique().max()
    between = rows[others].nunique()
    commonest = rows[others].apply(lambda values: values.value_counts(normalize=True).max())
    return bool(((within == 1) & (between > 1) & (commonest < 0.9)).any())


def find_row_ids(frame: pd.DataFrame, kinds: Mapping[str, ColumnKind]) -> list[str]:
    """Columns that give (nearly) each row a name or a number of its own."""
    unnamed = [name for name in frame.columns if re.fullmatch(r"column_\d+", name)]
    # In a file with a header, a first column without a name is a saved index.
    saved_index = "column_1" if unnamed == ["column_1"] else None
    whole = {name for name, dtype in frame.dtypes.items() if pd.api.types.is_integer_dtype(dtype)}
    ids = []
    for name, kind in kinds.items():
        joined = "".join(_words(name))
        named = name == saved_index or named_as_id(name) or bool(_SUBJECT.fullmatch(joined))
        named = named or bool(_INDEX_NAME.fullmatch(joined))
        if kind == "category" or (named and kind != "date"):
            values = frame[name].dropna()
            counted = kind != "number" or (values % 1 == 0).all()
            unique_share = values.nunique() / max(1, len(values))
            index = name == saved_index or joined.startswith("unnamed")
            if counted and (index or unique_share > 0.5 if named else unique_share == 1 and len(values) > 1):
                ids.append(name)
        elif name in whole and len(kinds) > 1 and _counts_rows(frame[name]):
            ids.append(name)
    return ids


def _counts_rows(values: pd.Series) -> bool:
    """Whether the values are 0, 1, 2, ... or 1, 2, 3, ..., in any order."""
    if len(values) < 20 or values.hasnans:
        return False
    numbers = values.to_numpy()
    return bool(numbers.min() in (0, 1) and np.ptp(numbers) == len(values) - 1 and values.is_unique)
