"""What a fitted model says of itself: coefficients and learning curves. A blend says neither."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foldbook.core.errors import some
from foldbook.core.findings import Finding
from foldbook.core.matrix import dense
from foldbook.predictors.predictor import Predictor, Steps


def estimators(predictor: Predictor) -> Iterator[tuple[Any, list[str]]]:
    """Each estimator with the names of its outputs: targets, or the classes that it has seen."""
    names = predictor.task.output_names
    for head in predictor.fitted.heads if isinstance(predictor.fitted, Steps) else ():
        yield head.estimator, [names[output] for output in head.outputs]


def _weights(estimator: Any, outputs: list[str], features: int) -> dict[str, Any]:
    """Each output's coefficients. Two classes have one set, for the second, and ordered ones for the last."""
    found = getattr(estimator, "coef_", None)
    if found is None:
        return {}
    weights = np.atleast_2d(dense(found))
    outputs = outputs[-1:] if len(weights) == 1 else outputs
    return dict(zip(outputs, weights, strict=True)) if weights.shape == (len(outputs), features) else {}


def has_coefficients(predictor: Predictor) -> bool:
    """Whether coefficients say what matters. Those of a molecule's hashed bits name nothing."""
    if not isinstance(predictor.fitted, Steps):
        return False
    features = predictor.fitted.encoding.features
    named = any(feature.kind != "fingerprint" for feature in features)
    return named and any(
        hasattr(estimator, "coefficient_note_") or _weights(estimator, outputs, len(features))
        for estimator, outputs in estimators(predictor)
    )


def coefficients(predictor: Predictor) -> pd.DataFrame | None:
    """`output`, `term` and `estimate`, with `kind`, or else with the errors and intervals that the model gives."""
    if not isinstance(predictor.fitted, Steps) or not has_coefficients(predictor):
        return None
    features = predictor.fitted.encoding.features
    terms = pd.DataFrame([(each.name, each.source, each.kind) for each in features], columns=["term", "column", "kind"])
    parts = []
    for estimator, outputs in estimators(predictor):
        if (own := getattr(estimator, "coefficient_table_", None)) is not None:
            parts.append(own if "output" in own else own.assign(output=_one_output(estimator, outputs, predictor)))
        else:
            weights = _weights(estimator, outputs, len(features))
            parts += [terms.assign(estimate=values, output=output) for output, values in weights.items()]
    return pd.concat(parts, ignore_index=True)


def _one_output(estimator: Any, outputs: list[str], predictor: Predictor) -> str:
    return predictor.task.targets[0] if getattr(estimator, "link_", "") == "cumulative logit" else outputs[-1]


def column_tests(predictor: Predictor) -> pd.DataFrame | None:
    """Of `model=glm`. A test of several classes has the target as its `output`."""
    targets = predictor.task.targets
    parts = [
        estimator.column_tests_.assign(output=outputs[-1] if len(targets) > 1 else targets[0])
        for estimator, outputs in estimators(predictor)
        if hasattr(estimator, "column_tests_")
    ]
    return pd.concat(parts, ignore_index=True) if parts else None


def selection_shares(predictor: Predictor, by_fold: Sequence[Collection[str]]) -> pd.DataFrame | None:
    """For each column, the `share` of the folds whose lasso kept it, and whether the final one did."""
    if not isinstance(steps := predictor.fitted, Steps) or not by_fold or (final := steps.selected_columns) is None:
        return None
    counts = Counter(column for kept in by_fold for column in kept)
    columns = dict.fromkeys([*(feature.source for feature in steps.encoding.features), *sorted(counts)])
    rows = [(column, counts[column] / len(by_fold), column in final) for column in columns]
    table = pd.DataFrame(rows, columns=["column", "share", "in_final_model"])
    return table.sort_values(["share", "in_final_model"], ascending=False, kind="stable", ignore_index=True)


@dataclass(frozen=True)
class Separation:
    columns: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"There is separation by {some(self.columns)}: some of the values go with one outcome only, so the best "
            "coefficients are infinite. A weak prior shrank those terms, which are marked in the table, and their "
            "ratios depend on it. To avoid that, merge rare levels, drop such a column, or use model=linear."
        )


def separation(predictor: Predictor) -> Iterator[Finding]:
    found = (column for estimator, _ in estimators(predictor) for column in getattr(estimator, "separated_", ()))
    if columns := tuple(dict.fromkeys(found)):
        yield Finding("separation", Separation(columns), columns)


def coefficient_note(predictor: Predictor) -> str:
    return next((each.coefficient_note_ for each, _ in estimators(predictor) if hasattr(each, "coefficient_note_")), "")


def own_importance(predictor: Predictor) -> pd.Series | None:
    """For each column that the model reads, its own measure of how much it uses it, or NaN if it has none."""
    if not isinstance(predictor.fitted, Steps):
        return None
    sources = [feature.source for feature in predictor.fitted.encoding.features]
    weights = np.zeros(len(sources))
    for estimator, _ in estimators(predictor):
        own = getattr(estimator, "feature_importances_", None)
        weights += np.nan if own is None or len(own) != len(sources) else np.asarray(own) / (np.sum(own) or 1)
    by_source = pd.Series(weights).groupby(sources, sort=False).sum(min_count=1)
    columns = list(dict.fromkeys(predictor.fitted.encoding.columns))
    # A feature that sums up several columns does not say which of them count.
    return by_source if by_source.index.isin(columns).all() else by_source.reindex(columns)


def learning_curves(predictor: Predictor) -> pd.DataFrame | None:
    """`output`, `series`, `round` and `loss`."""
    parts = [
        pd.DataFrame({"series": series, "round": np.arange(1, len(losses) + 1), "loss": losses}).assign(
            output=", ".join(outputs if len(predictor.task.targets) > 1 else predictor.task.targets)
        )
        for estimator, outputs in estimators(predictor)
        for series, losses in getattr(estimator, "learning_curve_", {}).items()
        if len(losses)
    ]
    return pd.concat(parts, ignore_index=True) if parts else None
