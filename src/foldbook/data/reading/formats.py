"""The formats that are read, and the names of those that a file may turn out to have instead."""

import re
from pathlib import Path

from foldbook.core.errors import UserError
from foldbook.data.reading.unpacking import first_bytes, format_suffix, is_packed

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
SDF = (".sdf", ".sd")
STATISTICAL = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
_SAVE = "Save the table as CSV, Parquet or xlsx."
_OTHER_SUFFIXES = (".json", ".jsonl", ".rds", ".rda", ".rdata", ".pkl", ".docx", ".doc", ".pptx", ".npz", ".numbers")
# How a format's files start, its name, and the suffixes under which it is read.
_SIGNATURES: tuple[tuple[bytes, str, tuple[str, ...]], ...] = (
    (rb"\$FL[23]@", "an SPSS file", (".sav", ".zsav")),
    (rb".{0,200}SPSS PORT FILE", "an SPSS portable file", (".por",)),
    (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0", "a Stata file", (".dta",)),
    (rb"\0{12}\xc2\xea\x81\x60", "a SAS data set", (".sas7bdat",)),
    (rb"HEADER RECORD\*{7}LIB", "a SAS transport file", (".xpt",)),
    (rb"PAR1\x15", "a Parquet file", PARQUET),
    (rb"PK\x03\x04", "a workbook or a zip archive", (*WORKBOOKS, ".zip")),
    (rb"\xd0\xcf\x11\xe0", "an old or encrypted Office file", (".xls", *WORKBOOKS)),
    (rb"\x1f\x8b\x08", "compressed with gzip", (".gz",)),
    (rb"\0{12}\xc2\xea\x81\x63", "a SAS catalogue of labels", ()),
    (rb"\*\*COMPRESSED\*\*", "a SAS CPORT file", ()),
    (rb"RD[XA][23]\n|X\n\0\0\0", "an R data file", ()),
    (rb"ARROW1\0|FEA1\0", "a Feather file", ()),
    (rb"\x89HDF", "an HDF5 file", ()),
    (rb"MATLAB \d\.\d MAT", "a MATLAB file", ()),
    (rb"\x93NUMPY", "a NumPy array", ()),
    (rb"\x80[\x02-\x05]", "a Python pickle", ()),
    (rb"SQLite format 3\0", "an SQLite database", ()),
    (rb"%PDF-\d", "a PDF", ()),
    (rb"\x89PNG|\xff\xd8\xff", "an image", ()),
    (rb".{257}ustar[\0 ]", "a tar archive", ()),
    (rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*\"[^\"\n]*\"\s*:", "JSON", ()),
    (rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|table)\b", "XML or HTML", ()),
)
_CONTROLS = re.compile(rb"[\x02-\x08\x0e-\x19]")


def require_known_format(path: Path) -> None:
    suffix, head = path.suffix.lower(), first_bytes(path)
    if suffix in _OTHER_SUFFIXES:
        raise UserError(f"{suffix} files cannot be read. {_SAVE}")
    for signature, name, suffixes in _SIGNATURES:
        if re.match(signature, head, re.DOTALL) and (is_packed(path) or suffix not in suffixes):
            if not suffixes:
                raise UserError(f"This is {name}, which cannot be read. {_SAVE}")
            fix = "Unpack it first." if is_packed(path) else f"Rename it to end in {suffixes[0]}."
            raise UserError(f"This is {name}. {fix}")


def is_delimited(path: Path) -> bool:
    """Whether a file of this name, once unpacked, is read as delimited text."""
    return format_suffix(path) not in (*WORKBOOKS, *PARQUET, *SDF, *STATISTICAL, *_OTHER_SUFFIXES)


def require_text(path: Path, encoding: str | None) -> None:
    """No encoding would make text of a binary file, though UTF-16 and UTF-32 may look like one."""
    head = first_bytes(path)
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff")) or re.search("16|32", (encoding or "").removeprefix("cp"))
    if not wide and (
        len(_CONTROLS.findall(head)) > 2 + len(head) / 200 or b"\0" * 4 in head.split(b"\n")[0].strip(b"\0")
    ):
        raise UserError(f"This is a binary file of a format that cannot be read. {_SAVE}")
