"""What each atom of a structure does to any model's prediction."""

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Mask
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.data.molecules import as_texts, smiles_problems
from foldbook.data.molecules.atoms import without_each_atom
from foldbook.features.derivations import with_derived
from foldbook.predictors.predictor import Predictor

_ROWS_AT_ONCE = 200
# A very large molecule is slow to explain, and too small to read when it is drawn.
_AT_EACH_END, _LONGEST_SMILES = 2, 120


def atom_contributions(predictor: Predictor, frame: pd.DataFrame) -> pd.DataFrame:
    """For each modelling row, atom and output: the prediction, less that for the molecule without the atom.

    Both are on the task's additive scale. A row that cannot be predicted has no lines.
    """
    if not (columns := structures_of(predictor)):
        raise UserError("Only a model that reads molecules has atoms to explain.")
    frame = frame[_usable(predictor, frame)]
    if frame.empty:
        raise UserError(f"No row has a valid structure in '{columns[0]}'.")
    blocks = (frame.iloc[start : start + _ROWS_AT_ONCE] for start in range(0, len(frame), _ROWS_AT_ONCE))
    return pd.concat([_of_block(predictor, block, columns[0]) for block in blocks], ignore_index=True)


def extreme_atoms(predictor: Predictor, data: Dataset, table: pd.DataFrame) -> pd.DataFrame | None:
    """The `atom_contributions` of the training rows with the highest and the lowest predictions in `table`."""
    if not (columns := structures_of(predictor)):
        return None
    schema, predicted = predictor.schema, data.task.predicted_outcomes(table).iloc[:, 0].groupby("row").mean()
    texts = data.frame.loc[~data.frame.index.duplicated(), columns[0]]
    texts = texts[predicted.sort_values(ascending=False, kind="stable").index].drop_duplicates()
    small = texts[texts.str.len() <= max(_LONGEST_SMILES, texts.str.len().min())].index
    rows = small[:_AT_EACH_END].union(small[-_AT_EACH_END:], sort=False)
    frame = with_derived(schema.derivations, data.frame.loc[rows], data.source, data.task, data.roles)
    return atom_contributions(predictor, frame)


def structures_of(predictor: Predictor) -> list[str]:
    return [name for name in predictor.schema.roles.of_kind("smiles") if name in predictor.schema.needed]


def _usable(predictor: Predictor, frame: pd.DataFrame) -> Mask:
    reasons = predictor.fitted.problems(frame)
    return np.asarray((smiles_problems(frame[structures_of(predictor)[0]]) if reasons is None else reasons).isna())


def _of_block(predictor: Predictor, frame: pd.DataFrame, column: str) -> pd.DataFrame:
    task, texts = predictor.task, as_texts(frame[column])

    def scores(rows: pd.DataFrame) -> Floats:
        return task.additive_scale(predictor.fitted.predict(rows))

    variants = pd.concat(map(without_each_atom, texts), keys=range(len(texts)), names=["place", None])
    variants = variants.reset_index("place").reset_index(drop=True)
    changed = frame.iloc[variants["place"]].assign(**{column: variants["variant"].to_numpy()})
    whole, valid = scores(frame), _usable(predictor, changed)
    losses = np.full((len(variants), whole.shape[1]), np.nan)
    if valid.any():
        losses[valid] = whole[variants["place"][valid]] - scores(changed[valid])
    # Equivalent atoms of an aromatic ring leave their double bonds in different places.
    alike = pd.DataFrame(losses).groupby([variants["place"], variants["symmetry"]]).transform("mean")
    means = alike.groupby([variants[key] for key in ("place", "atom", "element")]).mean()
    atoms = means.index.to_frame(index=False).take(np.arange(len(means)).repeat(whole.shape[1]))
    place = atoms["place"].to_numpy()
    table = {"row": frame.index[place], "smiles": np.array(texts)[place]}
    if horizon := predictor.schema.roles.horizon:
        table["horizon"] = frame[horizon].to_numpy()[place]
    table |= {name: list(own) * len(means) for name, own in task.additive_outputs.items() if len(set(own)) > 1}
    table |= {name: atoms[name].to_numpy() for name in ("atom", "element")}
    totals = whole[means.index.get_level_values("place")]
    return pd.DataFrame(table | {"contribution": means.to_numpy().ravel(), "total": totals.ravel()})
