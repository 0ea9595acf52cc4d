"""A fitted linear model as intercepts and slopes in the data's own units, whichever estimator holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.core.matrix import dense
from foldbook.features.encoding import Encoding
from foldbook.models.glm.design import Term
from foldbook.models.glm.families import Link
from foldbook.models.glm.hazards import CoxRegression, RegressedHazard
from foldbook.survival.cox import Proportional


@dataclass(frozen=True, eq=False)
class LinearForm:
    """`slopes` is terms by linear predictors. A hazard's one intercept makes its predictor 0 at the `baseline`."""

    link: Link
    terms: Sequence[Term]
    intercepts: Floats
    slopes: Floats
    baseline: Proportional | None = None


def linear_forms(estimator: Any, encoding: Encoding) -> list[LinearForm]:
    """One, or for competing events one for each cause. None if the estimator is not linear."""
    if not isinstance(estimator, CoxRegression):
        return [_unscaled(form, encoding)] if (form := _as_fitted(estimator, encoding)) else []
    return [
        _unscaled(replace(form, intercepts=np.array([-cause.baseline.centre]), baseline=cause.baseline), encoding)
        for cause in estimator.causes
        if isinstance(cause, RegressedHazard) and (form := _as_fitted(cause.regression, encoding))
    ]


def _as_fitted(estimator: Any, encoding: Encoding) -> LinearForm | None:
    if hasattr(estimator, "design_"):
        return LinearForm(estimator.link_, estimator.design_.terms, estimator.intercepts_, estimator.slopes_)
    if not hasattr(estimator, "coef_"):
        return None
    from sklearn import linear_model as known

    from foldbook.models.linear import Penalised

    estimator = estimator.estimator if isinstance(estimator, Penalised) else estimator
    plain = (known.LinearRegression, known.Ridge, known.RidgeCV, known.ElasticNet, known.ElasticNetCV, known.LassoCV)
    link: Link | None = (
        "logit" if isinstance(estimator, known.LogisticRegression) else getattr(estimator, "link_", None)
    )
    link = "identity" if isinstance(estimator, plain) else link
    if link is None:
        return None
    slopes = np.atleast_2d(dense(estimator.coef_)).T
    terms = [Term(feature.name, position) for position, feature in enumerate(encoding.features)]
    intercepts = np.atleast_1d(estimator.intercept_)
    return LinearForm(link, terms, np.resize(intercepts, max(len(intercepts), slopes.shape[1])), slopes)


def _unscaled(form: LinearForm, encoding: Encoding) -> LinearForm:
    parts = []
    for _, adapter in encoding.steps:
        own = np.tile([0.0, 1.0], (len(adapter.features), 1))
        own[len(adapter.complete) :][: len(adapter.numbers)] = np.column_stack([adapter.means, adapter.scales])
        parts.append(own)
    scaling = np.vstack(parts) if encoding.selected is None else np.vstack(parts)[encoding.selected]
    means, scales = scaling[[term.position for term in form.terms]].T
    slopes = form.slopes / scales[:, None]
    return replace(form, intercepts=form.intercepts - means @ slopes, slopes=slopes)
