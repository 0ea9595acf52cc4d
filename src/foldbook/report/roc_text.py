"""The text that `foldbook roc` prints."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldbook.analysis.roc_question import RocQuestion
from foldbook.core.errors import UserError, some
from foldbook.roc import Curve, RocError, compare_curves, roc_test

MOST_TIES = 5


def roc_text(frame: pd.DataFrame, curves: dict[str, Curve], question: RocQuestion) -> str:
    """Each predictor's AUC, interval and best threshold, then the tests between them."""
    lines = [*_header(frame, question, next(iter(curves.values())))]
    for curve in curves.values():
        lines += ["", *_describe(curve, question)]
    if len(curves) > 1:
        lines += ["", *_compare(curves, question)]
    return "\n".join(lines)


def _header(frame: pd.DataFrame, question: RocQuestion, curve: Curve) -> Iterator[str]:
    control, case = (f"{level:g}" if isinstance(level, float) else level for level in curve.levels)
    yield f"{question.response}: cases are '{case}' and controls are '{control}', in {len(frame):,} rows"
    if others := [label for label in frame[question.response].dropna().unique() if label not in curve.levels]:
        yield f"Left out: rows with {some(others)}"
    if question.weights:
        kind = "sampling weights" if curve.sample.design.sampling else "counts of identical rows"
        yield f"Weights from {question.weights} are taken as {kind}"
    if question.order:
        yield "Grades count as " + ", ".join(f"{n} = {grade}" for n, grade in enumerate(question.order, start=1))
    if question.cluster:
        yield f"Intervals and tests allow for {frame[question.cluster].nunique():,} clusters of {question.cluster}"


def _describe(curve: Curve, question: RocQuestion) -> Iterator[str]:
    side, sign = ("higher", ">=") if curve.direction == "<" else ("lower", "<=")
    dropped = f"; rows left out: {curve.n_dropped:,}" if curve.n_dropped else ""
    yield f"{curve.name} ({side} means case; {curve.n_cases:,.7g} cases, {curve.n_controls:,.7g} controls{dropped})"
    area = curve.auc(**question.area, allow_below_diagonal=True)
    try:
        interval = curve.ci_auc(method=question.area_method, **question.area, **question.inference)
        yield f"  {interval}"
        if interval.method == "logit DeLong":
            plain = curve.ci_auc(method="delong", level=question.level)
            yield f"  plain DeLong interval, as in pROC: {plain.low:.4g} to {plain.high:.4g}"
    except RocError as reason:
        yield f"  {'partial ' * bool(question.partial)}AUC {area:.4g}; no interval. {reason}"
    if curve.auc() < 0.5:
        yield f"  The AUC is under 0.5. If {side} scores do not mean case, change --direction or --levels."
    best = curve.coords("best", method=question.best)
    for point in best.head(MOST_TIES).itertuples():
        yield (
            f"  best threshold ({question.best}) {sign} {_threshold(curve, point.threshold)}: "
            f"sensitivity {point.sensitivity:.4g}, specificity {point.specificity:.4g}"
        )
    if len(best) > MOST_TIES:
        yield f"  and {len(best) - MOST_TIES:,} more thresholds that are as good"


def _threshold(curve: Curve, threshold: float) -> str:
    """With as many digits as it takes to split the rows as the exact threshold does."""
    texts = [f"{threshold:.{digits}g}" for digits in range(6, 18)]
    found = curve.coords([float(text) for text in texts], columns=["tp", "fp"]).to_numpy()
    return str(texts[(found == found[-1]).all(axis=1).argmax()])


def _compare(curves: dict[str, Curve], question: RocQuestion) -> list[str]:
    options = question.area | question.inference
    lines = []
    if not all(np.array_equal(a.sample.kept, b.sample.kept) for a in curves.values() for b in curves.values()):
        lines.append("Tests use only the rows that have every predictor.")
    try:
        if len(curves) == 2:
            test = roc_test(*curves.values(), method=question.method, paired=True, **options)
            return [*lines, " against ".join(curves), *(f"  {line}" for line in str(test).splitlines())]
        if question.method == "venkatraman":
            raise UserError("Venkatraman's test compares two curves. Give two predictors, or another --method.")
        return [*lines, *str(compare_curves(curves, method=question.method, paired=True, **options)).splitlines()]
    except RocError as reason:
        return [f"The curves are not compared. {reason}"]
