"""Which of a file's rows a model was trained on, or whose subjects it was."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtr

from foldbook.core.arrays import Ints, Mask
from foldbook.core.dataset import Roles
from foldbook.core.findings import Finding
from foldbook.data.roles.units import codes_of
from foldbook.evaluation.validation.development import Development
from foldbook.evaluation.validation.identities import (
    Hashes,
    Identity,
    first_number,
    id_hashes,
    id_keys,
    names_subjects,
    neighbours,
    row_hashes,
    sides_of,
)

_BY_CHANCE, _SHUFFLES = 0.001, 20
_MOST_IDS, _LEAST_TO_COMPARE, _LEAST_AGREEMENT = 20_000, 30, 0.25
_UNCHECKED = "overlap_unchecked"


@dataclass
class Overlap:
    """`reasons` say of the `seen` rows how each was known."""

    seen: Mask
    reasons: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def add(self, rows: Mask, reason: str) -> None:
        if count := int((rows & ~self.seen).sum()):
            self.seen |= rows
            self.reasons.append(f"{count:,} {reason}")


def find_overlap(frame: pd.DataFrame, roles: Roles, tables: Sequence[Development], *, new_ids: bool) -> Overlap:
    """With `new_ids`, the user knows that equal ids name other subjects."""
    found = Overlap(np.zeros(len(frame), dtype=bool))
    if not all(table.salt for table in tables):
        message = (
            "This run is from a release that kept no record of its training rows, so it cannot be checked whether "
            "the file holds any of those rows or subjects. If it does, the scores are too good. Train the run again "
            "to have that checked."
        )
        found.findings.append(Finding(_UNCHECKED, message))
    for table in (each for each in tables if each.salt):
        _add_copies(found, frame, table)
        for identity in table.identities:
            if identity.column in roles.of_kind("smiles"):
                ids = id_hashes(id_keys(frame[identity.column], structure=True), table.salt)
                found.add(np.isin(ids, identity.hashes), f"have a training row's structure in '{identity.column}'")
            elif not new_ids:
                _add_subjects(found, frame, identity, table.salt, repeated=identity.column == roles.group)
    return found


def _beyond_chance(hits: int, trials: int, chance: float) -> bool:
    return hits > 0 and bool(bdtrc(hits - 1, trials, chance) < _BY_CHANCE)


def _add_copies(found: Overlap, frame: pd.DataFrame, table: Development) -> None:
    """In a table of a few yes/no answers, strangers have equal rows too."""
    if not set(table.columns) <= set(frame.columns):
        found.findings.append(Finding(_UNCHECKED, "Without the subjects' column, training rows cannot be found."))
        return
    equal = np.isin(row_hashes(frame, table.columns, table.salt), table.rows)
    # Were no two training rows alike, the estimate would be this.
    distinct = table.twins <= 1.5 / (len(table.rows) + 1)
    if doubtful := equal.any() and not distinct and not _beyond_chance(int(equal.sum()), len(frame), table.twins):
        common = equal & ~_rare(frame, table.columns, len(table.rows))
        equal &= ~common
        if common.mean() > 0.25:
            message = (
                f"{common.mean():.0%} of the rows have the inputs of a training row, but so would rows of new subjects "
                f"({table.twins:.0%}). They are scored, since copies cannot be told from chance."
            )
            found.findings.append(Finding(_UNCHECKED, message))
    reason = (
        "equal a training row in every feature, so they may be copies" if doubtful else "are copies of training rows"
    )
    found.add(equal, reason)
    for columns, hashes in table.halves:
        if (equal := np.isin(row_hashes(frame, columns, table.salt), hashes) & ~found.seen).any():
            found.add(equal & _rare(frame, columns, len(hashes)), "are copies with some values changed")


def _rare(frame: pd.DataFrame, columns: Sequence[str], among: int) -> Mask:
    """The rows whose values no row `among` so many would have by chance, were the columns independent."""
    codes = (codes_of(frame[name]) for name in columns)
    surprise = -sum(np.log(np.bincount(each)[each] / len(each)) for each in codes)
    return np.asarray(surprise > np.log(among / _BY_CHANCE))


def _add_subjects(found: Overlap, frame: pd.DataFrame, identity: Identity, salt: str, *, repeated: bool) -> None:
    """Two hospitals may both number their patients from 1. Equal ids count, unless the data show that."""
    column = identity.column
    is_subject = repeated or names_subjects(column)
    if column not in frame:
        if is_subject:
            message = f"The file has no '{column}', so subjects that the model was trained on cannot be found by it."
            found.findings.append(Finding(_UNCHECKED, message, (column,)))
        return
    ids = id_keys(frame[column])
    hashes = id_hashes(ids, salt)
    equal = np.isin(hashes, identity.hashes) & ids.notna().to_numpy()
    # One row of each id. A copy says nothing of the other ids.
    open_rows = np.flatnonzero(ids.notna().to_numpy() & ~found.seen)
    each = open_rows[np.unique(hashes[open_rows], return_index=True)[1]][:_MOST_IDS]
    own, same = each[equal[each]], equal
    if not equal.any():
        return
    if len(own) and identity.traits:
        same = equal & _with_same_traits(frame, identity, salt, hashes, own)
    elif len(own) and identity.cuts and _may_collide(ids.iloc[each], len(own), identity, salt):
        restarts = identity.first is not None and first_number(ids) == identity.first
        decided = restarts or not is_subject or len(own) >= _LEAST_TO_COMPARE
        same = equal & (not decided or _resemble(frame.iloc[own], hashes[own], identity, salt))
    if is_subject and (strangers := ids[equal & ~same & ~found.seen].nunique()):
        message = (
            f"{strangers:,} ids in '{column}' were in the training table too, but with other values in the other "
            "columns. They are taken for other subjects, numbered afresh, and are scored. If they are the same "
            "subjects, the scores are too good: remove them from the file."
        )
        found.findings.append(Finding("ids_reused", message, (column,)))
    found.add(same, f"have a '{column}' that was trained on")


def _with_same_traits(frame: pd.DataFrame, identity: Identity, salt: str, hashes: Hashes, own: Ints) -> Mask:
    """All rows if most of the equal ids, at `own`, agree; none if no more do than by chance."""
    traits = row_hashes(frame, identity.traits, salt)
    alike = np.isin(hashes ^ traits, identity.with_traits)
    others = np.random.default_rng(0).choice(traits, (_SHUFFLES, len(own)))
    chance = float(np.isin(hashes[own] ^ others, identity.with_traits).mean())
    if alike[own].mean() >= (1 + chance) / 2:
        return np.ones(len(frame), dtype=bool)
    return alike & _beyond_chance(int(alike[own].sum()), len(own), chance)


def _may_collide(ids: pd.Series, hits: int, identity: Identity, salt: str) -> bool:
    """Whether the numbers next to these ids were in training about as often as they were."""
    near = neighbours(ids, (-3, -2, -1, 1, 2, 3))
    known = int(np.isin(id_hashes(near, salt), identity.hashes).sum())
    return known > 0 and not _beyond_chance(hits, len(ids), min(1.0, 1.25 * known / len(near)))


def _resemble(rows: pd.DataFrame, hashes: Hashes, identity: Identity, salt: str) -> bool:
    """Whether, in some column, rows lie on the side where the training rows of their ids did."""
    stored = identity.sides[np.searchsorted(identity.hashes, hashes)]
    sides = (np.unpackbits(stored, axis=1, count=len(identity.cuts)), sides_of(rows, identity.cuts, salt))
    old, new = ((each - each.mean(axis=0)) / np.maximum(each.std(axis=0), 1e-9) for each in sides)
    agreement = (old * new).mean(axis=0)
    # Ids in order of time or site give a faint agreement between strangers too.
    clear = ndtr(-agreement * np.sqrt(len(rows))) * len(agreement) < _BY_CHANCE
    return bool((clear & (agreement > _LEAST_AGREEMENT)).any())
