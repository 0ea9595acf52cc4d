"""What a column's name says about whether it holds ids."""

import re
from enum import IntEnum

_SUBJECTS = (
    "patient(?:e|en)?|paciente|paziente|subject|subj|sujet|participant|proband|versuchsperson|individual|volunteer|"
    "pat|sub|person|respondent|donor|animal|mouse|rat|student|customer|client|user|speaker|"
    "患者|被験者|受试者|病人|пациент"
)
# Alone, these may also be a count (child), a measurement (pt) or a category (fish).
_MAYBE_SUBJECTS = (
    "pt|ppt|vp|child|infant|pupil|mother|member|household|family|case|employee|worker|player|athlete|"
    "driver|cow|pig|sheep|horse|dog|bird|chick|fish|plant|tree"
)
_RECORDS = "record|sample|specimen|encounter|image|scan"
_NUMBERS = (
    "identifier|number|nummer|name|initials|code|index|label|hash|uuid|guid|idx|key|ref|num|nbr|uid|id|no|nr|#|"
    "番号|编号|名"
)
_ID_WORDS = {"id", "ids", "identifier", "uid", "uuid", "guid", "番号", "编号"}
_SUBJECT_ID = re.compile(
    rf"(?:unique|anon|study)?(?:(?:{_SUBJECTS}|{_MAYBE_SUBJECTS})(?:study)?(?:{_NUMBERS})+"
    rf"|(?:id|#)(?:{_SUBJECTS}|{_MAYBE_SUBJECTS}))[\dxy]?"
    r"|pid|sid|rid|eid|iid|mrn|usubjid|seqn|studyid|(?:nhs|medicalrecord)(?:number|no)"
)
_OTHER_ID = re.compile(rf"(?:{_RECORDS})id|id(?:num|no|nr)")
_HINT = re.compile(
    rf"(?:{_SUBJECTS})s|(?:full|last|sur)?name|unit|(?:{_RECORDS})(?:name|code)?|(?:hospital|study)(?:number|no)"
)
_OPTION_WORDS = {"type", "category", "class", "status", "diagnosis", "source", "disposition", "level", "visit"}
_INDEX = re.compile(r"index|idx|level0|obs|row(?:names?|number|num|no|id)?|no|nr|sn|sno|serial(?:no)?|#")
_CLASSIFICATION = re.compile(r"icd|atc|diag|dx|drug|zip|postal|postcode")
_QUANTITY = re.compile(r"years?|months?|weeks?|days?|hours?|minutes?|seconds?|time|t|date|age|dose|depth")


class Naming(IntEnum):
    """How plainly a name says that its column tells subjects apart."""

    NOTHING = 0
    HINT = 1  # name, sample
    LIKELY = 2  # hadm_id, child
    SUBJECT = 3  # patient, id
    SUBJECT_ID = 4  # patient_id, mrn


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|[^\W\da-z_]+|\d+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _joined(name: str) -> str:
    return "".join(_words(name))


def named_as_id(name: str) -> bool:
    words, joined = _words(name), _joined(name)
    return bool({*words[:1], *words[-1:]} & _ID_WORDS or _SUBJECT_ID.fullmatch(joined) or _OTHER_ID.fullmatch(joined))


def naming_of(name: str) -> Naming:
    joined = _joined(name)
    if _SUBJECT_ID.fullmatch(joined):
        return Naming.SUBJECT_ID
    if re.fullmatch(_SUBJECTS, joined) or joined in _ID_WORDS:
        return Naming.SUBJECT
    if re.fullmatch(_MAYBE_SUBJECTS, joined) or (named_as_id(name) and not _OPTION_WORDS & set(_words(name))):
        return Naming.LIKELY
    return Naming.HINT if _HINT.fullmatch(joined) else Naming.NOTHING


def named_as_index(name: str) -> bool:
    return bool(_INDEX.fullmatch(_joined(name)))


def named_by_pandas(name: str) -> bool:
    """As pandas names a saved index when it reads the file again."""
    return _joined(name).startswith("unnamed")


def named_as_classification(name: str) -> bool:
    return any(map(_CLASSIFICATION.match, _words(name)))


def named_as_quantity(name: str) -> bool:
    return any(map(_QUANTITY.fullmatch, _words(name)))
