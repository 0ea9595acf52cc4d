"""The next candidates to measure, from runs and a pool or ranges."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial, reduce
from operator import or_
from pathlib import Path
from typing import Any

import pandas as pd

from foldbook.core.errors import UserError, require_columns, some
from foldbook.core.outputs import refuse_existing
from foldbook.data.molecules import structure_columns
from foldbook.data.molecules.sets import read_smi
from foldbook.data.reading.files import INFERRED, ReadOptions
from foldbook.predictors.schema import Schema
from foldbook.predictors.unfamiliar import Unfamiliar
from foldbook.report.suggestions import TITLE, Proposal, show_suggestions, skipped_lines, suggestions_page
from foldbook.report.terminal import progress, say
from foldbook.screening.acquisition import DEFAULT_STRATEGY, Strategy
from foldbook.screening.candidates import BLOCK_ROWS
from foldbook.screening.goal import Goal
from foldbook.screening.measured import candidate_keys
from foldbook.screening.space import Space
from foldbook.screening.suggestions import suggest
from foldbook.screening.surrogate import Surrogate
from foldbook.workflows.predict import Rows, read_rows, require_replaceable
from foldbook.workflows.run import Run, RunLike
from foldbook.workflows.table_and_page import page_beside, write_with_page


def rank_candidates(
    runs: Sequence[RunLike],
    pool: Rows | None,
    *,
    ranges: Mapping[str, Any] | None = None,
    count: int = 10,
    strategy: Strategy = DEFAULT_STRATEGY,
    smiles: str | None = None,
    exclude: Rows | None = None,
    everything: bool = False,
    options: ReadOptions = INFERRED,
    progress: Callable[[str, int], AbstractContextManager[Callable[[], None]]] = lambda *_: nullcontext(lambda: None),
    **aims: Any,
) -> tuple[Proposal, pd.DataFrame]:
    """The table has the batch, or with `everything` each row of the pool. `aims` are the keywords of `Goal.of`."""
    if not runs:
        raise UserError("At least one run is needed.")
    if (pool is None) == (ranges is None):
        raise UserError("Give either a pool of candidates or ranges. A pool's columns can be limited with --bound.")
    if pool is None and (everything or smiles):
        raise UserError("--all and --smiles need a pool.")
    opened = [Run.of(run) for run in runs]
    schemas = [run.predictor.schema for run in opened]
    if not all(schema.by_row for schema in schemas):
        raise UserError("This run forecasts visits or a series, so it cannot rank separate candidates.")
    goal, joined = Goal.of([schema.task for schema in schemas], **aims), reduce(or_, schemas)
    structures = list(dict.fromkeys(name for schema in schemas for name in schema.roles.of_kind("smiles")))
    read = partial(_read_candidates, schemas=schemas, structures=structures, options=options, smiles=smiles)
    surrogates = [
        Surrogate(run.predictor, {name: run.measured(name) for name in run.predictor.task.targets}) for run in opened
    ]
    excluded = None
    if exclude is not None:
        skipped = read(exclude)
        excluded = [candidate_keys(schema.modelling_rows(skipped, {}), schema) for schema in schemas]
    pick = partial(suggest, surrogates, count=count, strategy=strategy, excluded=excluded)
    if pool is None:
        space = Space.of(ranges or {}, schemas, goal.column_bounds)
        inside = replace(goal, bounds=[bound for bound in goal.bounds if bound.name not in space.values])
        rows, found = space.search(partial(pick, goal=inside), count=count, seed=strategy.seed)
    else:
        space, rows = None, read(pool)
        if rows.empty:
            raise UserError(f"There are no candidates in {_name_of(pool)}.")
        with progress(f"Scoring {len(rows):,} candidates, in blocks", -(-len(rows) // BLOCK_ROWS)) as advance:
            found = pick(rows, goal=goal, advance=advance)
    if found.batch.empty:
        raise UserError(" ".join([f"No candidate in {_name_of(pool)} is left to suggest.", *skipped_lines(found)]))
    table = _with_pool_columns(found.table if everything else found.batch.drop(columns="reason"), rows, schemas)
    if space:
        rows = rows.iloc[table.pop("row")]
        table = table.reset_index(drop=True)
    unfamiliar = Unfamiliar(joined)
    unfamiliar.add(joined.modelling_rows(rows, {}), rows.columns)
    inputs = {*joined.needed, *goal.columns} - {*structures}
    conditions = [f"input_{name}" if name in found.table else name for name in rows if joined.name_for(name) in inputs]
    summaries = [run.summary for run in opened]
    batch = table.head(len(found.batch))
    return Proposal(found, batch, count, structures, conditions, summaries, space, unfamiliar), table


def suggest_to_file(
    runs: Sequence[RunLike], pool: Path | None, output: Path, *, force: bool = False, **options: Any
) -> None:
    """Write the table of `rank_candidates` to `output`, and a page beside it.

    Existing files are replaced only if they hold earlier suggestions with the same columns, or with `force`.
    """
    # Found now, a file that is in the way costs no waiting.
    page_path = page_beside(output, TITLE, force=force)
    # The pool, and earlier suggestions that are the record of what is on order, are no outputs.
    if any(each and each.expanduser().resolve() == output.resolve() for each in (pool, options.get("exclude"))):
        refuse_existing(output, force=force)
    proposal, table = rank_candidates(runs, pool, progress=progress, **options)
    if not force:
        require_replaceable(output, pool or Path(), table)
    replaced = " in place of the earlier ones" if output.exists() else ""
    write_with_page(table, output, suggestions_page(proposal))
    show_suggestions(proposal)
    say(f"The suggestions are in {output} and {page_path}{replaced}.")


def _name_of(pool: Rows | None) -> str:
    return str(pool) if isinstance(pool, str | Path) else "the ranges" if pool is None else "the pool"


def _read_candidates(
    pool: Rows, *, schemas: Sequence[Schema], structures: Sequence[str], options: ReadOptions, smiles: str | None
) -> pd.DataFrame:
    """A supplier's catalogue names its molecules' column as it likes, or not at all. So may each run."""
    schema = reduce(or_, schemas)
    if _name_of(pool).lower().endswith(".smi"):
        rows = read_smi(Path(pool).expanduser(), encoding=options.encoding)
    else:
        rows = read_rows(pool, schema, options).rename(columns=str)
    lacking = [name for name in structures if name not in rows]
    if smiles is not None:
        require_columns([smiles], rows.columns, setting="--smiles")
        if max(len(each.roles.of_kind("smiles")) for each in schemas) != 1:
            raise UserError("--smiles needs a run with one column of molecules.")
        lacking = list(structures)
    elif not lacking or any(len(set(lacking) & {*each.roles.features}) > 1 for each in schemas):
        return rows
    else:
        # Where one run reads two molecules, its other column is no candidate.
        taken = {name for each in schemas if lacking[0] in each.needed for name in each.needed}
        others = rows.drop(columns=list(taken), errors="ignore")
        named = [name for name in others if "smiles" in name.lower()] or structure_columns(others)
        if len(named) != 1:
            raise UserError(
                f"There is no column '{lacking[0]}' in {_name_of(pool)}. Choose its molecules from "
                f"{some(rows.columns)} with --smiles; if it has no header, use --header false --smiles column_1."
            )
        smiles = named[0]
    if smiles not in structures:
        rows = rows.drop(columns=lacking[0], errors="ignore").rename(columns={smiles: lacking[0]})
        smiles = lacking[0]
    return rows.assign(**dict.fromkeys(lacking, rows[smiles]))


def _with_pool_columns(table: pd.DataFrame, pool: pd.DataFrame, schemas: Sequence[Schema]) -> pd.DataFrame:
    """With the pool's index."""
    # Results that someone types into an empty target column would be lost when the file is next replaced.
    own = pool.drop(columns=[name for each in schemas for name in each.task.targets], errors="ignore")
    own = own.rename(columns=lambda name: f"input_{name}" if name in table else name).iloc[table["row"]]
    joined = pd.concat([table.iloc[:, :2], own.set_axis(table.index), table.iloc[:, 2:]], axis=1)
    return joined.set_axis(own.index)
