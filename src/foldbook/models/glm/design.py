"""The terms of a regression: a category loses its reference level, and a number may gain a spline."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, some
from foldbook.core.matrix import Feature
from foldbook.data.labels import loosely

# Where rms::rcs puts the outer knots; the others are evenly spaced between those quantiles.
_OUTER_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
KNOT_COUNTS = tuple(_OUTER_QUANTILE)
_LEAST_VALUES_FOR_A_SPLINE = 10


@dataclass(frozen=True)
class Term:
    """The feature at `position`; or with `knots`, the piece of its restricted cubic spline that starts at the first.

    Attributes:
        knots: The piece's own knot, and the spline's last two.
        span: From the spline's first knot to its last. Dividing by its square keeps the feature's unit.
    """

    name: str
    position: int
    reference: bool = False
    knots: tuple[float, ...] = ()
    span: float = 1.0

    @property
    def cubes(self) -> list[tuple[float, float]]:
        """The piece is the sum of factor * max(value - knot, 0)³ over these factors and knots."""
        own, before, last = self.knots
        factors = np.array([last - before, own - last, before - own]) / (last - before) / self.span**2
        return list(zip(factors.tolist(), self.knots, strict=True))


@dataclass(frozen=True)
class ModelMatrix:
    terms: tuple[Term, ...]

    @classmethod
    def of(
        cls,
        features: Sequence[Feature],
        X: Floats,
        *,
        splines: bool | Collection[str] = False,
        knots: int = 4,
        references: Mapping[str, str] | None = None,
    ) -> Self:
        """`splines` is for these columns, or for all that allow one. By default a reference is the commonest level."""
        chosen = _references(features, X, references or {})
        missing = {each.family: X[:, at] > 0 for at, each in enumerate(features) if each.marks_gaps}
        terms = []
        for position, feature in enumerate(features):
            terms.append(Term(feature.name, position, reference=position in chosen))
            named = not isinstance(splines, bool) and feature.name in splines
            if feature.kind == "number" and (named or splines is True):
                known = ~missing[feature.name] if feature.name in missing else slice(None)
                terms += (pieces := _pieces(feature.name, position, X[known, position], knots))
                if named and not pieces:
                    raise UserError(f"model.splines: '{feature.name}' has too few different values. Leave it out.")
        order = {source: place for place, source in enumerate(dict.fromkeys(each.source for each in features))}
        return cls(tuple(sorted(terms, key=lambda term: (order[features[term.position].source], not term.reference))))

    def __call__(self, X: Floats) -> Floats:
        """A column for each term; a reference's holds 0."""
        columns = np.asarray(X[:, [term.position for term in self.terms]], dtype=float)
        for term, column in zip(self.terms, columns.T, strict=True):
            if term.reference:
                column[:] = 0
            elif term.knots:
                column[:] = sum(factor * np.maximum(column - knot, 0) ** 3 for factor, knot in term.cubes)
        return columns


def _references(features: Sequence[Feature], X: Floats, wanted: Mapping[str, str]) -> set[int]:
    families: dict[str, list[int]] = {}
    for position, feature in enumerate(features):
        if feature.kind == "flag" and feature.family and not feature.marks_gaps:
            families.setdefault(feature.family, []).append(position)
    # A level that feature selection left out is the reference already.
    whole = {name: own for name, own in families.items() if X[:, own].sum(axis=1).all()}
    chosen = {}
    for name in whole.keys() & wanted.keys():
        levels = [level for position in whole[name] for level in features[position].levels]
        # Reading makes "No" and "NO" one label, so the file's spelling may not be the level's.
        alike = [level for level in levels if loosely(level) == loosely(wanted[name])]
        chosen[name] = alike[0] if len(alike) == 1 else wanted[name]
        if chosen[name] not in levels:
            raise UserError(
                f"model.reference: a fold has no row where '{name}' is '{wanted[name]}'. Choose from {some(levels)}."
            )

    def rank(position: int) -> tuple[bool, bool, float]:
        feature = features[position]
        return feature.levels == (chosen.get(feature.family),), bool(feature.levels), X[:, position].sum()

    return {max(own, key=rank) for own in whole.values()}


def _pieces(name: str, position: int, values: Floats, count: int) -> list[Term]:
    """Tied values give fewer knots, and few distinct values none."""
    if len(np.unique(values)) < _LEAST_VALUES_FOR_A_SPLINE:
        return []
    shares = np.linspace(_OUTER_QUANTILE[count], 1 - _OUTER_QUANTILE[count], count)
    knots = np.unique(np.quantile(values, shares)).tolist()
    return [
        Term(f"{name} (spline {number})", position, knots=(knot, *knots[-2:]), span=knots[-1] - knots[0])
        for number, knot in enumerate(knots[:-2], start=1)
    ]
