"""Telling a subject's final status, such as dead or alive, from a baseline feature, such as sex.

Both have one value for each subject, and both may go with the length of follow-up. But a baseline feature only
shifts the risk that follow-up ends. A status names the way in which it ended, and each way has its own pattern.
Each pattern below gives a z-score for each group of subjects.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri

from foldbook.core.arrays import Floats, Mask
from foldbook.data.follow_up.evidence import named_as_event

_LEAST_SUBJECTS, _MOST_LEVELS, _PERIODS = 8, 8, 8
_FALSE_ALARMS, _LIKELY = 0.0005, 2.6


def ending_columns(
    fixed: pd.DataFrame, ends: pd.DataFrame, state: pd.DataFrame, time: pd.Series, *, beside: Collection[str]
) -> list[str]:
    """Those of `fixed`, which has a row for each subject, that tell how follow-up ended.

    `ends` are the known lengths of follow-up, and `beside` the columns next to theirs. `state`
    and `time` have a row for each visit, in order.
    """
    groups = [
        (str(name), own)
        for name, values in fixed.items()
        for own in _groups(values)
        if _LEAST_SUBJECTS <= own.sum() <= len(own) - _LEAST_SUBJECTS
    ]
    if not groups:
        return []
    names, members = np.array([name for name, _ in groups]), np.column_stack([own for _, own in groups])
    elapsed = time - time.groupby(level=0).transform("min")
    length = elapsed.groupby(level=0).max()
    whole = [end for _, end in ends.items() if end.notna().mean() > 0.9]
    scores = [
        *(_never_early(members, end) * _at_any_time(members, names, end) for end in [length, *whole]),
        *(_other_gap(members, (end - length) / length.max()) for end in whole),
    ]
    clear = -ndtri(_FALSE_ALARMS / len(set(names)))
    found = np.max(scores, axis=0) > clear
    ranks = state.groupby(level=0).ffill().rank(pct=True).fillna(0.5)
    signs = np.array([_foretells_the_last_visit(members, ranks), _leaves_sooner(members, ranks, elapsed)])
    found |= signs.min(axis=0) > clear
    # A follow-up time seldom comes without its status, which then stands next to it. If censoring is spread over the
    # whole study the values may show nothing, so there the name counts too.
    coded = [name for name in fixed if name in beside and fixed[name].nunique() <= _MOST_LEVELS]
    hints = _LIKELY * np.array([named_as_event(name) for name in names])
    paired = np.where(np.isin(names, coded), signs.max(axis=0) + hints, 0)
    if not found.any() and paired.max() >= _LIKELY:
        found[paired.argmax()] = True
    # The cause of death, or its date, marks the same subjects as the status does.
    for known in [*members.T[found], *ends.isna().to_numpy().T]:
        differ = (members != known[:, None]).sum(axis=0)
        found |= np.minimum(differ, len(known) - differ) <= 0.05 * min(known.sum(), (~known).sum())
    return list(dict.fromkeys(names[found].tolist()))


def _groups(values: pd.Series) -> list[Mask]:
    """The subjects with each of a few values. Of many, such as dates of death, only those that have none."""
    codes, levels = pd.factorize(values)
    return [codes == code for code in range(-1, len(levels) if len(levels) <= _MOST_LEVELS else 0)]


def _never_early(members: Mask, end: pd.Series) -> Floats:
    """Those who completed the study, or were alive at its close, are hardly ever among the first to leave."""
    scores = []
    for groups in (members, ~members):
        for share in (0.1, 0.2, 0.4):
            early = (end.rank(method="max", pct=True) <= share).to_numpy()
            seen, usual = groups[early].sum(axis=0), groups.mean(axis=0)
            expected = early.sum() * usual
            odds, usual_odds = (
                seen / (early.sum() - seen + 0.5),
                groups[~early].sum(axis=0) / ((~groups[~early]).sum(axis=0) + 0.5),
            )
            z = (expected - seen) / np.sqrt(expected * (1 - usual) * (1 - early.mean()) + 1e-9)
            scores.append(np.where((odds < usual_odds / 12) & (seen < expected / 6), z, 0))
    return np.asarray(np.max(scores, axis=0))


def _at_any_time(members: Mask, names: np.ndarray, end: pd.Series) -> Mask:
    """Whether some group of the same column leaves over much of the study. A wave of entry has a short span."""
    ends = end.fillna(end.median()).to_numpy()
    spans = [np.ptp(np.quantile(ends[own], [0.1, 0.9])) for own in members.T]
    # The subjects that have a date of death are no group of their own.
    alone = ~pd.Series(names).duplicated(keep=False).to_numpy()
    return np.asarray(np.isin(names, names[alone | (np.array(spans) > 0.3 * ends.max())]))


def _other_gap(members: Mask, gap: pd.Series) -> Floats:
    """A death comes some time after the last visit, while the record of the living may end on the day of it."""
    ranks, inside = gap.round(2).rank(pct=True).fillna(0.5).to_numpy(), members.sum(axis=0)
    outside = len(ranks) - inside
    lead = np.abs(ranks @ members / inside - ranks @ ~members / outside)
    return np.asarray(np.where(lead > 0.4, lead / (ranks.std() * np.sqrt(1 / inside + 1 / outside) + 1e-9), 0))


def _foretells_the_last_visit(members: Mask, state: pd.DataFrame) -> Floats:
    """A subject's last values say much about their status that the first did not. So they do about a treatment."""
    own = state.groupby(level=0)
    first = np.column_stack([np.ones(len(members)), own.first()])
    both = np.column_stack([first, own.last()])
    if (freedom := len(both) - both.shape[1]) < _LEAST_SUBJECTS or state.empty:
        return np.zeros(members.shape[1])
    before, after = (np.square(_residuals(members, each)).sum(axis=0) + 1e-9 for each in (first, both))
    ratio = np.maximum(before - after, 0) / state.shape[1] / (after / freedom)
    explained = 1 - after / freedom / (before / (freedom + state.shape[1]))
    return np.asarray(np.where(explained > 0.08, -ndtri(fdtrc(state.shape[1], freedom, ratio)), 0))


def _leaves_sooner(members: Mask, state: pd.DataFrame, elapsed: pd.Series) -> Floats:
    """Among subjects who are equally well. A treatment that works through their values does not show here."""
    last = 1.0 * ~elapsed.index.duplicated(keep="last")
    period = np.floor(_PERIODS * elapsed.rank(pct=True, method="min"))
    known = np.column_stack([pd.get_dummies(period), state, state**2, state**3]).astype(float)
    terms = _residuals(members[pd.factorize(elapsed.index)[0]], known) * _residuals(last[:, None], known)
    return np.asarray(np.abs(terms.sum(axis=0)) / np.sqrt(np.square(terms).sum(axis=0) + 1e-9))


def _residuals(values: np.ndarray, known: Floats) -> Floats:
    return np.asarray(values - known @ np.linalg.lstsq(known, values.astype(float))[0])
