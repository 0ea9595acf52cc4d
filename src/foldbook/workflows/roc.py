"""The ROC analysis of a file, as text and a plot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldbook.core.errors import UserError, require_columns, some
from foldbook.core.outputs import refuse_existing
from foldbook.data.parsing.options import ReadOptions
from foldbook.data.reading import read_table
from foldbook.roc import Curve, RocError, compare_curves, roc, roc_test

_DIRECTIONS = {"higher": "<", "lower": ">"}
_PLOT_SUFFIXES = (".png", ".pdf", ".svg", ".eps", ".tif", ".tiff", ".jpg", ".jpeg")
_MOST_TIES = 5


@dataclass(frozen=True, kw_only=True)
class RocQuestion:
    """The options of `foldbook roc`."""

    response: str
    predictors: Sequence[str]
    levels: Sequence[str] | None = None
    directions: Sequence[str] = ("higher",)
    order: Sequence[str] = ()
    cluster: str | None = None
    weights: str | None = None
    weight_kind: str = "auto"
    partial: tuple[float, float] | None = None
    focus: str = "specificity"
    correct: bool = False
    best: str = "youden"
    method: str | None = None
    level: float = 0.95
    n_boot: int = 2000
    seed: int = 0

    def __post_init__(self) -> None:
        if len({self.response, *self.predictors}) <= len(self.predictors):
            raise UserError("Each --predictor must be a different column, and not the --response.")
        if len(self.directions) not in (1, len(self.predictors)):
            raise UserError("Give --direction once for all predictors, or once for each.")
        if len(set(self.order)) < len(self.order):
            raise UserError("--order must list each value once.")
        if not 0 < self.level < 1:
            raise UserError(f"--level must lie between 0 and 1, such as 0.95, not {self.level:g}.")
        if self.n_boot < 2 or self.seed < 0:
            raise UserError("--n-boot must be at least 2, and --seed at least 0.")
        if self.partial is None and (self.correct or self.focus != "specificity"):
            raise UserError("--focus and --correct describe a partial AUC. Add --partial FROM TO.")
        if self.partial is not None and self.method in ("delong", "venkatraman"):
            raise UserError(f"--method {self.method} does not cover a partial AUC. Use bootstrap.")

    @property
    def area(self) -> dict[str, Any]:
        return {"partial": self.partial, "focus": self.focus, "correct": self.correct}

    @property
    def inference(self) -> dict[str, Any]:
        return {"level": self.level, "n_boot": self.n_boot, "seed": self.seed}

    @property
    def area_method(self) -> str | None:
        """Venkatraman's test compares whole curves, and says nothing of areas."""
        return None if self.method == "venkatraman" else self.method


def analyse_roc(
    path: Path,
    question: RocQuestion,
    *,
    read: ReadOptions | None = None,
    plot: Path | None = None,
    force: bool = False,
) -> str:
    """Each predictor's AUC, interval and best threshold, then the tests between them."""
    if plot is not None:
        plot = plot.expanduser()
        _check_plot_path(plot, force=force)
    frame = _read(path, question, read or ReadOptions())
    try:
        curves = _curves(frame, question)
        lines = [*_header(frame, question, next(iter(curves.values())))]
        for curve in curves.values():
            lines += ["", *_describe(curve, question)]
        if len(curves) > 1:
            lines += ["", *_compare(curves, question)]
    except RocError as error:
        advice = str(error).replace("with levels", "with --levels CONTROL CASE")
        raise UserError(advice.replace("weight_kind='sampling'", "--weight-kind sampling")) from None
    if plot is not None:
        _save_plot(curves, question, plot)
        lines += ["", f"Saved {plot}"]
    # A column's name may hold control characters, which a terminal would obey.
    return "\n".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)


def _check_plot_path(plot: Path, *, force: bool) -> None:
    if plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise UserError(f"--plot must end in one of {', '.join(_PLOT_SUFFIXES)}; '{plot.name}' does not.")
    refuse_existing(plot, force=force)


def _read(path: Path, question: RocQuestion, options: ReadOptions) -> pd.DataFrame:
    doubts: dict[str, str] = {}
    text = [question.cluster] if question.cluster else []
    frame = read_table(path, options, text=text, on_doubt=doubts.__setitem__)
    weights = [question.weights] if question.weights else []
    wanted = {"response": [question.response], "predictor": question.predictors, "cluster": text, "weights": weights}
    for option, columns in wanted.items():
        require_columns(columns, frame.columns, setting=f"--{option}")
    order = list(question.order)
    for name in (*question.predictors, *weights):
        if pd.api.types.is_numeric_dtype(frame[name]):
            continue
        values = frame[name].dropna().astype(str).unique()
        if order and name not in weights:
            if strays := [value for value in values if value not in order]:
                raise UserError(f"--order lacks {some(strays)}, which '{name}' holds. List every value.")
            frame[name] = pd.Categorical(frame[name], order, ordered=True)
        elif {value.casefold() for value in values} <= {"true", "false"}:
            frame[name] = frame[name].str.casefold().map({"false": 0.0, "true": 1.0})
        else:
            fix = "" if name in weights else " If these are grades, list them from lowest to highest with --order."
            raise UserError(doubts.get(name) or f"'{name}' must hold numbers, but has {some(values)}.{fix}")
    return frame


def _curves(frame: pd.DataFrame, question: RocQuestion) -> dict[str, Curve]:
    levels: Sequence[Any] | None = question.levels
    if levels and pd.api.types.is_numeric_dtype(frame[question.response]):
        numbers = pd.to_numeric(pd.Series(levels), errors="coerce")
        levels = levels if numbers.isna().any() else numbers.tolist()
    directions = np.broadcast_to(question.directions, len(question.predictors)).tolist()
    return {
        name: roc(
            question.response,
            name,
            data=frame,
            levels=levels,
            direction=_DIRECTIONS.get(direction, direction),
            weights=question.weights,
            weight_kind=question.weight_kind,
            cluster=question.cluster,
        )
        for name, direction in zip(question.predictors, directions, strict=True)
    }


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
    for point in best.head(_MOST_TIES).itertuples():
        yield (
            f"  best threshold ({question.best}) {sign} {_threshold(curve, point.threshold)}: "
            f"sensitivity {point.sensitivity:.4g}, specificity {point.specificity:.4g}"
        )
    if len(best) > _MOST_TIES:
        yield f"  and {len(best) - _MOST_TIES:,} more thresholds that are as good"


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


def _save_plot(curves: dict[str, Curve], question: RocQuestion, path: Path) -> None:
    from foldbook.report.roc_figure import save_curves

    drawn = []
    for curve in curves.values():
        # More than three bands hide each other.
        banded = len(curves) <= 3 and min(curve.sample.design.sizes) > 1
        band = curve.ci_se(np.linspace(0, 1, 101), **question.inference) if banded else None
        marks = curve.coords("best", method=question.best)["threshold"].head(_MOST_TIES)
        area = {"shade": question.partial or False, "focus": question.focus}
        drawn.append((curve, {"band": band, "thresholds": marks, **area}))
    save_curves(drawn, path)
