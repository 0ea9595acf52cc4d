"""The figure that `foldbook roc --plot` saves."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from foldbook.core.outputs import whole_file
from foldbook.roc import Curve


def save_curves(curves: Sequence[tuple[Curve, Mapping[str, Any]]], path: Path) -> None:
    """Each curve with its options for `Curve.plot`. The suffix of `path` chooses the format."""
    figure = Figure(figsize=(5, 5), layout="constrained")
    axes = figure.add_subplot()
    for curve, options in curves:
        curve.plot(axes, **options)
    with whole_file(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=300)
