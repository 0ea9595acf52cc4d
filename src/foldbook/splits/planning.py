"""From a scheme and a data set to folds."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints, Split
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.findings import Finding
from foldbook.core.given import given_value
from foldbook.data.roles.units import codes_of, joined, unit_word
from foldbook.splits.folds import Fold, Folds, hash_folds
from foldbook.splits.forward import after_their_past, calendar_stretches, stretches, times_of
from foldbook.splits.inner import complementary
from foldbook.splits.plenty import has_plenty
from foldbook.splits.published import published_splits
from foldbook.splits.scheme import SHUFFLED, Scheme
from foldbook.splits.shuffled import deal, hold_out
from foldbook.splits.splitter import splitter_folds

MOST_LEFT_OUT = 5000
# Each fold holds the positions of its rows, so this is 4 GB.
_MOST_ROWS_FITTED = 500_000_000
_STRETCHES_IN_INTERVALS = 12
_ONE_PART = (
    "This table is large, so one fifth of it is held out and scored, in place of five folds. The saved model is "
    "trained on the whole table. To score every row, set cv.folds=5."
)


def split(data: Dataset, scheme: Scheme, *, seed: int) -> tuple[Dataset, Folds]:
    """The folds, and the data with the units and order that inner splits must respect."""
    if data.roles.site and (scheme.splitter or scheme.protocol or scheme.kind not in ("auto", "given")):
        raise UserError(
            f"dataset.site makes each site a fold, so cv={scheme.kind} cannot apply. Leave it out; or, to keep "
            f"these folds, name '{data.roles.site}' in report.by instead."
        )
    if scheme.splitter:
        return _by_splitter(data, scheme)
    kind = _resolved_kind(data, scheme)
    if (scheme.kind, kind) == ("auto", "forward"):
        # A table of four years allows three forward folds.
        scheme = replace(scheme, kind=kind, folds=max(1, min(scheme.count, times_of(data).nunique() - 1)))
    if (scheme.kind, kind) == ("auto", "holdout"):
        data = replace(data, notes=(*data.notes, _ONE_PART))
    scheme = replace(scheme, kind=kind, folds=scheme.count)
    if scheme.kind == "scaffold":
        data = _with_scaffold_units(data)
    timed_holdout = scheme.kind == "holdout" and data.roles.time and not (data.repeats_subjects or scheme.protocol)
    data = replace(data, forward=scheme.kind == "forward" or bool(timed_holdout))
    if scheme.repeats > 1 and (data.forward or scheme.kind not in (*SHUFFLED, "holdout")):
        raise UserError(f"These folds (cv={scheme.kind}) have no randomness to repeat. Set cv.repeats=1.")

    positions = np.flatnonzero(~data.train_only)
    scored = data.take(positions) if data.train_only.any() else data
    rng = np.random.default_rng(seed)
    folds = []
    for repeat in range(scheme.repeats):
        for number, (train, test) in enumerate(_splits(scored, scheme, rng, seed + repeat)):
            train, test = positions[train], positions[test]
            train = _apart(data, train, test) if data.roles.site else train
            if not len(train) or not len(test):
                raise UserError(f"cv={scheme.kind} leaves a fold with no rows to train on or to score.")
            extra = _extra_rows(data, test)
            extra = extra[number :: scheme.count] if scheme.deal_train_only else extra
            folds.append(Fold(repeat, number, np.concatenate([train, extra]), test))
    data = replace(data, findings=(*data.findings, *_findings(data, scheme, folds)))
    return data, Folds(scheme, data.roles.group, folds, _clusters(data, folds), hash_folds(data, folds))


def _by_splitter(data: Dataset, scheme: Scheme) -> tuple[Dataset, Folds]:
    folds, left_out = splitter_folds(data, given_value(scheme.splitter, keyword="cv"))
    if left_out:
        note = (
            f"{left_out:,} rows are copies of others, and no fold trains on a copy of a row that it scores. To allow "
            "that, set dataset.copies=split."
        )
        data = replace(data, notes=(*data.notes, note))
    if data.roles.time:
        times = times_of(data)
        data = replace(data, forward=all(times.iloc[each.train].max() <= times.iloc[each.test].min() for each in folds))
    repeats = folds[-1].repeat + 1
    scheme = replace(scheme, folds=max(2, len(folds) // repeats), repeats=repeats)
    return data, Folds(scheme, data.roles.group, folds, _clusters(data, folds), hash_folds(data, folds))


def _resolved_kind(data: Dataset, scheme: Scheme) -> str:
    roles, kind = data.roles, scheme.kind
    if kind == "auto":
        if roles.fold:
            return "given"
        if roles.time and not data.repeats_subjects:
            return "forward"
        if not roles.group and len(data) < min(10, 2 * scheme.count) and scheme.repeats == 1:
            return "leave_one_out"
        if scheme == Scheme(folds=None) and has_plenty(data):
            return "holdout"
        kind = "kfold" if data.strata is None else "stratified"
    if "stratified" in kind and data.strata is None:
        raise UserError(f"cv={kind} balances classes, but this task is {data.task.kind}. Use cv=auto.")
    if "group" in kind and not roles.group:
        raise UserError(f"cv={kind} needs the column that names each row's subject. Set dataset.group.")
    if roles.group and not scheme.protocol:
        return {"kfold": "group", "stratified": "stratified_group"}.get(kind, kind)
    return kind


def _with_scaffold_units(data: Dataset) -> Dataset:
    if not data.roles.of_kind("smiles"):
        raise UserError("cv=scaffold needs a column of molecules. Set dataset.smiles.")
    from foldbook.data.molecules import scaffold_keys

    scaffolds = codes_of(scaffold_keys(data.frame[data.roles.of_kind("smiles")[0]]))
    return replace(data, units=joined(codes_of(pd.Series(data.units)), scaffolds))


def _splits(data: Dataset, scheme: Scheme, rng: np.random.Generator, seed: int) -> list[Split]:
    classes = data.strata
    if scheme.kind == "holdout" and not 0 < scheme.test_rows(len(data)) < len(data):
        raise UserError(f"The holdout must leave some of the {len(data):,} rows on each side. Change its size.")
    if scheme.protocol:
        return published_splits(scheme, len(data), classes, seed)
    if data.forward:
        return _forward_splits(data, scheme)
    if scheme.kind == "given":
        return _each_left_out(_given_folds(data), scheme)
    _require_units(data, scheme)
    if scheme.kind == "leave_one_out":
        return _each_left_out(data.units, scheme)
    if scheme.kind == "holdout":
        held = hold_out(data.units, classes, scheme.test_rows(len(data)), rng)
        return [(np.flatnonzero(~held), np.flatnonzero(held))]
    balanced = classes if scheme.kind not in ("kfold", "group") else None
    return list(complementary(deal(data.units, balanced, scheme.count, rng)))


def _each_left_out(codes: Ints, scheme: Scheme) -> list[Split]:
    fits, most = len(pd.unique(codes)), min(MOST_LEFT_OUT, _MOST_ROWS_FITTED // len(codes))
    if fits > most:
        fix = "Name that column in dataset.group, not dataset.fold." if scheme.kind == "given" else "Use cv=auto."
        raise UserError(
            f"cv={scheme.kind} would take {fits:,} fits; for {len(codes):,} rows the limit is {most:,}. {fix}"
        )
    return list(complementary(codes))


def _require_units(data: Dataset, scheme: Scheme) -> None:
    count = len(pd.unique(data.units))
    needed = scheme.count if scheme.kind in SHUFFLED else 2
    if count < needed:
        what = f"groups in '{data.roles.group}'" if data.roles.group else "different rows"
        what = "scaffolds" if scheme.kind == "scaffold" else what
        fix = f"Set cv.folds={count}, or use cv=leave_one_out." if count > 1 else "Nothing can be held out."
        raise UserError(f"Too few {what}: there are {count}, and cv={scheme.kind} needs {needed}. {fix}")


def _forward_splits(data: Dataset, scheme: Scheme) -> list[Split]:
    times = times_of(data)
    if scheme.kind == "holdout":
        late = times.rank(method="min") > times.count() - scheme.test_rows(times.count())
        stretch, count = np.where(times.isna(), -1, late | (times == times.max())), 1
    elif scheme.period:
        stretch, count = calendar_stretches(times, scheme.period), scheme.count
    else:
        stretch, count = stretches(times, scheme.count + 1), scheme.count
        if stretch.max() < count:
            stretch = pd.factorize(times, sort=True)[0]
    if stretch.max() < count:
        raise UserError(
            f"'{times.name}' spans {stretch.max() + 1} {scheme.period or 'time'}s, and {count} forward folds need "
            f"{count + 1}. Lower cv.folds, or set dataset.time=none."
        )
    splits = after_their_past(data, stretch, count)
    # Before the first stretches, no outcome a horizon ahead may be known yet.
    return [(train, test) for train, test in splits if len(train)] or splits


def _given_folds(data: Dataset) -> Ints:
    if data.roles.fold is None:
        raise UserError("cv=given needs the column that holds each row's fold. Set dataset.fold.")
    codes = np.asarray(pd.factorize(data.frame[data.roles.fold], sort=True)[0])
    if codes.min() < 0:
        row = data.frame.index[codes.argmin()]
        raise UserError(f"Row {row} (counted from 0) has no value in '{data.roles.fold}'. Give each row a fold.")
    if codes.max() == 0:
        raise UserError(f"'{data.roles.fold}' has one value only; at least two folds are needed.")
    return codes


def _extra_rows(data: Dataset, test: Ints) -> Ints:
    """The training-only rows that may be learned from when `test` is scored."""
    extra = np.flatnonzero(data.train_only)
    if not len(extra):
        return extra
    if data.forward:
        scored = np.isin(np.arange(len(data)), test).astype(int)
        return np.intersect1d(extra, after_their_past(data, scored, 1)[0][0])
    return _apart(data, extra, test)


def _apart(data: Dataset, rows: Ints, test: Ints) -> Ints:
    """Those that share no unit with the scored rows, nor their site."""
    rows = rows[~np.isin(data.units[rows], data.units[test])]
    if data.roles.site:
        sites = data.frame[data.roles.site]
        rows = rows[~sites.iloc[rows].isin(sites.iloc[test].unique()).to_numpy()]
    return rows


def _clusters(data: Dataset, folds: list[Fold]) -> Ints:
    if not data.forward or data.repeats_subjects:
        return data.units
    clusters = np.full(len(data), -1)
    each = -(-_STRETCHES_IN_INTERVALS // len(folds))
    for fold in folds:
        clusters[fold.test] = fold.number * each + stretches(times_of(data).iloc[fold.test], each)
    return clusters


def _findings(data: Dataset, scheme: Scheme, folds: list[Fold]) -> list[Finding]:
    findings = []
    if data.forward and (undated := int(times_of(data).isna().sum())):
        message = f"{undated:,} rows have no '{data.roles.time}', so no fold uses them. Give them a time to score them."
        findings.append(Finding("rows_left_out", message, (str(data.roles.time),)))
    if scheme.kind in ("given", "forward") or scheme.protocol:
        shared = np.unique(np.concatenate([np.intersect1d(data.units[f.train], data.units[f.test]) for f in folds]))
        if len(shared):
            what = f"{unit_word(data)}s of '{data.roles.group}'" if data.roles.group else "repeated rows"
            message = (
                f"{len(shared):,} {what} lie on both sides of these folds, so the score may not hold for new "
                "ones. cv=kfold keeps each in one fold."
            )
            findings.append(Finding("units_split", message, (data.roles.group,) if data.roles.group else ()))
    return findings
