"""The centres of a study, each of which is scored by a model of the others."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.data.roles import AUTO, Assigned, Declared, assign_roles
from foldbook.data.roles.choosing import holds
from foldbook.data.roles.units import codes_of

_MOST_SHARED, _Z_OF_LIKENESS = 0.8, 4.0


def assign_within_sites(frame: pd.DataFrame, declared: Declared, site: str) -> Assigned:
    """The sites are the folds. Subjects lie within them, so a site's name or its region is never taken for one."""
    if declared.fold not in (None, site):
        raise UserError("dataset.site makes each site a fold, so dataset.fold would have no effect. Leave one out.")
    group, time = AUTO if declared.group == site else declared.group, None if declared.time == AUTO else declared.time
    declared = replace(declared, fold=None, group=group, time=time)
    declared.check_apart(list(frame.columns), site, setting="site")
    declared = replace(declared, fold=site, categories=[name for name in declared.categories if name != site])
    while True:
        assigned = assign_roles(frame, declared)
        found = assigned.roles.group
        if not found or group != AUTO or not holds(frame[found], frame[site]):
            return replace(assigned, roles=replace(assigned.roles, site=site))
        frame = frame.drop(columns=found)


def with_sites(data: Dataset, site: str) -> Dataset:
    scored = data.frame[site][~data.train_only]
    if (lacking := scored.isna()).any():
        raise UserError(
            f"dataset.site: '{site}' is missing in {lacking.sum():,} rows, first in row {lacking.idxmax()} (counted "
            "from 0). Give each row a site."
        )
    if scored.nunique() < 2:
        raise UserError(f"dataset.site: '{site}' has one value only, so there is no other site to learn from.")
    notes = [
        f"Each of the {scored.nunique():,} sites in '{site}' is scored by a model that is trained on the others. "
        "The site is not a feature."
    ]
    sites = codes_of(data.frame[site])
    own = codes_of(pd.Series(data.units * (sites.max() + 1) + sites))
    if data.roles.group and _numbered_within(data, sites, own):
        notes.append(f"The same '{data.roles.group}' at two sites counts as two subjects, because their rows differ.")
        data = replace(data, units=own)
    elif shared := int((pd.Series(sites).groupby(data.units).nunique() > 1).sum()):
        what = f"values of '{data.roles.group}'" if data.roles.group else "repeated rows"
        notes.append(
            f"{shared:,} {what} occur at several sites. When a site is scored, these are left out of the training rows."
        )
    return replace(data, notes=(*data.notes, *notes))


def _numbered_within(data: Dataset, sites: Ints, own: Ints) -> bool:
    """Whether each site counts its subjects from 1: most ids recur elsewhere, on rows that are no more alike."""
    elsewhere = pd.Series(sites).groupby(data.units).transform("nunique").to_numpy() > 1
    if elsewhere[sites != np.bincount(sites).argmax()].mean() < _MOST_SHARED:
        return False
    numbers = data.frame[[name for name in data.roles.of_kind("number") if name != data.roles.group]]
    values = pd.DataFrame(np.column_stack([numbers.to_numpy(dtype=float, na_value=np.nan), data.outcomes()[0]]))
    firsts = np.unique(own, return_index=True)[1]
    means = values.groupby(own).mean()
    means -= means.groupby(sites[firsts]).transform("mean")
    products = means * means.groupby(data.units[firsts]).shift()
    return not (products.sum() > _Z_OF_LIKENESS * np.sqrt(np.square(products).sum())).any()
