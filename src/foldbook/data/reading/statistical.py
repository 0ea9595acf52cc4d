"""SPSS, Stata and SAS files: their codes, and what they declare of each variable."""

import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, some
from foldbook.core.reading import Reading
from foldbook.data.labels import spell
from foldbook.data.parsing.options import setting
from foldbook.data.reading.unpacking import require_room

_READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
# What a number counts under each display format. The library's own list lacks Stata's periods and custom formats.
_SPSS = {r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": "s", r"[DM]?TIME": "clock"}
_STATA = {r"%-?t[cC]": "ms", r"%-?t?d": "D", r"%-?tw": "week", r"%-?tm": "M", r"%-?tq": "3M", r"%-?th": "6M"}
_SAS = {
    r"DATETIME|DATEAMPM|MDYAMPM|NLDATM|EURDFDT|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)|(?:[BE]|IS)8601D[NTXZ]": "s",
    r"DATE|DDMMYY|MMDDYY|MMYY|MONYY|YYM[MO]|YYQ|WEEKDAT|WORDDAT|JULIAN|NLDATE|EURDF|(?:[BE]|IS)8601DA": "D",
    r"(?:TIME(?:AMPM)?|HHMM|TOD|MMSS|(?:[BE]|IS)8601T[MZ])[\d.]*$": "clock",
}
_CALENDARS = {"sav": (_SPSS, "1582-10-14"), "por": (_SPSS, "1582-10-14"), "dta": (_STATA, "1960-01-01")}
_MOST_CODES_IN_A_RANGE = 20


def read_statistical(path: Path, encoding: str | None) -> tuple[pa.Table, list[Reading], list[str]]:
    """The table with its codes; each column's title, value labels and missing values; and notes."""
    kind = _READERS[path.suffix.lower()]
    frame, about = _load(path, kind, encoding)
    formats, origin = _CALENDARS.get(kind, (_SAS, "1960-01-01"))
    columns, declared, blanked = {}, [], {}
    for name, values in frame.items():
        stored_as = about.readstat_variable_types[name]
        if stored_as != "string":
            if letters := about.missing_user_values.get(name):
                # Stata's and SAS's .a to .z come as letters among the numbers.
                marked = values.isin(letters)
                values, blanked[name] = values.astype(object).mask(marked), int(marked.sum())
            # As a double, Stata's float 5.1 is 5.0999999.
            values = (values.astype("float32").astype(str) if stored_as == "float" else values).astype(float)
        ranges = [(each["lo"], each["hi"]) for each in about.missing_ranges.get(name, ())]
        missing = _codes_in(ranges, values)
        if count := int((marked := values.isin(missing)).sum()):
            values, blanked[name] = values.mask(marked), count
        labels = {}
        for code, label in about.variable_value_labels.get(name, {}).items():
            # Among numbers, a letter is one of Stata's or SAS's missing values.
            if isinstance(code, str) != (stored_as == "string") or any(low <= code <= high for low, high in ranges):
                missing += [label] if isinstance(code, str) and stored_as != "string" else [code, label]
            elif label.strip() and (spelt := spell(code)):
                labels[spelt] = label.strip()
        shown = about.original_variable_types.get(name) or ""
        step = next((step for pattern, step in formats.items() if re.match(pattern, shown)), None)
        if stored_as == "string":
            columns[name] = pa.array(values.tolist(), pa.string(), from_pandas=True)
        else:
            columns[name] = _times(values.to_numpy(), step, origin) if step else pa.array(values, from_pandas=True)
        codes = dict.fromkeys(str(code).strip() if isinstance(code, str) else str(spell(code)) for code in missing)
        title = (about.column_names_to_labels.get(name) or "").strip()
        kept = tuple(code for code in codes if code and code not in labels.values())
        declared.append(Reading(missing=kept, value_labels=tuple(labels.items()), title=title))
    note = f"{sum(blanked.values()):,} cells in {some(blanked)} hold values that the file declares missing."
    return pa.table(columns), declared, [note] if blanked else []


def _load(path: Path, kind: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    require_room(path.stat().st_size)
    options: dict[str, Any] = {"encoding": encoding} if encoding and kind != "por" else {}
    missing = {"user_missing": True} if kind in ("sav", "dta", "sas7bdat") else {}
    catalogues = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    if kind == "xport":
        _require_one_member(path)
    try:
        frame, about = getattr(pyreadstat, f"read_{kind}")(path, disable_datetime_conversion=True, **options | missing)
        if kind == "sas7bdat" and (catalogue := next(filter(Path.is_file, catalogues), None)):
            sets = pyreadstat.read_sas7bcat(catalogue, **options)[1].value_labels
            about.variable_value_labels = {name: sets.get(each, {}) for name, each in about.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise UserError(f"It cannot be read as a {path.suffix} file: {error}. Save it again, or as CSV.") from None
    except UnicodeError:
        raise UserError(f"Its labels are not UTF-8. Name their encoding: {setting('encoding', 'cp1252')}.") from None
    require_room(4 * frame.size)
    return frame, about


def _require_one_member(path: Path) -> None:
    """The library would read the later tables as rows of the first."""
    if path.stat().st_size:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(mark := b"HEADER RECORD*******MEMB") != content.rfind(mark):
                raise UserError("It holds several tables. Export the one that you need to a file of its own.")


def _codes_in(ranges: list[tuple[Any, Any]], values: pd.Series) -> list[Any]:
    """Those that occur, and the whole numbers of a short range, which new rows may hold."""
    codes: list[Any] = []
    for low, high in ranges:
        codes += [low] if low == high else values[values.between(low, high)].unique().tolist()
        if low != high and high - low <= _MOST_CODES_IN_A_RANGE:
            codes += range(int(np.ceil(low)), int(np.floor(high)) + 1)
    return codes


def _times(counts: Floats, step: str, origin: str) -> pa.Array:
    """Dates, or times of day as the text that an export would hold."""
    if step == "clock":
        return pa.array([None if np.isnan(count) else _clock(count) for count in counts], pa.string())
    start = np.datetime64(origin, "us")
    if step == "week":  # Stata's years have 52.
        moments = start.astype("datetime64[Y]") + (counts // 52).astype("timedelta64[Y]")
        moments = moments + (counts % 52 * 7).astype("timedelta64[D]")
    elif step.endswith("M"):
        moments = start.astype("datetime64[M]") + (counts * int(step[:-1] or 1)).astype("timedelta64[M]")
    else:
        milliseconds = np.timedelta64(1, step) / np.timedelta64(1, "ms")  # type: ignore[call-overload]
        moments = start + np.round(counts * milliseconds).astype("timedelta64[ms]")
    return pa.array(moments.astype("datetime64[us]"), from_pandas=True)


def _clock(count: float) -> str:
    minutes, seconds = divmod(round(abs(count), 3), 60)
    return f"{'-' * int(count < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
