"""Drawings of molecules, plain or with each atom coloured by what it does to a prediction."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldbook.data.molecules import parse
from foldbook.report.numbers import number
from foldbook.report.page import Block, Gallery, Note

_RAISES, _LOWERS = np.array([0.95, 0.5, 0.15]), np.array([0.25, 0.6, 0.9])
_MOST_OUTPUTS = 4


def drawing(smiles: str, weights: Sequence[float] = ()) -> str:
    """As SVG. `weights` has a number from -1 to 1 for each atom."""
    from rdkit.Chem.Draw import rdMolDraw2D

    canvas = rdMolDraw2D.MolDraw2DSVG(260, 190)
    shown = {at: weight for at, weight in enumerate(weights) if abs(weight) > 0.05}
    colours = {at: tuple(1 - abs(each) * (1 - (_RAISES if each > 0 else _LOWERS))) for at, each in shown.items()}
    if len(weights):
        # Coloured letters would compete with the weights.
        canvas.drawOptions().useBWAtomPalette()
        canvas.drawOptions().atomHighlightsAreCircles = True
    radii = dict.fromkeys(colours, 0.55)
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, parse(smiles), "", list(colours), [], colours, None, radii)
    canvas.FinishDrawing()
    return str(canvas.GetDrawingText())


def atom_blocks(atoms: pd.DataFrame, *, classes: bool, names: pd.Series | None = None) -> list[Block]:
    """From a table of `atom_contributions`. `names` has a name for each of its rows. One output has one scale."""
    keys = list(atoms.columns[2 : atoms.columns.get_loc("atom")])
    outputs = list(atoms.groupby(keys, sort=False)) if keys else [((), atoms)]
    scale = "Log odds" if classes else "Prediction"
    blocks: list[Block] = []
    for values, own in outputs[:_MOST_OUTPUTS]:
        # Taking any atom away makes a molecule less familiar, which can shift all its atoms alike and hide the few
        # that matter.
        changes, by_row = own["contribution"], own.groupby("row")["contribution"]
        shared = by_row.transform("quantile", 0.25).clip(lower=0) + by_row.transform("quantile", 0.75).clip(upper=0)
        beyond = changes - changes.clip(shared.clip(upper=0), shared.clip(lower=0))
        largest, items = beyond.abs().max(), []
        for row, each in own.assign(weight=(beyond / largest).fillna(0), shared=shared).groupby("row", sort=False):
            smiles, total, common = each[["smiles", "total", "shared"]].iloc[0]
            name = f"Row {row}" if names is None or pd.isna(names[row]) else str(names[row])
            lines = [name, f"{scale}: {number(total)}", *[f"Shared by most atoms: {number(common)}"] * bool(common)]
            items.append((drawing(smiles, each["weight"].tolist()), [*lines, smiles]))
        which = "".join(f" for {key} {value}" for key, value in zip(keys, values, strict=True))
        legend = (
            f"Orange atoms raise the {scale.lower()}{which}, and blue atoms lower it. "
            f"The strongest colour is a change of {number(largest)} when the atom is taken away. "
            "A change that most atoms of a molecule share is not coloured."
        )
        blocks += [Note(legend), Gallery(items)]
    if len(outputs) > _MOST_OUTPUTS:
        blocks.append(Note(f"These are the first {_MOST_OUTPUTS} of the model's {len(outputs)} outputs."))
    return blocks
