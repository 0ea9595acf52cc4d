"""From what a user types to Hydra's override grammar.

Real paths and column names hold brackets, colons and other scripts, which the grammar rejects or reads as
something else, so they are quoted here.
"""

import csv
import itertools
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString
from hydra.errors import HydraException

from foldbook.config.locations import GROUPS, choices_of
from foldbook.core.errors import UserError
from foldbook.core.settings import key_of

_TEXT_KEY = re.compile(
    r"dataset\.(path|name|target|positive|group|time|fold|smiles|text|categories|drop|keep|source_column)"
    r"|dataset\.(event|start|weight|site|series)"
    r"|dataset\.read\.(sep|decimal|missing|missing_in|text)|features\.columns|report\.by|tracking\.experiment"
)
_TEMPLATE_KEY = re.compile(r"output_dir|name|hydra\.(run\.dir|sweep\.(sub)?dir)")
_REFERENCE = re.compile(r"(?<!\\)(\$\{(?:now:[^${}]*|(?:hydra:)?[\w./]+)\})")
_FUNCTION = re.compile(r"(choice|range|interval|tag|glob|sort|shuffle|int|float)\(")
_MAY_BE_TEXT = re.compile(r"(dataset|tracking|hydra)[./].*|(.*\.)?(columns?|path|storage|scheduler)")
_TAKES_A_LIST = re.compile(r".*\.(target|time|series|text|categories|drop|keep|missing|missing_in|columns|by)")


def escaped(text: str) -> str:
    """`text` with no `${...}` left for OmegaConf to interpolate."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def _with_references(text: str) -> str:
    """Only the time and other settings are left to interpolate. The environment would leak into stored configs."""
    parts = _REFERENCE.split(text)
    parts[::2] = map(escaped, parts[::2])
    parts[1::2] = [f"${{hydra.runtime.choices.{each[2:]}" if each[2:-1] in GROUPS else each for each in parts[1::2]]
    return "".join(parts)


def as_written(override: str) -> str:
    """As the text of a config's node, in which references resolve only where the setting's own do."""
    key = key_of(override)
    resolves = _TEMPLATE_KEY.fullmatch(key) or _refers(key, override.partition("=")[2])
    return _with_references(override) if resolves else escaped(override)


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _quoted(text: str, escape: Callable[[str], str] = escaped) -> str:
    return str(QuotedString(escape(unquoted(text)), Quote.single).with_quotes())


def _items(text: str) -> list[str]:
    quote = '"' if re.search(r'(^|,)\s*"', text) else "'"
    return [item.strip() for item in next(csv.reader([text], quotechar=quote, skipinitialspace=True), [])]


def _as_text(value: str, *, listed: bool) -> str:
    if value == "null":
        return value
    if listed and value.startswith("[") and value.endswith("]"):
        return f"[{','.join(map(_quoted, _items(value[1:-1])))}]"
    return _quoted(value)


def _parsed(value: str) -> Override:
    return OverridesParser.create().parse_override(f"key={value}")


def _parses(value: str) -> bool:
    try:
        _parsed(value)
    except HydraException:
        return False
    return "${" not in value


def _refers(key: str, value: str) -> bool:
    """Whether a value that names no column or file refers to other settings, and to nothing else."""
    if any(each.fullmatch(key) for each in (_TEXT_KEY, _TEMPLATE_KEY, _MAY_BE_TEXT, _TAKES_A_LIST)):
        return False
    return "${" in value and _parses(_REFERENCE.sub("0", value))


def _is_text(key: str, value: str) -> bool:
    if _refers(key, value):
        return False
    mapping = key == "dataset.path" and value.startswith("{") and value.endswith("}") and _parses(value)
    return not mapping and (bool(_TEXT_KEY.fullmatch(key) or _TEMPLATE_KEY.fullmatch(key)) or not _parses(value))


def is_for_hydra(override: str) -> bool:
    return key_of(override).startswith(("hydra.", "hydra/"))


def for_hydra(override: str, *, adds: bool = False) -> str:
    """One setting as Hydra takes it. A nested key needs no `+`: whatever it configures checks its name.

    It `adds` a top-level key, or a group, that foldbook does not have.
    """
    typed_key, equals, value = override.partition("=")
    if typed_key.startswith("~"):
        return override
    key = key_of(override)
    if not equals or not re.fullmatch(r"[\w./@-]+", key, re.ASCII):
        raise UserError(f"'{override}' is not a setting. Write key=value, as in model=catboost; see --help.")
    if sweep_in(override):
        raise UserError(f"'{override}' gives several values, and takes one.")
    if _TEMPLATE_KEY.fullmatch(key) and value != "null":
        value = _quoted(value, _with_references)
    elif _refers(key, value):
        value = _with_references(value)
    elif _is_text(key, value):
        if _FUNCTION.match(value) and not _TEXT_KEY.fullmatch(key):
            # A slip in a function must not pass for text. Hydra says what it is.
            _parsed(value)
        value = _as_text(value, listed=bool(_TAKES_A_LIST.fullmatch(key)) or not _TEXT_KEY.fullmatch(key))
    if "." in key and not is_for_hydra(override):
        return f"++{key}={value}"
    return f"{typed_key if adds or key.startswith('hydra.') else key}={value}"


def sweep_in(override: str) -> Override | None:
    """Hydra's reading of a setting with several values, such as `a,b` or `interval(0,1)`. Text is no sweep."""
    key, value = key_of(override), override.partition("=")[2]
    if not re.search(r"[,(]", value) or _is_text(key, value):
        return None
    parsed = _parsed(value)
    return parsed if parsed.is_sweep_override() else None


def value_of(text: str) -> Any:
    return _parsed(text).value() if _parses(text) else text


def expand_grid(overrides: Sequence[str], config_dirs: Sequence[Path] = ()) -> list[list[str]]:
    """The overrides of each job of a `-m` grid."""
    return [list(job) for job in itertools.product(*(alternatives(each, config_dirs) for each in overrides))]


def alternatives(override: str, config_dirs: Sequence[Path] = ()) -> list[str]:
    """One override for each of its values."""
    typed_key, equals, value = override.partition("=")
    if equals and len(value) > 1 and _is_text(key_of(override), value):
        values = re.findall(r"\[[^]]*]", value) if re.fullmatch(r"\[.*]", value) else _items(value)
    elif (sweep := sweep_in(override)) is None:
        return [override]
    elif sweep.is_interval_sweep():
        raise UserError(
            f"'{override}': a grid takes a list such as a,b,c or range(0,5). An interval is for tune=optuna, "
            "which searches the settings of the model, the features and the post-processing."
        )
    elif isinstance(glob := sweep.value(), Glob):
        values = glob.filter(choices_of(key_of(override), config_dirs))
    else:
        values = list(sweep.sweep_string_iterator())
    if not values:
        raise UserError(f"'{override}' has no values.")
    return [f"{typed_key}={each}" for each in values]
