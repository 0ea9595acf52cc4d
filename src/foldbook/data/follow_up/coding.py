"""Which values of an event's column mean the event, which that follow-up ended without it, and which compete."""

import re
import shlex
from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldbook.core.errors import UserError, some
from foldbook.core.task import Label
from foldbook.roc.positive_class import stated_case

_MOST_CODES = 20
_CENSORED = re.compile(
    r"0|false|no|none|no event|(?:right )?cens\w*|(?:still )?(?:alive|living)(?: at .*)?|survived|survivor|ongoing|"
    r"(?:event|disease) ?free|lost(?: to .*)?|ltfu|withdr[ae]wn?|end of (?:study|follow ?up)"
)
# Under the first names 1 means no event. Under the second, studies differ.
_NAMED_FOR_CENSORING = re.compile(r"censored|cnsr|alive|survived|living|free", re.IGNORECASE)
_NAMED_EITHER_WAY = re.compile(r"(?<![a-z])cens|censor|^surv(?:ival)?$", re.IGNORECASE)
_CLEAR_Z, _PLAIN_Z = 2.0, 4.0


def setting(name: str, value: object) -> str:
    """Ready to paste into a command."""
    text = str(value)
    return shlex.quote(f"dataset.{name}=" + (text if re.fullmatch(r"[\w.-]+", text, re.ASCII) else f'"{text}"'))


def event_coding(
    labels: pd.Series, time: pd.Series, *, cases: Sequence[Label], censored: Sequence[Label]
) -> tuple[tuple[Label, ...], tuple[Label, ...]]:
    """The labels of the event and of censoring. Those that are given stand, and the rest is inferred."""
    name, found = str(labels.name), sorted(labels.dropna().unique().tolist())
    if len(found) > _MOST_CODES:
        raise UserError(
            f"dataset.event: '{name}' has {len(found):,} different values ({some(found, most=3)}), so it does not say "
            "whether the event occurred. Name a column of codes such as 0 and 1, and give the time as dataset.target."
        )
    if both := [label for label in cases if label in censored]:
        raise UserError(f"dataset.positive and dataset.censored both name {some(both)}.")
    others = [label for label in found if label not in cases]
    if not censored and others:
        censored = others if cases and len(others) == 1 else _censoring(others, labels, time)
    events = [label for label in found if label not in censored]
    if not events:
        raise UserError(
            f"'{name}' holds no event: every row is censored ({some(found)}), so no risk can be learned. "
            "Check dataset.event and dataset.censored."
        )
    if not cases and len(events) > 1 and isinstance(events[0], str):
        raise UserError(
            f"'{name}' has several kinds of event: {some(events, most=_MOST_CODES)}. Name the one to predict, as in "
            f"{setting('positive', events[0])}. The others are then competing events."
        )
    return tuple(cases or events[:1]), tuple(censored)


def _censoring(found: list[Label], labels: pd.Series, time: pd.Series) -> list[Label]:
    name, words = str(labels.name), [re.sub(r"[\W_]+", " ", str(label)).casefold() for label in found]
    plain = [label for label, word in zip(found, words, strict=True) if _CENSORED.fullmatch(word)]
    yes_or_no = len(found) == 2 and (not isinstance(found[0], str) or len(max(words, key=len)) < 4 or "true" in words)
    if len(found) == 1:
        return plain if not _NAMED_FOR_CENSORING.search(name) else [] if plain else found
    if len(found) > 2 or not yes_or_no:
        case = stated_case(found) if len(found) == 2 else None
        if plain := plain or ([] if case is None else [found[1 - case]]):
            return plain
    elif (case := stated_case(found)) is not None:
        no, yes = found[1 - case], found[case]
        lasting = _lasting(labels == yes, time)
        if _NAMED_FOR_CENSORING.search(name):
            if plain and lasting > -_CLEAR_Z:
                return [yes]
        elif _NAMED_EITHER_WAY.search(name):
            if abs(lasting) > _CLEAR_Z:
                return [yes if lasting > 0 else no]
        # R reads 1 and 2 as censored and dead, but many a register has them for dead and alive.
        elif plain or isinstance(no, str) or (found == [1, 2] and lasting < _PLAIN_Z):
            return [no]
    choices = " or ".join(setting("censored", label) for label in found[:4])
    raise UserError(
        f"'{name}' has the values {some(found, most=_MOST_CODES)}, and it is unclear which one means censored "
        f"(follow-up ended without an event). Name it with {choices}."
    )


def _lasting(flag: pd.Series, time: pd.Series) -> float:
    """A z score for how far the flag's rows fill the longest fifth of the times, as the censored tend to."""
    longest, share = flag[time >= time.quantile(0.8)], flag.mean()
    return float((longest.mean() - share) / np.sqrt(share * (1 - share) * 0.8 / len(longest) + 1e-12))
