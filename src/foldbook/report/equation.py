"""equation.txt: all that it takes to repeat a linear model's predictions by hand."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from foldbook.evaluation.linear_forms import LinearForm, linear_forms
from foldbook.features.log_scale import LogScale
from foldbook.models.glm.design import Term
from foldbook.predictors.estimators import TargetEstimator
from foldbook.predictors.least_loss import LeastLossRule
from foldbook.predictors.predictor import Predictor, Steps
from foldbook.report.equation_inputs import StandIns, can_define, definitions, figure, plus, quoted
from foldbook.report.terminal import printable

# Each is explained where it is used.
_LEGEND = {
    "fill(": "fill(a, b) is a, or b where a is missing.",
    " is ": "A statement in round brackets is 1 if it holds, and otherwise 0.",
    "days(": "days(a) is the time since 1970-01-01, in days.",
    "weekday(": 'weekday(a) is "0" for a Monday and "6" for a Sunday.',
    "look_up(": "look_up(a, table) is missing where the table lacks a.",
    "interpolate(": "interpolate(a, xs, ys) joins the points by straight lines, and is level beyond them.",
    "nearest(": "nearest(a, xs, ys) is the y of the x that is nearest to a.",
    "incidence(": "incidence(steps, r1, r2) adds, over the steps (h1, h2, share) in turn, S * (1 - exp(-h)) * share * "
    "h1 * r1 / h, where h is h1 * r1 + h2 * r2. S starts at 1, and after each step is multiplied by exp(-h).",
}


def equation(predictor: Predictor, stand_ins: StandIns) -> str | None:
    """None unless the model is linear in numbers, categories and dates. Scaling is worked into the coefficients."""
    steps = predictor.fitted
    if not isinstance(steps, Steps) or not isinstance(steps.scale, LogScale | None) or not can_define(steps.encoding):
        return None
    forms = [linear_forms(head.estimator, steps.encoding) for head in steps.heads]
    if not all(forms):
        return None
    names = _Names(steps, stand_ins)
    model = [line for head, own in zip(steps.heads, forms, strict=True) for line in _of_head(head, own, steps, names)]
    text = "\n".join([*names.lines(), *model])
    legend = ['"x" is the column x, and [x] is the value that a line gives to x.']
    legend += [meaning for sign, meaning in _LEGEND.items() if sign in text]
    if derived := sorted(names.sources - set(predictor.schema.needed)):
        legend.append(f"features.derive makes the columns {', '.join(map(quoted, derived))}.")
    return "".join(f"# {line}\n" for line in legend) + f"\n{text}\n"


class _Names:
    """Gives each term that is used a name of its own, and remembers its definition."""

    def __init__(self, steps: Steps, stand_ins: StandIns) -> None:
        self._features, self._stand_ins = steps.encoding.features, stand_ins
        self._definitions = definitions(steps.encoding, stand_ins)
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()
        self.sources: set[str] = set()

    def of(self, term: Term) -> str:
        feature = self._features[term.position]
        self.sources.add(feature.source)
        hidden = feature.levels and self._stand_ins.get(feature.family, {}).get(feature.levels[0])
        name = self._name(f"{feature.family} = {hidden}" if hidden else feature.name, self._definitions[feature])
        if not term.knots:
            return name
        cubes = (plus(factor, f"max({name} {plus(-knot)}, 0)^3") for factor, knot in term.cubes)
        return self._name(term.name, " ".join(cubes).removeprefix("+ "))

    def _name(self, wanted: str, definition: str) -> str:
        if definition not in self._names:
            name = _bracketed(wanted)
            while name in self._taken:
                name = f"{name[:-1]}']"
            self._names[definition] = name
            self._taken.add(name)
        return self._names[definition]

    def lines(self) -> list[str]:
        return [f"{name} = {definition}" for definition, name in self._names.items()]


def _bracketed(name: str) -> str:
    return f"[{' '.join(printable(name).translate({91: '(', 93: ')'}).split())}]"


def _listed(values: Iterable[float]) -> str:
    return f"({', '.join('missing' if np.isnan(each) else figure(each) for each in values)},)".replace(",)", ")")


def _linear_predictor(symbol: str, form: LinearForm, place: int, names: _Names) -> Iterator[str]:
    """An ordered outcome's intercepts come later."""
    yield ""
    yield f"{symbol} = {0 if form.link == 'cumulative logit' else figure(form.intercepts[place])}"
    for term, slope in zip(form.terms, form.slopes[:, place], strict=True):
        if slope:
            yield f"    {plus(slope, names.of(term))}"


def _of_head(head: TargetEstimator, forms: Sequence[LinearForm], steps: Steps, names: _Names) -> Iterator[str]:
    form = forms[0]
    outputs = [steps.task.output_names[each] for each in head.outputs]
    if form.link == "log hazard":
        symbols = ["lp", "lp_competing"][: len(forms)]
        for symbol, own in zip(symbols, forms, strict=True):
            yield from _linear_predictor(symbol, own, 0, names)
        yield from ("", *_risks(forms, head.estimator, steps.task.lines["horizon"]))
        return
    width = form.slopes.shape[1]
    alone = width == len(steps.heads) == 1
    symbols = ["lp"] if alone else [f"lp({quoted(output)})" for output in outputs[-width:]]
    for place, symbol in enumerate(symbols):
        yield from _linear_predictor(symbol, form, place, names)
    yield ""
    if form.link in ("identity", "log"):
        for place, (symbol, target) in enumerate(zip(symbols, outputs, strict=True)):
            value = f"exp({symbol})" if form.link == "log" else symbol
            value = _decided(head.decisions[place], value) if head.decisions else value
            if isinstance(steps.scale, LogScale):
                value = _unlogged(steps.scale, head.outputs[place], value)
            yield f"prediction({quoted(target)}) = {_postprocessed(value, target, steps)}"
    elif form.link == "cumulative logit":
        yield from _ordered(outputs, form)
    else:
        yield from _probabilities(outputs, symbols)
    if (threshold := steps.postprocess.threshold) is not None:
        yield f"is_positive = (P({quoted(outputs[-1])}) > {figure(threshold)})"


def _probabilities(classes: Sequence[str], symbols: Sequence[str]) -> Iterator[str]:
    if len(symbols) == 1:
        yield f"P({quoted(classes[-1])}) = 1 / (1 + exp(-{symbols[0]}))"
        return
    odds = ["1"] * (len(classes) - len(symbols)) + [f"exp({symbol})" for symbol in symbols]
    yield f"total = {' + '.join(odds)}"
    yield from (f"P({quoted(label)}) = {own} / total" for label, own in zip(classes, odds, strict=True))


def _ordered(classes: Sequence[str], form: LinearForm) -> Iterator[str]:
    symbols = [f"P_at_least({quoted(label)})" for label in classes[1:]]
    for symbol, intercept in zip(symbols, form.intercepts, strict=True):
        yield f"{symbol} = 1 / (1 + exp(-(lp {plus(intercept)})))"
    for label, own, above in zip(classes, ["1", *symbols], [*symbols, ""], strict=True):
        yield f"P({quoted(label)}) = {own}{above and f' - {above}'}"


def _risks(forms: Sequence[LinearForm], estimator: Any, horizons: Sequence[float]) -> Iterator[str]:
    """With competing events, a step's `share` is the part of the event's hazard in it that precedes the horizon."""

    def hazard(cause: int, times: Any) -> Any:
        baseline = forms[cause].baseline
        assert baseline is not None
        return baseline.cumulative_hazard(np.array([[baseline.centre]]), times)[0]

    for horizon, by_then in zip(horizons, hazard(0, horizons), strict=True):
        if len(forms) == 1:
            yield f"risk({horizon:g}) = 1 - {figure(np.exp(-by_then))}^exp(lp)"
            continue
        own, other = (hazard(cause, np.r_[-np.inf, estimator.steps]) for cause in (0, 1))
        shares = np.diff(np.minimum(own, by_then)) / np.maximum(np.diff(own), 1e-300)
        rows = np.column_stack([np.diff(own), np.diff(other), shares])[own[:-1] < by_then]
        yield f"risk({horizon:g}) = incidence(({', '.join(map(_listed, rows))}), exp(lp), exp(lp_competing))"


def _unlogged(scale: LogScale, target: int, value: str) -> str:
    if scale.lines is not None:
        value = f"{figure(scale.lines[target, 0])} {plus(scale.lines[target, 1], f'({value})')}"
    return f"max(exp(min({value}, {figure(scale.ends[1, target] + 1)})) {plus(-scale.shifts[target])}, 0)"


def _decided(rule: Any, value: str) -> str:
    if not isinstance(rule, LeastLossRule):
        return f"max({value}, {figure(rule.floor)})"
    scale, levels = rule.scale, _listed(rule.levels)
    moved = f"{value} + interpolate({value}, {levels}, {_listed(rule.offsets)})"
    if scale.shift is not None:
        moved = f"exp(min({moved}, {figure(scale.ceiling)})) {plus(-scale.shift)}"
    moved = f"round({moved})" if scale.whole else moved
    moved = f"max({moved}, {figure(scale.floor)})" if np.isfinite(scale.floor) else moved
    return (
        moved if np.isnan(rule.spikes).all() else f"fill(nearest({value}, {levels}, {_listed(rule.spikes)}), {moved})"
    )


def _postprocessed(value: str, target: str, steps: Steps) -> str:
    after = steps.postprocess
    targets = steps.task.targets
    floor = steps.task.bounded(np.full(len(targets), -np.inf), rescaled=steps.scale is not None)[targets.index(target)]
    if np.isfinite(floor) and (floor or steps.task.link == "identity"):
        value = f"max({value}, {figure(float(floor))})"
    value = f"round({value})" if after.round else value
    for function, bound in zip(("max", "min"), after.clip or (), strict=False):
        value = value if bound is None else f"{function}({value}, {figure(bound)})"
    return figure(after.constant[target]) if target in after.constant else value
